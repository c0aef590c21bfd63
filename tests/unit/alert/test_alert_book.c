/* The life of alerts in simulated time. A message is what one step has for one channel. */
#include "alert/alert_book.h"
#include "check.h"
#include "schedule/duration.h"

#define START_MS INT64_C(1800000000000)

static AlertPolicy policy;
static AlertBook *book;
static GHashTable *stored; /* What a store would hold: "JOB CHANNEL" to Alert. */
static GArray *pending;    /* Of Notice. */
static int64_t now_ms;
static int messages[NEWS_RECOVERED + 1], items[NEWS_RECOVERED + 1];
static bool restarts; /* Every few steps. */

static AlertPolicy find_policy(int32_t job_id, void *data) {
    return policy;
}

static Alert *copy_alert(const Alert *alert) {
    Alert *copy = g_memdup2(alert, sizeof *alert);
    g_ref_string_acquire(copy->channel);
    g_ref_string_acquire(copy->job);
    copy->changed = false;
    return copy;
}

static void restart(void) {
    g_autoptr(GPtrArray) alerts = g_ptr_array_new();
    g_autoptr(GList) values = g_hash_table_get_values(stored);
    for (GList *item = values; item; item = item->next)
        g_ptr_array_add(alerts, copy_alert(item->data));
    alert_book_free(book);
    book = alert_book_new(alerts, find_policy, NULL);
}

static int set_up(void **state) {
    static const char *const channels[] = { "ops", NULL };
    policy = (AlertPolicy){ .job = "app/job", .channels = channels, .remind_every_ms = HOUR_MS };
    stored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)alert_free);
    pending = g_array_new(false, false, sizeof(Notice));
    now_ms = START_MS;
    memset(messages, 0, sizeof messages);
    memset(items, 0, sizeof items);
    restart();
    return 0;
}

static int tear_down(void **state) {
    g_clear_pointer(&book, alert_book_free);
    g_hash_table_unref(stored);
    g_array_unref(pending);
    return 0;
}

static void notice(NoticeKind kind, int32_t job_id, Reason reason) {
    Notice added = {
        .kind = kind, .job_id = job_id, .app_id = 1, .at_ms = now_ms, .reason = reason
    };
    g_array_append_val(pending, added);
}

static void step(void) {
    if (restarts && now_ms % (7 * SECOND_MS) == 0)
        restart();
    g_autoptr(GArray) news = news_array_new();
    const GPtrArray *changed =
        alert_book_step(book, (Notice *)pending->data, pending->len, now_ms, news);
    g_array_set_size(pending, 0);
    for (guint i = 0; i < changed->len; i++) {
        const Alert *alert = changed->pdata[i];
        g_autofree char *key =
            g_strdup_printf("%d %s", notice_subject(&alert->notice), alert->channel);
        g_hash_table_remove(stored, key);
        if (!alert->removed)
            g_hash_table_insert(stored, g_steal_pointer(&key), copy_alert(alert));
    }
    bool has[NEWS_RECOVERED + 1] = { false };
    for (guint i = 0; i < news->len; i++) {
        const News *item = &g_array_index(news, News, i);
        has[item->status] |= !item->rides_along;
        items[item->status]++;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(has); i++)
        messages[i] += has[i];
}

static void pass(int64_t duration_ms) {
    for (int64_t end_ms = now_ms + duration_ms; now_ms < end_ms; now_ms += SECOND_MS)
        step();
}

#define assert_messages(firing, reminders, recoveries)                                             \
    do {                                                                                           \
        assert_int_equal(messages[NEWS_FIRING], firing);                                           \
        assert_int_equal(messages[NEWS_REMINDER], reminders);                                      \
        assert_int_equal(messages[NEWS_RECOVERED], recoveries);                                    \
    } while (false)

static void ten_minutes_of_failure_each_second_make_two_messages_and_a_recovery(void **state) {
    policy.remind_every_ms = 5 * MINUTE_MS;
    for (int second = 0; second < 600; second++) {
        notice(second % 7 ? NOTICE_FAILED : NOTICE_TIMED_OUT, 1, REASON_NONE);
        pass(SECOND_MS);
    }
    assert_messages(1, 1, 0);
    notice(NOTICE_RECOVERED, 1, REASON_NONE);
    pass(SECOND_MS);
    assert_messages(1, 1, 1);
    pass(HOUR_MS);
    assert_messages(1, 1, 1);
    assert_int_equal(g_hash_table_size(stored), 0);
}

