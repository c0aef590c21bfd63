/* ownership.c: what an owner reads. For what it writes see commit.c. */
#include "store/cluster/ownership.h"

#include "store/cluster/mend.h"
#include "store/definitions/job_rows.h"
#include "store/definitions/unreadable.h"
#include "store/history/delayed_runs.h"
#include "store/history/run_rows.h"
#include "store/keys/sealing.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"

enum {
    OPEN_RUNS_READ_TOGETHER = 10000,
};

static GArray *partitions_in(PartitionSet set) {
    GArray *ids = numbers_new();
    for (int64_t id = 0; id < PARTITION_COUNT; id++)
        if (partition_in(set, (int)id))
            g_array_append_val(ids, id);
    return ids;
}

static bool read_mail(Store *store, const SqlBuilder *sql, GArray *all, GError **error) {
    g_autoptr(SqlRows) rows = sql_builder_query(store, sql, error);
    while (rows && sql_next(rows)) {
        const char *stored = sql_text_at(rows, 4);
        char *body = stored ? keyring_open(store_keyring(store), stored, NULL) : NULL;
        Mail mail = { .key = sql_int_at(rows, 0),
                      .kind = (MailKind)sql_int_at(rows, 1),
                      .partition = (int32_t)sql_int_at(rows, 2),
                      .to = g_strdup(sql_text_at(rows, 3)),
                      .body = body ? body : g_strdup("{}") };
        g_array_append_val(all, mail);
    }
    return rows;
}

static int compare_mail(const void *a, const void *b) {
    return compare_int64(&((const Mail *)a)->key, &((const Mail *)b)->key);
}

GArray *store_read_mail(Store *store, PartitionSet partitions, const char *const *addressees,
                        GError **error) {
    g_autoptr(GArray) mail = mail_array_new();
    g_autoptr(GArray) ids = partitions_in(partitions);
    size_t count = addressees ? g_strv_length((GStrv)addressees) : 0;
    for (size_t start = 0; start == 0 || start < count; start += SQL_TEXTS_MAX) {
        g_auto(SqlBuilder) sql = sql_builder("SELECT id, kind, partition_id, addressee, body");
        sql_append(&sql, " FROM mail WHERE partition_id IN ??", SQL_ARGS(sql_array(ids)));
        if (count > 0) {
            sql_append(&sql, " OR addressee IN ", SQL_NO_ARGS);
            sql_append_texts(&sql, addressees + start, MIN(count - start, SQL_TEXTS_MAX));
        }
        sql_append(&sql, " ORDER BY id LIMIT ?", SQL_ARGS(sql_int(STORE_MAIL_MAX)));
        if (!read_mail(store, &sql, mail, error))
            return NULL;
        g_array_set_size(ids, 0);
    }
    g_array_sort(mail, compare_mail);
    g_array_set_size(mail, MIN(mail->len, STORE_MAIL_MAX));
    return g_steal_pointer(&mail);
}

static GArray *job_ids(Store *store, int64_t revision, const GArray *partitions, GError **error) {
    if (partitions->len == 0)
        return numbers_new();
    GArray *ids =
        sql_query_ints(store, "SELECT id FROM jobs WHERE revision > ? AND partition_id IN ??",
                       SQL_ARGS(sql_int(revision), sql_array(partitions)), error);
    if (ids)
        g_array_sort(ids, compare_int64);
    return ids;
}

static bool read_apps(Store *store, int64_t revision, Definitions *changes, GError **error) {
    GPtrArray *apps = definitions_read(store, DEFINITION_APP, revision, error);
    if (apps)
        g_ptr_array_extend_and_steal(changes->apps, apps);
    for (guint i = 0; i < changes->apps->len; i++) {
        const App *app = changes->apps->pdata[i];
        if (app->unreadable)
            unreadable_log(DEFINITION_APP, app->name, app->unreadable);
    }
    return apps;
}

static bool read_removals(Store *store, int64_t revision, Definitions *changes, GError **error) {
    if (revision == 0)
        return true;
    g_autoptr(SqlRows) rows = sql_query(store, "SELECT kind, id FROM tombstones WHERE revision > ?",
                                        SQL_ARGS(sql_int(revision)), error);
    while (rows && sql_next(rows)) {
        int32_t id = (int32_t)sql_int_at(rows, 1);
        bool is_app = sql_int_at(rows, 0) == DEFINITION_APP;
        g_array_append_val(is_app ? changes->removed_apps : changes->removed_jobs, id);
    }
    return rows;
}

static bool read_calendars(Store *store, Definitions *changes, GError **error) {
    g_autoptr(GPtrArray) calendars = store_list_calendars(store, error);
    changes->calendars =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)calendar_unref);
    for (guint i = 0; calendars && i < calendars->len; i++) {
        const NamedCalendar *named = calendars->pdata[i];
        if (named->unreadable) /* The engine fires no job whose calendar it lacks. */
            unreadable_log(DEFINITION_CALENDAR, named->name, named->unreadable);
        else
            g_hash_table_insert(changes->calendars, g_strdup(named->name),
                                calendar_ref(named->calendar));
    }
    return calendars;
}

