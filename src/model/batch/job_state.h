/* job_state.h: how far a job's schedule has come, and how its last firings went. */
#pragma once
#include "model/run/run.h"

typedef struct {
    int32_t job_id;
    int32_t partition;
    int64_t cursor_ms; /* Every instant up to this one is accounted for. */
    int64_t next_ms;   /* The next instant, for show; 0 if none is known. */
    int64_t last_firing, last_ended_ms, last_success_ms;
    uint64_t recent; /* The last 15 outcomes, four bits each, newest lowest: a RunState, or 0. */
    /* A JSON object for what few jobs have, or NULL. The API shows "shards" (the executor of each
     * shard) and "trouble" (the open kind of notice); the rest is the engine's. */
    GRefString *detail;
} JobState;

enum {
    OUTCOME_BITS = 4
};

static inline RunState recent_last(uint64_t recent) {
    return (RunState)(recent & ((1U << OUTCOME_BITS) - 1));
}

static inline uint64_t recent_before_last(uint64_t recent) {
    return recent >> OUTCOME_BITS;
}

static inline void job_state_add_outcome(JobState *state, RunState outcome) {
    state->recent = (state->recent << OUTCOME_BITS | outcome) & (UINT64_MAX >> OUTCOME_BITS);
}

void job_state_clear(JobState *state);
GArray *job_state_array_new(void); /* Of JobState; it clears them. */
