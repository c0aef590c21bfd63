/* mail_out.h: writes what one job's owner tells another's, even when they are the same node. Mail
 * is written in the transaction of its cause and deleted in that of its effect, so `then` and steps
 * fire exactly once. One mail may overtake another. */
#pragma once
#include "engine/state/state.h"

void mail_out_then(Engine *engine, const Firing *firing);

/* From a workflow to its steps. The first completes the `body` that step_data_write gave, and is
 * false if the step's job does not exist. */
bool mail_out_start_step(Engine *engine, const LiveRun *workflow, const json_t *step, json_t *body);
void mail_out_kill_step(Engine *engine, const LiveRun *workflow, int64_t firing_id);

/* From a step to its workflow. */
void mail_out_step_opened(Engine *engine, const LiveRun *run);
void mail_out_step_has_no_job(Engine *engine, int partition, const Run *step);
void mail_out_step_ended(Engine *engine, const Firing *firing);
