#include "net/server/exchange.h"

#include <event2/buffer.h>
#include <event2/keyvalq_struct.h>

static const struct {
    enum evhttp_cmd_type type;
    const char *name;
} methods[] = {
    { EVHTTP_REQ_GET, "GET" },         { EVHTTP_REQ_POST, "POST" },
    { EVHTTP_REQ_HEAD, "HEAD" },       { EVHTTP_REQ_PUT, "PUT" },
    { EVHTTP_REQ_DELETE, "DELETE" },   { EVHTTP_REQ_PATCH, "PATCH" },
    { EVHTTP_REQ_OPTIONS, "OPTIONS" },
};

static const char *method_name(enum evhttp_cmd_type type) {
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        if (methods[i].type == type)
            return methods[i].name;
    return "";
}

static GPtrArray *pairs_new(void) {
    GPtrArray *pairs = g_ptr_array_sized_new(16);
    g_ptr_array_add(pairs, NULL);
    return pairs;
}

static void pairs_add(HttpExchange *exchange, GPtrArray *pairs, const char *name,
                      const char *value) {
    pairs->pdata[pairs->len - 1] = g_string_chunk_insert(exchange->texts, name);
    g_ptr_array_add(pairs, g_string_chunk_insert(exchange->texts, value));
    g_ptr_array_add(pairs, NULL);
}

static const char *pairs_find(const GPtrArray *pairs, const char *name,
                              int (*compare)(const char *, const char *)) {
    for (void **pair = pairs->pdata; *pair; pair += 2)
        if (compare(pair[0], name) == 0)
            return pair[1];
    return NULL;
}

/* Reads the raw target, because evhttp takes the "api" of "//api/callback" for a host. */
static void read_target(HttpExchange *exchange, const char *target) {
    const char *scheme_end = *target == '/' ? NULL : strstr(target, "://");
    if (scheme_end) {
        const char *host = scheme_end + strlen("://");
        target = host + strcspn(host, "/?");
    }
    size_t length = strcspn(target, "?");
    exchange->query_string =
        target[length] ? g_string_chunk_insert(exchange->texts, target + length + 1) : "";
    char *path = g_string_chunk_insert_len(exchange->texts, target, (gssize)length);
    char *end = path;
    for (size_t i = 0; i < length; i++)
        if (target[i] != '/' || i == 0 || target[i - 1] != '/')
            *end++ = target[i];
    *end = '\0';
    exchange->path = *path ? path : "/";
}

HttpExchange *exchange_new(Loop *loop, struct evhttp_request *request, bool is_tls) {
    HttpExchange *exchange = g_new0(HttpExchange, 1);
    exchange->loop = loop;
    exchange->is_tls = is_tls;
    exchange->texts = g_string_chunk_new(512);
    exchange->method = method_name(evhttp_request_get_command(request));
    read_target(exchange, evhttp_request_get_uri(request));

    char *peer;
    ev_uint16_t port;
    evhttp_connection_get_peer(evhttp_request_get_connection(request), &peer, &port);
    exchange->peer = g_string_chunk_insert(exchange->texts, peer);

    exchange->headers = pairs_new();
    for (struct evkeyval *header = evhttp_request_get_input_headers(request)->tqh_first; header;
         header = header->next.tqe_next)
        pairs_add(exchange, exchange->headers, header->key, header->value);
    exchange->reply_headers = pairs_new();

    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    exchange->body_size = evbuffer_get_length(body);
    exchange->body = g_malloc(exchange->body_size + 1);
    evbuffer_remove(body, exchange->body, exchange->body_size);
    exchange->body[exchange->body_size] = '\0';
    return exchange;
}

void exchange_free(HttpExchange *exchange) {
    g_string_chunk_free(exchange->texts);
    g_ptr_array_unref(exchange->headers);
    g_ptr_array_unref(exchange->reply_headers);
    g_clear_pointer(&exchange->query, g_ptr_array_unref);
    g_bytes_unref(exchange->reply_body);
    g_free(exchange->body);
    g_free(exchange);
}

const char *http_exchange_method(const HttpExchange *exchange) {
    return exchange->method;
}

const char *http_exchange_path(const HttpExchange *exchange) {
    return exchange->path;
}

