/* The loop never turns, so every relay waits. */
#include "check.h"
#include "dispatch/stock/upstream.h"
#include "net/server/server.h"

static void count_refusal(bool taken, void *count) {
    assert_false(taken);
    ++*(int *)count;
}

static void never_called(HttpExchange *exchange, void *data) {
    fail();
}

/* How many relays of such a batch may wait before one is refused. */
static int room_for(size_t batch_size, size_t message_size) {
    g_autoptr(Loop) loop = loop_new();
    HttpServerOptions options = { .listen = "127.0.0.1:0" };
    g_autoptr(HttpServer) centre = http_server_new(loop, &options, never_called, NULL, NULL);
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d", http_server_port(centre));
    g_autofree char *message = g_strnfill(message_size, 'x');
    g_autofree XxlResult *batch = g_new(XxlResult, batch_size);
    for (size_t i = 0; i < batch_size; i++)
        batch[i] = (XxlResult){ .run_id = 1, .message = message };

    int refused = 0, sent = 0;
    g_autoptr(Upstream) upstream = upstream_new(loop, url, NULL);
    for (; !refused && sent < 5000; sent++)
        upstream_relay_results(upstream, &(UpstreamCaller){ 0 }, batch, batch_size, count_refusal,
                               &refused);
    g_clear_pointer(&upstream, upstream_free);
    assert_int_equal(refused, sent);
    return sent - 1;
}

static void the_calls_that_wait_are_bounded(void **state) {
    assert_int_equal(room_for(1, 1), 4096);
}

/* A message is written twice, for old and new centres, so a batch is a little over 1 MiB. */
static void so_are_their_bytes(void **state) {
    assert_int_equal(room_for(16, 32 << 10), 63);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_calls_that_wait_are_bounded),
        cmocka_unit_test(so_are_their_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
