/* What an executor holds while its node is away, on simulated time. */
#include "check.h"
#include "sdk/core/ledger.h"
#include "sdk/core/outbox.h"

#include <string.h>

static const LinkSender sender = { "app", "executor", "incarnation" };

static void ignore(void *data) {
}

static void seal_all(Outbox *outbox, GQueue *batches) {
    for (OutboxBatch *batch; (batch = outbox_seal(outbox));)
        g_queue_push_tail(batches, batch);
}

/* The worst case: polls still bring runs, and only reports fail. */
static void an_hour_of_outage_stays_bounded_and_loses_no_result(void **state) {
    g_autoptr(Outbox) outbox = outbox_open(&sender, ignore, NULL);
    g_autofree char *line = g_strnfill(8000, 'x');
    GQueue batches = G_QUEUE_INIT;
    int64_t ended = 0, dropped = 0;
    outbox_set_away(outbox, true);
    for (int second = 0; second < 3600; second++) {
        for (int i = 0; i < 100; i++) {
            dropped += !outbox_add_output(outbox, INT32_MAX, 0, line, strlen(line));
            outbox_set_progress(outbox, &(LinkProgress){ INT32_MAX, i, line });
            if (!outbox_is_full(outbox))
                outbox_add_result(outbox, &(LinkResult){ .id = ended++, .message = line });
        }
        seal_all(outbox, &batches);
    }

    size_t held = 0;
    int64_t delivered = 0;
    for (OutboxBatch *batch; (batch = g_queue_pop_head(&batches));) {
        g_auto(LinkReport) report = { 0 };
        assert_true(link_report_decode(batch->text, strlen(batch->text), &report, NULL));
        for (size_t i = 0; i < report.result_count; i++)
            assert_int_equal(report.results[i].id, delivered++);
        held += strlen(batch->text);
        outbox_release(outbox, batch);
    }
    assert_in_range(held, OUTBOX_OUTPUT_LIMIT, OUTBOX_LIMIT + 100000);
    assert_true(dropped > 300000);
    assert_int_equal(delivered, ended);
    assert_true(outbox_has_room(outbox));
}

static void progress_is_replaced_and_output_is_joined(void **state) {
    g_autoptr(Outbox) outbox = outbox_open(&sender, ignore, NULL);
    for (int i = 0; i <= 100; i++) {
        outbox_set_progress(outbox, &(LinkProgress){ 1, i, "" });
        outbox_add_output(outbox, 1, 5 + i, "x", 1);
    }
    OutboxBatch *batch = outbox_seal(outbox);
    g_auto(LinkReport) report = { 0 };
    assert_true(link_report_decode(batch->text, strlen(batch->text), &report, NULL));
    outbox_release(outbox, batch);

    assert_int_equal(report.progress_count, 1);
    assert_int_equal(report.progress[0].percent, 100);
    assert_int_equal(report.output_count, 1);
    assert_int_equal(report.output[0].offset, 5);
    assert_int_equal(strlen(report.output[0].text), 101);
}

static void a_quiet_run_passes_a_flood_and_results_settle_in_order(void **state) {
    g_autoptr(Outbox) outbox = outbox_open(&sender, ignore, NULL);
    g_autofree char *line = g_strnfill(8000, 'x');
    outbox_set_away(outbox, true);
    while (outbox_add_output(outbox, 1, 0, line, strlen(line)))
        continue;
    outbox_add_result(outbox, &(LinkResult){ .id = 1 });
    assert_true(outbox_add_output(outbox, 2, 0, line, strlen(line)));
    outbox_add_result(outbox, &(LinkResult){ .id = 2 });

    OutboxBatch *batch = outbox_seal_quick(outbox);
    g_auto(LinkReport) report = { 0 };
    assert_true(link_report_decode(batch->text, strlen(batch->text), &report, NULL));
    outbox_release(outbox, batch);
    assert_true(report.output_count == 1 && report.result_count == 1);
    assert_int_equal(report.results[0].id, 2);
    assert_null(outbox_seal_quick(outbox));
    assert_int_equal(outbox_results_settled(outbox), 0);

    while ((batch = outbox_seal(outbox)))
        outbox_release(outbox, batch);
    assert_int_equal(outbox_results_settled(outbox), 2);
}

static void the_ledger_forgets_only_well_after_the_node_has_heard(void **state) {
    g_autoptr(Ledger) ledger = ledger_new();
    int64_t now_ms = 0;
    ledger_note_ended(ledger, 7);
    ledger_note_refused(ledger, 8, 2);
    ledger_note_refused(ledger, 8, 1);
    for (int second = 0; second < 3600; second++)
        ledger_age(ledger, now_ms += 1000, 1, 0);
    ledger_age(ledger, now_ms, 1, 1);
    ledger_age(ledger, now_ms + LINK_OFFER_LIFE_MS, 1, 1);

    assert_true(ledger_has_ended(ledger, 7));
    assert_true(ledger_has_refused(ledger, 8, 2));
    assert_false(ledger_has_refused(ledger, 8, 3));

    ledger_age(ledger, now_ms + LEDGER_MEMORY_MS, 9, 1); /* though later results still wait */
    assert_false(ledger_has_ended(ledger, 7));
    assert_false(ledger_has_refused(ledger, 8, 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_hour_of_outage_stays_bounded_and_loses_no_result),
        cmocka_unit_test(progress_is_replaced_and_output_is_joined),
        cmocka_unit_test(a_quiet_run_passes_a_flood_and_results_settle_in_order),
        cmocka_unit_test(the_ledger_forgets_only_well_after_the_node_has_heard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
