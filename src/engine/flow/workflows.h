/* workflows.h: a workflow's own run. Its detail "steps" is the whole of its state: a copy of the
 * graph as it was at the start, with each step's state, firing and result message. */
#pragma once
#include "engine/state/state.h"

void workflows_start(Engine *engine, LiveRun *run);
void workflows_stop(Engine *engine, LiveRun *run); /* Has its open steps killed. */

/* News from the owner of a step's job: {"step", "firing"}, and at its end "state", "reason" and
 * "message". */
void workflows_apply_news(Engine *engine, LiveRun *run, const json_t *news);

bool workflows_has_step(const LiveRun *run, const char *name);

/* Gives a retry the steps that need not run again. Does nothing for a run that has no steps. */
void workflows_carry_over(LiveRun *retry, const LiveRun *run, const char *from_step);
