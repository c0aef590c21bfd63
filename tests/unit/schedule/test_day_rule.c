/* `calendar_roll` and `open_day`, against a reading of them that moves each instant by itself. */
#include "check.h"
#include "schedule/date.h"
#include "schedule/duration.h"
#include "schedule/instant.h"
#include "schedule/schedule.h"

enum {
    FIRST_DAY = 20820, /* 2027-01-02 */
    DAY_COUNT = 330,
    MARGIN_DAYS = 100
};

static Calendar *random_calendar(GRand *random) {
    static const char *const weeks[][6] = { { "mon", "tue", "wed", "thu", "fri" },
                                            { "sun" },
                                            { "wed", "sat", "sun" } };
    g_autoptr(GStrvBuilder) closed = g_strv_builder_new();
    g_autoptr(GStrvBuilder) open = g_strv_builder_new();
    for (int day = FIRST_DAY; day < FIRST_DAY + DAY_COUNT; day++) {
        int dice = g_rand_int_range(random, 0, 12);
        g_autofree char *text = instant_strftime(day * DAY_MS, zone_utc(), "%F", NULL);
        if (dice < 3)
            g_strv_builder_add(dice ? closed : open, text);
    }
    g_auto(GStrv) exclude = g_strv_builder_end(closed);
    g_auto(GStrv) include = g_strv_builder_end(open);
    return calendar_new(&(CalendarSpec){ weeks[g_rand_int_range(random, 0, 3)],
                                         (const char *const *)exclude,
                                         (const char *const *)include },
                        NULL);
}

/* How many open days its month has from this one on, in one direction. */
static int open_days_from(const Calendar *calendar, int day, int step) {
    int count = 0;
    for (int at = day; date_from_day(at).month == date_from_day(day).month; at += step)
        count += calendar_day_is_open(calendar, at);
    return count;
}

/* Where an instant fires, or 0. */
static int64_t landing(const Calendar *calendar, const Zone *zone, CalendarRoll roll, int nth,
                       int64_t due_ms) {
    int day = zone_day(zone, due_ms), to = day;
    while (roll != ROLL_SKIP && !calendar_day_is_open(calendar, to))
        to += roll == ROLL_NEXT ? 1 : -1;
    bool chosen = !nth || open_days_from(calendar, to, nth > 0 ? -1 : 1) == ABS(nth);
    return chosen && calendar_day_is_open(calendar, to) ? instant_add_days(due_ms, zone, to - day)
                                                        : 0;
}

static int compare_instants(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void check_schedule(ScheduleSpec spec, Calendar *calendar, int nth) {
    const int64_t from_ms = FIRST_DAY * DAY_MS, until_ms = from_ms + DAY_COUNT * DAY_MS;
    day_rule_choose(&spec.days, nth);
    g_autoptr(Schedule) plain = schedule_new(&spec, NULL);
    /* Cron's times are moved as they are on the clock, also one that its own day jumps over. */
    ScheduleSpec unmoved = spec;
    if (spec.cron)
        unmoved = (ScheduleSpec){ .cron = spec.cron, .zone = zone_utc() };
    g_autoptr(Schedule) source = schedule_new(&unmoved, NULL);
    g_autoptr(GArray) landings = g_array_new(false, false, sizeof(int64_t));
    for (int64_t due_ms = from_ms - MARGIN_DAYS * DAY_MS;
         schedule_next(source, due_ms, &due_ms) && due_ms < until_ms + MARGIN_DAYS * DAY_MS;) {
        int64_t landed_ms = landing(calendar, unmoved.zone, spec.days.roll, nth, due_ms);
        if (spec.cron)
            landed_ms = zone_instant_s(spec.zone, landed_ms / SECOND_MS) * SECOND_MS;
        if (landed_ms > from_ms && landed_ms >= spec.starts_ms && landed_ms <= until_ms)
            g_array_append_val(landings, landed_ms);
    }
    g_array_sort(landings, compare_instants);

    g_autoptr(Schedule) ruled = schedule_on_calendar(plain, calendar);
    int64_t at_ms = from_ms, count = 0, next_ms = 0, last_ms = from_ms;
    for (unsigned i = 0; i < landings->len; i++) {
        if (g_array_index(landings, int64_t, i) == at_ms)
            continue;
        assert_true(schedule_next_open(plain, calendar, at_ms, &next_ms));
        assert_true(schedule_next(ruled, at_ms, &at_ms));
        assert_int_equal(at_ms, g_array_index(landings, int64_t, i));
        assert_int_equal(next_ms, at_ms);
        count++;
    }
    assert_true(!schedule_next(ruled, at_ms, &next_ms) || next_ms > until_ms);
    assert_int_equal(schedule_count(ruled, from_ms, until_ms, &last_ms), count);
    assert_int_equal(last_ms, at_ms);
}

static void instants_land_where_each_would_by_itself(void **state) {
    const int64_t some_ms = (FIRST_DAY + 35) * DAY_MS + 10 * HOUR_MS;
    const ScheduleSpec specs[] = {
        { .cron = "0 0 18 LW * ?" },
        { .cron = "0 0,23 1,2,15 * *" },
        { .cron = "30 2 * * sun" },
        { .cron = "0 9 * * *", .starts_ms = some_ms - DAY_MS / 2 },
        { .every_ms = 7 * HOUR_MS, .anchor_ms = some_ms },
        { .every_ms = 7 * DAY_MS, .starts_ms = some_ms },
        { .at_ms = some_ms },
    };
    static const char *const zones[] = { "UTC", "Europe/Berlin", "Asia/Shanghai" };
    static const int nths[] = { 0, 0, 0, 1, 3, -1, -2 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 280; round++) {
        g_autoptr(Calendar) calendar = random_calendar(random);
        ScheduleSpec spec = specs[round % G_N_ELEMENTS(specs)];
        int nth = nths[g_rand_int_range(random, 0, G_N_ELEMENTS(nths))];
        spec.zone = zone_find(zones[g_rand_int_range(random, 0, G_N_ELEMENTS(zones))], NULL);
        spec.days.roll = g_rand_int_range(random, nth ? ROLL_SKIP : ROLL_PREVIOUS, ROLL_NEXT + 1);
        check_schedule(spec, calendar, nth);
    }
}

static void a_rule_that_chooses_no_day_ends(void **state) {
    g_autoptr(Calendar) mondays =
        calendar_new(&(CalendarSpec){ .weekdays = (const char *[]){ "mon", NULL } }, NULL);
    g_autoptr(Calendar) none =
        calendar_new(&(CalendarSpec){ .weekdays = (const char *[]){ NULL } }, NULL);
    g_autoptr(Schedule) sixth =
        schedule_new(&(ScheduleSpec){ .every_ms = 10, .days.from_start = 1U << 6 }, NULL);
    g_autoptr(Schedule) rolling =
        schedule_new(&(ScheduleSpec){ .cron = "@daily", .days.roll = ROLL_PREVIOUS }, NULL);
    int64_t next_ms;
    assert_false(schedule_next_open(sixth, mondays, 0, &next_ms));
    assert_false(schedule_next_open(rolling, none, 0, &next_ms));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instants_land_where_each_would_by_itself),
        cmocka_unit_test(a_rule_that_chooses_no_day_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
