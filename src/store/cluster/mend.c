#include "store/cluster/mend.h"

#include "store/format.h"
#include "store/history/runs.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"

enum {
    RUNS_SEARCHED_TOGETHER = 100
};

static bool highest_of(Store *store, const char *const *queries, int64_t *highest, GError **error) {
    for (; *queries; queries++) {
        int64_t number = 0;
        if (!sql_query_int(store, *queries, SQL_NO_ARGS, &number, error))
            return false;
        *highest = MAX(*highest, number);
    }
    return true;
}

bool store_highest_tick(Store *store, int64_t *out, GError **error) {
    static const char *const queries[] = { "SELECT MAX(id) FROM open_runs",
                                           "SELECT MAX(id) FROM delayed_runs",
                                           "SELECT MAX(id) FROM history", NULL };
    int64_t id = 0;
    if (!highest_of(store, queries, &id, error))
        return false;
    *out = id / PARTITION_COUNT;
    return true;
}

static bool highest_revision(Store *store, int64_t *highest, GError **error) {
    static const char *const queries[] = {
        "SELECT MAX(revision) FROM jobs",
        "SELECT MAX(revision) FROM definitions",
        "SELECT MAX(revision) FROM tombstones",
        "SELECT MAX(number) FROM belfry WHERE name IN ('" COUNTER_CALENDARS "', '" COUNTER_TARGETS
        "')",
        NULL,
    };
    return highest_of(store, queries, highest, error);
}

/* Counters. */

typedef struct {
    int64_t format, tick_floor;
    int64_t revision; /* -1 if its row is gone. */
} Counters;

static bool read_counters(Store *store, Counters *out, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT name, number FROM belfry", SQL_NO_ARGS, error);
    *out = (Counters){ .revision = -1 };
    while (rows && sql_next(rows)) {
        const char *name = sql_text_at(rows, 0);
        if (g_strcmp0(name, COUNTER_FORMAT) == 0)
            out->format = sql_int_at(rows, 1);
        else if (g_strcmp0(name, COUNTER_REVISION) == 0)
            out->revision = sql_int_at(rows, 1);
        else if (g_strcmp0(name, COUNTER_TICK_FLOOR) == 0)
            out->tick_floor = sql_int_at(rows, 1);
    }
    return rows;
}

/* While the revision was set back, edits may have got revisions that the owners believe they
 * have read. So every owner is fenced, and the calendars and targets count as changed. A node of
 * dbf48ea writes revision 0 while the row is gone, which nobody would ever read. */
static bool restart_revisions(Store *store, int64_t highest, GError **error) {
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    if (!transaction)
        return false;
    int64_t revision = highest + 1;
    SqlArgs args = SQL_ARGS(sql_int(revision));
    if (!counter_raise(store, COUNTER_REVISION, revision, error) ||
        !counter_raise(store, COUNTER_CALENDARS, revision, error) ||
        !counter_raise(store, COUNTER_TARGETS, revision, error) ||
        !sql_exec(store, "UPDATE jobs SET revision = ? WHERE revision <= 0", args, error) ||
        !sql_exec(store, "UPDATE definitions SET revision = ? WHERE revision <= 0", args, error) ||
        !sql_exec(store, "UPDATE partitions SET epoch = epoch + 1", SQL_NO_ARGS, error) ||
        !sql_commit(transaction, error))
        return false;
    g_warning("the revision in the table belfry was gone or set back, and has been put right");
    return true;
}

/* The definitions are read before the counter, so that an edit in between is not taken for a fall.
 */
static bool mend_revision(Store *store, int64_t *mark, Counters *found, GError **error) {
    if (!highest_revision(store, mark, error) || !read_counters(store, found, error))
        return false;
    *mark = MAX(*mark, found->revision);
    return found->revision == *mark || restart_revisions(store, *mark, error);
}

bool store_mend_revision(Store *store, GError **error) {
    return mend_revision(store, &(int64_t){ 0 }, &(Counters){ 0 }, error);
}

static bool keep_counter(Store *store, const char *name, int64_t found, int64_t *mark,
                         GError **error) {
    *mark = MAX(*mark, found);
    if (found == *mark)
        return true;
    if (!counter_raise(store, name, *mark, error))
        return false;
    g_warning("the %s in the table belfry was gone or set back, and has been put right", name);
    return true;
}

static bool mend_counters(Store *store, HighMarks *marks, GError **error) {
    Counters found;
    if (!mend_revision(store, &marks->revision, &found, error) ||
        !format_check(found.format, error))
        return false;
    if (!found.format && !marks->format) /* Nobody knows what the store holds. */
        marks->format = STORE_FORMAT;
    return keep_counter(store, COUNTER_FORMAT, found.format, &marks->format, error) &&
           keep_counter(store, COUNTER_TICK_FLOOR, found.tick_floor, &marks->tick_floor, error);
}

bool store_mend_history_count(Store *store, GError **error) {
    int64_t has_row = 0, rows = 0;
    if (!sql_query_int(store, "SELECT 1 FROM belfry WHERE name = ?",
                       SQL_ARGS(sql_text(COUNTER_HISTORY)), &has_row, error))
        return false;
    return has_row || (sql_query_int(store,
                                     "SELECT (SELECT COUNT(*) FROM history)"
                                     " - (SELECT COALESCE(SUM(growth), 0) FROM run_index_log)",
                                     SQL_NO_ARGS, &rows, error) &&
                       counter_raise(store, COUNTER_HISTORY, rows, error));
}

/* Partitions. */

/* A frozen node may hold an epoch that no running node has seen. But an epoch rises by one for each
 * move, which takes longer than a millisecond, so none has reached the clock. */
