/* workflows.h: a workflow's own run. Its state is in its detail: see steps.h and results.h. */
#pragma once
#include "engine/state/state.h"

void workflows_start(Engine *engine, LiveRun *run);
void workflows_stop(Engine *engine, LiveRun *run); /* Has its open steps killed. */

/* News from the owner of a step's job: {"step", "firing"}, and at its end "state", "reason",
 * "message" and what results_report adds. */
void workflows_apply_news(Engine *engine, LiveRun *run, const json_t *news);

/* Goes on without a step that has failed, in a run that has not ended. */
void workflows_skip(Engine *engine, LiveRun *run, const char *step, const char *by);

/* These two give a new attempt the steps that need not run again. The first does nothing for a run
 * that has no steps. */
void workflows_carry_over(LiveRun *retry, const LiveRun *run, const char *from_step);
void workflows_carry_past(LiveRun *retry, const LiveRun *run, const char *skipped_step);
