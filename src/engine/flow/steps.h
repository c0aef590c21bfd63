/* steps.h: the "steps" of a workflow's run, as the API shows them: a copy of the graph as it was at
 * the start, with each step's state, firing and result message. */
#pragma once
#include "engine/retry_steps.h"
#include "engine/state/detail.h"

static inline json_t *steps_of(const LiveRun *run) {
    return detail_get(&run->detail, "steps");
}

json_t *steps_plan(const Job *workflow); /* All are pending. The caller owns them. */
json_t *steps_find(const json_t *steps, const char *name);

/* Name to step. The table borrows from the steps. */
GHashTable *steps_index(const json_t *steps);
json_t *steps_need_at(GHashTable *index, const json_t *step, size_t position); /* Or NULL. */

/* Such a table of all the steps that one follows, however far back. */
GHashTable *steps_before(GHashTable *index, const json_t *step);
bool steps_need_pending(GHashTable *index, const json_t *step);

RunState steps_state(const json_t *step);
void steps_set_state(json_t *step, RunState state);
void steps_reset(json_t *step);
StepCondition steps_condition(const json_t *step);

bool steps_has_failed(const json_t *step);
bool steps_has_passed(const json_t *step);      /* It succeeded, or somebody skipped it. */
bool steps_was_passed_over(const json_t *step); /* The workflow decided not to start it. */

/* Makes the steps that were passed over pending again, after an earlier one's state has changed. */
void steps_reconsider(const json_t *steps);

/* Lets a failed step count as passed. With `has_ended`, the steps are those of a new attempt, in
 * which what ran after the steps that now get their turn runs after them again. */
void steps_skip(const json_t *steps, const char *name, const char *by, bool has_ended);
