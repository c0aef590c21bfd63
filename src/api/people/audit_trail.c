/* audit_trail.c: reading the trail of who did what. */
#include "api/people/operations.h"
#include "store/people/audit.h"

static GPtrArray *apps_administered(const Caller *caller) {
    GPtrArray *apps = g_ptr_array_new();
    const char *app = NULL;
    json_t *role = NULL;
    json_object_foreach(caller->roles, app, role) {
        if (caller_has(caller, app, ROLE_ADMIN))
            g_ptr_array_add(apps, (void *)app);
    }
    g_ptr_array_add(apps, NULL);
    return apps;
}

json_t *audit_list(Call *call, GError **error) {
    const char *only[] = { call_text(call, "app"), NULL };
    g_autoptr(GPtrArray) own = apps_administered(call->caller);
    AuditQuery query = {
        .by = call_text(call, "by"),
        .name = call_text(call, "name"),
        .limit = call_limit(call) + 1,
    };
    if (only[0])
        query.apps = only;
    else if (!caller_has(call->caller, ALL_APPS, ROLE_ADMIN))
        query.apps = (const char *const *)own->pdata;
    if ((only[0] && !caller_require(call->caller, only[0], ROLE_ADMIN, error)) ||
        !call_time(call, "since", NULL, &query.since_ms, error) ||
        !call_time(call, "until", NULL, &query.until_ms, error) ||
        !call_cursor_number(call, &query.before_id, error))
        return NULL;
    g_autoptr(GArray) trail = store_query_audit(call->store, &query, error);
    if (!trail)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < trail->len; i++) {
        const AuditEntry *entry = &g_array_index(trail, AuditEntry, i);
        json_t *fields = entry->fields ? json_loads(entry->fields, 0, NULL) : json_array();
        json_array_append_new(items,
                              json_pack("{sI so ss ss ss ss ss* so}", "id", (json_int_t)entry->id,
                                        "at", json_time(entry->at_ms), "by", entry->by, "action",
                                        entry->action, "kind", entry->kind, "name", entry->name,
                                        "app", entry->app, "fields", fields));
    }
    return call_page(call, items, NULL, "id");
}
