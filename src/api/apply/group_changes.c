#include "api/apply/group_changes.h"

#include "api/call/audit.h"
#include "store/people/access.h"

bool groups_write(const Plan *plan, GError **error) {
    const Call *call = plan->call;
    for (size_t i = 0; i < json_array_size(plan->groups); i++) {
        const json_t *change = json_array_get(plan->groups, i);
        Principal group = {
            .kind = PRINCIPAL_GROUP,
            .name = (char *)json_text_at(change, "name"),
            .hash = (char *)json_text_at(change, "set"),
            .roles = json_object_get(change, "roles"),
            .created_by = call->caller->by,
            .created_ms = call->now_ms,
        };
        if (!(group.roles ? store_put_principal(call->store, &group, error)
                          : store_remove_principal(call->store, group.kind, group.name, error)))
            return false;
    }
    return true;
}

void groups_audit(const Plan *plan, GArray *trail) {
    for (size_t i = 0; i < json_array_size(plan->groups); i++) {
        const json_t *change = json_array_get(plan->groups, i);
        audit_append(trail, plan->call,
                     (Act){ json_text_at(change, "action"), "group", json_text_at(change, "name"),
                            NULL, json_incref(json_object_get(change, "fields")) });
    }
}

void groups_show(const Plan *plan, json_t *changes) {
    for (size_t i = 0; i < json_array_size(plan->groups); i++) {
        json_t *change = json_copy(json_array_get(plan->groups, i));
        json_object_del(change, "roles");
        json_object_del(change, "set");
        json_array_append_new(changes, change);
    }
}
