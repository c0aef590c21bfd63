/* runner.h: the threads that perform an executor's runs. For the loop's thread only. */
#pragma once
#include "sdk/run.h"

Runner *runner_new(BelfryExecutor *executor);
void runner_free(Runner *runner); /* It must hold no run. */

/* Takes the run. When it has ended, the executor is woken to take it back. */
void runner_start(Runner *runner, BelfryRun *run);
GQueue runner_take_ended(Runner *runner); /* Of BelfryRun, by their own links. */
