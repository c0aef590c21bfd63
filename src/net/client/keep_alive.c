#include "net/client/keep_alive.h"

#include "net/client/reply_reader.h"

#include <errno.h>
#include <event2/event.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum {
    /* Some executors close a connection after 5 idle seconds. A request that crossed that close
     * would be in doubt. */
    IDLE_MS = 4000,
    CONNECT_TIMEOUT_MS = 3000,
    SWEEP_MS = 100,
};

/* An address that has connections. Each of them holds a reference. */
typedef struct {
    KeepAlive *client;
    char *address;
    char *authority, *base_path; /* The path has no slash at its end. */
    struct addrinfo *socket;
    GQueue idle; /* Of Connection, the latest used last. */
} Host;

typedef struct {
    GList link; /* In the client's `busy` or `idle`. */
    GList host_link;
    Host *host;
    int fd;
    struct event *readable, *writable;
    int64_t since_ms; /* When its call began, or when it became idle. */

    HttpDone done; /* NULL while it is idle. */
    void *data;
    int64_t timeout_ms;
    GString *unsent; /* What the socket has not taken yet, or NULL. */
    bool has_sent;   /* Some of this request has left. */
    ReplyReader reader;
} Connection;

struct KeepAlive {
    Loop *loop;
    unsigned limit;
    GHashTable *hosts;
    GQueue busy, idle; /* Of Connection, in the order in which they joined. */
    LoopTimer *sweep;
    GString *request;
};

