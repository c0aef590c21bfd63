/* edit.c: the transaction that changes definitions, and all of them but jobs. */
#include "store/definitions/edit.h"

#include "model/fields/field.h"
#include "model/partition.h"
#include "store/definitions/stored_row.h"
#include "store/format.h"
#include "store/people/audit.h"
#include "store/schema/counters.h"
#include "store/schema/tables.h"

enum {
    ID_WINDOW = 1024
};

/* Raising the revision locks its row until the commit, so revisions appear in their order. */
Edit *store_edit(Store *store, const char *by, int64_t now_ms, GError **error) {
    g_autoptr(Edit) edit = g_new(Edit, 1);
    *edit = (Edit){
        .store = store, .transaction = sql_begin(store, error), .by = g_strdup(by), .now_ms = now_ms
    };
    if (!edit->transaction || !counter_add(store, COUNTER_REVISION, 1, error) ||
        !counter_read(store, COUNTER_REVISION, &edit->revision, error))
        return NULL;
    edit->key = store_sealing_key(store, error);
    return edit->key ? g_steal_pointer(&edit) : NULL;
}

void edit_free(Edit *edit) {
    if (!edit)
        return;
    sql_transaction_free(edit->transaction);
    g_free(edit->by);
    g_free(edit);
}

void edit_filter_names(Edit *edit, NameFilter may_name, const void *data) {
    edit->may_name = may_name;
    edit->may_name_data = data;
}

void edit_use_prepared(Edit *edit, GHashTable *prepared) {
    edit->prepared = prepared;
}

bool edit_add_audit(Edit *edit, GArray *entries, GError **error) {
    for (guint i = 0; edit->key->id && i < entries->len; i++) {
        AuditEntry *entry = &g_array_index(entries, AuditEntry, i);
        g_autofree char *clear = entry->fields;
        entry->fields = clear ? seal(edit->key, clear) : NULL;
    }
    return store_add_audit(edit->store, entries, error);
}

bool edit_commit(Edit *edit, int64_t *out_revision, GError **error) {
    Store *store = edit->store;
    if ((!edit->changed && !counter_add(store, COUNTER_REVISION, -1, error)) ||
        (edit->changed_calendars &&
         !counter_raise(store, COUNTER_CALENDARS, edit->revision, error)) ||
        (edit->changed_targets && !counter_raise(store, COUNTER_TARGETS, edit->revision, error)) ||
        !sql_commit(edit->transaction, error))
        return false;
    if (out_revision)
        *out_revision = edit->changed ? edit->revision : edit->revision - 1;
    return true;
}

static GArray *ids_used(Store *store, DefinitionKind kind, int64_t after, int64_t last,
                        GError **error) {
    g_auto(SqlBuilder) sql = sql_builder("SELECT id FROM ");
    if (kind == DEFINITION_JOB)
        sql_append(&sql, "jobs WHERE", SQL_NO_ARGS);
    else
        sql_append(&sql, "definitions WHERE kind = ? AND", SQL_ARGS(sql_int(kind)));
    sql_append(
        &sql,
        " id > ? AND id <= ?"
        " UNION SELECT id FROM tombstones WHERE kind = ? AND id > ? AND id <= ? ORDER BY id",
        SQL_ARGS(sql_int(after), sql_int(last), sql_int(kind), sql_int(after), sql_int(last)));
    return sql_query_ints(store, sql.text->str, sql_values(sql.values), error);
}

static bool is_among(const GArray *ids, int64_t id) {
    return ids && g_array_binary_search((GArray *)ids, &id, compare_int64, NULL);
}

/* Ids come from a counter that skips those given by hand. Going on from the highest id would run
 * out as soon as somebody gave one close to the limit. */
bool edit_take_ids(Edit *edit, DefinitionKind kind, guint count, const GArray *reserved,
                   GArray *ids, GError **error) {
    const char *counter = kind == DEFINITION_JOB ? COUNTER_JOB_ID : COUNTER_APP_ID;
    int64_t id = 0;
    if (count == 0)
        return true;
    if (!counter_read(edit->store, counter, &id, error))
        return false;
    while (count > 0) {
        int64_t last = MIN(id + count + ID_WINDOW, INT32_MAX);
        if (last <= id)
            return error_set(error, BELFRY_ERROR_LIMIT, "no %s id is left",
                             definition_kind_name(kind));
        g_autoptr(GArray) used = ids_used(edit->store, kind, id, last, error);
        if (!used)
            return false;
        while (count > 0 && id < last) {
            id++;
            if (is_among(used, id) || is_among(reserved, id))
                continue;
            g_array_append_val(ids, id);
            count--;
        }
    }
    return counter_raise(edit->store, counter, id, error);
}

bool edit_refuse_stale(DefinitionKind kind, const char *name, GError **error) {
    return error_set(error, BELFRY_ERROR_STALE, "the %s '%s' was changed or removed meanwhile",
                     definition_kind_name(kind), name);
}

