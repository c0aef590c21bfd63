/* latest_run.h: the run that a command means when it is given a job in place of an id. */
#pragma once
#include "cli/common/rest.h"

/* The run that started last. Records, and runs that wait or were cancelled, are passed over. The
 * caller owns the result. */
json_t *latest_run_of(Cli *cli, const char *job, GError **error);