static void a_hundred_jobs_with_no_executor_make_one_message_of_each_sort(void **state) {
    for (int job = 1; job <= 100; job++) {
        notice(NOTICE_STALLED, job, REASON_NO_EXECUTOR);
        pass(SECOND_MS);
        notice(NOTICE_FAILED, job, job % 2 ? REASON_NO_EXECUTOR : REASON_UNREACHABLE);
        pass(2 * SECOND_MS);
    }
    pass(HOUR_MS);
    assert_messages(1, 1, 0);
    assert_int_equal(items[NEWS_REMINDER], 100);
    assert_int_equal(alert_book_open_count(book), 100);
    for (int job = 1; job <= 100; job++) {
        notice(NOTICE_RECOVERED, job, REASON_NONE);
        pass(2 * SECOND_MS);
    }
    assert_messages(1, 1, 1);
    assert_int_equal(items[NEWS_RECOVERED], 100);
}

static void a_straggler_delays_the_news_of_recovery_only_a_little(void **state) {
    notice(NOTICE_FAILED, 1, REASON_NO_EXECUTOR);
    notice(NOTICE_FAILED, 2, REASON_NO_EXECUTOR);
    pass(MINUTE_MS);
    notice(NOTICE_RECOVERED, 1, REASON_NONE);
    pass(6 * MINUTE_MS);
    assert_messages(1, 0, 1);
    assert_int_equal(items[NEWS_RECOVERED], 1);
}

static void an_old_alert_hides_no_new_outage(void **state) {
    notice(NOTICE_FAILED, 1, REASON_NO_EXECUTOR);
    pass(20 * MINUTE_MS);
    notice(NOTICE_FAILED, 2, REASON_NO_EXECUTOR);
    pass(SECOND_MS);
    assert_messages(2, 0, 0);
}

static void a_group_hides_no_failure_of_a_jobs_own(void **state) {
    notice(NOTICE_FAILED, 1, REASON_NO_EXECUTOR);
    pass(SECOND_MS);
    notice(NOTICE_FAILED, 2, REASON_NONE);
    pass(SECOND_MS);
    notice(NOTICE_FAILED, 1, REASON_NONE);
    pass(SECOND_MS);
    assert_messages(3, 0, 0);
}

static void trouble_is_told_again_only_when_it_gets_worse(void **state) {
    const NoticeKind kinds[] = { NOTICE_SLOW, NOTICE_STALLED, NOTICE_TIMED_OUT, NOTICE_SLOW,
                                 NOTICE_SILENT };
    const int expected[] = { 1, 1, 2, 2, 2 };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        notice(kinds[i], 1, REASON_NONE);
        pass(SECOND_MS);
        assert_messages(expected[i], 0, 0);
    }
}

static void a_flapping_job_goes_quiet_until_it_has_stayed_well(void **state) {
    for (int i = 0; i < 100; i++) {
        notice(NOTICE_FAILED, 1, REASON_NONE);
        pass(5 * SECOND_MS);
        notice(NOTICE_RECOVERED, 1, REASON_NONE);
        pass(5 * SECOND_MS);
    }
    assert_messages(3, 0, 2);
    pass(5 * MINUTE_MS);
    assert_messages(3, 0, 3);
}

static void a_paused_job_is_not_recalled_and_a_removed_one_is_forgotten(void **state) {
    notice(NOTICE_FAILED, 1, REASON_NONE);
    policy.paused = true;
    pass(90 * MINUTE_MS);
    assert_messages(1, 0, 0);
    policy.paused = false;
    pass(HOUR_MS);
    assert_messages(1, 1, 0);
    policy = (AlertPolicy){ 0 };
    pass(HOUR_MS);
    assert_messages(1, 1, 0);
    assert_int_equal(g_hash_table_size(stored), 0);
}

static void only_channels_that_heard_of_trouble_hear_of_its_end(void **state) {
    notice(NOTICE_RECOVERED, 2, REASON_NONE);
    notice(NOTICE_FAILED, 1, REASON_NONE);
    pass(SECOND_MS);
    policy.channels = (const char *const[]){ "ops", "new", NULL };
    notice(NOTICE_RECOVERED, 1, REASON_NONE);
    pass(SECOND_MS);
    assert_int_equal(items[NEWS_RECOVERED], 1);
}

static void a_moot_warning_is_not_recalled_but_recovers_or_begins_again(void **state) {
    for (int round = 1; round <= 2; round++) {
        notice(NOTICE_SLOW, 1, REASON_NONE);
        pass(MINUTE_MS);
        notice(NOTICE_MOOT, 1, REASON_NONE);
        pass(3 * HOUR_MS);
        assert_messages(round, 0, 0);
    }
    notice(NOTICE_RECOVERED, 1, REASON_NONE);
    pass(SECOND_MS);
    assert_messages(2, 0, 1);
}

