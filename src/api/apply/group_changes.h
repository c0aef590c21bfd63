/* group_changes.h: adds a plan's changes of groups to the store, the audit trail and a reply.
 * Each is {action, kind, name, fields}, and unless it is a removal, also has `roles` and `set`. */
#pragma once
#include "api/apply/plan.h"

bool groups_write(const Plan *plan, GError **error);
void groups_audit(const Plan *plan, GArray *trail);
void groups_show(const Plan *plan, json_t *changes);
