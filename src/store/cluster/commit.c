/* commit.c: one batch, as one transaction. On a server a small batch takes three round trips. */
#include "store/alerts/notices.h"
#include "store/cluster/ownership.h"
#include "store/definitions/job_rows.h"
#include "store/history/count_rows.h"
#include "store/history/firing_keys.h"
#include "store/history/run_index.h"
#include "store/history/run_rows.h"
#include "store/keys/sealing.h"
#include "store/schema/tables.h"
#include "store/sql/connection.h"

#define REFUSED_NOTE "(the store refused this text)"
#define CONFIRMER "" /* The row of `commits` that is no node's. */

typedef struct {
    Store *store;
    const Batch *batch;
    const Fence *fence;
    int64_t now_ms;
    bool wary; /* The database has refused some row of this batch. */
} Commit;

/* A replica takes commits in their order, so one more commit vouches for all before it. That
 * commit must change a value, or the server would have nothing to send. */
bool store_confirm(Store *store, GError **error) {
    return !store->driver->shared ||
           sql_write(store, &commits_table, SQL_UPSERT,
                     SQL_ARGS(sql_text(CONFIRMER), sql_int(g_random_int()),
                              sql_int(g_get_real_time() / 1000)),
                     error);
}

/* Records the batch's serial, and says whether it is new. The update waits for an earlier
 * attempt at the batch that is still on its way, and then matches no row. */
static bool claim_serial(const Commit *commit, bool *out_is_new, GError **error) {
    Store *store = commit->store;
    SqlValue node = sql_text(commit->fence->node), serial = sql_int(commit->fence->serial);
    SqlValue now = sql_int(commit->now_ms);
    if (!sql_exec(store, "UPDATE commits SET batch = ?, at_ms = ? WHERE node = ? AND batch <> ?",
                  SQL_ARGS(serial, now, node, serial), error))
        return false;
    *out_is_new = true;
    if (sql_changed(store) == 1)
        return true;
    int64_t rows = 0;
    if (!sql_query_int(store, "SELECT COUNT(*) FROM commits WHERE node = ? AND batch = ?",
                       SQL_ARGS(node, serial), &rows, error))
        return false;
    *out_is_new = rows == 0;
    /* A node's first batch has no row to lock. If an earlier attempt at it is still on its way,
     * this insert fails, and the next try finds that attempt's row. */
    return rows > 0 ||
           sql_write(store, &commits_table, SQL_INSERT, SQL_ARGS(node, serial, now), error);
}

/* The fence must be a write: a read would not keep a takeover from committing before this does. */
static bool pass_fence(const Commit *commit, GError **error) {
    int64_t ids[PARTITION_COUNT], leases[PARTITION_COUNT], count = 0;
    for (int id = 0; id < PARTITION_COUNT; id++)
        if (partition_in(commit->batch->partitions, id)) {
            ids[count] = id;
            leases[count++] = commit->fence->epochs[id] * PARTITION_COUNT + id;
        }
    if (count == 0)
        return true;
    SqlValue tick = sql_int(commit->batch->high_tick);
    if (!sql_exec(commit->store,
                  "UPDATE partitions SET seq = seq + 1,"
                  " high_tick = CASE WHEN high_tick < ? THEN ? ELSE high_tick END"
                  " WHERE id IN ?? AND epoch * " G_STRINGIFY(PARTITION_COUNT) " + id IN ??",
                  SQL_ARGS(tick, tick, sql_list(ids, count), sql_list(leases, count)), error))
        return false;
    return sql_changed(commit->store) == count ||
           error_set(error, BELFRY_ERROR_FENCED, "another node has taken over a partition");
}

