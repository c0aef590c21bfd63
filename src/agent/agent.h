/* agent.h: `belfry agent`, the executor of script and command jobs. */
#pragma once
#include "model/settings/settings.h"

extern const Program agent_program;