bool edit_admit(Edit *edit, DefinitionKind kind, const char *name, const json_t *spec,
                GError **error) {
    const char *unreadable = json_string_value(json_object_get(spec, "unreadable"));
    if (unreadable)
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "the %s '%s' cannot be read (%s), so it can only be replaced whole, or "
                         "removed",
                         definition_kind_name(kind), name, unreadable);
    g_autofree char *path = NULL;
    int format = shape_format(definition_kind_shape(kind), spec, &path);
    if (format <= MAX(edit->format, STORE_FIRST_FORMAT))
        return true;
    g_autofree char *what = g_strdup_printf("%s '%s': %s", definition_kind_name(kind), name, path);
    if (!store_require_format(edit->store, format, what, error))
        return false;
    edit->format = format;
    return true;
}

typedef struct {
    DefinitionKind kind;
    const char *name, *mark;
    int32_t id, version;
    int64_t stored_revision; /* 0 to create the definition. */
} DefinitionRow;

/* Stores a definition. Takes `taken`, its JSON in VIEW_STORED. */
static bool put(Edit *edit, const DefinitionRow *row, json_t *taken, GError **error) {
    json_auto_t *spec = taken;
    g_autofree char *clear = json_dumps(spec, JSON_COMPACT);
    g_autofree char *text = seal_if_keyed(edit->key, clear);
    int64_t revision = 0;
    if (!edit_admit(edit, row->kind, row->name, spec, error) ||
        !sql_query_int(edit->store, "SELECT revision FROM definitions WHERE kind = ? AND name = ?",
                       SQL_ARGS(sql_int(row->kind), sql_text(row->name)), &revision, error))
        return false;
    if (revision && !row->stored_revision)
        return error_set(error, BELFRY_ERROR_CONFLICT, "the %s '%s' already exists",
                         definition_kind_name(row->kind), row->name);
    if (revision != row->stored_revision)
        return edit_refuse_stale(row->kind, row->name, error);
    edit->changed = true;
    return sql_write(edit->store, &definitions_table, SQL_UPSERT,
                     SQL_ARGS(sql_int(row->kind), sql_text(row->name), sql_int(row->id),
                              sql_int(row->version), sql_int(edit->revision), sql_text(row->mark),
                              sql_text(text)),
                     error);
}

static bool give_app_id(Edit *edit, App *app, GError **error) {
    if (app->id == 0) {
        g_autoptr(GArray) ids = numbers_new();
        if (!edit_take_ids(edit, DEFINITION_APP, 1, NULL, ids, error))
            return false;
        app->id = (int32_t)g_array_index(ids, int64_t, 0);
        return true;
    }
    SqlArgs key = SQL_ARGS(sql_int(DEFINITION_APP), sql_int(app->id));
    g_auto(GStrv) holders = sql_query_texts(
        edit->store, "SELECT name FROM definitions WHERE kind = ? AND id = ?", key, error);
    if (holders && holders[0])
        return error_set(error, BELFRY_ERROR_CONFLICT, "app '%s': the id %d belongs to '%s'",
                         app->name, app->id, holders[0]);
    return holders &&
           sql_exec(edit->store, "DELETE FROM tombstones WHERE kind = ? AND id = ?", key, error);
}

bool edit_put_app(Edit *edit, const App *stored, App *app, GError **error) {
    if (!stored && !give_app_id(edit, app, error))
        return false;
    DefinitionRow row = { DEFINITION_APP, app->name,    app->set,
                          app->id,        app->version, stored ? stored->revision : 0 };
    app->revision = edit->revision;
    return put(edit, &row, app_to_json(app, VIEW_STORED), error);
}

bool edit_put_channel(Edit *edit, const Channel *stored, Channel *channel, GError **error) {
    DefinitionRow row = { DEFINITION_CHANNEL, channel->name,
                          channel->set,       0,
                          channel->version,   stored ? stored->revision : 0 };
    channel->revision = edit->revision;
    return put(edit, &row, channel_to_json(channel, VIEW_STORED), error);
}

bool edit_put_calendar(Edit *edit, const NamedCalendar *stored, NamedCalendar *calendar,
                       GError **error) {
    DefinitionRow row = { DEFINITION_CALENDAR, calendar->name,
                          calendar->set,       0,
                          calendar->version,   stored ? stored->revision : 0 };
    calendar->revision = edit->revision;
    edit->changed_calendars = true;
    return put(edit, &row, named_calendar_to_json(calendar, VIEW_STORED), error);
}

bool edit_raise_run_ids(Edit *edit, int64_t run_id, GError **error) {
    int64_t floor = 0, wanted = run_id / PARTITION_COUNT + 1;
    if (!counter_read(edit->store, COUNTER_TICK_FLOOR, &floor, error))
        return false;
    edit->changed |= wanted > floor;
    return counter_raise(edit->store, COUNTER_TICK_FLOOR, wanted, error);
}
