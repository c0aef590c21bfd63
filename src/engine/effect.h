/* effect.h: what the engine wants done, once the batch that came with it is committed. */
#pragma once
#include "model/app/app.h"
#include "model/executor/executor.h"
#include "model/job/job.h"
#include "model/run/run.h"

typedef enum {
    /* To a stock executor, once. To a linked one, again every 2 s until it is answered. For an
     * `http` job, make the call: only a result, or word that it never left, comes back. */
    EFFECT_START,
    /* `run.reason` says why. Repeated until it is answered, or the executor is given up. For an
     * `http` job it comes once, to abort the call, and needs no answer. */
    EFFECT_KILL,
    EFFECT_BEAT,
    EFFECT_IDLE_BEAT,
    EFFECT_RESHARD, /* Tells a linked executor that the run's job waits to be resharded. */
    EFFECT_REPLY,   /* To a command. */
} EffectKind;

/* It holds a reference to all that it points to. */
typedef struct {
    EffectKind kind;
    int64_t serial; /* For the answer. An offer keeps it when repeated, also by a new owner, and
                       it rises when the run is placed anew. Below 2^53. */
    bool is_first;  /* Of a start: no node has sent this offer before. */
    Run run;
    Job *job; /* NULL only if the job has been removed. */
    App *app;
    Executor *executor; /* It may have left the app by now. NULL for a call to a full URL. */

    uint64_t ticket; /* Of a reply. */
    bool is_repeat;  /* The trigger's key had a firing already. */
    int64_t count;   /* The instants that a backfill left out, or that its cancellation dropped. */
    GError *error;   /* Of a refusal. Otherwise `run` is the one that the command made or ended. */
} Effect;

/* Those of the run's app. Borrowed. */
static inline const Secrets *effect_secrets(const Effect *effect) {
    static const Secrets none = { 0 };
    return effect->app ? &effect->app->secrets : &none;
}

GArray *effect_array_new(void); /* Of Effect; it clears them. */
Effect effect_copy(const Effect *effect);
void effect_clear(Effect *effect);