static bool read_targets(Store *store, Definitions *changes, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store,
                  "SELECT name, id, partition_id FROM jobs"
                  " WHERE name IN (SELECT name FROM job_references WHERE kind = ?)",
                  SQL_ARGS(sql_int(DEFINITION_JOB)), error);
    changes->targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    while (rows && sql_next(rows)) {
        JobRef *target = g_new(JobRef, 1);
        *target = (JobRef){ .name = g_strdup(sql_text_at(rows, 0)),
                            .id = (int32_t)sql_int_at(rows, 1),
                            .partition = (int32_t)sql_int_at(rows, 2) };
        g_hash_table_insert(changes->targets, target->name, target);
    }
    return rows;
}

/* The revisions at which the calendars, and the targets, last changed. */
typedef struct {
    int64_t calendars, targets;
} Marks;

static bool read_counters(Store *store, Definitions *changes, Marks *marks, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, "SELECT name, number FROM belfry", SQL_NO_ARGS, error);
    while (rows && sql_next(rows)) {
        const char *name = sql_text_at(rows, 0);
        int64_t number = sql_int_at(rows, 1);
        if (g_str_equal(name, COUNTER_REVISION))
            changes->revision = number;
        else if (g_str_equal(name, COUNTER_TICK_FLOOR))
            changes->tick_floor = number;
        else if (g_str_equal(name, COUNTER_CALENDARS))
            marks->calendars = number;
        else if (g_str_equal(name, COUNTER_TARGETS))
            marks->targets = number;
    }
    return rows;
}

Definitions *store_read_definitions(Store *store, int64_t revision, PartitionSet partitions,
                                    GError **error) {
    g_autoptr(Definitions) changes = definitions_new();
    Marks marks = { 0 };
    if (!read_counters(store, changes, &marks, error))
        return NULL;
    if (changes->revision == revision && revision > 0)
        return g_steal_pointer(&changes);

    g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(store, error);
    if (!snapshot || !read_counters(store, changes, &marks, error) ||
        !read_apps(store, revision, changes, error) ||
        !read_removals(store, revision, changes, error) ||
        ((revision == 0 || marks.calendars > revision) && !read_calendars(store, changes, error)) ||
        ((revision == 0 || marks.targets > revision) && !read_targets(store, changes, error)))
        return NULL;
    g_autoptr(GArray) owned = partitions_in(partitions);
    g_autoptr(GArray) ids = job_ids(store, revision, owned, error);
    return ids && jobs_read(store, ids, changes->jobs, error) ? g_steal_pointer(&changes) : NULL;
}

static bool read_open_runs(Store *store, const GArray *partitions, GArray *runs, GError **error) {
    for (guint had = 0; had == runs->len; had += OPEN_RUNS_READ_TOGETHER) {
        int64_t after = had > 0 ? g_array_index(runs, Run, had - 1).id : 0;
        if (!runs_read(
                store,
                "SELECT " RUN_COLUMNS " FROM open_runs WHERE id > ?"
                " AND id % " G_STRINGIFY(PARTITION_COUNT) " IN ?? ORDER BY id LIMIT ?",
                SQL_ARGS(sql_int(after), sql_array(partitions), sql_int(OPEN_RUNS_READ_TOGETHER)),
                runs, error))
            return false;
    }
    return true;
}

/* History is read only if the high-water marks were wiped: damage to it must stop no job. */
static bool read_high_tick(Store *store, const GArray *partitions, int64_t *out, GError **error) {
    return sql_query_int(store, "SELECT MAX(high_tick) FROM partitions WHERE id IN ??",
                         SQL_ARGS(sql_array(partitions)), out, error) &&
           (*out > 0 || store_highest_tick(store, out, error));
}

Takeover *store_read_takeover(Store *store, PartitionSet partitions, GError **error) {
    g_autoptr(Takeover) takeover = takeover_new();
    takeover->partitions = partitions;
    g_autoptr(GArray) taken = partitions_in(partitions);
    g_autoptr(SqlTransaction) snapshot = sql_begin_snapshot(store, error);
    g_autoptr(GArray) ids = snapshot ? job_ids(store, 0, taken, error) : NULL;
    if (!ids || !read_high_tick(store, taken, &takeover->high_tick, error) ||
        !job_states_read(store, ids, takeover->states, error) ||
        !read_open_runs(store, taken, takeover->runs, error) ||
        !delayed_runs_survey(store, partitions, takeover->delays, error) ||
        !jobs_read(store, ids, takeover->jobs, error) || !store_mend_states(store, takeover, error))
        return NULL;
    /* The runs that were read may be offered again, so a failover must not take their commit back.
     */
    g_clear_pointer(&snapshot, sql_transaction_free);
    return store_confirm(store, error) ? g_steal_pointer(&takeover) : NULL;
}
