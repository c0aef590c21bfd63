#include "store/upkeep/upkeep.h"

#include "model/partition.h"
#include "store/cluster/mend.h"
#include "store/definitions/definitions.h"
#include "store/history/count_rows.h"
#include "store/history/counts.h"
#include "store/history/firing_keys.h"
#include "store/history/output_quota.h"
#include "store/history/output_room.h"
#include "store/history/run_index.h"
#include "store/history/run_rows.h"
#include "store/keys/key_change.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"
#include "store/upkeep/retention_clock.h"

enum {
    DELETE_ROWS = 2000,
    SEARCHED_ROWS = 20000, /* For those to delete, in one step. */
    BUSY_PAUSE_US = 2000,
    IDLE_PAUSE_US = G_USEC_PER_SEC,
    FAILED_PAUSE_US = 5 * G_USEC_PER_SEC,
};

#define COUNTER_TRIMMED "trimmed_ms"
#define COUNTER_SWEPT "swept_id"
#define TIDY_EVERY_US (600 * G_TIME_SPAN_SECOND)
#define CLOCK_SAVED_EVERY_US G_TIME_SPAN_MINUTE
/* The most time that counts between two steps: both clocks of a frozen machine can jump. */
#define STEP_MAX_MS 60000
#define MAIL_KEPT_MS (HOUR_MS / 4) /* Mail to a node or an executor that has gone. */
#define COMMITS_KEPT_MS (30 * DAY_MS)

/* Deletes these runs from history. Takes `selected`, which is NULL if selecting them failed. */
static bool delete_runs(Store *store, GArray *selected, bool *more, GError **error) {
    g_autoptr(GArray) ids = selected;
    if (!ids || ids->len == 0)
        return ids;
    *more |= ids->len == DELETE_ROWS;
    int64_t ended_ms = 0;
    if (!sql_query_int(store, "SELECT MAX(ended_ms) FROM history WHERE id IN ??",
                       SQL_ARGS(sql_array(ids)), &ended_ms, error))
        return false;
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    return transaction && counter_add(store, COUNTER_HISTORY, 0, error) &&
           counter_raise(store, COUNTER_TRIMMED, ended_ms, error) &&
           sql_exec(store, "DELETE FROM history WHERE id IN ??", SQL_ARGS(sql_array(ids)), error) &&
           counter_add(store, COUNTER_HISTORY, -sql_changed(store), error) &&
           sql_commit(transaction, error);
}

bool store_trimmed_until(Store *store, int64_t *out_ms, GError **error) {
    return counter_read(store, COUNTER_TRIMMED, out_ms, error);
}

/* A delayed firing's id is as old as its trigger, so millions of runs with old ids may have yet to
 * expire. Each step searches a page of those below `end_id`, and the sweep then begins again. */
static bool sweep_expired(Store *store, int64_t before_ms, int64_t end_id, bool *more,
                          GError **error) {
    int64_t from_id = 0, next_id = 0;
    if (!counter_read(store, COUNTER_SWEPT, &from_id, error) ||
        !sql_query_int(store,
                       "SELECT id FROM history WHERE id >= ? AND id < ? ORDER BY id"
                       " LIMIT 1 OFFSET ?",
                       SQL_ARGS(sql_int(from_id), sql_int(end_id), sql_int(SEARCHED_ROWS)),
                       &next_id, error))
        return false;
    GArray *expired = sql_query_ints(
        store,
        "SELECT id FROM history WHERE id >= ? AND id < ? AND ended_ms < ? ORDER BY id LIMIT ?",
        SQL_ARGS(sql_int(from_id), sql_int(next_id ? next_id : end_id), sql_int(before_ms),
                 sql_int(DELETE_ROWS)),
        error);
    return delete_runs(store, expired, more, error) &&
           (*more || next_id == from_id || counter_set(store, COUNTER_SWEPT, next_id, error));
}

/* Ids tell where the expired runs end, unless a clock or an import has pushed them ahead. So the
 * first rows past that are looked at too. */