static void a_run_that_was_unheard_is_told_again_when_it_is_lost(void **state) {
    for (const NoticeKind *kind =
             (NoticeKind[]){ NOTICE_SLOW, NOTICE_UNHEARD, NOTICE_UNHEARD, NOTICE_LOST, 0 };
         *kind; kind++) {
        notice(*kind, 1, *kind == NOTICE_SLOW ? REASON_NONE : REASON_EXECUTOR_GONE);
        pass(MINUTE_MS);
    }
    assert_messages(3, 0, 0);
}

static void a_definition_that_is_readable_again_ends_no_other_trouble(void **state) {
    notice(NOTICE_FAILED, 1, REASON_NONE);
    pass(MINUTE_MS);
    notice(NOTICE_UNREADABLE, 1, REASON_NONE);
    pass(MINUTE_MS);
    notice(NOTICE_READABLE, 1, REASON_NONE);
    pass(HOUR_MS);
    assert_messages(2, 1, 1);
}

static void end_silence(void) {
    policy.silenced = false;
    assert_true(alert_book_withholds(book));
    alert_book_review(book);
}

static void trouble_that_outlasts_a_silence_is_told_once_when_that_ends(void **state) {
    policy.silenced = true;
    notice(NOTICE_FAILED, 1, REASON_NONE);
    pass(90 * MINUTE_MS);
    assert_messages(0, 0, 0);
    end_silence();
    pass(MINUTE_MS);
    assert_messages(1, 0, 0);
    assert_false(alert_book_withholds(book));
    notice(NOTICE_RECOVERED, 1, REASON_NONE);
    pass(SECOND_MS);
    assert_messages(1, 0, 1);
}

static void under_a_silence_only_trouble_that_was_told_has_a_recovery(void **state) {
    notice(NOTICE_FAILED, 1, REASON_NONE);
    pass(SECOND_MS);
    policy.silenced = true;
    for (int episode = 0; episode < 4; episode++) {
        notice(NOTICE_FAILED, 1, REASON_NONE);
        pass(SECOND_MS);
        notice(NOTICE_RECOVERED, 1, REASON_NONE);
        pass(SECOND_MS);
    }
    pass(HOUR_MS);
    assert_messages(1, 0, 1);
    assert_int_equal(g_hash_table_size(stored), 0);
}

static void a_silenced_job_does_not_speak_for_its_group(void **state) {
    policy.silenced = true;
    notice(NOTICE_FAILED, 1, REASON_NO_EXECUTOR);
    pass(SECOND_MS);
    policy.silenced = false;
    notice(NOTICE_FAILED, 2, REASON_NO_EXECUTOR);
    pass(SECOND_MS);
    notice(NOTICE_RECOVERED, 2, REASON_NONE);
    pass(SECOND_MS);
    assert_messages(1, 0, 1);
}

static void an_acknowledged_warning_has_no_reminders_until_it_gets_worse(void **state) {
    notice(NOTICE_SLOW, 1, REASON_NONE);
    pass(SECOND_MS);
    policy.acknowledged = 1U << NOTICE_SLOW;
    pass(90 * MINUTE_MS);
    assert_messages(1, 0, 0);
    notice(NOTICE_FAILED, 1, REASON_NONE);
    pass(90 * MINUTE_MS);
    assert_messages(2, 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            ten_minutes_of_failure_each_second_make_two_messages_and_a_recovery, set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            a_hundred_jobs_with_no_executor_make_one_message_of_each_sort, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_straggler_delays_the_news_of_recovery_only_a_little,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_old_alert_hides_no_new_outage, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_group_hides_no_failure_of_a_jobs_own, set_up, tear_down),
        cmocka_unit_test_setup_teardown(trouble_is_told_again_only_when_it_gets_worse, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_flapping_job_goes_quiet_until_it_has_stayed_well, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_paused_job_is_not_recalled_and_a_removed_one_is_forgotten,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_channels_that_heard_of_trouble_hear_of_its_end, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_moot_warning_is_not_recalled_but_recovers_or_begins_again,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_run_that_was_unheard_is_told_again_when_it_is_lost,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_definition_that_is_readable_again_ends_no_other_trouble,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(trouble_that_outlasts_a_silence_is_told_once_when_that_ends,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(under_a_silence_only_trouble_that_was_told_has_a_recovery,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_silenced_job_does_not_speak_for_its_group, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            an_acknowledged_warning_has_no_reminders_until_it_gets_worse, set_up, tear_down),
    };
    int failures = cmocka_run_group_tests_name("in one process", tests, NULL, NULL);
    restarts = true;
    return failures + cmocka_run_group_tests_name("with restarts", tests, NULL, NULL);
}