static bool fresh_epoch(Store *store, const HighMarks *marks, int64_t *out, GError **error) {
    if (!store_now_ms(store, out, error))
        return false;
    for (int i = 0; i < PARTITION_COUNT; i++)
        *out = MAX(*out, marks->epochs[i] + 1);
    return true;
}

static bool safe_tick(Store *store, const HighMarks *marks, int64_t *out, GError **error) {
    if (!store_highest_tick(store, out, error))
        return false;
    for (int i = 0; i < PARTITION_COUNT; i++)
        *out = MAX(*out, marks->high_ticks[i]);
    return true;
}

static bool raise_partitions(Store *store, const HighMarks *marks, const GArray *ids,
                             GError **error) {
    int64_t epoch = 0, tick = 0;
    if (!fresh_epoch(store, marks, &epoch, error) || !safe_tick(store, marks, &tick, error) ||
        !sql_exec(
            store,
            "UPDATE partitions SET epoch = CASE WHEN epoch < ? THEN ? ELSE epoch END,"
            " high_tick = CASE WHEN high_tick < ? THEN ? ELSE high_tick END WHERE id IN ??",
            SQL_ARGS(sql_int(epoch), sql_int(epoch), sql_int(tick), sql_int(tick), sql_array(ids)),
            error))
        return false;
    g_warning("%u rows of the table partitions were set back, and have been put right", ids->len);
    return true;
}

static bool mend_partitions(Store *store, HighMarks *marks, PartitionSet *missing, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT id, epoch, high_tick FROM partitions WHERE id >= 0 AND id < ?",
                  SQL_ARGS(sql_int(PARTITION_COUNT)), error);
    if (!rows)
        return false;
    g_autoptr(GArray) fallen = g_array_new(false, false, sizeof(int64_t));
    *missing = PARTITIONS_ALL;
    while (sql_next(rows)) {
        int64_t id = sql_int_at(rows, 0), epoch = sql_int_at(rows, 1), tick = sql_int_at(rows, 2);
        *missing &= ~partition_bit((int)id);
        if (epoch < marks->epochs[id] || tick < marks->high_ticks[id])
            g_array_append_val(fallen, id);
        marks->epochs[id] = MAX(marks->epochs[id], epoch);
        marks->high_ticks[id] = MAX(marks->high_ticks[id], tick);
    }
    return fallen->len == 0 || raise_partitions(store, marks, fallen, error);
}

bool store_mend(Store *store, HighMarks *marks, PartitionSet *out_missing, GError **error) {
    return mend_counters(store, marks, error) && mend_partitions(store, marks, out_missing, error);
}

bool store_put_back_partitions(Store *store, const HighMarks *marks, PartitionSet missing,
                               GError **error) {
    int64_t epoch = 0, tick = 0;
    if (!fresh_epoch(store, marks, &epoch, error) || !safe_tick(store, marks, &tick, error))
        return false;
    g_autoptr(GArray) rows = sql_values_new();
    for (int id = 0; id < PARTITION_COUNT; id++)
        if (partition_in(missing, id))
            sql_values_add(rows, SQL_ARGS(sql_int(id), sql_text(NULL), sql_int(epoch), sql_int(0),
                                          sql_int(tick)));
    if (!sql_write(store, &partitions_table, SQL_INSERT_IF_ABSENT, sql_values(rows), error)) {
        g_prefix_error(error, "the table partitions has lost rows, which cannot be put back: ");
        return false;
    }
    g_warning("%d rows of the table partitions were gone, and have been put back",
              __builtin_popcountll(missing));
    return true;
}

/* Job states. */

/* The last instant that the job's latest scheduled firing or record accounts for; 0 if it has
 * none. */
static bool last_accounted_ms(Store *store, int32_t job_id, int64_t *out, GError **error) {
    RunQuery query = { .job_id = job_id, .limit = RUNS_SEARCHED_TOGETHER };
    for (*out = 0; *out == 0;) {
        g_autoptr(GArray) runs = store_query_runs(store, &query, error);
        if (!runs || runs->len == 0)
            return runs;
        for (guint i = 0; i < runs->len; i++) {
            const Run *run = &g_array_index(runs, Run, i);
            /* A retry has a later id than the firings that followed its own. */
            if (run->cause == CAUSE_SCHEDULE && run->id == run->firing)
                *out = MAX(*out, MAX(run->due_ms, run->due_until_ms));
            query.before_id = run->id;
        }
    }
    return true;
}

/* A job that is new has no state either, and need not be searched for. */
static bool has_been_due(const Job *job, int64_t now_ms) {
    int64_t first_ms = job->scheduled_ms;
    return job->when != WHEN_ON_DEMAND &&
           (!job->schedule || schedule_next(job->schedule, job->scheduled_ms - 1, &first_ms)) &&
           first_ms <= now_ms;
}

/* The takeover's jobs and states are both in the order of their ids. */
bool store_mend_states(Store *store, Takeover *takeover, GError **error) {
    guint stored = takeover->states->len;
    int64_t now_ms = 0;
    if (!store_now_ms(store, &now_ms, error))
        return false;
    for (guint i = 0, at = 0; i < takeover->jobs->len; i++) {
        const Job *job = takeover->jobs->pdata[i];
        if (at < stored && g_array_index(takeover->states, JobState, at).job_id == job->id) {
            at++;
            continue;
        }
        JobState state = { .job_id = job->id, .partition = job->partition };
        if (has_been_due(job, now_ms) &&
            !last_accounted_ms(store, job->id, &state.cursor_ms, error))
            return false;
        if (state.cursor_ms)
            g_array_append_val(takeover->states, state);
    }
    if (takeover->states->len > stored)
        g_warning("%u jobs had lost their rows of job_states, and go on from their last runs",
                  takeover->states->len - stored);
    return true;
}
