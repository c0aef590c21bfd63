/* check.h: `belfry check`, which finds what is wrong in job files with no node and no secret. */
#pragma once
#include "cli/common/command.h"

bool cli_check(Cli *cli, GError **error);
