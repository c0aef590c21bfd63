/* on_call.h: the commands for the person on call. */
#pragma once
#include "cli/common/rest.h"

extern const Command status_commands[], alert_commands[];
extern const Column alert_columns[];

bool cli_retry_period(Cli *cli, GError **error); /* `run retry` with no id. */
