/* step_data.h: what a workflow hands to a step. Its texts travel as they were written, and the
 * values that they name beside them, so that the two meet once: when the run is sent.
 *
 * These become keys of the detail of the step's runs:
 *   needs, body, verbatim   see state/detail.h
 *   step_inputs             the step's `inputs`, as written
 *   inputs                  the workflow's, for a job that the step defines
 *   passed                  the value of each {{inputs.NAME}} and {{outputs.STEP.NAME}}
 *   outer                   for params that were written on a step further out, the value that
 *                           each of their placeholders had there
 *   secrets                 its params are from a stored definition of the job's own app
 *   is_read                 a later step reads its outputs, so its executor must give some
 *   item, max_parallel      of `for_each` */
#pragma once
#include "engine/state/state.h"

/* As a workflow starts: notes the steps whose outputs it names. It does not see the texts of a job
 * that it does not define. */
void step_data_note_readers(LiveRun *workflow);

/* At the workflow's owner: the body of the mail that starts the step, which the caller owns. It has
 * "data" (keys of the above), "params", and for `for_each` the "items". */
json_t *step_data_write(const LiveRun *workflow, GHashTable *index, const json_t *step,
                        GError **error);

/* At the owner of the step's job: the detail that its runs share, which the caller owns. */
json_t *step_data_read(const Job *job, const json_t *body, GError **error);

/* Gives a firing that has just been opened that detail, and a run for each item that is not null.
 */
void step_data_give(Engine *engine, LiveRun *first, json_t *detail, const json_t *body);
