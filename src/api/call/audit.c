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

void audit_note(const Call *call, Act act) {
    g_autoptr(GError) error = NULL;
    if (!audit_write(call, act, &error))
        g_warning("the audit trail lacks %s of %s '%s' by %s: %s", act.action, act.kind, act.name,
                  call->caller->by, error->message);
}
