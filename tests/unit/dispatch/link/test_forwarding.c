/* Offers that go by mail from one node to another, while the clock may step. */
#include "check.h"
#include "dispatch/link/inboxes.h"
#include "model/fields/definition.h"

#include <string.h>

enum {
    LEASE_MS = 60000,
    SHARE_MS = 250
};

typedef struct {
    Members *members; /* NULL while the node is down. */
    Inboxes *inboxes;
    GArray *rows; /* Its heartbeats in the store. */
    bool is_cut_off;
} Node;

typedef struct {
    RosterTime now;
    App *app;
    Job *job;
    Executor *executor;
    int64_t sequence;
    Node sender, reader;
} Scene;

static bool may_send(void *data, int64_t run_id) {
    return true;
}

static void start_node(Scene *scene, Node *node) {
    node->members = members_new(true, LEASE_MS, scene->now);
    members_define_app(node->members, scene->app, scene->now);
    node->inboxes = inboxes_new(node->members, true, may_send, NULL);
}

static void stop_node(Node *node) {
    g_clear_pointer(&node->inboxes, inboxes_free);
    g_clear_pointer(&node->members, members_free);
}

static void share(Scene *scene, Node *node, const Node *other) {
    if (!node->members || node->is_cut_off)
        return;
    members_merge(node->members, other->rows, scene->now, scene->now);
    const GArray *beats = members_collect(node->members);
    for (unsigned i = 0; i < beats->len; i++) {
        Heartbeat row = g_array_index(beats, Heartbeat, i);
        row.key = NULL;
        executor_ref(row.executor);
        g_array_set_size(node->rows, 0);
        g_array_append_val(node->rows, row);
    }
    members_note_written(node->members, scene->now, scene->now);
}

static void pass(Scene *scene, int64_t span_ms) {
    for (; span_ms > 0; span_ms -= SHARE_MS) {
        scene->now.clock_ms += SHARE_MS;
        scene->now.monotonic_ms += SHARE_MS;
        share(scene, &scene->sender, &scene->reader);
        share(scene, &scene->reader, &scene->sender);
    }
}

static void poll_at(Scene *scene, Node *node) {
    assert_true(
        members_heartbeat(node->members, scene->executor, ++scene->sequence, 0, scene->now, NULL));
    pass(scene, INT64_C(2) * SHARE_MS);
}

static char *next_output(const Scene *scene, const Node *node) {
    RosterTime due = { scene->now.clock_ms, inboxes_due_ms(node->inboxes) };
    inboxes_tick(node->inboxes, due);
    InboxOutput output;
    assert_true(inboxes_next_output(node->inboxes, &output));
    g_free(output.to);
    return output.text;
}

static char *mail_offer(Scene *scene) {
    Effect start = { .kind = EFFECT_START,
                     .job = job_ref(scene->job),
                     .executor = executor_ref(scene->executor),
                     .run = { .id = 1 } };
    inboxes_add_effect(scene->sender.inboxes, &start, scene->now);
    return next_output(scene, &scene->sender);
}

static bool is_handed_out(Scene *scene, const char *mail) {
    inboxes_park(scene->reader.inboxes, scene->app, "one", scene, 1000, scene->now);
    assert_true(inboxes_add_mail(scene->reader.inboxes, "1/one", mail, scene->now));
    g_autofree char *reply = next_output(scene, &scene->reader);
    return strstr(reply, "\"task\"") != NULL;
}

static void assert_only_new_offers_pass(Scene *scene, const char *old_mail) {
    assert_false(is_handed_out(scene, old_mail));
    poll_at(scene, &scene->reader);
    assert_false(is_handed_out(scene, old_mail));
    g_autofree char *new_mail = mail_offer(scene);
    assert_true(is_handed_out(scene, new_mail));
}

static int set_up(void **state) {
    Scene *scene = *state = g_new0(Scene, 1);
    scene->now = (RosterTime){ INT64_C(1800000000000), 1000 };
    json_auto_t *app = json_pack("{ss}", "name", "billing");
    json_auto_t *job =
        json_pack("{ss ss ss ss}", "app", "billing", "name", "a", "zone", "UTC", "handler", "h");
    scene->app = app_from_json(app, NULL);
    scene->app->id = 1;
    scene->app->lost_after_ms = LEASE_MS;
    scene->job = job_from_json(job, NULL);
    scene->executor = executor_new();
    scene->executor->app_id = 1;
    scene->executor->kind = EXECUTOR_LINKED;
    scene->executor->name = g_ref_string_new("web-1");
    scene->executor->incarnation = g_ref_string_new("one");
    scene->sender.rows = heartbeat_array_new();
    scene->reader.rows = heartbeat_array_new();
    start_node(scene, &scene->sender);
    start_node(scene, &scene->reader);
    pass(scene, SHARE_MS);
    poll_at(scene, &scene->sender);
    return 0;
}

static int tear_down(void **state) {
    g_autofree Scene *scene = *state;
    stop_node(&scene->sender);
    stop_node(&scene->reader);
    g_array_unref(scene->sender.rows);
    g_array_unref(scene->reader.rows);
    executor_unref(scene->executor);
    job_unref(scene->job);
    app_unref(scene->app);
    return 0;
}

static void an_offer_passes_long_after_the_last_poll_but_not_when_it_is_old(void **state) {
    Scene *scene = *state;
    g_autofree char *old = mail_offer(scene);
    pass(scene, 20000);
    g_autofree char *new = mail_offer(scene);
    assert_false(is_handed_out(scene, old));
    assert_true(is_handed_out(scene, new));
}

static void a_step_back_does_not_make_an_old_offer_young(void **state) {
    Scene *scene = *state;
    g_autofree char *mail = mail_offer(scene);
    pass(scene, 20000);
    scene->now.clock_ms -= 20000;
    assert_only_new_offers_pass(scene, mail);
}

static void a_node_that_started_after_a_step_drops_older_offers(void **state) {
    Scene *scene = *state;
    g_autofree char *mail = mail_offer(scene);
    stop_node(&scene->reader);
    scene->now.clock_ms -= 20000;
    pass(scene, 20000);
    start_node(scene, &scene->reader);
    pass(scene, SHARE_MS);
    assert_only_new_offers_pass(scene, mail);
}

static void a_node_that_was_cut_off_over_two_steps_drops_older_offers(void **state) {
    Scene *scene = *state;
    scene->reader.is_cut_off = true;
    scene->now.clock_ms += 20000;
    poll_at(scene, &scene->sender);
    g_autofree char *mail = mail_offer(scene);
    scene->now.clock_ms -= 20000;
    pass(scene, 20000);
    scene->reader.is_cut_off = false;
    assert_false(is_handed_out(scene, mail));
    pass(scene, SHARE_MS);
    assert_only_new_offers_pass(scene, mail);
}

#define scene_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        scene_test(an_offer_passes_long_after_the_last_poll_but_not_when_it_is_old),
        scene_test(a_step_back_does_not_make_an_old_offer_young),
        scene_test(a_node_that_started_after_a_step_drops_older_offers),
        scene_test(a_node_that_was_cut_off_over_two_steps_drops_older_offers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
