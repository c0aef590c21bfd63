/* commands.h: carries out what a person asks, and replies. */
#pragma once
#include "engine/state/state.h"

/* `subject` is the run that a kill or a retry names, or NULL if there is no such run. */
void commands_apply(Engine *engine, const Command *command, uint64_t ticket, LiveRun *subject);
