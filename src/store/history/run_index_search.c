/* run_index_search.c: reads the log and the segments, for candidates by falling id. */
#include "store/history/run_index_format.h"
#include "store/history/run_rows.h"

enum {
    GROUP_MAX = 64, /* Segments read in one query. */
    FEW = 4,        /* Candidates that cost less to check by their rows than by another list. */
};

typedef struct {
    int64_t id, high_id;
    bool all_due_in_range;
    GArray *found; /* Of int64_t, ascending: what has passed every field so far. NULL: all. */
} Segment;

struct IndexSearch {
    Store *store;
    const IndexQuery *query;
    int64_t first_second, last_second;
    GArray *candidates; /* Of int64_t, ascending. */
    GArray *segments;   /* Of Segment, by falling high_id. */
    guint next_segment;
    guint group; /* Segments to read next. It doubles: a search ends in the first, or reads all. */
};

void index_query_clear(IndexQuery *query) {
    for (int field = 0; field < FIELD_DUE; field++)
        g_clear_pointer(&query->values[field], g_array_unref);
}

static bool has_value(const GArray *values, int64_t value) {
    if (values->len == 1)
        return g_array_index(values, int64_t, 0) == value;
    return g_array_binary_search((GArray *)values, &value, compare_int64, NULL);
}

static bool wants_id(const IndexSearch *search, int64_t id) {
    return id >= search->query->from_id && id < search->query->before_id;
}

static bool wants_value(const IndexSearch *search, IndexField field, int64_t value) {
    if (field != FIELD_DUE)
        return has_value(search->query->values[field], value);
    return value == DUE_SPAN || (value >= search->first_second && value <= search->last_second);
}

static bool wants_entry(const IndexSearch *search, const IndexEntry *entry) {
    for (int field = 0; field < FIELD_DUE; field++)
        if (search->query->values[field] && !wants_value(search, field, entry->fields[field]))
            return false;
    return wants_id(search, entry->id) && entry->last_second >= search->first_second &&
           entry->first_second <= search->last_second;
}

static bool read_log(IndexSearch *search, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(search->store, "SELECT entries FROM run_index_log", SQL_NO_ARGS, error);
    while (rows && sql_next(rows)) {
        Bytes bytes = bytes_at(rows, 0);
        for (IndexEntry entry = { 0 }; take_entry(&bytes, &entry);)
            if (wants_entry(search, &entry))
                g_array_append_val(search->candidates, entry.id);
    }
    sort_distinct(search->candidates);
    return rows;
}

static bool list_segments(IndexSearch *search, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(search->store,
                  "SELECT id, high_id, first_second, last_second FROM run_index_segments"
                  " WHERE high_id >= ? AND low_id < ? AND last_second >= ? AND first_second <= ?"
                  " ORDER BY high_id DESC",
                  SQL_ARGS(sql_int(search->query->from_id), sql_int(search->query->before_id),
                           sql_int(search->first_second), sql_int(search->last_second)),
                  error);
    while (rows && sql_next(rows)) {
        Segment segment = { .id = sql_int_at(rows, 0),
                            .high_id = sql_int_at(rows, 1),
                            .all_due_in_range = sql_int_at(rows, 2) >= search->first_second &&
                                                sql_int_at(rows, 3) <= search->last_second };
        g_array_append_val(search->segments, segment);
    }
    return rows;
}

static void segment_clear(void *data) {
    g_clear_pointer(&((Segment *)data)->found, g_array_unref);
}

IndexSearch *index_search_start(Store *store, const IndexQuery *query, GError **error) {
    g_autoptr(IndexSearch) search = g_new(IndexSearch, 1);
    *search = (IndexSearch){ .store = store,
                             .query = query,
                             .first_second = run_index_second(query->since_ms),
                             .last_second = run_index_second(MAX(query->until_ms, 1) - 1),
                             .candidates = numbers_new(),
                             .segments = g_array_new(FALSE, FALSE, sizeof(Segment)),
                             .group = 1 };
    g_array_set_clear_func(search->segments, segment_clear);
    return read_log(search, error) && list_segments(search, error) ? g_steal_pointer(&search)
                                                                   : NULL;
}

void index_search_free(IndexSearch *search) {
    if (!search)
        return;
    g_array_unref(search->candidates);
    g_array_unref(search->segments);
    g_free(search);
}

/* Adds the ids of a list that are also in `within`, if that is not NULL. */
static void read_list(const IndexSearch *search, Bytes list, const GArray *within, GArray *out) {
    guint next = 0;
    for (int64_t id = 0; list.at < list.end;) {
        id += take_number(&list);
        while (within && next < within->len && g_array_index(within, int64_t, next) < id)
            next++;
        if (within && next == within->len)
            return;
        if (within ? g_array_index(within, int64_t, next) == id : wants_id(search, id))
            g_array_append_val(out, id);
    }
}