static bool delete_expired(Store *store, int64_t before_ms, bool *more, GError **error) {
    static const char *const pushed_ahead =
        "SELECT id FROM (SELECT id, ended_ms FROM history WHERE id >= ? ORDER BY id LIMIT ?)"
        " AS oldest WHERE ended_ms < ?";
    int64_t end_id = run_tick_at(before_ms) * PARTITION_COUNT;
    SqlArgs args = SQL_ARGS(sql_int(end_id), sql_int(DELETE_ROWS), sql_int(before_ms));
    return sweep_expired(store, before_ms, end_id, more, error) &&
           (*more ||
            delete_runs(store, sql_query_ints(store, pushed_ahead, args, error), more, error));
}

/* By id alone, a firing that was delayed for long would go as soon as it had ended. */
static GArray *surplus_runs(Store *store, int64_t keep_runs, GError **error) {
    g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(store, error);
    int64_t rows = 0;
    if (!snapshot || !run_index_history_rows(store, &rows, error))
        return NULL;
    if (rows <= keep_runs)
        return numbers_new();
    return sql_query_ints(
        store,
        "SELECT id FROM (SELECT id, due_ms, ended_ms FROM history ORDER BY id LIMIT ?) AS oldest"
        " ORDER BY COALESCE(NULLIF(ended_ms, 0), due_ms), id LIMIT ?",
        SQL_ARGS(sql_int(SEARCHED_ROWS), sql_int(MIN(rows - keep_runs, DELETE_ROWS))), error);
}

static bool trim_history(Store *store, int64_t before_ms, int64_t keep_runs, bool *more,
                         GError **error) {
    if (before_ms > 0 && !delete_expired(store, before_ms, more, error))
        return false;
    return *more || keep_runs == 0 ||
           delete_runs(store, surplus_runs(store, keep_runs, error), more, error);
}

/* Selecting first keeps an idle store from taking any lock. */
static bool delete_selected(Store *store, const char *selection, SqlArgs args, const char *deletion,
                            bool *more, GError **error) {
    g_autoptr(GArray) ids = sql_query_ints(store, selection, args, error);
    if (!ids || ids->len == 0)
        return ids;
    *more = true;
    return sql_exec(store, deletion, SQL_ARGS(sql_array(ids)), error);
}

bool store_tidy_step(Store *store, int64_t now_ms, bool *out_more, GError **error) {
    return counts_fold(store, now_ms, out_more, error) &&
           delete_selected(store,
                           "SELECT id FROM mail WHERE partition_id < 0 AND posted_ms < ? LIMIT ?",
                           SQL_ARGS(sql_int(now_ms - MAIL_KEPT_MS), sql_int(DELETE_ROWS)),
                           "DELETE FROM mail WHERE id IN ??", out_more, error) &&
           delete_selected(store,
                           "SELECT job_id FROM tombstones JOIN job_states ON job_id = id"
                           " WHERE kind = ? LIMIT ?",
                           SQL_ARGS(sql_int(DEFINITION_JOB), sql_int(DELETE_ROWS)),
                           "DELETE FROM job_states WHERE job_id IN ??"
                           " AND NOT EXISTS (SELECT 1 FROM jobs WHERE id = job_id)",
                           out_more, error) &&
           sql_exec(store,
                    "DELETE FROM commits WHERE at_ms < ? AND node NOT IN (SELECT id FROM nodes)",
                    SQL_ARGS(sql_int(now_ms - COMMITS_KEPT_MS)), error);
}

/* Ids rise with time, so only the first rows need a look. */
static bool trim_audit(Store *store, int64_t before_ms, bool *more, GError **error) {
    return delete_selected(store,
                           "SELECT id FROM (SELECT id, at_ms FROM audit ORDER BY id LIMIT ?)"
                           " AS oldest WHERE at_ms < ?",
                           SQL_ARGS(sql_int(DELETE_ROWS), sql_int(before_ms)),
                           "DELETE FROM audit WHERE id IN ??", more, error);
}

