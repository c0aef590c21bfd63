/* restore.c: fills an empty store from a backup.
 *
 * The installation went on after its backup was taken. What was then due, waiting or running may
 * have been done since, so none of it may start from here by itself. */
#include "model/partition.h"
#include "schedule/instant.h"
#include "store/backup/backup.h"
#include "store/backup/backup_reader.h"
#include "store/definitions/job_rows.h"
#include "store/definitions/jobs.h"
#include "store/format.h"
#include "store/history/count_rows.h"
#include "store/history/firing_keys.h"
#include "store/history/output_quota.h"
#include "store/history/run_index.h"
#include "store/history/run_rows.h"
#include "store/keys/key_change.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"
#include "store/sql/connection.h"

#define RESTORE_DEADLINE_MS 3600000
#define RESTORER "restore"
/* Where an import has put ids ahead of the clock, the clock cannot say how far they went on. */
#define TICK_MARGIN (INT64_C(3600000) * RUN_TICKS_PER_MS)

enum {
    JOBS_TOGETHER = 2000
};

typedef struct {
    Store *store;
    BackupStart start;
    int64_t now_ms;
    BackupTotals totals;
} Restore;

static Store *store_of(const Restore *restore, const SqlTable *table) {
    for (const SqlTable *const *output = output_tables; *output; output++)
        if (table == *output)
            return store_for_output(restore->store);
    return restore->store;
}

static bool check_empty(const Restore *restore, GError **error) {
    for (guint i = 0; main_tables[i]; i++) {
        const SqlTable *table = main_tables[i];
        g_autofree char *text = g_strdup_printf("SELECT 1 FROM %s LIMIT 1", table->name);
        int64_t has_rows = 0;
        if (!table->transient &&
            !sql_query_int(restore->store, text, SQL_NO_ARGS, &has_rows, error))
            return false;
        if (has_rows)
            return error_set(error, BELFRY_ERROR_CONFLICT,
                             "the store is not empty (it has %s); restore into a new data folder "
                             "or database, before any node has started on it",
                             table->name);
    }
    return true;
}

/* On SQLite, output is committed first, so a restore that was cut off may have left some. */
static bool clear_output(const Restore *restore, GError **error) {
    for (const SqlTable *const *table = output_tables; *table; table++) {
        g_autofree char *text = g_strconcat("DELETE FROM ", (*table)->name, NULL);
        if (!sql_exec(store_for_output(restore->store), text, SQL_NO_ARGS, error))
            return false;
    }
    return true;
}

static bool restore_counters(const Restore *restore, SqlArgs rows, GError **error) {
    int64_t key_id = 0, old_id = 0;
    for (size_t i = 0; i < rows.count; i += 2) {
        const char *name = rows.values[i].data;
        int64_t number = rows.values[i + 1].number;
        if (g_str_equal(name, COUNTER_KEY))
            key_id = number;
        else if (g_str_equal(name, COUNTER_OLD_KEY))
            old_id = number;
        else if (!g_str_equal(name, COUNTER_FORMAT) && !g_str_equal(name, COUNTER_HISTORY) &&
                 !counter_raise(restore->store, name, number, error))
            return false;
    }
    return keyring_check(store_keyring(restore->store), key_id, old_id, "the backup", error);
}

/* Definitions are written under the store's key at once, so that no clear copy is left behind. */
static bool restore_sealed(const Restore *restore, const BackupRows *rows, GError **error) {
    const SealKey *key = store_sealing_key(restore->store, error);
    if (!key)
        return false;
    size_t count = rows->values.count, width = sql_table_width(rows->table);
    g_autofree SqlValue *values = g_memdup2(rows->values.values, count * sizeof(SqlValue));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = (size_t)sealed_column(rows->table); i < count; i += width) {
        if (!values[i].data)
            continue;
        g_autofree char *text = keyring_open(store_keyring(restore->store), values[i].data, error);
        if (!text)
            return false;
        g_ptr_array_add(texts, seal_if_keyed(key, text));
        values[i] = sql_text(texts->pdata[texts->len - 1]);
    }
    return sql_write_numbered(restore->store, rows->table, (SqlArgs){ values, count }, error);
}

