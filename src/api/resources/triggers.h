/* triggers.h: firings that people, applications and hooks ask for. */
#pragma once
#include "api/call/call.h"

enum {
    TRIGGER_PARAMS_MAX = 65536,
};

Operation job_trigger, job_cancel, job_list_delayed;

/* Sets call->trigger to the command for a delivery, which borrows `body`. */
bool trigger_read_delivery(Call *call, const Job *job, const char *body, GError **error);

/* What the audit trail calls the command. */
const char *trigger_action(const Command *command);

/* Adds the owner's answer to the reply. The command's texts are not read. */
void trigger_complete_reply(json_t *reply, const Command *command, CommandResult result);