bool store_upkeep_step(Store *store, const Retention *retention, int64_t now_ms, bool *out_more,
                       GError **error) {
    int64_t before_ms = retention->keep_ms ? MAX(now_ms - retention->keep_ms, 0) : 0;
    bool more[4] = { 0 };
    /* Deleting comes first, since on a full disk it is what lets the rest succeed. Trouble with
     * output must not hold up history. */
    g_autoptr(GError) trouble = NULL;
    store_trim_output(store, before_ms, retention->output_bytes, &more[0], &trouble);
    more[0] &= !trouble;
    int64_t keys = 0;
    if (!store_mend_history_count(store, error) ||
        !firing_keys_trim(store, now_ms, DELETE_ROWS, &keys, error) ||
        !trim_history(store, before_ms, retention->keep_runs, &more[1], error) ||
        !run_index_prune(store, &more[2], error) || !run_index_advance(store, &more[3], error))
        return false;
    *out_more = more[0] || more[1] || more[2] || more[3] || keys == DELETE_ROWS;
    if (*out_more || !trouble)
        return true;
    g_propagate_error(error, g_steal_pointer(&trouble));
    return false;
}

struct Upkeep {
    StorePool *pool;
    Retention retention;
    GThread *thread;
    int64_t next_tidy_us;
    bool failing, failing_to_keep_room;
    KeyChange *key_change; /* For one that had to wait for other nodes. */
    RetentionClock clock;
    int64_t clock_us; /* When `clock` was last read or advanced; 0 if it must be read again. */
    int64_t save_clock_us;

    GMutex lock; /* Guards the rest. */
    GCond changed;
    bool enabled, stopping;
};

static void tell_of_leap(int64_t leap_ms) {
    g_message("the clock is %.1f hours ahead of the time that has been seen to pass, through "
              "downtime or by mistake; retention catches up if that still holds in %d days",
              (double)leap_ms / HOUR_MS, RETENTION_PROBATION_DAYS);
}

/* Gives the time by which things expire. */
static bool advance_clock(Upkeep *upkeep, Store *store, int64_t *out_ms, GError **error) {
    int64_t wall_ms = 0;
    if ((!upkeep->clock_us && !store_read_retention_clock(store, &upkeep->clock, error)) ||
        !store_now_ms(store, &wall_ms, error))
        return false;
    int64_t now_us = g_get_monotonic_time();
    int64_t elapsed_ms = upkeep->clock_us ? now_us / 1000 - upkeep->clock_us / 1000 : 0;
    bool was_ahead = upkeep->clock.leap_ms > 0;
    upkeep->clock = retention_clock_advance(upkeep->clock, MIN(elapsed_ms, STEP_MAX_MS), wall_ms);
    upkeep->clock_us = now_us;
    if (upkeep->clock.leap_ms > 0 && !was_ahead) {
        tell_of_leap(upkeep->clock.leap_ms);
        upkeep->save_clock_us =
            0; /* Saved now, or a restart would begin the leap's probation anew. */
    }
    /* A failure to save the clock is ignored: the disk may be full, and deleting must go on. */
    if (now_us >= upkeep->save_clock_us && store_write_retention_clock(store, &upkeep->clock, NULL))
        upkeep->save_clock_us = now_us + CLOCK_SAVED_EVERY_US;
    *out_ms = MIN(upkeep->clock.now_ms, wall_ms);
    return true;
}

static bool take_step(Upkeep *upkeep, Store *store, bool *out_more, GError **error) {
    int64_t now_ms = 0;
    if (!advance_clock(upkeep, store, &now_ms, error) ||
        !store_upkeep_step(store, &upkeep->retention, now_ms, out_more, error) ||
        !key_change_step(upkeep->key_change, store, out_more, error))
        return false;
    if (g_get_monotonic_time() < upkeep->next_tidy_us)
        return true;
    bool untidy = false;
    int64_t audit_ms = upkeep->retention.audit_ms;
    if (!store_tidy_step(store, now_ms, &untidy, error) ||
        (audit_ms && !trim_audit(store, now_ms - audit_ms, &untidy, error)))
        return false;
    if (!untidy)
        upkeep->next_tidy_us = g_get_monotonic_time() + TIDY_EVERY_US;
    *out_more |= untidy;
    return true;
}

