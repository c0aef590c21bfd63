/* groups.h: the part of a plan, and of an export, that is about groups. Only an admin of all apps
 * may change them. */
#pragma once
#include "api/apply/plan.h"

/* Plans a job file's `groups`, which may be NULL, after its apps. It prunes if the call says so. */
bool plan_groups(Plan *plan, const json_t *groups, GError **error);

/* Adds all groups to a job file, if it is of the whole installation and for an admin of that. */
bool groups_export(const Call *call, json_t *file, GError **error);

Operation groups_list, group_put, group_delete;
