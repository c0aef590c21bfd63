/* The executor's decisions, on simulated time and with no network. */
#include "check.h"
#include "sdk/core/core.h"

#include <string.h>

enum {
    LEASE_MS = 30000
};

typedef struct {
    SdkCore *core;
    SdkTime now;
    LinkPoll poll; /* The latest. */
    unsigned server;
    char *report;  /* The one that is open, or NULL. */
    GString *runs; /* "+id" for a start, "-id:state" for a cancel. */
} Scene;

static void on_poll(void *data, unsigned server, const LinkPoll *poll, int64_t timeout_ms) {
    Scene *scene = data;
    g_autofree char *text = link_poll_encode(poll);
    link_poll_clear(&scene->poll);
    assert_true(link_poll_decode(text, strlen(text), &scene->poll, NULL));
    scene->server = server;
}

static void on_report(void *scene, unsigned server, const char *text, int64_t timeout_ms) {
    assert_null(((Scene *)scene)->report);
    ((Scene *)scene)->report = g_strdup(text);
}

static void *on_start(void *scene, const LinkOffer *offer) {
    g_string_append_printf(((Scene *)scene)->runs, "+%d ", (int)offer->id);
    return GINT_TO_POINTER(offer->id);
}

static void on_cancel(void *scene, void *run, LinkState state, const char *cause) {
    g_string_append_printf(((Scene *)scene)->runs, "-%d:%s ", GPOINTER_TO_INT(run),
                           link_state_name(state));
}

static void on_log(void *scene, bool is_warning, const char *message) {
}

static void on_filled(void *scene) {
}

static void assert_runs(Scene *scene, const char *expected) {
    assert_string_equal(g_strchomp(scene->runs->str), expected);
    g_string_truncate(scene->runs, 0);
}

static void pass(Scene *scene, int64_t span_ms) {
    int64_t end_ms = scene->now.monotonic_ms + span_ms;
    for (int64_t due_ms; (due_ms = sdk_core_due_ms(scene->core)) <= end_ms;) {
        scene->now.monotonic_ms = MAX(scene->now.monotonic_ms, due_ms);
        sdk_core_tick(scene->core, scene->now);
    }
    scene->now.monotonic_ms = end_ms;
}

/* Answers that poll, and lets the next one go. */
static void answer_poll(Scene *scene, int64_t sequence, LinkReply reply) {
    reply.lease_ms = LEASE_MS;
    sdk_core_poll_ended(scene->core, sequence, &(SdkCallEnd){ .status = 200 }, &reply, scene->now);
    pass(scene, 25);
}

static void answer(Scene *scene, LinkReply reply) {
    answer_poll(scene, scene->poll.sequence, reply);
}

static void offer(Scene *scene, int64_t id, const char *when_cut_off) {
    LinkOffer run = { .id = id, .offer = 1, .when_cut_off = when_cut_off };
    answer(scene, (LinkReply){ .runs = &run, .run_count = 1 });
}

static void end_report(Scene *scene, int status) {
    g_clear_pointer(&scene->report, g_free);
    SdkCallEnd end = { .failure = status == 200 ? NULL : "refused", .status = status };
    sdk_core_report_ended(scene->core, &end, scene->now);
    pass(scene, 0);
}

static int set_up(void **state) {
    static const char *const servers[] = { "http://a", "http://b", NULL };
    Scene *scene = *state = g_new0(Scene, 1);
    scene->now = (SdkTime){ 1000, 1000 };
    scene->runs = g_string_new(NULL);
    scene->core = sdk_core_new(
        &(SdkSetup){ .description = { .sender = { "app", "name", "one" }, .capacity = 3 },
                     .servers = servers,
                     .grace_ms = 5000 },
        &(SdkHost){ .poll = on_poll,
                    .report = on_report,
                    .start = on_start,
                    .cancel = on_cancel,
                    .log = on_log,
                    .filled = on_filled,
                    .data = scene });
    pass(scene, 0);
    return 0;
}

static int tear_down(void **state) {
    g_autofree Scene *scene = *state;
    sdk_core_free(scene->core);
    link_poll_clear(&scene->poll);
    g_free(scene->report);
    g_string_free(scene->runs, true);
    return 0;
}

