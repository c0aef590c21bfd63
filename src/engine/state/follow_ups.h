/* follow_ups.h: work that a run's move causes in the folders above run/, which it cannot call.
 * entry/drain.c does that work before the engine takes its next input or step. */
#pragma once
#include "engine/state/state.h"

typedef enum {
    FOLLOW_UP_START_STEPS, /* A workflow's run has started. */
    FOLLOW_UP_STOP_STEPS,  /* A workflow's run was killed, or has timed out. */
    FOLLOW_UP_RETRY,       /* The run has ended badly, so another attempt may be due. */
    FOLLOW_UP_SLOW,        /* The run has passed `warn_after`. */
    FOLLOW_UP_UNHEARD,     /* The run stays open though its executor is silent. */
} FollowUpKind;

typedef struct {
    FollowUpKind kind;
    LiveRun *run;
} FollowUp;

static inline void follow_ups_add(Engine *engine, FollowUpKind kind, LiveRun *run) {
    g_array_append_vals(engine->follow_ups, &(FollowUp){ kind, run }, 1);
}

/* The firing may have to give up its job's turn, ask for it again, or end. */
static inline void follow_ups_review(Engine *engine, Firing *firing) {
    g_ptr_array_add(engine->to_review, firing);
}
