/* login.h: `belfry login` and `belfry logout`. */
#pragma once
#include "cli/common/command.h"

bool log_in(Cli *cli, GError **error);
bool log_out(Cli *cli, GError **error);
