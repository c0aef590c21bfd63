#include "model/job/named_calendar.h"
#include "model/job/placeholder.h"
#include "schedule/instant.h"
#include "written.h"

static int64_t at(const char *text) {
    int64_t instant_ms = 0;
    assert_true(instant_parse(text, zone_utc(), &instant_ms, NULL));
    return instant_ms;
}

/* The job under a calendar of Monday to Friday, less some holidays. */
static Job *job_with_holidays(const char *fields, const char *holidays) {
    g_autofree char *text =
        g_strdup_printf("{name: c, weekdays: [mon, tue, wed, thu, fri], exclude: [%s]}", holidays);
    json_auto_t *json = yaml(text);
    g_autoptr(NamedCalendar) named = named_calendar_from_json(json, NULL);
    g_autofree char *all = g_strconcat("handler: h, calendar: c, ", fields, NULL);
    g_autoptr(Job) job = revised(NULL, all, NOW_MS);
    return job_on_calendar(job, named->calendar);
}

static void an_edit_of_the_calendar_neither_repeats_nor_loses_a_month(void **state) {
    static const char *const rules[] = { "cron: 0 18 * * *, open_day: -1",
                                         "cron: 0 0 18 L * ?, calendar_roll: previous" };
    static const struct {
        const char *holidays, *last, *planned, *now, *next;
    } cases[] = {
        /* The new year's holidays take the place of the old, which closed 31 December. */
        { "2038-01-01", "2037-12-30 18:00", "2038-01-29 18:00", "2038-01-04", "2038-01-29 18:00" },
        { "2038-01-29", "2037-12-30 18:00", "2038-01-29 18:00", "2038-01-04", "2038-01-28 18:00" },
        /* The planned day is closed on its own morning. */
        { "2037-12-31", "2037-11-30 18:00", "2037-12-31 18:00", "2037-12-31", "2037-12-30 18:00" },
        /* With no edit, an instant that passed during an outage is still found. */
        { "", "2037-11-30 18:00", "2037-12-31 18:00", "2038-03-01", "2037-12-31 18:00" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases) * 2; i++) {
        g_autoptr(Job) job = job_with_holidays(rules[i % 2], cases[i / 2].holidays);
        assert_int_equal(job_plan_next(job, at(cases[i / 2].last), at(cases[i / 2].planned),
                                       at(cases[i / 2].now)),
                         at(cases[i / 2].next));
    }
}

static void due_shifts_by_months_and_open_days(void **state) {
    static const char *const cases[][3] = {
        { "2027-03-31 12:00", "{{due-1M:%F}} {{due+11M:%F}}", "2027-02-28 2028-02-29" },
        { "2027-01-15 12:00", "{{due-1M:%Y-%m}} {{due-1m:%R}}", "2026-12 12:59" },
        { "2027-03-30 12:00", "{{due-1b:%F %R}} {{due+1b:%F}}", "2027-03-25 14:00 2027-03-31" },
        { "2027-03-27 12:00", "{{due-1b:%F}} {{due+0b:%F}} {{due+2b:%F}}",
          "2027-03-25 2027-03-27 2027-03-31" },
    };
    g_autoptr(Job) job = job_with_holidays("zone: Europe/Berlin", "2027-03-26, 2027-03-29");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            placeholders_expand(cases[i][1], job, &(Run){ .due_ms = at(cases[i][0]) }, ESCAPE_NONE);
        assert_string_equal(text, cases[i][2]);
        assert_int_equal(placeholders_since(cases[i][1]), 2);
    }
    assert_int_equal(placeholders_since("{{due-1m}} {{due-1h30M}} {{due-1d:%b}}"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_of_the_calendar_neither_repeats_nor_loses_a_month),
        cmocka_unit_test(due_shifts_by_months_and_open_days),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
