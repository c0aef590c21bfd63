/* runner.h: the runs that an executor holds, and the threads that perform them. For the loop's
 * thread only. */
#pragma once
#include "sdk/run.h"

Runner *runner_new(BelfryExecutor *executor);
void runner_free(Runner *runner); /* It must hold no run. */

unsigned runner_count(const Runner *runner);
BelfryRun *runner_find(const Runner *runner, int64_t id);
/* Whether the run fits in the capacity, cores and memory that are left. */
bool runner_has_room(const Runner *runner, const BelfryRun *run);
/* Takes the run, whose id it must not hold yet. */
void runner_start(Runner *runner, BelfryRun *run);
void runner_cancel_all(Runner *runner, LinkState state, const char *cause);
/* Cancels, as lost, the runs with that tether. Returns how many were not cancelled before. */
unsigned runner_cut_off(Runner *runner, Tether tether, const char *cause);
/* Of int64_t: the runs with TETHER_NONE that are not cancelled. The caller owns it. */
GArray *runner_list_continuing(const Runner *runner);
/* Reports and frees the runs that have ended. */
void runner_collect(Runner *runner);
