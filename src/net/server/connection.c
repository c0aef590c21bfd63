/* evhttp 2.1 shows its own connection only with the first request. Until then there is just the
 * stream, which is why a Connection holds a reference to that, and is found by it. */
#include "net/server/connection.h"

#include "net/overflow.h"
#include "net/server/linger.h"
#include "net/server/unsent.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <poll.h>

enum {
    DOWNLOAD_STEP = 1 << 20, /* A client that takes this much of a reply is not idle. */
    LOOK_AGAIN_US = 50000,
};

struct Connections {
    Loop *loop;
    const HttpServerOptions *options;
    GHashTable *by_stream;
    /* Of Connection, the longest there first: those that wait for their client, those whose request
     * is being worked on, and those whose request waits for news. */
    GQueue idle, busy, parked;
    GQueue lingering; /* See linger.h. */
    size_t buffered;
    Unsent unsent;
    struct event *shed; /* Made active to run as soon as evhttp returns. */
    bool is_winding_down;
};

struct Connection {
    GList link;
    GQueue *queue;
    Connections *all;
    struct bufferevent *stream;
    struct evhttp_connection *http; /* NULL until its first request. */
    struct evbuffer_cb_entry *input_meter, *output_meter;
    struct event *watch; /* Notices when the client of a parked request closes. */
    int64_t since_ms;    /* In its queue. */
    size_t buffered;     /* Bytes read since its last whole request. */
    size_t left;         /* Bytes of the last reply that were unsent at since_ms. */
    UnsentReply reply;
    HttpExchange *exchange;
    struct evhttp_request *request; /* Of the exchange. */
};

static void join(Connection *connection, GQueue *queue) {
    if (connection->queue)
        g_queue_unlink(connection->queue, &connection->link);
    connection->queue = queue;
    connection->since_ms = loop_monotonic_ms();
    g_queue_push_tail_link(queue, &connection->link);
}

static void set_buffered(Connection *connection, size_t size) {
    connection->all->buffered += size - connection->buffered;
    connection->buffered = size;
}

/* Whether evhttp has freed the stream before any request, which it tells nobody. */
static bool is_abandoned(const Connection *connection) {
    bufferevent_event_cb on_event;
    bufferevent_getcb(connection->stream, NULL, NULL, &on_event, NULL);
    return !on_event;
}

static void on_input(struct evbuffer *input G_GNUC_UNUSED, const struct evbuffer_cb_info *change,
                     void *data) {
    Connection *connection = data;
    Connections *all = connection->all;
    if (change->n_added == 0)
        return;
    if (connection->buffered == 0 && !connection->exchange) /* A request begins. */
        join(connection, &all->idle);
    set_buffered(connection, connection->buffered + change->n_added);
    if (is_abandoned(connection))
        bufferevent_disable(connection->stream, EV_READ);
    if (all->buffered > all->options->buffer_limit)
        event_active(all->shed, 0, 0);
}

static void on_output(struct evbuffer *output, const struct evbuffer_cb_info *change, void *data) {
    Connection *connection = data;
    if (change->n_deleted == 0)
        return;
    if (evbuffer_get_length(output) == 0)
        unsent_end(&connection->all->unsent, &connection->reply);
    else
        unsent_note_read(&connection->reply);
}

static void connection_free(Connection *connection) {
    Connections *all = connection->all;
    struct bufferevent *stream = connection->stream;
    evbuffer_remove_cb_entry(bufferevent_get_input(stream), connection->input_meter);
    evbuffer_remove_cb_entry(bufferevent_get_output(stream), connection->output_meter);
    g_clear_pointer(&connection->watch, event_free);
    if (connection->buffered > 0)
        linger_begin(&all->lingering, all->loop, bufferevent_getfd(stream));
    set_buffered(connection, 0);
    unsent_end(&all->unsent, &connection->reply);
    g_queue_unlink(connection->queue, &connection->link);
    g_hash_table_remove(all->by_stream, stream);
    bufferevent_decref(stream);
    g_free(connection);
}