static void a_repeated_offer_starts_once_and_a_cancelled_one_never(void **state) {
    Scene *scene = *state;
    offer(scene, 1, NULL);
    offer(scene, 1, NULL);
    sdk_core_run_ended(scene->core, &(LinkResult){ .id = 1 }, scene->now);
    offer(scene, 1, NULL);
    assert_int_equal(scene->poll.accepted_count, 1);
    answer(scene, (LinkReply){ .cancels = &(LinkCancel){ .id = 2 }, .cancel_count = 1 });
    offer(scene, 2, NULL);
    assert_runs(scene, "+1");
}

static void each_run_stops_as_its_offer_says_when_cut_off(void **state) {
    Scene *scene = *state;
    offer(scene, 1, NULL);
    offer(scene, 2, LINK_CUT_OFF_STOP);
    offer(scene, 3, LINK_CUT_OFF_CONTINUE);
    assert_runs(scene, "+1 +2 +3");
    for (int64_t unshared_ms = 0; unshared_ms < LEASE_MS; unshared_ms += 1025) {
        answer(scene, (LinkReply){ .unshared_ms = unshared_ms });
        pass(scene, 1000);
    }
    assert_runs(scene, "-2:lost");
    pass(scene, LEASE_MS);
    assert_runs(scene, "-1:lost");
}

static void a_run_times_out(void **state) {
    Scene *scene = *state;
    answer(scene,
           (LinkReply){ .runs = &(LinkOffer){ .id = 1, .timeout_ms = 900 }, .run_count = 1 });
    pass(scene, 800);
    assert_runs(scene, "+1");
    pass(scene, 100);
    assert_runs(scene, "-1:timed-out");
}

static void a_failed_poll_goes_to_the_next_server(void **state) {
    Scene *scene = *state;
    sdk_core_poll_ended(scene->core, 1, &(SdkCallEnd){ .failure = "away" }, NULL, scene->now);
    pass(scene, 100);
    assert_int_equal(scene->poll.sequence, 2);
    assert_int_equal(scene->server, 1);
}

static void a_report_that_is_too_large_arrives_in_parts(void **state) {
    Scene *scene = *state;
    g_autofree char *message = g_strnfill(1000, 'x');
    for (int id = 1; id <= 40; id++)
        sdk_core_run_ended(scene->core, &(LinkResult){ .id = id, .message = message }, scene->now);
    pass(scene, 0);
    size_t delivered = 0;
    while (scene->report) {
        g_auto(LinkReport) report = { 0 };
        assert_true(link_report_decode(scene->report, strlen(scene->report), &report, NULL));
        bool passes = strlen(scene->report) < 8000;
        delivered += passes ? report.result_count : 0;
        end_report(scene, passes ? 200 : 413);
    }
    assert_int_equal(delivered, 40);
}

static void an_offer_that_crosses_a_stop_is_refused_before_leaving(void **state) {
    Scene *scene = *state;
    answer(scene, (LinkReply){ 0 });
    int64_t overtaken = scene->poll.sequence;
    sdk_core_stop(scene->core, SDK_STOP_IN_GRACE, scene->now);
    pass(scene, 0);
    answer(scene, (LinkReply){ 0 });
    assert_true(scene->poll.draining && !scene->poll.leaving);

    answer_poll(scene, overtaken, (LinkReply){ .runs = &(LinkOffer){ .id = 1 }, .run_count = 1 });
    answer(scene, (LinkReply){ 0 });
    assert_int_equal(scene->poll.refused_count, 1);
    answer(scene, (LinkReply){ 0 });
    assert_true(scene->poll.leaving);
    answer(scene, (LinkReply){ 0 });
    assert_int_equal(sdk_core_parts(scene->core)->phase, SDK_STOPPED);
    assert_runs(scene, "");
}

#define scene_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        scene_test(a_repeated_offer_starts_once_and_a_cancelled_one_never),
        scene_test(each_run_stops_as_its_offer_says_when_cut_off),
        scene_test(a_run_times_out),
        scene_test(a_failed_poll_goes_to_the_next_server),
        scene_test(a_report_that_is_too_large_arrives_in_parts),
        scene_test(an_offer_that_crosses_a_stop_is_refused_before_leaving),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
