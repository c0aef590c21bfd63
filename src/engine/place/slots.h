/* slots.h: locks that runs hold one at a time (see SlotKind). A slot exists only while it is held,
 * and passes straight to the first run in its line. */
#pragma once
#include "engine/state/state.h"

typedef struct {
    const LiveExecutor *executor; /* NULL for a shard's turn, which holds everywhere. */
    SlotKind kind;
    uintptr_t id; /* The job's, or the address of the handler's interned name. */
    int32_t shard;
} SlotKey;

struct Slot {
    SlotKey key;
    int32_t holders;
    LiveRun *holder;              /* The latest to take it, unless that one has let go. */
    const LiveExecutor *executor; /* The one that the holders are bound to. */
    GQueue line;
};

GHashTable *slots_new(void);

/* Takes the slots that a bound run needs, in order, up to the first that another run holds. Returns
 * that one, or NULL if the run now has all. */
Slot *slots_acquire(Engine *engine, LiveRun *run);

/* Takes them whoever else holds them, for a run that was sent before a takeover. */
void slots_seize(Engine *engine, LiveRun *run);
void slots_release(Engine *engine, LiveRun *run);

/* Whether a stock executor could be sent the run without waiting for another. */
bool slots_are_free(const Engine *engine, const LiveRun *run, const LiveExecutor *executor);
