/* results.h: the outputs of a workflow's steps. Its run's detail "results" has, by step name:
 *
 *   outputs    of a step with one shard
 *   shards     of a sharded or `for_each` step: each shard's outputs, or null unless it succeeded
 *   list       a digest of the items that `shards` belong to
 *   withheld   why some outputs are not here */
#pragma once
#include "engine/state/state.h"

/* Adds the outputs of a step's firing, which has ended, to the news for its workflow. */
void results_report(const Firing *firing, json_t *news);
void results_take(LiveRun *workflow, json_t *step, const json_t *news);

json_t *results_of(const LiveRun *workflow, const char *step); /* Or NULL. */

/* One output, which the caller owns. The error names the step and the output. */
json_t *results_read(const json_t *result, const char *step, const char *name, GError **error);

/* A result with as many of its outputs as fit into *room, which shrinks. The caller owns it. */
json_t *results_excerpt(const json_t *result, size_t *room);

/* Begins a `for_each` step over an array of texts. Those that succeeded in an earlier attempt
 * become null. Gives how many are left. */
size_t results_begin_items(LiveRun *workflow, json_t *step, json_t *items);

/* Gives a new attempt, which has its steps, what they have not made void. */
void results_carry_over(LiveRun *retry, const LiveRun *run, const char *from_step);