const char *http_exchange_query_string(const HttpExchange *exchange) {
    return exchange->query_string;
}

const char *http_exchange_header(const HttpExchange *exchange, const char *name) {
    return pairs_find(exchange->headers, name, g_ascii_strcasecmp);
}

char *http_exchange_joined_header(const HttpExchange *exchange, const char *name) {
    GString *joined = NULL;
    for (char **pair = (char **)exchange->headers->pdata; *pair; pair += 2)
        if (g_ascii_strcasecmp(pair[0], name) == 0)
            joined = g_string_append(joined ? g_string_append_c(joined, ',') : g_string_new(NULL),
                                     pair[1]);
    return joined ? g_string_free(joined, false) : NULL;
}

const char *http_exchange_peer(const HttpExchange *exchange) {
    return exchange->peer;
}

bool http_exchange_is_tls(const HttpExchange *exchange) {
    return exchange->is_tls;
}

bool http_exchange_is_crowded(const HttpExchange *exchange) {
    return exchange->is_crowded;
}

const char *http_exchange_body(const HttpExchange *exchange, size_t *out_size) {
    if (out_size)
        *out_size = exchange->body_size;
    return exchange->body;
}

const char *http_exchange_cookie(HttpExchange *exchange, const char *name) {
    const char *header = http_exchange_header(exchange, "Cookie");
    g_auto(GStrv) cookies = g_strsplit(header ? header : "", ";", -1);
    size_t length = strlen(name);
    for (char **cookie = cookies; *cookie; cookie++)
        if (g_str_has_prefix(g_strstrip(*cookie), name) && (*cookie)[length] == '=')
            return g_string_chunk_insert(exchange->texts, *cookie + length + 1);
    return NULL;
}

static char *decode(const char *text) {
    size_t size;
    char *decoded = evhttp_uridecode(text, true, &size);
    char *valid = g_utf8_make_valid(decoded, (gssize)size);
    free(decoded);
    return valid;
}

/* The libraries' parsers drop a whole query over one field with no "=" or a stray "%". */
static GPtrArray *parse_fields(HttpExchange *exchange, const char *text) {
    enum {
        FIELD_LIMIT = 1000
    };
    GPtrArray *pairs = pairs_new();
    g_auto(GStrv) fields = g_strsplit(text, "&", FIELD_LIMIT + 1);
    for (size_t i = 0; i < FIELD_LIMIT && fields[i]; i++) {
        g_auto(GStrv) parts = g_strsplit(fields[i], "=", 2);
        if (!parts[0])
            continue;
        g_autofree char *name = decode(parts[0]);
        g_autofree char *value = decode(parts[1] ? parts[1] : "");
        pairs_add(exchange, pairs, name, value);
    }
    return pairs;
}

static GPtrArray *query_of(HttpExchange *exchange) {
    if (!exchange->query)
        exchange->query = parse_fields(exchange, exchange->query_string);
    return exchange->query;
}

const char *const *http_exchange_query_pairs(HttpExchange *exchange) {
    return (const char *const *)query_of(exchange)->pdata;
}

const char *http_exchange_query(HttpExchange *exchange, const char *name) {
    return pairs_find(query_of(exchange), name, strcmp);
}

void exchange_note_gone(HttpExchange *exchange) {
    exchange->connection = NULL;
    if (exchange->on_gone && !exchange->replied)
        exchange->on_gone(exchange, exchange->gone_data);
}

void http_exchange_add_header(HttpExchange *exchange, const char *name, const char *value) {
    if (!strpbrk(value, "\r\n"))
        pairs_add(exchange, exchange->reply_headers, name, value);
}

void exchange_refuse(HttpExchange *exchange, const char *detail) {
    g_ptr_array_unref(exchange->reply_headers);
    exchange->reply_headers = pairs_new();
    http_exchange_add_header(exchange, "Content-Type", "application/problem+json");
    http_exchange_add_header(exchange, "Retry-After", "1");
    exchange->status = HTTP_SERVUNAVAIL;
    char *body = g_strdup_printf(
        "{\"title\":\"Service Unavailable\",\"status\":503,\"detail\":\"%s\"}", detail);
    g_bytes_unref(exchange->reply_body);
    exchange->reply_body = g_bytes_new_take(body, strlen(body));
}