static void on_close(struct evhttp_connection *http G_GNUC_UNUSED, void *data) {
    Connection *connection = data;
    HttpExchange *exchange = connection->exchange;
    if (exchange && !evhttp_request_get_connection(connection->request)) /* evhttp let go of it. */
        evhttp_request_free(connection->request);
    connection_free(connection);
    if (exchange)
        exchange_note_gone(exchange);
}

static void drop(void *data) {
    Connection *connection = data;
    set_buffered(connection, 0); /* So that it does not linger. */
    if (connection->http) {
        evhttp_connection_free(connection->http);
        return;
    }
    bufferevent_trigger_event(connection->stream, BEV_EVENT_READING | BEV_EVENT_TIMEOUT, 0);
    connection_free(connection);
}

/* Idle connections are closed first. When they are few, parked polls are closed instead: their
 * clients repeat them, and a new connection needs time to send its request. */
void connections_shed(Connections *all) {
    unsigned limit = all->options->connections;
    while (connections_count(all) > limit && (all->idle.head || all->parked.head)) {
        bool polls_give_way = all->parked.head && all->idle.length <= limit / 8;
        overflow_note(OVERFLOW_CONNECTIONS, 1);
        drop(g_queue_peek_head(polls_give_way ? &all->parked : &all->idle));
    }
}

static Connection *find_greediest(Connections *all) {
    Connection *greediest = NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, all->by_stream);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);)
        if (!greediest || ((Connection *)value)->buffered > greediest->buffered)
            greediest = value;
    return greediest;
}

/* Closes the oldest unfinished requests first: if the largest went first, many small stalled ones
 * would keep out every large one. What then remains was sent by clients that await a reply. */
static void shed_buffers(Connections *all) {
    size_t limit = all->options->buffer_limit;
    for (GList *link = all->idle.head; link && all->buffered > limit;) {
        Connection *connection = link->data;
        link = link->next;
        if (connection->buffered > 0)
            drop(connection);
    }
    while (all->buffered > limit)
        drop(find_greediest(all));
}

static void on_shed(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *all) {
    shed_buffers(all);
}

static void drop_unless_downloading(Connection *connection) {
    size_t left = evbuffer_get_length(bufferevent_get_output(connection->stream));
    if (left == 0 || left + DOWNLOAD_STEP > connection->left) {
        drop(connection);
        return;
    }
    connection->left = left;
    join(connection, &connection->all->idle);
}

static void free_abandoned(Connections *all) {
    for (GList *link = all->idle.head, *next; link; link = next) {
        next = link->next;
        Connection *connection = link->data;
        if (!connection->http && is_abandoned(connection))
            connection_free(connection);
    }
}

void connections_sweep(Connections *all) {
    int64_t now_ms = loop_monotonic_ms();
    free_abandoned(all);
    for (Connection *oldest; (oldest = g_queue_peek_head(&all->idle)) &&
                             now_ms - oldest->since_ms >= all->options->idle_ms;)
        drop_unless_downloading(oldest);
    linger_expire(&all->lingering, now_ms);
}

void connections_add(Connections *all, struct bufferevent *stream) {
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .link.data = connection,
        .all = all,
        .stream = stream,
        .input_meter = evbuffer_add_cb(bufferevent_get_input(stream), on_input, connection),
        .output_meter = evbuffer_add_cb(bufferevent_get_output(stream), on_output, connection),
        .reply.connection = connection,
    };
    bufferevent_incref(stream);
    g_hash_table_insert(all->by_stream, stream, connection);
    join(connection, &all->idle);
}

HttpExchange *connections_begin_exchange(Connections *all, struct evhttp_request *request) {
    struct evhttp_connection *http = evhttp_request_get_connection(request);
    Connection *connection =
        g_hash_table_lookup(all->by_stream, evhttp_connection_get_bufferevent(http));
    connection->http = http;
    connection->reply.fd = bufferevent_getfd(connection->stream);
    evhttp_connection_set_closecb(http, on_close, connection);
    set_buffered(connection, evbuffer_get_length(bufferevent_get_input(connection->stream)));
    join(connection, &all->busy);
    connection->request = request;
    connection->exchange = exchange_new(all->loop, request, all->options->tls_certificate != NULL);
    connection->exchange->connection = connection;
    connection->exchange->is_crowded = all->busy.length > all->options->connections / 4 * 3;
    return connection->exchange;
}

