#include "check.h"
#include "cluster/core/mail_bodies.h"

/* The literal pins the form, which nodes of other releases read. */
static void events_keep_their_form(void **state) {
    g_autoptr(GArray) events = events_new();
    events_add(events, &(Event){ .kind = EVENT_RESULT,
                                 .run_id = 900719925474099,
                                 .state = RUN_FAILED,
                                 .message = "\"账单\"\n",
                                 .started_ms = 5,
                                 .ended_ms = 6,
                                 .from_outside = true,
                                 .key = { { UINT64_MAX, 2 }, true } });
    events_add(events, &(Event){ .kind = EVENT_FULL, .run_id = 7, .serial = 3 });
    g_autofree char *body = events_to_mail(events);
    assert_string_equal(body, "[[\"\\\"账单\\\"\\n\",6,900719925474099,0,3,5,6,1,-1,2,1],"
                              "[\"\",2,7,3,0,0,0,0,0,0,0]]");
    g_autoptr(GArray) read = events_from_mail(body);
    g_autofree char *again = events_to_mail(read);
    assert_string_equal(again, body);
    assert_null(g_array_index(read, Event, 1).message);
}

static void a_refusal_of_scripts_says_so(void **state) {
    g_autoptr(GArray) events = events_new();
    events_add(events, &(Event){ .kind = EVENT_REFUSED, .runs_no_scripts = true });
    g_autofree char *body = events_to_mail(events);
    g_autoptr(GArray) read = events_from_mail(body);
    assert_true(g_array_index(read, Event, 0).runs_no_scripts);
}

static void a_command_arrives_whole(void **state) {
    const int64_t instants[] = { 1000, 2000 };
    Order sent = {
        .command = { .kind = COMMAND_BACKFILL,
                     .job_id = 7,
                     .partition = 9,
                     .by = "ana",
                     .params = "",
                     .due_ms = 4,
                     .instants = instants,
                     .instant_count = 2 },
        .asker = { "node", 12 },
        .deadline_ms = 99,
    };
    g_autofree char *body = order_to_mail(&sent);
    g_auto(Order) read = { 0 };
    order_from_mail(body, &read);
    assert_int_equal(read.command.kind, COMMAND_BACKFILL);
    assert_string_equal(read.command.params, ""); /* Not the same as none. */
    assert_null(read.command.executor);
    assert_memory_equal(read.command.instants, instants, sizeof instants);
    g_autofree char *again = order_to_mail(&read);
    assert_string_equal(again, body);
}

static void the_first_release_finds_no_deadline_in_what_it_would_misread(void **state) {
    const Command commands[] = { { .at_ms = 5 }, { .key = "k" }, { COMMAND_CANCEL, .key = "k" } };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *body = order_to_mail(&(Order){ commands[i], .deadline_ms = 99 });
        g_auto(Order) read = { 0 };
        order_from_mail(body, &read);
        assert_int_equal(read.deadline_ms, 99);
        assert_null(json_object_get(read.json, "deadline_ms"));
    }
}

static void a_refusal_keeps_its_kind(void **state) {
    g_autoptr(GError) error = g_error_new_literal(BELFRY_ERROR, BELFRY_ERROR_LIMIT, "too many");
    g_autofree char *body = reply_to_mail(&(Reply){ .number = 12, .error = error });
    Reply read = reply_from_mail(body);
    g_autoptr(GError) read_error = read.error;
    assert_int_equal(read.number, 12);
    assert_true(g_error_matches(read_error, BELFRY_ERROR, BELFRY_ERROR_LIMIT));
    assert_string_equal(read_error->message, "too many");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_keep_their_form),
        cmocka_unit_test(a_refusal_of_scripts_says_so),
        cmocka_unit_test(a_command_arrives_whole),
        cmocka_unit_test(the_first_release_finds_no_deadline_in_what_it_would_misread),
        cmocka_unit_test(a_refusal_keeps_its_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
