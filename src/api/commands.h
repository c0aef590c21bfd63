/* commands.h: what the operations that ask something of a job's owner share. */
#pragma once
#include "api/call.h"

Command command_for(const Call *call, CommandKind kind, const Job *job);
/* Records a command that has been stored, with its input. `job` is APP/NAME; run_id may be 0. */
void audit_command(const Call *call, const char *action, const char *job, int64_t run_id);
