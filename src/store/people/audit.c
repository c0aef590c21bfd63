#include "store/people/audit.h"

#include "store/keys/sealing.h"
#include "store/schema/tables.h"

static void entry_clear(void *pointer) {
    AuditEntry *entry = pointer;
    g_free(entry->by);
    g_free(entry->action);
    g_free(entry->kind);
    g_free(entry->name);
    g_free(entry->app);
    g_free(entry->fields);
}

GArray *audit_array_new(void) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(AuditEntry));
    g_array_set_clear_func(entries, entry_clear);
    return entries;
}

bool store_add_audit(Store *store, const GArray *entries, GError **error) {
    g_autoptr(GArray) values = sql_values_new();
    for (guint i = 0; i < entries->len; i++) {
        const AuditEntry *entry = &g_array_index(entries, AuditEntry, i);
        const SqlValue row[] = {
            sql_int(entry->at_ms),   sql_text(entry->by),   sql_text(entry->action),
            sql_text(entry->kind),   sql_text(entry->name), sql_text(entry->app),
            sql_text(entry->fields),
        };
        g_array_append_vals(values, row, G_N_ELEMENTS(row));
    }
    return sql_write(store, &audit_table, SQL_INSERT, sql_values(values), error);
}

bool store_add_audit_alone(Store *store, const GArray *entries, GError **error) {
    for (int tries_left = 1; tries_left >= 0; tries_left--) {
        GError **failure = tries_left ? NULL : error;
        g_autoptr(SqlTransaction) transaction = sql_begin(store, failure);
        if (transaction && store_add_audit(store, entries, failure))
            return sql_commit(transaction, error);
    }
    return false;
}

static void append_filters(SqlBuilder *builder, const AuditQuery *query) {
    if (query->apps) {
        sql_append(builder, " AND app IN (''", SQL_NO_ARGS);
        for (const char *const *app = query->apps; *app; app++)
            sql_append(builder, ", ?", SQL_ARGS(sql_text(*app)));
        sql_append(builder, ")", SQL_NO_ARGS);
    }
    if (query->by)
        sql_append(builder, " AND actor = ?", SQL_ARGS(sql_text(query->by)));
    if (query->name)
        sql_append(builder, " AND name = ?", SQL_ARGS(sql_text(query->name)));
    if (query->since_ms)
        sql_append(builder, " AND at_ms >= ?", SQL_ARGS(sql_int(query->since_ms)));
    if (query->until_ms)
        sql_append(builder, " AND at_ms < ?", SQL_ARGS(sql_int(query->until_ms)));
    if (query->before_id)
        sql_append(builder, " AND id < ?", SQL_ARGS(sql_int(query->before_id)));
}

GArray *store_query_audit(Store *store, const AuditQuery *query, GError **error) {
    g_auto(SqlBuilder) builder = sql_builder(
        "SELECT id, at_ms, actor, action, kind, name, app, fields FROM audit WHERE id > 0");
    append_filters(&builder, query);
    sql_append(&builder, " ORDER BY id DESC LIMIT ?", SQL_ARGS(sql_int(query->limit)));
    g_autoptr(SqlRows) rows = sql_builder_query(store, &builder, error);
    if (!rows)
        return NULL;
    GArray *entries = audit_array_new();
    while (sql_next(rows)) {
        const char *fields = sql_text_at(rows, 7);
        AuditEntry entry = {
            .id = sql_int_at(rows, 0),
            .at_ms = sql_int_at(rows, 1),
            .by = g_strdup(sql_text_at(rows, 2)),
            .action = g_strdup(sql_text_at(rows, 3)),
            .kind = g_strdup(sql_text_at(rows, 4)),
            .name = g_strdup(sql_text_at(rows, 5)),
            .app = g_strdup(sql_text_at(rows, 6)),
            .fields = fields ? keyring_open(store_keyring(store), fields, NULL) : NULL,
        };
        g_array_append_val(entries, entry);
    }
    return entries;
}
