#include "check.h"
#include "dispatch/calls/call_share.h"
#include "dispatch/stock/send_queues.h"

#define HERE "http://here:9999"
#define THERE "http://there:9999"

static const StockAnswer accepted = { .kind = EVENT_ACCEPTED, .was_answered = true };
static const StockAnswer unknown_call = { .kind = EVENT_REFUSED,
                                          .was_answered = true,
                                          .is_unknown_call = true };

static PartitionSet leased;

static bool may_send(void *data, int64_t run_id) {
    return partition_in(leased, run_id_partition(run_id));
}

static SendQueues *queues_with(unsigned descriptors) {
    leased = ~(PartitionSet)0;
    return send_queues_new(descriptors, may_send, NULL);
}

static void add(SendQueues *queues, EffectKind kind, const char *address, int64_t run_id,
                int64_t now_ms) {
    json_auto_t *app = json_pack("{si ss}", "id", 1, "name", "shop");
    Effect effect = { .kind = kind,
                      .serial = run_id + 1000,
                      .run = { .id = run_id, .app_id = 1 },
                      .app = app_from_json(app, NULL),
                      .executor = executor_new() };
    effect.executor->name = g_ref_string_new_intern(address);
    send_queues_add(queues, &effect, now_ms);
}

static StockCall *expect_call(SendQueues *queues, int64_t run_id, int64_t now_ms) {
    SendStep step;
    assert_true(send_queues_next(queues, now_ms, &step));
    assert_non_null(step.call);
    assert_int_equal(step.call->effect.run.id, run_id);
    return step.call;
}

static Event expect_withheld(SendQueues *queues, int64_t run_id, int64_t now_ms) {
    SendStep step;
    assert_true(send_queues_next(queues, now_ms, &step));
    assert_null(step.call);
    assert_int_equal(step.withheld.run_id, run_id);
    assert_int_equal(step.withheld.serial, run_id + 1000);
    return step.withheld;
}

static void expect_nothing(SendQueues *queues, int64_t now_ms) {
    SendStep step;
    assert_false(send_queues_next(queues, now_ms, &step));
}

static Event end(SendQueues *queues, StockCall *call, const StockAnswer *answer, int64_t now_ms) {
    Event event;
    assert_true(send_queues_end(queues, call, answer, now_ms, &event));
    return event;
}

/* Puts as many starts on the wire as one address may have, at time 0, and returns one of them. */
static StockCall *fill_the_wire(SendQueues *queues) {
    StockCall *call = NULL;
    for (int64_t i = 1; i <= SEND_QUEUE_CALLS; i++) {
        int64_t run_id = i * PARTITION_COUNT; /* All in partition 0. */
        add(queues, EFFECT_START, HERE, run_id, 0);
        call = expect_call(queues, run_id, 0);
    }
    return call;
}

static void a_start_is_open_until_it_is_answered(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    add(queues, EFFECT_START, HERE, 5, 0);
    StockCall *call = expect_call(queues, 5, 0);
    expect_nothing(queues, 0);
    assert_int_equal(send_queues_wake_ms(queues), INT64_MAX);
    assert_int_equal(send_queues_starting(queues), partition_bit(5));
    Event event = end(queues, call, &accepted, 1);
    assert_int_equal(event.kind, EVENT_ACCEPTED);
    assert_int_equal(event.serial, 1005);
    assert_int_equal(send_queues_starting(queues), 0);
    assert_int_equal(send_queues_count(queues), 0);
}

static void a_full_address_delays_no_other(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    StockCall *call = fill_the_wire(queues);
    add(queues, EFFECT_START, HERE, 1, 0);
    add(queues, EFFECT_START, THERE, 2, 0);
    expect_call(queues, 2, 0);
    expect_nothing(queues, 0);
    end(queues, call, &accepted, 1);
    expect_call(queues, 1, 1);
}

static void the_lease_is_checked_when_a_call_leaves(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    StockCall *call = fill_the_wire(queues);
    add(queues, EFFECT_START, HERE, 1, 0);
    add(queues, EFFECT_START, HERE, 2, 0);
    expect_nothing(queues, 0);
    leased &= ~partition_bit(1);
    end(queues, call, &accepted, 1);
    assert_int_equal(expect_withheld(queues, 1, 1).kind, EVENT_WITHHELD);
    expect_call(queues, 2, 1);
    assert_false(partition_in(send_queues_starting(queues), 1));
}

