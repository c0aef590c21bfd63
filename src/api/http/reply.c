#include "api/http/reply.h"

#include "api/call/call.h"
#include "model/error.h"

static const int statuses[] = {
    [BELFRY_ERROR_INVALID] = 400, [BELFRY_ERROR_NOT_FOUND] = 404,    [BELFRY_ERROR_CONFLICT] = 409,
    [BELFRY_ERROR_STALE] = 412,   [BELFRY_ERROR_UNAUTHORIZED] = 401, [BELFRY_ERROR_FORBIDDEN] = 403,
    [BELFRY_ERROR_LIMIT] = 429,   [BELFRY_ERROR_UNAVAILABLE] = 503,  [BELFRY_ERROR_FENCED] = 503,
    [BELFRY_ERROR_FAILED] = 500,
};

static const struct {
    int status;
    const char *title;
} titles[] = {
    { 400, "Bad Request" },         { 401, "Unauthorized" },       { 403, "Forbidden" },
    { 404, "Not Found" },           { 405, "Method Not Allowed" }, { 409, "Conflict" },
    { 412, "Precondition Failed" }, { 413, "Content Too Large" },  { 429, "Too Many Requests" },
    { 503, "Service Unavailable" },
};

static const char *title_of(int status) {
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (titles[i].status == status)
            return titles[i].title;
    return "Internal Server Error";
}

static void send_json(HttpExchange *exchange, int status, const char *type, const json_t *body) {
    char *text = json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(15));
    http_exchange_add_header(exchange, "Cache-Control", "no-store");
    http_exchange_add_header(exchange, "X-Content-Type-Options", "nosniff");
    http_exchange_reply_bytes(exchange, status, type,
                              g_bytes_new_with_free_func(text, strlen(text), free, text));
}

void reply_json(HttpExchange *exchange, int status, const json_t *body) {
    send_json(exchange, status, "application/json", body);
}

static void send_problem(HttpExchange *exchange, int status, const char *detail, json_t *problems) {
    if (status == 401)
        http_exchange_add_header(exchange, "WWW-Authenticate", "Bearer");
    if (status == 503)
        http_exchange_add_header(exchange, "Retry-After", "1");
    json_auto_t *body = json_pack("{ss si so sO*}", "title", title_of(status), "status", status,
                                  "detail", json_repaired(detail, -1), "errors", problems);
    send_json(exchange, status, "application/problem+json", body);
}

void reply_problem(HttpExchange *exchange, int status, const char *detail) {
    send_problem(exchange, status, detail, NULL);
}

void reply_error(HttpExchange *exchange, const GError *error, json_t *problems) {
    int status = error->domain == BELFRY_ERROR ? statuses[error->code] : 500;
    if (status == 500)
        g_warning("%s %s failed: %s", http_exchange_method(exchange), http_exchange_path(exchange),
                  error->message);
    json_auto_t *own = error_path(error) ? json_pack("[o]", problem_of_error(error)) : NULL;
    send_problem(exchange, status, error->message, problems ? problems : own);
}
