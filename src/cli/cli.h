/* cli.h: the `belfry` command. */
#pragma once
#include "model/settings/settings.h"

/* `programs` ends with NULL. Returns the exit status: 0 done, 1 failed, 2 wrong usage. */
int cli_main(int argc, char **argv, const Program *const *programs);
