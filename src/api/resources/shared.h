/* shared.h: what the operations of this folder use of each other. The caller owns each result. */
#pragma once
#include "api/call/call.h"

/* commands.c */
Command command_for(const Call *call, CommandKind kind, const Job *job);

/* executors.c: BELFRY_ERROR_NOT_FOUND, which suggests the near name, unless the app lists that
 * executor. */
bool require_executor(const Call *call, int32_t app_id, const char *app, const char *name,
                      GError **error);

/* runs.c: a run of an app that the caller cannot see is BELFRY_ERROR_NOT_FOUND. The caller clears
 * `out`, and owns *out_job, its APP/NAME. */
bool find_run(const Call *call, Role role, Run *out, char **out_job, GError **error);
json_t *view_run(const Call *call, int64_t id, GError **error);
/* *out is NULL if the app has been removed. */
bool find_app_of_run(const Call *call, const Run *run, App **out, GError **error);

/* channels.c */
json_t *view_channel(const Channel *channel);
