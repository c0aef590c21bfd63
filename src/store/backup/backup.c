/* backup.c: writes the file that docs/store.md describes. */
#include "store/backup/backup.h"

#include <errno.h>

#include "model/partition.h"
#include "store/cluster/nodes.h"
#include "store/definitions/job_rows.h"
#include "store/format.h"
#include "store/history/run_rows.h"
#include "store/schema/tables.h"
#include "store/sql/connection.h"
#include "store/sql/page.h"

enum {
    PAGE_ROWS = 250,
    PAGE_RUNS = 5000,
};

typedef struct {
    Store *store;
    FILE *out;
    int64_t rows;
    int64_t high_ticks[PARTITION_COUNT], highest_tick; /* At the moment of the snapshot. */
    BackupTotals totals;
} Backup;

static bool fail_to_write(GError **error) {
    return error_set(error, BELFRY_ERROR_UNAVAILABLE, "cannot write the backup: %s",
                     g_strerror(errno));
}

/* Writes one line of the file. Takes the value. */
static bool write_line(Backup *backup, json_t *value, GError **error) {
    json_auto_t *line = value;
    return (json_dumpf(line, backup->out, JSON_COMPACT) == 0 && fputc('\n', backup->out) != EOF) ||
           fail_to_write(error);
}

static json_t *value_to_json(const SqlValue *value) {
    if (value->kind == SQL_VALUE_INT)
        return json_integer(value->number);
    if (value->kind == SQL_VALUE_NULL)
        return json_null();
    g_autofree char *text = value->kind == SQL_VALUE_BLOB
                                ? g_base64_encode(value->data, value->number)
                                : g_utf8_make_valid(value->data, value->number);
    return json_string_nocheck(text);
}

static bool write_row(Backup *backup, const SqlValue *values, size_t width, GError **error) {
    json_t *row = json_array();
    for (size_t i = 0; i < width; i++)
        json_array_append_new(row, value_to_json(&values[i]));
    backup->rows++;
    return write_line(backup, row, error);
}

static bool write_heading(Backup *backup, const SqlTable *table, GError **error) {
    json_t *columns = json_array();
    for (const SqlColumn *column = table->columns; column->name; column++)
        json_array_append_new(columns, json_string(column->name));
    return write_line(backup, json_pack("{ss so}", "table", table->name, "columns", columns),
                      error);
}

static bool write_table(Backup *backup, Store *store, const SqlTable *table, GError **error) {
    size_t width = sql_table_width(table);
    g_autofree SqlValue *row = g_new(SqlValue, width);
    g_autoptr(SqlRows) page = NULL;
    if (!write_heading(backup, table, error))
        return false;
    do {
        SqlRows *next = sql_read_page(store, table, page ? row : NULL, PAGE_ROWS, error);
        sql_rows_free(page);
        page = next;
        while (page && sql_next(page)) {
            sql_row_values(page, table, row);
            backup->totals.jobs += table == &jobs_table;
            if (!write_row(backup, row, width, error))
                return false;
        }
    } while (page && sql_row_count(page) == PAGE_ROWS);
    return page;
}

static bool write_start(Backup *backup, GError **error) {
    int64_t now_ms = 0, format = 0;
    g_auto(PartitionTable) table = { 0 };
    /* Without a partition's row, its runs would be left out. */
    if (!store_now_ms(backup->store, &now_ms, error) ||
        !store_format(backup->store, &format, error) ||
        !store_read_partitions(backup->store, &table, error))
        return false;
    g_autoptr(SqlRows) rows =
        sql_query(backup->store, "SELECT id, high_tick FROM partitions", SQL_NO_ARGS, error);
    if (!rows)
        return false;
    while (sql_next(rows)) {
        backup->high_ticks[run_id_partition(sql_int_at(rows, 0))] = sql_int_at(rows, 1);
        backup->highest_tick = MAX(backup->highest_tick, sql_int_at(rows, 1));
    }
    return write_line(backup,
                      json_pack("{sI ss sI sI}", "belfry_backup", (json_int_t)format, "version",
                                BELFRY_VERSION, "taken_ms", (json_int_t)now_ms, "high_tick",
                                (json_int_t)backup->highest_tick),
                      error);
}

/* Writes all tables but those of runs and output, as of one moment. */
static bool write_snapshot(Backup *backup, GError **error) {
    g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(backup->store, error);
    int64_t format = 0;
    if (!snapshot || !store_format(backup->store, &format, error) || !write_start(backup, error) ||
        !write_table(backup, backup->store, &counters_table, error))
        return false;
    for (guint i = 0; main_tables[i]; i++) {
        const SqlTable *table = main_tables[i];
        /* The first release refuses a backup that names a table which it lacks. */
        if (format == STORE_FIRST_FORMAT && schema_is_added_table(table))
            continue;
        if (!table->transient && table != &history_table && table != &open_runs_table &&
            !write_table(backup, backup->store, table, error))
            return false;
    }
    return true;
}

/* The next runs by id, from both tables at one moment, since runs move between them. */
static GArray *read_runs(Store *store, int64_t after, GError **error) {
    g_autoptr(GArray) runs = run_array_new();
    g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(store, error);
    SqlArgs page = SQL_ARGS(sql_int(after), sql_int(PAGE_RUNS));
    if (!snapshot ||
        !runs_read(store, "SELECT " RUN_COLUMNS " FROM history WHERE id > ? ORDER BY id LIMIT ?",
                   page, runs, error))
        return NULL;
    int64_t last = runs->len == PAGE_RUNS ? g_array_index(runs, Run, PAGE_RUNS - 1).id : INT64_MAX;
    if (!runs_read(store,
                   "SELECT " RUN_COLUMNS
                   " FROM open_runs WHERE id > ? AND id < ? ORDER BY id LIMIT ?",
                   SQL_ARGS(sql_int(after), sql_int(last), sql_int(PAGE_RUNS)), runs, error))
        return NULL;
    g_array_sort(runs, compare_run_ids);
    g_array_set_size(runs, MIN(runs->len, PAGE_RUNS));
    return g_steal_pointer(&runs);
}

/* History is too long for one snapshot. The runs that existed at the snapshot's moment are read
 * page by page, each as it is by then. */
static bool write_runs(Backup *backup, GError **error) {
    if (!write_heading(backup, &history_table, error))
        return false;
    g_autoptr(GArray) row = sql_values_new();
    for (int64_t after = 0; after / PARTITION_COUNT <= backup->highest_tick;) {
        g_autoptr(GArray) runs = read_runs(backup->store, after, error);
        if (!runs || runs->len == 0)
            return runs;
        for (guint i = 0; i < runs->len; i++) {
            const Run *run = &g_array_index(runs, Run, i);
            after = run->id;
            if (run->id / PARTITION_COUNT > backup->high_ticks[run_id_partition(run->id)])
                continue;
            run_add_row(g_array_set_size(row, 0), run);
            backup->totals.runs++;
            if (!write_row(backup, sql_values(row).values, row->len, error))
                return false;
        }
    }
    return true;
}

bool store_backup(Store *store, FILE *out, BackupTotals *out_totals, GError **error) {
    Backup backup = { .store = store, .out = out };
    if (!write_snapshot(&backup, error) || !write_runs(&backup, error))
        return false;
    for (const SqlTable *const *table = output_tables; *table; table++)
        if (!(*table)->transient && !write_table(&backup, store_for_output(store), *table, error))
            return false;
    if (!write_line(&backup, json_pack("{sI}", "rows", (json_int_t)backup.rows), error))
        return false;
    if (out_totals)
        *out_totals = backup.totals;
    return fflush(out) == 0 || fail_to_write(error);
}
