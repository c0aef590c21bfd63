/* run_index.c: writes the log, and makes segments of it. */
#include "store/history/run_index_format.h"
#include "store/history/run_rows.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"

enum {
    SEGMENT_RUNS = 65536,
    /* Every search reads the whole log, so many short rows are joined into one. */
    SHORT_ROW_RUNS = 512,
    SHORT_ROWS_MAX = 512,
    ROW_RUNS_MAX = 8192, /* So that a row fits in MySQL's smallest packet. */
    LOG_ROWS_READ = 4096,
};

/* FNV-1a, folded to 20 bits and never 0. The hash is stored, so no library may change it. */
int64_t run_index_hash(const char *text) {
    if (!text)
        return 0;
    uint32_t hash = 2166136261U;
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 16777619U;
    return 1 + ((hash ^ hash >> 20) & 0xfffff);
}

int64_t run_index_second(int64_t time_ms) {
    return MAX(time_ms, 0) / 1000;
}

static IndexEntry entry_of(const Run *run) {
    int64_t first = run_index_second(run->due_ms);
    int64_t last = MAX(first, run_index_second(run->due_until_ms));
    return (IndexEntry){
        .id = run->id,
        .fields = { [FIELD_JOB] = run->job_id,
                    [FIELD_APP] = run->app_id,
                    [FIELD_EXECUTOR] = run_index_hash(run->executor),
                    [FIELD_STATE] = run->state,
                    [FIELD_FIRING] = run->firing == run->id ? 0 : run->firing,
                    [FIELD_PARENT] = run->parent,
                    [FIELD_DUE] = first == last ? first : DUE_SPAN },
        .first_second = first,
        .last_second = last,
    };
}

static bool append_row(Store *store, const IndexEntry *entries, guint count, int64_t growth,
                       GError **error) {
    g_autoptr(GString) bytes = g_string_sized_new(16 * count);
    const IndexEntry none = { 0 };
    for (guint i = 0; i < count; i++)
        put_entry(bytes, &entries[i], i > 0 ? &entries[i - 1] : &none);
    return sql_write(store, &run_index_log_table, SQL_INSERT,
                     SQL_ARGS(sql_int(count), sql_int(growth), sql_blob(bytes->str, bytes->len)),
                     error);
}

static bool append_to_log(Store *store, const GArray *entries, int64_t growth, GError **error) {
    const IndexEntry *next = (const IndexEntry *)entries->data;
    guint left = entries->len;
    for (; left > ROW_RUNS_MAX; left -= ROW_RUNS_MAX, next += ROW_RUNS_MAX)
        if (!append_row(store, next, ROW_RUNS_MAX, 0, error))
            return false;
    return append_row(store, next, left, growth, error);
}

bool run_index_log(Store *store, const GPtrArray *runs, int64_t growth, GError **error) {
    if (runs->len == 0 && growth == 0)
        return true;
    g_autoptr(GArray) entries = g_array_sized_new(FALSE, FALSE, sizeof(IndexEntry), runs->len);
    for (guint i = 0; i < runs->len; i++) {
        IndexEntry entry = entry_of(runs->pdata[i]);
        g_array_append_val(entries, entry);
    }
    return append_to_log(store, entries, growth, error);
}

bool run_index_history_rows(Store *store, int64_t *out, GError **error) {
    return sql_query_int(store,
                         "SELECT number + (SELECT COALESCE(SUM(growth), 0) FROM run_index_log)"
                         " FROM belfry WHERE name = ?",
                         SQL_ARGS(sql_text(COUNTER_HISTORY)), out, error);
}

/* A segment in the making. */

typedef struct {
    int64_t value; /* The first member, since a List is its own key in a hash table. */
    int64_t last_id;
    GString *ids;
} List;

static void list_free(void *data) {
    List *list = data;
    g_string_free(list->ids, TRUE);
    g_free(list);
}

static int compare_lists(const void *a, const void *b) {
    return compare_int64(*(List *const *)a, *(List *const *)b);
}

typedef struct {
    int64_t low_id, high_id, first_second, last_second;
    GString *buckets[FIELD_COUNT * BUCKETS_PER_FIELD];
} Segment;

static void segment_clear(Segment *segment) {
    for (size_t i = 0; i < G_N_ELEMENTS(segment->buckets); i++)
        if (segment->buckets[i])
            g_string_free(segment->buckets[i], TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Segment, segment_clear)

/* Of List, by value. */
static GPtrArray *lists_of(const GArray *entries, IndexField field) {
    GPtrArray *lists = g_ptr_array_new_with_free_func(list_free);
    g_autoptr(GHashTable) by_value = g_hash_table_new(g_int64_hash, g_int64_equal);
    List *list = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const IndexEntry *entry = &g_array_index(entries, IndexEntry, i);
        int64_t value = entry->fields[field];
        if (value == 0 && field != FIELD_STATE && field != FIELD_DUE)
            continue;
        if (!list || list->value != value)
            list = g_hash_table_lookup(by_value, &value);
        if (!list) {
            list = g_new(List, 1);
            *list = (List){ .value = value, .ids = g_string_new(NULL) };
            g_hash_table_add(by_value, list);
            g_ptr_array_add(lists, list);
        }
        if (entry->id == list->last_id)
            continue;
        put_number(list->ids, entry->id - list->last_id);
        list->last_id = entry->id;
    }
    g_ptr_array_sort(lists, compare_lists);
    return lists;
}

