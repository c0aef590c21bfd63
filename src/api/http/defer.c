#include "api/http/defer.h"

#include <malloc.h>

#include "api/http/reply.h"

/* Bytes of the bodies that wait for a worker, whose senders are not yet known. */
#define WAITING_BYTES_MAX ((gssize)256 << 20)
#define LARGE_BODY_BYTES (256 << 10)

typedef struct {
    Api *api;
    HttpExchange *exchange;
    ExchangeWork work;
    gssize body_size;
} Deferred;

static void do_deferred(void *data, bool abandoned) {
    g_autofree Deferred *deferred = data;
    g_atomic_pointer_add(&deferred->api->waiting_bytes, -deferred->body_size);
    if (abandoned) {
        reply_problem(deferred->exchange, 503, "this node is too busy, or is stopping");
        return;
    }
    g_autoptr(Store) store = store_take(deferred->api->host.stores);
    deferred->work(deferred->api, store, deferred->exchange);
    /* Planning a job file takes many times its size, which the allocator would keep. */
    if (deferred->body_size >= LARGE_BODY_BYTES)
        malloc_trim(0);
}

void api_defer(Api *api, LaneKind lane, HttpExchange *exchange, ExchangeWork work) {
    size_t size = 0;
    http_exchange_body(exchange, &size);
    Deferred *deferred = g_new(Deferred, 1);
    *deferred = (Deferred){ api, exchange, work, (gssize)size };
    gssize waiting = g_atomic_pointer_add(&api->waiting_bytes, (gssize)size);
    if ((size && waiting > WAITING_BYTES_MAX) ||
        !lane_push(api->lanes[lane], do_deferred, deferred))
        do_deferred(deferred, true);
}