static void calls_that_find_no_room_go_back_in_time(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    fill_the_wire(queues);
    add(queues, EFFECT_START, HERE, 1, 0);
    add(queues, EFFECT_KILL, HERE, 2, 0);
    expect_nothing(queues, 240);
    assert_int_equal(send_queues_wake_ms(queues), 250);
    assert_null(expect_withheld(queues, 1, 250).message);
    expect_nothing(queues, 1990);
    assert_int_equal(expect_withheld(queues, 2, 2000).kind, EVENT_KILL_UNANSWERED);
}

static void a_call_is_not_sent_after_a_long_stall(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    add(queues, EFFECT_START, HERE, 1, 0);
    assert_int_equal(expect_withheld(queues, 1, 2000).kind, EVENT_WITHHELD);
}

static void a_want_of_descriptors_is_named(void **state) {
    g_autoptr(SendQueues) queues = queues_with(2);
    add(queues, EFFECT_START, HERE, 1, 0);
    add(queues, EFFECT_START, HERE, 2, 0);
    expect_call(queues, 1, 0);
    expect_nothing(queues, 0);
    assert_string_equal(expect_withheld(queues, 2, 250).message, CALL_SHARE_FULL);
}

static void kills_that_have_waited_take_turns_with_later_starts(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    StockCall *call = fill_the_wire(queues);
    add(queues, EFFECT_KILL, HERE, 11, 0);
    add(queues, EFFECT_KILL, HERE, 12, 0);
    for (int run_id = 1; run_id <= 3; run_id++)
        add(queues, EFFECT_START, HERE, run_id, 1);
    const struct {
        int64_t now_ms, run_id;
    } turns[] = { { 99, 1 }, { 100, 11 }, { 100, 2 }, { 100, 12 }, { 100, 3 } };
    for (size_t i = 0; i < G_N_ELEMENTS(turns); i++) {
        end(queues, call, &accepted, turns[i].now_ms);
        call = expect_call(queues, turns[i].run_id, turns[i].now_ms);
    }
}

static void a_kill_passes_no_earlier_start(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    StockCall *call = fill_the_wire(queues);
    add(queues, EFFECT_START, HERE, 1, 0);
    add(queues, EFFECT_KILL, HERE, 1, 0);
    end(queues, call, &accepted, 200);
    assert_int_equal(expect_call(queues, 1, 200)->effect.kind, EFFECT_START);
}

static void a_start_of_an_unknown_name_gets_one_try_under_the_other(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    add(queues, EFFECT_START, HERE, 1, 0);
    StockCall *call = expect_call(queues, 1, 0);
    assert_false(call->as_trigger);
    Event event;
    assert_false(send_queues_end(queues, call, &unknown_call, 1, &event));
    call = expect_call(queues, 1, 1);
    assert_true(call->as_trigger);
    assert_int_equal(end(queues, call, &unknown_call, 2).kind, EVENT_REFUSED);
    add(queues, EFFECT_START, HERE, 2, 2);
    assert_true(expect_call(queues, 2, 2)->as_trigger);
}

static void a_start_in_doubt_is_never_sent_again(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    add(queues, EFFECT_START, HERE, 1, 0);
    StockAnswer in_doubt = { .kind = EVENT_IN_DOUBT };
    assert_int_equal(end(queues, expect_call(queues, 1, 0), &in_doubt, 1).kind, EVENT_IN_DOUBT);
    expect_nothing(queues, 100);
    assert_int_equal(send_queues_count(queues), 0);
}

static void the_roster_hears_each_change_and_otherwise_once_a_second(void **state) {
    g_autoptr(SendQueues) queues = queues_with(1000);
    StockCall *call = fill_the_wire(queues);
    assert_true(send_queues_take_news(call, true, 0));
    assert_false(send_queues_take_news(call, true, 999));
    assert_true(send_queues_take_news(call, true, 1000));
    assert_true(send_queues_take_news(call, false, 1001));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_start_is_open_until_it_is_answered),
        cmocka_unit_test(a_full_address_delays_no_other),
        cmocka_unit_test(the_lease_is_checked_when_a_call_leaves),
        cmocka_unit_test(calls_that_find_no_room_go_back_in_time),
        cmocka_unit_test(a_call_is_not_sent_after_a_long_stall),
        cmocka_unit_test(a_want_of_descriptors_is_named),
        cmocka_unit_test(kills_that_have_waited_take_turns_with_later_starts),
        cmocka_unit_test(a_kill_passes_no_earlier_start),
        cmocka_unit_test(a_start_of_an_unknown_name_gets_one_try_under_the_other),
        cmocka_unit_test(a_start_in_doubt_is_never_sent_again),
        cmocka_unit_test(the_roster_hears_each_change_and_otherwise_once_a_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