/* Returns how long to pause. */
static int64_t work(Upkeep *upkeep, Store *store) {
    g_autoptr(GError) error = NULL;
    bool more = false, was_failing = upkeep->failing;
    upkeep->failing = !take_step(upkeep, store, &more, &error);
    if (upkeep->failing && !was_failing)
        g_warning("retention and the indexing of history are held up: %s", error->message);
    if (upkeep->failing)
        return FAILED_PAUSE_US;
    return more ? BUSY_PAUSE_US : IDLE_PAUSE_US;
}

/* Returns whether more is waiting. */
static bool keep_room(Upkeep *upkeep, Store *store) {
    g_autoptr(GError) error = NULL;
    bool more = false, was_failing = upkeep->failing_to_keep_room;
    upkeep->failing_to_keep_room = !output_keep_room(store, &more, &error);
    if (error && !was_failing)
        g_warning("the disk is nearly full, and output cannot make room: %s", error->message);
    return more && !error;
}

static bool await_step(Upkeep *upkeep, int64_t pause_us, bool *out_enabled) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&upkeep->lock);
    int64_t until_us = g_get_monotonic_time() + pause_us;
    while (!upkeep->stopping && upkeep->enabled == *out_enabled &&
           g_get_monotonic_time() < until_us)
        g_cond_wait_until(&upkeep->changed, &upkeep->lock, until_us);
    *out_enabled = upkeep->enabled;
    return !upkeep->stopping;
}

/* Room on the disk is kept even while upkeep is not enabled, since a node with a full disk can
 * own no partition. */
static void *keep_up(void *data) {
    Upkeep *upkeep = data;
    g_autoptr(Store) store = store_take(upkeep->pool);
    bool enabled = false;
    for (int64_t pause_us = 0; await_step(upkeep, pause_us, &enabled);) {
        if (!enabled)
            upkeep->clock_us = 0;
        bool needs_room = keep_room(upkeep, store);
        pause_us = enabled ? work(upkeep, store) : IDLE_PAUSE_US;
        if (needs_room)
            pause_us = BUSY_PAUSE_US;
    }
    return NULL;
}

/* A store that has kept no clock for retention gets one before this node can write a false time
 * into it. If that fails, so will the node's own writes. */
static void settle_clock(StorePool *pool) {
    g_autoptr(Store) store = store_take(pool);
    store_start_retention_clock(store, NULL);
}

Upkeep *upkeep_start(StorePool *pool, const Retention *retention) {
    settle_clock(pool);
    Upkeep *upkeep = g_new(Upkeep, 1);
    *upkeep = (Upkeep){ .pool = pool, .retention = *retention, .key_change = key_change_new() };
    g_mutex_init(&upkeep->lock);
    g_cond_init(&upkeep->changed);
    upkeep->thread = g_thread_new("upkeep", keep_up, upkeep);
    return upkeep;
}

void upkeep_enable(Upkeep *upkeep, bool enabled) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&upkeep->lock);
    if (upkeep->enabled != enabled)
        g_cond_signal(&upkeep->changed);
    upkeep->enabled = enabled;
}

void upkeep_stop(Upkeep *upkeep) {
    if (!upkeep)
        return;
    g_mutex_lock(&upkeep->lock);
    upkeep->stopping = true;
    g_cond_signal(&upkeep->changed);
    g_mutex_unlock(&upkeep->lock);
    g_thread_join(upkeep->thread);
    key_change_free(upkeep->key_change);
    g_cond_clear(&upkeep->changed);
    g_mutex_clear(&upkeep->lock);
    g_free(upkeep);
}
