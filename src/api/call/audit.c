#include "api/call/audit.h"

json_t *audit_field(const char *field, json_t *before, json_t *after) {
    return json_pack("{ss sO? sO?}", "field", field, "before", before, "after", after);
}

json_t *audit_input(const Call *call) {
    json_t *fields = json_array();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(call->input, key, value) {
        if (!json_is_array(value))
            json_array_append_new(fields, audit_field(key, NULL, value));
    }
    return fields;
}

void audit_append(GArray *trail, const Call *call, Act act) {
    json_auto_t *fields = act.fields;
    AuditEntry entry = {
        .at_ms = call->now_ms,
        .by = g_strdup(call->caller->by),
        .action = g_strdup(act.action),
        .kind = g_strdup(act.kind),
        .name = g_strdup(act.name),
        .app = g_strdup(act.app),
        .fields = json_array_size(fields) ? json_dumps(fields, JSON_COMPACT) : NULL,
    };
    g_array_append_val(trail, entry);
}

bool audit_write(const Call *call, Act act, GError **error) {
    g_autoptr(GArray) trail = audit_array_new();
    audit_append(trail, call, act);
    return store_add_audit(call->store, trail, error);
}

void audit_note_all(Store *store, const GArray *trail) {
    g_autoptr(GError) error = NULL;
    if (store_add_audit_alone(store, trail, &error))
        return;
    for (guint i = 0; i < trail->len; i++) {
        const AuditEntry *entry = &g_array_index(trail, AuditEntry, i);
        g_warning("the audit trail lacks %s of %s '%s' by %s: %s", entry->action, entry->kind,
                  entry->name, entry->by, error->message);
    }
}

void audit_note(const Call *call, Act act) {
    g_autoptr(GArray) trail = audit_array_new();
    audit_append(trail, call, act);
    audit_note_all(call->store, trail);
}

void audit_append_command(GArray *trail, const Call *call, const char *action, const char *job,
                          int64_t run_id) {
    g_autofree char *app = app_of_name(job);
    json_t *fields = audit_input(call);
    json_auto_t *id = json_integer(run_id);
    if (run_id)
        json_array_append_new(fields, audit_field("run", NULL, id));
    audit_append(trail, call, (Act){ action, "job", job, app, fields });
}

void audit_command(const Call *call, const char *action, const char *job, int64_t run_id) {
    g_autoptr(GArray) trail = audit_array_new();
    audit_append_command(trail, call, action, job, run_id);
    audit_note_all(call->store, trail);
}