static void segment_add_field(Segment *segment, const GArray *entries, IndexField field) {
    g_autoptr(GPtrArray) lists = lists_of(entries, field);
    int64_t last_values[BUCKETS_PER_FIELD] = { 0 };
    for (guint i = 0; i < lists->len; i++) {
        const List *list = lists->pdata[i];
        int64_t bucket = bucket_of(field, list->value);
        if (!segment->buckets[bucket])
            segment->buckets[bucket] = g_string_new(NULL);
        GString *out = segment->buckets[bucket];
        put_number(out, list->value - last_values[bucket % BUCKETS_PER_FIELD]);
        put_number(out, (int64_t)list->ids->len);
        g_string_append_len(out, list->ids->str, (gssize)list->ids->len);
        last_values[bucket % BUCKETS_PER_FIELD] = list->value;
    }
}

static void segment_fill(Segment *segment, GArray *entries) {
    g_array_sort(entries, compare_int64);
    segment->low_id = g_array_index(entries, IndexEntry, 0).id;
    segment->high_id = g_array_index(entries, IndexEntry, entries->len - 1).id;
    segment->first_second = INT64_MAX;
    for (guint i = 0; i < entries->len; i++) {
        const IndexEntry *entry = &g_array_index(entries, IndexEntry, i);
        segment->first_second = MIN(segment->first_second, entry->first_second);
        segment->last_second = MAX(segment->last_second, entry->last_second);
    }
    for (int field = 0; field < FIELD_COUNT; field++)
        segment_add_field(segment, entries, field);
}

static bool segment_write(Store *store, const Segment *segment, GError **error) {
    int64_t id = 0;
    if (!sql_insert_numbered(store, &run_index_segments_table,
                             SQL_ARGS(sql_int(segment->low_id), sql_int(segment->high_id),
                                      sql_int(segment->first_second),
                                      sql_int(segment->last_second)),
                             &id, error))
        return false;
    g_autoptr(GArray) rows = sql_values_new();
    for (size_t i = 0; i < G_N_ELEMENTS(segment->buckets); i++) {
        const GString *lists = segment->buckets[i];
        if (lists)
            sql_values_add(
                rows, SQL_ARGS(sql_int(id), sql_int((int64_t)i), sql_blob(lists->str, lists->len)));
    }
    return sql_write(store, &run_index_lists_table, SQL_INSERT, sql_values(rows), error);
}

static bool read_log(Store *store, const GArray *keys, GArray *entries, int64_t *growth,
                     GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT growth, entries FROM run_index_log WHERE id IN ??",
                  SQL_ARGS(sql_array(keys)), error);
    while (rows && sql_next(rows)) {
        *growth += sql_int_at(rows, 0);
        Bytes bytes = bytes_at(rows, 1);
        for (IndexEntry entry = { 0 }; take_entry(&bytes, &entry);)
            g_array_append_val(entries, entry);
    }
    return rows;
}

/* Replaces rows of the log by a segment or, if they are too few for that, by one row. All the
 * work is done before the transaction, for which firings may have to wait. */
static bool replace_rows(Store *store, const GArray *keys, GError **error) {
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(IndexEntry));
    int64_t growth = 0;
    if (!read_log(store, keys, entries, &growth, error))
        return false;
    g_auto(Segment) segment = { 0 };
    bool makes_segment = entries->len >= SEGMENT_RUNS;
    if (makes_segment)
        segment_fill(&segment, entries);

    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    if (!transaction || !counter_add(store, COUNTER_HISTORY, makes_segment ? growth : 0, error) ||
        !sql_exec(store, "DELETE FROM run_index_log WHERE id IN ??", SQL_ARGS(sql_array(keys)),
                  error))
        return false;
    if (sql_changed(store) != keys->len)
        return true; /* Another node was first. */
    bool written = makes_segment ? segment_write(store, &segment, error)
                                 : append_to_log(store, entries, growth, error);
    return written && sql_commit(transaction, error);
}

bool run_index_advance(Store *store, bool *out_more, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT id, runs FROM run_index_log ORDER BY id LIMIT ?",
                  SQL_ARGS(sql_int(LOG_ROWS_READ)), error);
    if (!rows)
        return false;
    g_autoptr(GArray) all = numbers_new();
    g_autoptr(GArray) short_ones = numbers_new();
    int64_t runs = 0;
    while (runs < SEGMENT_RUNS && sql_next(rows)) {
        int64_t key = sql_int_at(rows, 0);
        runs += sql_int_at(rows, 1);
        g_array_append_val(all, key);
        if (sql_int_at(rows, 1) < SHORT_ROW_RUNS)
            g_array_append_val(short_ones, key);
    }
    *out_more = runs >= SEGMENT_RUNS || short_ones->len >= SHORT_ROWS_MAX;
    return !*out_more || replace_rows(store, runs >= SEGMENT_RUNS ? all : short_ones, error);
}

bool run_index_prune(Store *store, bool *out_more, GError **error) {
    int64_t id = 0;
    if (!sql_query_int(store,
                       "SELECT id FROM run_index_segments"
                       " WHERE high_id < (SELECT COALESCE(MIN(id), ?) FROM history) LIMIT 1",
                       SQL_ARGS(sql_int(INT64_MAX)), &id, error))
        return false;
    *out_more = id != 0;
    if (id == 0)
        return true;
    g_autoptr(SqlTransaction) transaction = sql_begin(store, error);
    return transaction &&
           sql_exec(store, "DELETE FROM run_index_segments WHERE id = ?", SQL_ARGS(sql_int(id)),
                    error) &&
           sql_exec(store, "DELETE FROM run_index_lists WHERE segment = ?", SQL_ARGS(sql_int(id)),
                    error) &&
           sql_commit(transaction, error);
}
