/* commands.h: the tables of commands, one for each topic. */
#pragma once
#include "cli/common/command.h"

extern const Command file_commands[], job_commands[], workflow_commands[], run_commands[],
    app_commands[], secret_commands[], admin_commands[], offline_commands[];