static bool run_is_sound(const Run *run) {
    return run->id > 0 && run->id < INT64_C(1) << 53 && run->firing > 0 && run->firing <= run->id &&
           run->parent >= 0 && run->parent < INT64_C(1) << 53 &&
           (unsigned)run->state < RUN_STATE_COUNT && (unsigned)run->cause < CAUSE_COUNT &&
           (unsigned)run->reason < REASON_COUNT;
}

static void close_run(const Restore *restore, Run *run, Batch *closed) {
    RunChange change = { .place = PLACE_HISTORY, .was_place = PLACE_OPEN, .was_state = run->state };
    run->state = run->state == RUN_RUNNING ? RUN_LOST : RUN_KILLED;
    run->reason = REASON_RESTORED;
    run->ended_ms = MAX(restore->start.taken_ms, run->started_ms);
    change.run = run_copy(run);
    g_array_append_val(closed->runs, change);
}

static bool restore_runs(Restore *restore, SqlArgs rows, GError **error) {
    size_t width = sql_table_width(&history_table);
    g_autoptr(GArray) runs = run_array_new();
    for (size_t i = 0; i < rows.count; i += width) {
        Run run = run_from_row(rows.values + i);
        g_array_append_val(runs, run);
        if (!run_is_sound(&run))
            return error_set(error, BELFRY_ERROR_INVALID, "run %" G_GINT64_FORMAT " is damaged",
                             run.id);
    }
    g_autoptr(Batch) closed = batch_new();
    g_autoptr(GArray) values = sql_values_new();
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        Run *run = &g_array_index(runs, Run, i);
        if (!run_state_is_final(run->state))
            close_run(restore, run, closed);
        run_add_row(values, run);
        g_ptr_array_add(written, run);
    }
    restore->totals.runs += runs->len;
    bool more = false;
    return sql_write(restore->store, &history_table, SQL_INSERT, sql_values(values), error) &&
           counts_write(restore->store, RESTORER, closed->runs, error) &&
           run_index_log(restore->store, written, written->len, error) &&
           run_index_advance(restore->store, &more, error);
}

static bool restore_rows(Restore *restore, const BackupRows *rows, GError **error) {
    const SqlTable *table = rows->table;
    if (table == &counters_table)
        return restore_counters(restore, rows->values, error);
    if (table == &history_table)
        return restore_runs(restore, rows->values, error);
    size_t width = sql_table_width(table);
    if (table == &jobs_table)
        restore->totals.jobs += (int64_t)(rows->values.count / width);
    Store *store = store_of(restore, table);
    if (sealed_column(table) >= 0 ? !restore_sealed(restore, rows, error)
                                  : !sql_write_numbered(store, table, rows->values, error))
        return false;
    if (table->columns[0].type != SQL_SERIAL || !store->driver->reset_serial)
        return true;
    return sql_exec(store, store->driver->reset_serial,
                    SQL_ARGS(sql_text(table->name), sql_text(table->columns[0].name),
                             rows->values.values[rows->values.count - width]),
                    error);
}

static void cancel_backfill(JobState *state, GArray *rows) {
    json_auto_t *detail = state->detail ? json_loads(state->detail, 0, NULL) : NULL;
    if (json_object_del(detail, "backfill") != 0)
        return;
    g_autofree char *text = json_dumps(detail, JSON_COMPACT);
    g_ref_string_release(state->detail);
    state->detail = g_ref_string_new(text);
    job_state_add_row(rows, state);
}

/* Pauses a job from where its schedule stood. The pause is its app's, so that resuming the app
 * leaves alone the jobs that somebody had paused. */
static Job *paused_job(const Restore *restore, const JobEntry *entry, GError **error) {
    char taken[INSTANT_TEXT_SIZE];
    g_autofree char *reason = g_strconcat("restored from a backup of ",
                                          instant_format(restore->start.taken_ms, taken), NULL);
    int64_t next_ms = MAX(entry->state.cursor_ms + 1, entry->job->scheduled_ms);
    PauseRequest request = { .now_ms = MIN(next_ms, MIN(restore->start.taken_ms, restore->now_ms)),
                             .reason = reason,
                             .by = RESTORER,
                             .with_app = true };
    bool changed = false;
    return job_pause(entry->job, &request, &changed, error);
}

