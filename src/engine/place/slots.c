#include "engine/place/slots.h"

#include "engine/state/runs.h"

static guint key_hash(const void *data) {
    const SlotKey *key = data;
    return g_direct_hash(key->executor) / 16 + (guint)key->id * 40503 + (guint)key->shard * 131 +
           key->kind;
}

static gboolean key_equal(const void *a, const void *b) {
    const SlotKey *left = a;
    const SlotKey *right = b;
    return left->executor == right->executor && left->kind == right->kind &&
           left->id == right->id && left->shard == right->shard;
}

GHashTable *slots_new(void) {
    return g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
}

/* False if the run needs no slot of that kind there. */
static bool key_for(const LiveRun *run, const LiveExecutor *executor, SlotKind kind, SlotKey *out) {
    const Job *job = job_of(run);
    bool stock = !is_linked(executor) && !run->is_call;
    *out = (SlotKey){ .executor = executor, .kind = kind, .id = (uint32_t)run->run.job_id };
    if (kind == SLOT_JOB)
        return stock;
    if (!job)
        return false;
    if (kind == SLOT_HANDLER) {
        if (!stock || !job->spec->handler || executor->app->app->exclusive != EXCLUSIVE_HANDLER)
            return false;
        out->id = (uintptr_t)job->spec->handler;
        return true;
    }
    if (takes_turns(job))
        return false;
    if (job->spec->shards || job->spec->resident) {
        out->executor = NULL;
        out->shard = run->run.shard;
        return true;
    }
    return job->spec->overlap != OVERLAP_ALLOW;
}

static void hold(Slot *slot, LiveRun *run) {
    slot->holders++;
    slot->holder = run;
    slot->executor = run->executor;
    run->slots[slot->key.kind] = slot;
}

static Slot *add(Engine *engine, const SlotKey *key) {
    Slot *slot = g_new0(Slot, 1);
    slot->key = *key;
    g_hash_table_add(engine->slots, slot);
    return slot;
}

/* Under `overlap: allow`, the firings of a shard may overlap, but only on one executor. */
static bool may_share(const Slot *slot, const LiveRun *run) {
    return slot->key.kind == SLOT_TURN && job_of(run)->spec->overlap == OVERLAP_ALLOW &&
           slot->executor == run->executor && !slot->line.head;
}

Slot *slots_acquire(Engine *engine, LiveRun *run) {
    for (SlotKind kind = 0; kind < SLOT_KIND_COUNT; kind++) {
        SlotKey key;
        if (run->slots[kind] || !key_for(run, run->executor, kind, &key))
            continue;
        Slot *slot = g_hash_table_lookup(engine->slots, &key);
        if (slot && !may_share(slot, run))
            return slot;
        hold(slot ? slot : add(engine, &key), run);
    }
    return NULL;
}

void slots_seize(Engine *engine, LiveRun *run) {
    for (SlotKind kind = 0; kind < SLOT_KIND_COUNT; kind++) {
        SlotKey key;
        if (!key_for(run, run->executor, kind, &key))
            continue;
        Slot *slot = g_hash_table_lookup(engine->slots, &key);
        hold(slot ? slot : add(engine, &key), run);
    }
}

static void release(Engine *engine, Slot *slot, const LiveRun *run) {
    if (slot->holder == run)
        slot->holder = NULL;
    if (--slot->holders > 0)
        return;
    if (!slot->line.head) {
        g_hash_table_remove(engine->slots, slot);
        return;
    }
    LiveRun *next = slot->line.head->data;
    hold(slot, next);
    runs_place_again(engine, next);
}

void slots_release(Engine *engine, LiveRun *run) {
    for (SlotKind kind = 0; kind < SLOT_KIND_COUNT; kind++)
        if (run->slots[kind])
            release(engine, g_steal_pointer(&run->slots[kind]), run);
}

bool slots_are_free(const Engine *engine, const LiveRun *run, const LiveExecutor *executor) {
    for (SlotKind kind = SLOT_JOB; kind < SLOT_KIND_COUNT; kind++) {
        SlotKey key;
        if (key_for(run, executor, kind, &key) && g_hash_table_contains(engine->slots, &key))
            return false;
    }
    return true;
}