static bool is_plain(GUri *url) {
    const char *path = g_uri_get_path(url);
    return !g_uri_get_userinfo(url) && !g_uri_get_query(url) && !g_uri_get_fragment(url) &&
           path[strspn(path, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/-._~")] == '\0';
}

static Host *host_new(KeepAlive *client, const char *address) {
    if (!g_str_has_prefix(address, "http://"))
        return NULL;
    g_autoptr(GUri) url = g_uri_parse(address, G_URI_FLAGS_ENCODED, NULL);
    if (!url || !is_plain(url))
        return NULL;
    char port[8];
    g_snprintf(port, sizeof port, "%d", g_uri_get_port(url) < 0 ? 80 : g_uri_get_port(url));
    /* These flags forbid a lookup, so the call cannot block. */
    struct addrinfo hints = { .ai_socktype = SOCK_STREAM,
                              .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV };
    struct addrinfo *socket;
    if (getaddrinfo(g_uri_get_host(url), port, &hints, &socket) != 0)
        return NULL;
    const char *authority = address + strlen("http://");
    Host *host = g_rc_box_new(Host);
    *host = (Host){ .client = client,
                    .address = g_strdup(address),
                    .authority = g_strndup(authority, strcspn(authority, "/")),
                    .base_path = g_strdup(g_uri_get_path(url)),
                    .socket = socket };
    while (g_str_has_suffix(host->base_path, "/"))
        *strrchr(host->base_path, '/') = '\0';
    g_hash_table_insert(client->hosts, host->address, host);
    return host;
}

static void host_clear(void *data) {
    Host *host = data;
    g_hash_table_remove(host->client->hosts, host->address);
    freeaddrinfo(host->socket);
    g_free(host->address);
    g_free(host->authority);
    g_free(host->base_path);
}

static void host_release(Host *host) {
    g_rc_box_release_full(host, host_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Host, host_release)

static void become_idle(Connection *connection) {
    connection->done = NULL;
    connection->since_ms = loop_monotonic_ms();
    g_queue_push_tail_link(&connection->host->client->idle, &connection->link);
    g_queue_push_tail_link(&connection->host->idle, &connection->host_link);
}

static void leave_queues(Connection *connection) {
    KeepAlive *client = connection->host->client;
    g_queue_unlink(connection->done ? &client->busy : &client->idle, &connection->link);
    if (!connection->done)
        g_queue_unlink(&connection->host->idle, &connection->host_link);
}

static void connection_close(Connection *connection) {
    leave_queues(connection);
    event_free(connection->readable);
    event_free(connection->writable);
    close(connection->fd);
    if (connection->unsent)
        g_string_free(connection->unsent, true);
    reply_reader_clear(&connection->reader);
    host_release(connection->host);
    g_free(connection);
}

static void fail(Connection *connection, const char *cause, bool timed_out) {
    HttpDone done = connection->done;
    void *data = connection->data;
    g_autofree char *error =
        g_strdup_printf("%s %s: %s", connection->has_sent ? "no reply from" : "cannot connect to",
                        connection->host->authority, cause);
    HttpReply reply = { .outcome = connection->has_sent ? HTTP_IN_DOUBT : HTTP_NOT_SENT,
                        .error = error,
                        .timed_out = timed_out,
                        .body = "",
                        .headers = "" };
    connection_close(connection);
    done(&reply, data);
}

/* The connection is free before the callback, which is likely to send the next request. */
static void finish(Connection *connection) {
    HttpDone done = connection->done;
    void *data = connection->data;
    g_auto(ReplyReader) reader = connection->reader;
    connection->reader.body = NULL;
    if (reader.may_reuse && !connection->unsent) {
        leave_queues(connection);
        become_idle(connection);
    } else {
        connection_close(connection);
    }
    HttpReply reply = reply_reader_reply(&reader);
    done(&reply, data);
}

static void on_readable(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data) {
    Connection *connection = data;
    char bytes[16 << 10];
    ssize_t size = recv(fd, bytes, sizeof bytes, 0);
    if (size < 0 && errno == EAGAIN)
        return;
    if (!connection->done) /* An idle one has been closed, or is sent what nobody asked for. */
        connection_close(connection);
    else if (size < 0)
        fail(connection, g_strerror(errno), false);
    else if (!connection->has_sent)
        fail(connection, "it closed or spoke before the request", false);
    else if (reply_reader_feed(&connection->reader, bytes, (size_t)size))
        finish(connection);
}

/* Returns how many bytes the socket took, or -1 with errno set if it has failed. */
static ssize_t send_some(Connection *connection, const GString *bytes) {
    ssize_t size = send(connection->fd, bytes->str, bytes->len, MSG_NOSIGNAL);
    connection->has_sent |= size > 0;
    return size < 0 && errno == EAGAIN ? 0 : size;
}

static bool is_overdue(const Connection *connection, int64_t now_ms) {
    int64_t limit_ms = connection->timeout_ms;
    if (!connection->has_sent)
        limit_ms = MIN(limit_ms, CONNECT_TIMEOUT_MS);
    return now_ms - connection->since_ms >= limit_ms;
}

static void on_writable(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data) {
    Connection *connection = data;
    if (is_overdue(connection, loop_monotonic_ms())) /* After a stall, the sweep must end it. */
        return;
    ssize_t size = send_some(connection, connection->unsent);
    if (size < 0 && !connection->has_sent)
        fail(connection, g_strerror(errno), false);
    else if (size < 0) /* The peer may have replied before it closed: on_readable will see. */
        return;
    else if (g_string_erase(connection->unsent, 0, size)->len > 0)
        event_add(connection->writable, NULL);
    else
        g_string_free(g_steal_pointer(&connection->unsent), true);
}

static void close_idle_beyond(KeepAlive *client, unsigned count) {
    while (client->idle.head && client->idle.length + client->busy.length > count)
        connection_close(client->idle.head->data);
}

/* The result is idle, and may still be connecting. */
static Connection *connection_open(Host *host) {
    KeepAlive *client = host->client;
    if (client->busy.length >= client->limit)
        return NULL;
    close_idle_beyond(client, client->limit - 1);
    int fd = socket(host->socket->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return NULL;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (connect(fd, host->socket->ai_addr, host->socket->ai_addrlen) < 0 && errno != EINPROGRESS) {
        close(fd);
        return NULL;
    }
    struct event_base *base = loop_base(client->loop);
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .link.data = connection,
        .host_link.data = connection,
        .host = g_rc_box_acquire(host),
        .fd = fd,
        .readable = event_new(base, fd, EV_READ | EV_PERSIST, on_readable, connection),
        .writable = event_new(base, fd, EV_WRITE, on_writable, connection),
    };
    event_add(connection->readable, NULL);
    become_idle(connection);
    if (!loop_timer_is_set(client->sweep))
        loop_timer_repeat(client->sweep, SWEEP_MS);
    return connection;
}

/* The loop may not have seen yet that the peer has closed, and a request sent then is in doubt. */
static bool is_fit_for_reuse(const Connection *connection, int64_t now_ms) {
    char byte;
    return now_ms - connection->since_ms < IDLE_MS &&
           recv(connection->fd, &byte, 1, MSG_PEEK) < 0 && errno == EAGAIN;
}

static Connection *find_connection(Host *host, int64_t now_ms) {
    for (Connection *latest; (latest = g_queue_peek_tail(&host->idle)); connection_close(latest))
        if (is_fit_for_reuse(latest, now_ms))
            return latest;
    return connection_open(host);
}

static void append_texts(GString *out, const char *const *texts) {
    for (; *texts; texts++)
        g_string_append(out, *texts);
}
#define APPEND(out, ...) append_texts(out, (const char *const[]){ __VA_ARGS__, NULL })

static bool write_request(GString *out, const Host *host, const KeepAlivePost *post) {
    g_string_truncate(out, 0);
    APPEND(out, "POST ", host->base_path, "/", post->path, " HTTP/1.1\r\nHost: ", host->authority);
    for (const char *const *pair = post->headers; *pair; pair += 2) {
        if (strpbrk(pair[1], "\r\n"))
            return false;
        APPEND(out, "\r\n", pair[0], ": ", pair[1]);
    }
    char length[24];
    g_snprintf(length, sizeof length, "%zu", post->body_size);
    APPEND(out, "\r\nAccept: */*\r\nContent-Length: ", length, "\r\n\r\n");
    g_string_append_len(out, post->body, (gssize)post->body_size);
    return true;
}

bool keep_alive_post(KeepAlive *client, const KeepAlivePost *post, HttpDone done, void *data) {
    Host *known = g_hash_table_lookup(client->hosts, post->address);
    g_autoptr(Host) host = known ? g_rc_box_acquire(known) : host_new(client, post->address);
    if (!host || !write_request(client->request, host, post))
        return false;
    int64_t now_ms = loop_monotonic_ms();
    Connection *connection = find_connection(host, now_ms);
    if (!connection)
        return false;
    connection->has_sent = false;
    ssize_t size = send_some(connection, client->request);
    if (size < 0) {
        connection_close(connection);
        return false;
    }
    if ((size_t)size < client->request->len) {
        connection->unsent =
            g_string_new_len(client->request->str + size, (gssize)client->request->len - size);
        event_add(connection->writable, NULL);
    }
    leave_queues(connection);
    g_queue_push_tail_link(&client->busy, &connection->link);
    connection->done = done;
    connection->data = data;
    connection->since_ms = now_ms;
    connection->timeout_ms = post->timeout_ms;
    reply_reader_init(&connection->reader, post->reply_limit);
    return true;
}

/* One timer serves every call, since setting one for each would cost more than the call. */
static void on_sweep(void *data) {
    KeepAlive *client = data;
    int64_t now_ms = loop_monotonic_ms();
    for (GList *link = client->busy.head, *next; link; link = next) {
        next = link->next;
        if (is_overdue(link->data, now_ms))
            fail(link->data, "timed out", true);
    }
    for (Connection *oldest;
         (oldest = g_queue_peek_head(&client->idle)) && now_ms - oldest->since_ms >= IDLE_MS;)
        connection_close(oldest);
    if (!client->busy.head && !client->idle.head)
        loop_timer_stop(client->sweep);
}

void keep_alive_limit(KeepAlive *client, unsigned connections) {
    client->limit = connections;
    close_idle_beyond(client, connections);
}

KeepAlive *keep_alive_new(Loop *loop, unsigned connections) {
    KeepAlive *client = g_new(KeepAlive, 1);
    *client = (KeepAlive){ .loop = loop,
                           .limit = connections,
                           .hosts = g_hash_table_new(g_str_hash, g_str_equal),
                           .sweep = loop_timer_new(loop, on_sweep, client),
                           .request = g_string_new(NULL) };
    return client;
}

void keep_alive_free(KeepAlive *client) {
    if (!client)
        return;
    while (client->busy.head)
        connection_close(client->busy.head->data);
    close_idle_beyond(client, 0);
    g_hash_table_unref(client->hosts);
    loop_timer_free(client->sweep);
    g_string_free(client->request, true);
    g_free(client);
}