/* Writes the rows unless the database refuses their data, which leaves the transaction usable. */
static bool try_write(Store *store, const SqlTable *table, SqlWrite how, SqlArgs rows,
                      bool *out_refused, GError **error) {
    g_autoptr(GError) failure = NULL;
    *out_refused = false;
    if (!sql_save(store, error))
        return false;
    if (sql_write(store, table, how, rows, &failure))
        return true;
    *out_refused = failure->code == BELFRY_ERROR_INVALID;
    if (*out_refused)
        return sql_undo(store, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* Stores a row without its message, the only text that is not ours; failing that, without any
 * text. */
static bool write_refused_row(Store *store, const SqlTable *table, SqlWrite how, SqlArgs row,
                              GError **error) {
    g_warning("the store refused a row of %s, which is kept without its message", table->name);
    const SqlColumn *columns = table->columns + (sql_table_width(table) - row.count);
    g_autofree SqlValue *values = g_memdup2(row.values, row.count * sizeof(SqlValue));
    SqlArgs mended = { values, row.count };
    for (size_t i = 0; i < row.count; i++)
        if (g_str_equal(columns[i].name, "message"))
            values[i] = sql_text(REFUSED_NOTE);
    bool refused = false;
    if (!try_write(store, table, how, mended, &refused, error))
        return false;
    for (size_t i = 0; i < row.count; i++)
        if (columns[i].type == SQL_TEXT && !g_str_equal(columns[i].name, "message"))
            values[i] = sql_text(NULL);
    if (refused)
        g_warning("that row of %s has lost all its text, and whatever the text carried",
                  table->name);
    return !refused || sql_write(store, table, how, mended, error);
}

static bool write_by_halves(Store *store, const SqlTable *table, SqlWrite how, SqlArgs rows,
                            GError **error) {
    bool refused = false;
    if (!try_write(store, table, how, rows, &refused, error))
        return false;
    if (!refused)
        return true;
    size_t width = sql_table_width(table) - (table->columns[0].type == SQL_SERIAL);
    size_t half = rows.count / width / 2 * width;
    if (half == 0)
        return write_refused_row(store, table, how, rows, error);
    return write_by_halves(store, table, how, (SqlArgs){ rows.values, half }, error) &&
           write_by_halves(store, table, how, (SqlArgs){ rows.values + half, rows.count - half },
                           error);
}

/* A row that is taken for new may exist after somebody's SQL, so a wary attempt overwrites it. */
static bool write_rows(const Commit *commit, const SqlTable *table, SqlWrite how,
                       const GArray *values, GError **error) {
    if (!commit->wary)
        return sql_write(commit->store, table, how, sql_values(values), error);
    how = table->columns[0].type == SQL_SERIAL ? SQL_INSERT : SQL_UPSERT;
    return write_by_halves(commit->store, table, how, sql_values(values), error);
}

static bool delete_rows(const Commit *commit, const char *text, const GArray *ids, GError **error) {
    for (guint start = 0; start < ids->len; start += SQL_LIST_MAX)
        if (!sql_exec(commit->store, text, SQL_ARGS(sql_page(ids, start)), error))
            return false;
    return true;
}

/* Deletes the runs that were in history, and counts the rows: retention may have deleted some. */
static bool leave_history(const Commit *commit, int64_t *out_rows, GError **error) {
    g_autoptr(GArray) ids = numbers_new();
    for (guint i = 0; i < commit->batch->runs->len; i++) {
        const RunChange *change = &g_array_index(commit->batch->runs, RunChange, i);
        if (change->was_place == PLACE_HISTORY)
            g_array_append_val(ids, change->run.id);
    }
    for (guint start = 0; start < ids->len; start += SQL_LIST_MAX) {
        if (!sql_exec(commit->store, "DELETE FROM history WHERE id IN ??",
                      SQL_ARGS(sql_page(ids, start)), error))
            return false;
        *out_rows += sql_changed(commit->store);
    }
    return true;
}

static bool write_runs(const Commit *commit, int64_t left_history, GError **error) {
    const GArray *changes = commit->batch->runs;
    g_autoptr(GArray) closed = numbers_new();
    g_autoptr(GArray) drawn = numbers_new();
    g_autoptr(GArray) delayed = sql_values_new();
    g_autoptr(GArray) opened = sql_values_new();
    g_autoptr(GArray) still_open = sql_values_new();
    g_autoptr(GArray) history = sql_values_new();
    g_autoptr(GPtrArray) ended = g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        RunChange *change = &g_array_index(changes, RunChange, i);
        if (change->was_place == PLACE_OPEN && change->place != PLACE_OPEN)
            g_array_append_val(closed, change->run.id);
        if (change->was_place == PLACE_DELAYED)
            g_array_append_val(drawn, change->run.id);
        if (change->place == PLACE_DELAYED)
            run_add_row(delayed, &change->run);
        if (change->place == PLACE_OPEN)
            run_add_row(change->was_place == PLACE_OPEN ? still_open : opened, &change->run);
        if (change->place == PLACE_HISTORY) {
            run_add_row(history, &change->run);
            g_ptr_array_add(ended, &change->run);
        }
    }
    return delete_rows(commit, "DELETE FROM open_runs WHERE id IN ??", closed, error) &&
           delete_rows(commit, "DELETE FROM delayed_runs WHERE id IN ??", drawn, error) &&
           write_rows(commit, &delayed_runs_table, SQL_INSERT, delayed, error) &&
           write_rows(commit, &open_runs_table, SQL_INSERT, opened, error) &&
           write_rows(commit, &open_runs_table, SQL_UPSERT, still_open, error) &&
           write_rows(commit, &history_table, SQL_INSERT, history, error) &&
           run_index_log(commit->store, ended, ended->len - left_history, error) &&
           counts_write(commit->store, commit->fence->node, changes, error);
}

static bool write_states(const Commit *commit, GError **error) {
    g_autoptr(GArray) rows = sql_values_new();
    for (guint i = 0; i < commit->batch->states->len; i++)
        job_state_add_row(rows, &g_array_index(commit->batch->states, JobState, i));
    return write_rows(commit, &job_states_table, SQL_UPSERT, rows, error);
}

static bool write_notices(const Commit *commit, GError **error) {
    g_autoptr(GArray) rows = sql_values_new();
    for (guint i = 0; i < commit->batch->notices->len; i++)
        notice_add_row(rows, &g_array_index(commit->batch->notices, Notice, i));
    return write_rows(commit, &notices_table, SQL_INSERT, rows, error);
}

static bool write_mail(const Commit *commit, GError **error) {
    g_autoptr(GArray) rows = sql_values_new();
    g_autoptr(GPtrArray) sealed = g_ptr_array_new_with_free_func(g_free);
    const SealKey *key = NULL;
    for (guint i = 0; i < commit->batch->mail->len; i++) {
        const Mail *mail = &g_array_index(commit->batch->mail, Mail, i);
        char *body = mail->body;
        if (mail->kind == MAIL_LINK) { /* An offer holds its job's secret fields. */
            if (!key && !(key = store_mail_key(commit->store, error)))
                return false;
            if (key->id)
                g_ptr_array_add(sealed, body = seal(key, body));
        }
        sql_values_add(rows, SQL_ARGS(sql_int(mail->kind), sql_int(mail->partition),
                                      sql_text(mail->to), sql_int(commit->now_ms), sql_text(body)));
    }
    return delete_rows(commit, "DELETE FROM mail WHERE id IN ??", commit->batch->applied_mail,
                       error) &&
           write_rows(commit, &mail_table, SQL_INSERT, rows, error);
}

static bool attempt(const Commit *commit, GError **error) {
    g_autoptr(SqlTransaction) transaction = sql_begin(commit->store, error);
    bool is_new = false;
    if (!transaction || !claim_serial(commit, &is_new, error))
        return false;
    if (!is_new) /* The attempt that was written may not have reached the replica. */
        return store_confirm(commit->store, error) && sql_commit(transaction, error);
    int64_t left_history = 0;
    if (!pass_fence(commit, error) || !leave_history(commit, &left_history, error))
        return false;
    if (!commit->wary)
        sql_defer(transaction);
    return write_runs(commit, left_history, error) && write_states(commit, error) &&
           firing_keys_write(commit->store, commit->batch, commit->wary ? SQL_UPSERT : SQL_INSERT,
                             error) &&
           write_notices(commit, error) && write_mail(commit, error) &&
           sql_commit(transaction, error);
}

bool store_commit(Store *store, const Batch *batch, const Fence *fence, GError **error) {
    Commit commit = { store, batch, fence, g_get_real_time() / 1000, false };
    g_autoptr(GError) failure = NULL;
    if (attempt(&commit, &failure))
        return true;
    commit.wary = failure->code == BELFRY_ERROR_INVALID || failure->code == BELFRY_ERROR_CONFLICT;
    if (commit.wary)
        return attempt(&commit, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
