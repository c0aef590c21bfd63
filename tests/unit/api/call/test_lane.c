#include "api/call/lane.h"
#include "check.h"

typedef struct {
    GAsyncQueue *begun, *release;
    int done, abandoned;
} Bench;

static void hold(void *data, bool abandoned) {
    Bench *bench = data;
    if (abandoned) {
        bench->abandoned++;
        return;
    }
    g_async_queue_push(bench->begun, bench);
    g_async_queue_pop(bench->release);
    bench->done++;
}

static void *stop(void *lane) {
    lane_stop(lane);
    return NULL;
}

static void
a_full_lane_refuses_and_a_stopped_one_calls_all_that_it_took(void **state G_GNUC_UNUSED) {
    g_autoptr(GAsyncQueue) begun = g_async_queue_new();
    g_autoptr(GAsyncQueue) release = g_async_queue_new();
    Bench bench = { .begun = begun, .release = release };
    Lane *lane = lane_new(1, 2);
    assert_true(lane_push(lane, hold, &bench));
    g_async_queue_pop(begun);
    assert_true(lane_push(lane, hold, &bench));
    assert_true(lane_push(lane, hold, &bench));
    assert_false(lane_push(lane, hold, &bench));

    GThread *stopper = g_thread_new("stop", stop, lane);
    for (int i = 0; i < 3; i++)
        g_async_queue_push(release, &bench);
    g_thread_join(stopper);

    assert_int_equal(bench.done + bench.abandoned, 3);
    assert_false(lane_push(lane, hold, &bench));
    lane_free(lane);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_lane_refuses_and_a_stopped_one_calls_all_that_it_took),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