static bool pause_page(const Restore *restore, Edit *edit, GArray *entries, GError **error) {
    g_autoptr(GPtrArray) paused = job_array_new();
    g_autoptr(GArray) states = sql_values_new();
    g_autofree JobPut *puts = g_new(JobPut, entries->len);
    for (guint i = 0; i < entries->len; i++) {
        JobEntry *entry = &g_array_index(entries, JobEntry, i);
        if (entry->job->unreadable)
            return error_set(error, BELFRY_ERROR_INVALID,
                             "the job '%s/%s' cannot be read here, and so cannot be paused: %s",
                             entry->job->app, entry->job->name, entry->job->unreadable);
        puts[i] = (JobPut){ entry->job, paused_job(restore, entry, error) };
        if (!puts[i].job)
            return false;
        g_ptr_array_add(paused, puts[i].job);
        cancel_backfill(&entry->state, states);
    }
    return edit_put_jobs(edit, puts, entries->len, error) &&
           sql_write(restore->store, &job_states_table, SQL_UPSERT, sql_values(states), error);
}

static bool pause_jobs(const Restore *restore, Edit *edit, GError **error) {
    JobQuery query = { .order = JOBS_BY_ID, .limit = JOBS_TOGETHER };
    for (int64_t left = restore->totals.jobs; left > 0; left -= JOBS_TOGETHER) {
        g_autoptr(GArray) entries = store_query_jobs(restore->store, &query, error);
        if (!entries || !pause_page(restore, edit, entries, error))
            return false;
        query.after_id = g_array_index(entries, JobEntry, entries->len - 1).job->id;
    }
    return true;
}

static bool move_on(const Restore *restore, GError **error) {
    int64_t tick = MAX(restore->start.high_tick, run_tick_at(restore->now_ms));
    if (restore->start.high_tick > run_tick_at(restore->start.taken_ms + 1000))
        tick = MAX(tick, restore->start.high_tick + TICK_MARGIN + run_tick_at(restore->now_ms) -
                             run_tick_at(restore->start.taken_ms));
    g_autoptr(Edit) edit = store_edit(restore->store, RESTORER, restore->now_ms, error);
    return edit &&
           store_require_format(restore->store, restore->start.format, "the backup", error) &&
           pause_jobs(restore, edit, error) &&
           store_settle_restored_triggers(restore->store, restore->now_ms, error) &&
           edit_raise_run_ids(edit, tick * PARTITION_COUNT, error) &&
           sql_exec(restore->store, "UPDATE partitions SET high_tick = ?", SQL_ARGS(sql_int(tick)),
                    error) &&
           edit_commit(edit, NULL, error);
}

static bool restore_tables(Restore *restore, BackupReader *reader, GError **error) {
    BackupRows rows = { 0 };
    while (backup_reader_next(reader, &rows, error)) {
        if (!rows.table)
            return true;
        if (!restore_rows(restore, &rows, error)) {
            if (rows.table != &counters_table) /* The key is to blame, and no line. */
                backup_reader_locate(reader, error);
            break;
        }
    }
    return false;
}

bool store_restore(Store *store, FILE *in, BackupTotals *out_totals, GError **error) {
    Restore restore = { .store = store };
    store_set_deadline(store, RESTORE_DEADLINE_MS);
    g_autoptr(BackupReader) reader = backup_reader_new(in, &restore.start, error);
    if (!reader || !store_now_ms(store, &restore.now_ms, error))
        return false;
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    g_autoptr(SqlTransaction) output =
        transaction ? sql_begin(store_for_output(store), error) : NULL;
    if (!output || !counter_add(store, COUNTER_REVISION, 0, error) ||
        !check_empty(&restore, error) || !clear_output(&restore, error) ||
        !store_start_with_key(store, error) || !restore_tables(&restore, reader, error) ||
        !store_recount_output(store, error) || !move_on(&restore, error) ||
        !sql_commit(output, error) || !sql_commit(transaction, error))
        return false;
    if (out_totals)
        *out_totals = restore.totals;
    return true;
}
