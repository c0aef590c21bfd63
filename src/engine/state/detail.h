/* detail.h: the JSON object in which a run or a job stores what few of them have.
 *
 * A run's keys:
 *   executor    the only executor that it may run on
 *   needs       the result messages of the steps before it
 *   key         that its trigger gave
 *   inputs      the values that it was given; of a workflow that has started, all its inputs
 *   body        of the hook that triggered it
 *   verbatim    its params are such a body, and hold no placeholders
 *   outputs     that its result gave
 *   step_inputs, passed, outer, secrets, is_read, item, max_parallel   see flow/step_data.h
 *   cancelled   it was called off by its key, or killed while it was delayed
 *   unmet       it lacked an output or an input, and so never ran
 *   results     the outputs of a workflow's steps: see flow/results.h
 *   steps       a workflow's whole state: see flow/workflows.h
 *   read        the set of those steps whose outputs it names
 *   followed    its workflow's `then` has fired
 *   moves       the attempts that `reassign` gave for free
 *   offers      how often it was taken back from an executor
 *   idle        it is in PHASE_IDLE
 *   stopping    it is in PHASE_STOPPING
 *   continues   its executor goes on when cut off
 *   dead        its executor's process has ended
 * A job's keys:
 *   shards                      the executor that last had each shard
 *   dealt                       the deal by which a resident job's shards are all in place
 *   trouble, moot, unreadable   its open alert: see flow/notices.c
 *   backfill, backfilled        see time/backfills.h
 *   reopened, leapt_from        see time/cursor.h
 *   long_record                 see time/records.c */
#pragma once
#include "engine/state/state.h"

void detail_load(Detail *detail, const char *text); /* Accepts NULL. */
void detail_clear(Detail *detail);

/* Brings the stored text up to date. */
void detail_write(Detail *detail, GRefString **text);

/* Takes the reference to `value`; NULL removes the key. */
void detail_set(Detail *detail, const char *key, json_t *value);

static inline json_t *detail_get(const Detail *detail, const char *key) {
    return detail->json ? json_object_get(detail->json, key) : NULL;
}

static inline const char *text_in(const json_t *object, const char *key) {
    return object ? json_string_value(json_object_get(object, key)) : NULL;
}

static inline int64_t number_in(const json_t *object, const char *key) {
    return object ? json_integer_value(json_object_get(object, key)) : 0;
}