/* Bytes of the client's next request are left for evhttp. They keep the socket readable, so from
 * then on a timer checks whether the client has closed. */
static void on_watched(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data) {
    Connection *connection = data;
    if (poll(&(struct pollfd){ .fd = fd, .events = POLLRDHUP }, 1, 0) == 1) {
        drop(connection);
        return;
    }
    event_free(connection->watch);
    connection->watch = event_new(loop_base(connection->all->loop), fd, 0, on_watched, connection);
    event_add(connection->watch, &(struct timeval){ .tv_usec = LOOK_AGAIN_US });
}

void connection_watch(Connection *connection) {
    if (connection->watch)
        return;
    connection->watch = event_new(loop_base(connection->all->loop), connection->reply.fd, EV_READ,
                                  on_watched, connection);
    event_add(connection->watch, NULL);
    join(connection, &connection->all->parked);
}

static void release_bytes(const void *start G_GNUC_UNUSED, size_t size G_GNUC_UNUSED, void *bytes) {
    g_bytes_unref(bytes);
}

/* evhttp would write a body even where none may be, and the client would misread the next. */
static size_t size_to_send(const HttpExchange *exchange) {
    bool has_body = exchange->reply_body && !g_str_equal(exchange->method, "HEAD") &&
                    exchange->status != HTTP_NOCONTENT && exchange->status != HTTP_NOTMODIFIED;
    return has_body ? g_bytes_get_size(exchange->reply_body) : 0;
}

static void add_headers(struct evkeyvalq *headers, const HttpExchange *exchange) {
    for (void **pair = exchange->reply_headers->pdata; *pair; pair += 2)
        evhttp_add_header(headers, pair[0], pair[1]);
    if (g_str_equal(exchange->method, "HEAD")) {
        size_t size = exchange->reply_body ? g_bytes_get_size(exchange->reply_body) : 0;
        g_autofree char *length = g_strdup_printf("%zu", size);
        evhttp_add_header(headers, "Content-Length", length);
    }
}

void connection_send(Connection *connection, HttpExchange *exchange) {
    Connections *all = connection->all;
    struct evhttp_request *request = g_steal_pointer(&connection->request);
    connection->exchange = NULL;
    g_clear_pointer(&connection->watch, event_free);
    join(connection, &all->idle);

    /* Only a GET is refused: any other reply may be the one word of something that was done. */
    if (!unsent_make_room(&all->unsent, size_to_send(exchange)) &&
        g_str_equal(exchange->method, "GET")) {
        overflow_note(OVERFLOW_REPLIES, 1);
        exchange_refuse(exchange, "too many large replies wait to be read; try again");
    }
    size_t size = connection->left = size_to_send(exchange);
    unsent_begin(&all->unsent, &connection->reply, size);

    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    add_headers(headers, exchange);
    if (all->is_winding_down)
        evhttp_add_header(headers, "Connection", "close");
    if (size > 0)
        evbuffer_add_reference(evhttp_request_get_output_buffer(request),
                               g_bytes_get_data(exchange->reply_body, NULL), size, release_bytes,
                               g_bytes_ref(exchange->reply_body));
    evhttp_send_reply(request, exchange->status, NULL, NULL);
}

unsigned connections_count(const Connections *all) {
    return g_hash_table_size(all->by_stream);
}

void connections_wind_down(Connections *all) {
    all->is_winding_down = true;
}

Connections *connections_new(Loop *loop, const HttpServerOptions *options) {
    Connections *all = g_new(Connections, 1);
    *all = (Connections){
        .loop = loop,
        .options = options,
        .by_stream = g_hash_table_new(NULL, NULL),
        .unsent = { .limit = options->reply_limit, .close = drop },
        .shed = event_new(loop_base(loop), -1, 0, on_shed, all),
    };
    return all;
}

void connections_free(Connections *all) {
    free_abandoned(all);
    linger_expire(&all->lingering, INT64_MAX);
    g_hash_table_unref(all->by_stream);
    event_free(all->shed);
    g_free(all);
}