static void read_bucket(const IndexSearch *search, IndexField field, Bytes bytes,
                        const GArray *within, GArray *out) {
    for (int64_t value = 0; bytes.at < bytes.end;) {
        value += take_number(&bytes);
        int64_t length = take_number(&bytes);
        Bytes list = { bytes.at, bytes.at + CLAMP(length, 0, bytes.end - bytes.at) };
        if (wants_value(search, field, value))
            read_list(search, list, within, out);
        bytes.at = list.end;
    }
}

static GArray *buckets_for(const IndexSearch *search, IndexField field) {
    GArray *buckets = numbers_new();
    const GArray *values = field == FIELD_DUE ? NULL : search->query->values[field];
    for (guint i = 0; i < (values ? values->len : 1); i++) {
        int64_t bucket = bucket_of(field, values ? g_array_index(values, int64_t, i) : 0);
        g_array_append_val(buckets, bucket);
    }
    sort_distinct(buckets);
    return buckets;
}

static bool needs_field(const Segment *segment, IndexField field) {
    return !segment->found ||
           (segment->found->len > FEW && !(field == FIELD_DUE && segment->all_due_in_range));
}

static bool narrow(IndexSearch *search, IndexField field, Segment *group, guint count,
                   GError **error) {
    g_autoptr(GArray) ids = numbers_new();
    for (guint i = 0; i < count; i++)
        if (needs_field(&group[i], field))
            g_array_append_val(ids, group[i].id);
    if (ids->len == 0)
        return true;
    g_autoptr(GArray) buckets = buckets_for(search, field);
    g_autoptr(SqlRows) rows =
        sql_query(search->store,
                  "SELECT segment, lists FROM run_index_lists WHERE segment IN ?? AND bucket IN ??",
                  SQL_ARGS(sql_array(ids), sql_array(buckets)), error);
    if (!rows)
        return false;
    GArray *found[GROUP_MAX];
    for (guint i = 0; i < count; i++)
        found[i] = needs_field(&group[i], field) ? numbers_new() : NULL;
    while (sql_next(rows))
        for (guint i = 0; i < count; i++)
            if (group[i].id == sql_int_at(rows, 0))
                read_bucket(search, field, bytes_at(rows, 1), group[i].found, found[i]);
    for (guint i = 0; i < count; i++) {
        if (!found[i])
            continue;
        sort_distinct(found[i]);
        segment_clear(&group[i]);
        group[i].found = found[i];
    }
    return true;
}

static bool read_segments(IndexSearch *search, GError **error) {
    /* The fields with the shortest lists go first: a segment with little left is read no more. */
    static const IndexField orders[][FIELD_COUNT] = {
        { FIELD_FIRING, FIELD_PARENT, FIELD_STATE, FIELD_JOB, FIELD_EXECUTOR, FIELD_APP,
          FIELD_DUE },
        { FIELD_FIRING, FIELD_PARENT, FIELD_JOB, FIELD_EXECUTOR, FIELD_APP, FIELD_STATE,
          FIELD_DUE },
    };
    const GArray *states = search->query->values[FIELD_STATE];
    const IndexField *order = orders[states && has_value(states, RUN_SUCCEEDED)];
    Segment *group = &g_array_index(search->segments, Segment, search->next_segment);
    guint count = MIN(search->group, search->segments->len - search->next_segment);
    for (int i = 0; i < FIELD_COUNT; i++)
        if ((order[i] == FIELD_DUE || search->query->values[order[i]]) &&
            !narrow(search, order[i], group, count, error))
            return false;
    guint before = search->candidates->len;
    for (guint i = 0; i < count; i++) {
        g_array_append_vals(search->candidates, group[i].found->data, group[i].found->len);
        segment_clear(&group[i]);
    }
    if (search->candidates->len > before)
        sort_distinct(search->candidates);
    search->next_segment += count;
    bool found_plenty = search->candidates->len > before + 1000;
    search->group = found_plenty ? 1 : MIN(2 * search->group, GROUP_MAX);
    return true;
}

/* How many of the highest candidates are certain: no unread segment can have a higher id. */
static guint count_settled(const IndexSearch *search, guint most) {
    const GArray *candidates = search->candidates;
    if (search->next_segment == search->segments->len)
        return MIN(most, candidates->len);
    int64_t frontier = g_array_index(search->segments, Segment, search->next_segment).high_id;
    guint count = 0;
    while (count < MIN(most, candidates->len) &&
           g_array_index(candidates, int64_t, candidates->len - 1 - count) > frontier)
        count++;
    return count;
}

GArray *index_search_next(IndexSearch *search, guint count, GError **error) {
    while (count_settled(search, count) < count && search->next_segment < search->segments->len)
        if (!read_segments(search, error))
            return NULL;
    guint taken = count_settled(search, count), left = search->candidates->len - taken;
    GArray *ids = numbers_new();
    if (taken > 0)
        g_array_append_vals(ids, &g_array_index(search->candidates, int64_t, left), taken);
    g_array_set_size(search->candidates, left);
    return ids;
}
