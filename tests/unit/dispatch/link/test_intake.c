/* A poll's way through a node: its intake, its wait in an inbox, and its reply. */
#include "check.h"
#include "dispatch/link/inboxes.h"
#include "dispatch/link/intake.h"
#include "model/error.h"

enum {
    LEASE_MS = 20000
};

typedef struct {
    RosterTime now;
    App *app;
    Members *members;
    Inboxes *inboxes;
} Node;

static bool may_send(void *data, int64_t run_id) {
    return true;
}

static int node_open(void **state) {
    Node *node = *state = g_new0(Node, 1);
    node->now = (RosterTime){ INT64_C(1800000000000), 1000 };
    json_auto_t *json = json_pack("{ss}", "name", "billing");
    node->app = app_from_json(json, NULL);
    node->app->id = 1;
    node->app->lost_after_ms = LEASE_MS;
    node->members = members_new(true, LEASE_MS, node->now);
    members_define_app(node->members, node->app, node->now);
    node->inboxes = inboxes_new(node->members, true, may_send, NULL);
    return 0;
}

static int node_close(void **state) {
    g_autofree Node *node = *state;
    inboxes_free(node->inboxes);
    members_free(node->members);
    app_unref(node->app);
    return 0;
}

static PollIntake take(Node *node, LinkPoll poll, bool is_cut_off) {
    poll.sender = (LinkSender){ "billing", "web-1", "one" };
    poll.replaces = "";
    return intake_poll(node->members, node->app, &poll, &(AppKey){ 0 }, is_cut_off, node->now);
}

static void a_leaving_executor_is_heard_out_and_cannot_return(void **state) {
    LinkPoll last = { .leaving = true, .refused = &(LinkAck){ 7, 2 }, .refused_count = 1 };
    g_auto(PollIntake) left = take(*state, last, false);
    assert_int_equal(left.verdict, POLL_LEFT);
    assert_int_equal(left.events->len, 1);
    assert_int_equal(g_array_index(left.events, Event, 0).kind, EVENT_FULL);

    g_auto(PollIntake) late = take(*state, (LinkPoll){ 0 }, false);
    assert_int_equal(late.verdict, POLL_REFUSE);
    assert_int_equal(late.error->code, BELFRY_ERROR_CONFLICT);
}

static void a_node_that_is_cut_off_tells_how_old_the_shared_poll_is(void **state) {
    Node *node = *state;
    node->now.monotonic_ms += 6000;
    LinkPoll poll = { .heeds_cut_off = true, .wait_ms = LINK_MAX_WAIT_MS };
    g_auto(PollIntake) first = take(node, poll, true);
    assert_int_equal(first.verdict, POLL_TURN_AWAY);
    g_auto(PollIntake) second = take(node, poll, true);
    assert_int_equal(second.verdict, POLL_PARK);
    assert_in_range(second.wait_ms, 1, LEASE_MS / 8);

    inboxes_park(node->inboxes, node->app, "one", &poll, second.wait_ms, node->now);
    node->now.monotonic_ms += second.wait_ms;
    assert_int_equal(inboxes_due_ms(node->inboxes), node->now.monotonic_ms);
    inboxes_tick(node->inboxes, node->now);
    InboxOutput output;
    assert_true(inboxes_next_output(node->inboxes, &output));
    g_autofree char *text = output.text;
    assert_ptr_equal(output.poll, &poll);
    assert_contains(text, "\"unshared_ms\":6000");
}

static void mail_reaches_only_its_own_apps_executor(void **state) {
    Node *node = *state;
    inboxes_park(node->inboxes, node->app, "a/b", node, 1000, node->now);
    assert_false(inboxes_add_mail(node->inboxes, "2/a/b", "{}", node->now));
    assert_false(inboxes_add_mail(node->inboxes, "1", "{}", node->now));
    assert_true(inboxes_add_mail(node->inboxes, "1/a/b", "{}", node->now));
}

#define on_node(test) cmocka_unit_test_setup_teardown(test, node_open, node_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        on_node(a_leaving_executor_is_heard_out_and_cannot_return),
        on_node(a_node_that_is_cut_off_tells_how_old_the_shared_poll_is),
        on_node(mail_reaches_only_its_own_apps_executor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
