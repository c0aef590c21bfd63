/* Delayed firings and keys. */
#include "database.h"

static const FiringKey *latest_key(const Database *database, const char *name) {
    for (guint i = database->keys->len; i-- > 0;)
        if (g_str_equal(g_array_index(database->keys, FiringKey, i).name, name))
            return &g_array_index(database->keys, FiringKey, i);
    return NULL;
}

static bool contains(const GArray *firings, int64_t firing) {
    for (guint i = 0; i < firings->len; i++)
        if (g_array_index(firings, int64_t, i) == firing)
            return true;
    return false;
}

void database_write_keys(Database *database, const Batch *batch) {
    World *world = database->world;
    for (guint i = 0; i < batch->new_keys->len; i++) {
        FiringKey key = g_array_index(batch->new_keys, FiringKey, i);
        const FiringKey *earlier = latest_key(database, key.name);
        /* No story lasts a day, but a leap of the clock can make it seem so. */
        if (earlier && !contains(batch->freed_keys, earlier->firing) &&
            !(earlier->ended_ms && world->has_leapt))
            world_violate(world, key.firing, "2: the key %s has two firings", key.name);
        key.name = g_strdup(key.name);
        g_array_append_val(database->keys, key);
    }
    for (guint i = database->keys->len;
         (batch->ended_keys->len || batch->freed_keys->len) && i-- > 0;) {
        FiringKey *key = &g_array_index(database->keys, FiringKey, i);
        if (contains(batch->ended_keys, key->firing))
            key->ended_ms = batch->keys_ended_ms;
        if (!contains(batch->freed_keys, key->firing))
            continue;
        if (attempt_of(world, key->firing) ||
            database_run(database, key->firing)->state == RUN_PENDING)
            world_violate(world, key->firing, "3: the run is cancelled, but has run or may yet");
        g_array_remove_index(database->keys, i);
    }
}

void database_look_up_keys(const Database *database, GArray *keys) {
    for (guint i = 0; i < keys->len; i++) {
        FiringKey *key = &g_array_index(keys, FiringKey, i);
        const FiringKey *stored = latest_key(database, key->name);
        if (stored)
            *key = (FiringKey){ key->name, stored->firing, stored->digest, stored->due_ms,
                                stored->ended_ms };
    }
}

static int by_job_and_due(const void *a, const void *b) {
    const Run *left = a, *right = b;
    if (left->job_id != right->job_id)
        return left->job_id - right->job_id;
    int64_t order =
        left->due_ms != right->due_ms ? left->due_ms - right->due_ms : left->id - right->id;
    return (order > 0) - (order < 0);
}

/* Of Run, borrowed. */
static GList *delayed_in_order(const Database *database) {
    return g_list_sort(g_hash_table_get_values(database->delayed_runs), by_job_and_due);
}

void database_draw(const Database *database, const DelayedDraw *draw, GArray *runs) {
    g_autoptr(GList) delayed = delayed_in_order(database);
    int32_t count = 0;
    for (const GList *link = delayed; link; link = link->next) {
        const Run *run = link->data;
        if (run->job_id != draw->job_id)
            continue;
        Run copy = run_copy(run);
        g_array_append_val(runs, copy);
        if (++count > draw->limit || run->due_ms > draw->until_ms)
            return;
    }
}

void database_survey(const Database *database, PartitionSet partitions, GArray *delays) {
    g_autoptr(GList) delayed = delayed_in_order(database);
    for (const GList *link = delayed; link; link = link->next) {
        const Run *run = link->data;
        Delay delay = { run->job_id, run_id_partition(run->id), run->due_ms };
        bool is_first = !link->prev || ((const Run *)link->prev->data)->job_id != run->job_id;
        if (is_first && partition_in(partitions, delay.partition))
            g_array_append_val(delays, delay);
    }
}
