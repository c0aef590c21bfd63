#include "check.h"
#include "dispatch/link/inboxes.h"
#include "model/fields/definition.h"

#define MIB ((size_t)1024 * 1024)

static bool may_send(void *data, int64_t run_id) {
    return true;
}

/* A cluster's node at which no poll waits, so that all is forwarded. */
typedef struct {
    size_t forwarded_bytes, largest_mail;
    Members *members;
    Inboxes *inboxes;
} Node;

static int node_open(void **state) {
    Node *node = *state = g_new0(Node, 1);
    node->members = members_new(true, 1, (RosterTime){ 1, 1 });
    node->inboxes = inboxes_new(node->members, true, may_send, NULL);
    return 0;
}

static int node_close(void **state) {
    g_autofree Node *node = *state;
    inboxes_free(node->inboxes);
    members_free(node->members);
    return 0;
}

/* Their ids are 1 to `count`. */
static void offer_scripts(Node *node, int count, size_t script_bytes) {
    g_autofree char *source = g_strnfill(script_bytes, '#');
    json_auto_t *json = json_pack("{s:s, s:s, s:s, s:{s:s, s:s}}", "app", "billing", "name", "big",
                                  "zone", "UTC", "script", "language", "shell", "source", source);
    g_autoptr(GError) error = NULL;
    g_autoptr(Job) job = job_from_json(json, &error);
    assert_no_error(error);
    g_autoptr(Executor) executor = executor_new();
    executor->incarnation = g_ref_string_new("elsewhere");
    for (int id = 1; id <= count; id++)
        inboxes_add_effect(node->inboxes,
                           &(Effect){ .kind = EFFECT_START,
                                      .job = job_ref(job),
                                      .executor = executor_ref(executor),
                                      .run = { .id = id } },
                           (RosterTime){ 1, 1 });
}

static size_t await_forwarding(Node *node) {
    inboxes_tick(node->inboxes, (RosterTime){ 1, inboxes_due_ms(node->inboxes) });
    for (InboxOutput mail; inboxes_next_output(node->inboxes, &mail);) {
        node->forwarded_bytes += strlen(mail.text);
        node->largest_mail = MAX(node->largest_mail, strlen(mail.text));
        g_free(mail.to);
        g_free(mail.text);
    }
    return node->forwarded_bytes;
}

static void what_is_forwarded_at_once_is_bounded(void **state) {
    offer_scripts(*state, 100, MIB);
    assert_in_range(await_forwarding(*state), 16 * MIB, 21 * MIB);
}

static void a_mail_fits_a_database_with_small_packets(void **state) {
    Node *node = *state;
    offer_scripts(node, 100, 50000);
    assert_true(await_forwarding(node) > 5000000);
    assert_in_range(node->largest_mail, 100000, MIB / 7);
}

static void an_offer_holds_its_partition_until_it_has_left(void **state) {
    Node *node = *state;
    offer_scripts(node, 1, 10);
    assert_int_equal(inboxes_unsent(node->inboxes), partition_bit(run_id_partition(1)));
    assert_true(await_forwarding(node) > 0);
    assert_int_equal(inboxes_unsent(node->inboxes), 0);
}

#define on_node(test) cmocka_unit_test_setup_teardown(test, node_open, node_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        on_node(what_is_forwarded_at_once_is_bounded),
        on_node(a_mail_fits_a_database_with_small_packets),
        on_node(an_offer_holds_its_partition_until_it_has_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
