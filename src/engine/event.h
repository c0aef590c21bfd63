/* event.h: news about one run. Its id names the partition, so any node can route it, by mail if
 * need be. An event may come twice, late or out of order. */
#pragma once
#include "model/app/app.h"
#include "model/run/run.h"

/* Mail keeps these as numbers: add at the end only. */
typedef enum {
    /* Answers to EFFECT_START. A stock one gets exactly one, unless its node dies. UNREACHABLE and
     * WITHHELD are ignored for an offer that may have been sent more than once. */
    EVENT_ACCEPTED,
    EVENT_REFUSED,     /* It did not start and will not: `message` says why. */
    EVENT_FULL,        /* A linked executor has no room, or is draining. Costs no attempt. */
    EVENT_UNREACHABLE, /* The request provably never left. Costs no attempt. */
    EVENT_WITHHELD,    /* Likewise, through no fault of the executor: we held it back. With a
                          `message`, for want of descriptors. */
    EVENT_IN_DOUBT,    /* It may have arrived. Never send it again. */

    EVENT_RESULT, /* From an executor, or from the call of an `http` job. */

    EVENT_KILL_ANSWERED,
    EVENT_KILL_UNANSWERED,

    /* Answers to EFFECT_BEAT (which gives IDLE for alive) and EFFECT_IDLE_BEAT. */
    EVENT_IDLE,
    EVENT_BUSY,
    EVENT_SILENT,
} EventKind;

/* The engine borrows it for the call. */
typedef struct {
    EventKind kind;
    int64_t run_id;
    int64_t serial; /* Of the effect that it answers. Results have none. */
    RunState state; /* Of a result. */
    const char *message;
    /* Of a result, as a JSON object; may be NULL. The engine enforces the limits of values.h. A
     * stock executor's come from its message, unless that had to be masked. */
    const char *outputs;
    int64_t started_ms, ended_ms; /* Of a linked executor's result, by its clock; else 0. */
    bool runs_no_scripts;         /* Of a refusal: the executor runs only named handlers. */
    bool from_outside;            /* Then it counts only if the run's app accepts `key`. */
    AppKey key;
} Event;
