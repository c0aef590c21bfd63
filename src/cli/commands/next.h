/* next.h: `belfry next`, which tries a schedule with no node. */
#pragma once
#include "cli/common/command.h"

bool next_run(Cli *cli, GError **error);

/* The zone of --zone, or else the machine's. NULL fails the command as misused. */
const Zone *zone_of_flag(Cli *cli, GError **error);
