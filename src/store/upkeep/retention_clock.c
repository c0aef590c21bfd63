#include "store/upkeep/retention_clock.h"

#include "schedule/duration.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"

#define TOLERANCE_MS (5 * MINUTE_MS) /* A gap this small is followed at once: drift, a restart. */
#define PROBATION_MS (RETENTION_PROBATION_DAYS * DAY_MS)
/* A leap back only keeps things longer, so it needs less proof. */
#define BACKWARD_PROBATION_MS HOUR_MS

static const struct {
    const char *name;
    size_t offset;
} counters[] = {
    { "retention_now_ms", offsetof(RetentionClock, now_ms) },
    { "retention_leap_ms", offsetof(RetentionClock, leap_ms) },
    { "retention_leap_since_ms", offsetof(RetentionClock, leap_since_ms) },
};

RetentionClock retention_clock_advance(RetentionClock clock, int64_t elapsed_ms, int64_t wall_ms) {
    clock.now_ms += elapsed_ms;
    int64_t gap_ms = wall_ms - clock.now_ms;
    if (ABS(gap_ms) <= TOLERANCE_MS)
        return (RetentionClock){ .now_ms = wall_ms };
    if (clock.leap_ms == 0 || (gap_ms > 0) != (clock.leap_ms > 0))
        return (RetentionClock){ clock.now_ms, gap_ms, clock.now_ms };
    if (ABS(gap_ms) < ABS(clock.leap_ms))
        clock.leap_ms = gap_ms;
    int64_t probation_ms = gap_ms > 0 ? PROBATION_MS : BACKWARD_PROBATION_MS;
    if (clock.now_ms - clock.leap_since_ms < probation_ms)
        return clock;
    return (RetentionClock){ .now_ms = clock.now_ms + clock.leap_ms };
}

static bool read_latest_sign(Store *store, int64_t *out_ms, GError **error) {
    int64_t run_ms = 0, edit_ms = 0, wall_ms = 0;
    if (!sql_query_int(store, "SELECT ended_ms FROM history ORDER BY id DESC LIMIT 1", SQL_NO_ARGS,
                       &run_ms, error) ||
        !sql_query_int(store, "SELECT at_ms FROM audit ORDER BY id DESC LIMIT 1", SQL_NO_ARGS,
                       &edit_ms, error) ||
        !store_now_ms(store, &wall_ms, error))
        return false;
    *out_ms = run_ms || edit_ms ? MIN(MAX(run_ms, edit_ms), wall_ms) : wall_ms;
    return true;
}

bool store_read_retention_clock(Store *store, RetentionClock *out, GError **error) {
    g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(store, error);
    RetentionClock clock = { 0 };
    for (size_t i = 0; snapshot && i < G_N_ELEMENTS(counters); i++)
        if (!counter_read(store, counters[i].name, G_STRUCT_MEMBER_P(&clock, counters[i].offset),
                          error))
            return false;
    if (!snapshot || (clock.now_ms == 0 && !read_latest_sign(store, &clock.now_ms, error)))
        return false;
    *out = clock;
    return true;
}

bool store_write_retention_clock(Store *store, const RetentionClock *clock, GError **error) {
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    for (size_t i = 0; transaction && i < G_N_ELEMENTS(counters); i++) {
        int64_t number = G_STRUCT_MEMBER(int64_t, clock, counters[i].offset);
        if (!counter_set(store, counters[i].name, number, error))
            return false;
    }
    return transaction && sql_commit(transaction, error);
}

bool store_start_retention_clock(Store *store, GError **error) {
    int64_t stored_ms = 0;
    RetentionClock clock = { 0 };
    return counter_read(store, counters[0].name, &stored_ms, error) &&
           (stored_ms != 0 || (store_read_retention_clock(store, &clock, error) &&
                               store_write_retention_clock(store, &clock, error)));
}
