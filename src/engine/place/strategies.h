/* strategies.h: how a job's shards are dealt to executors. */
#pragma once
#include "belfry_plugin.h"
#include "model/error.h"

typedef struct {
    BelfryPlacement placement; /* Its executors are sorted by name. */
    int32_t shard_count;
    const char *const *holders; /* For each shard, the name of its last executor, or NULL. */
    GRand *random;
} Deal;

typedef struct {
    const char *name;
    void (*assign)(const Deal *deal, size_t *out_executors);
} Strategy;

extern const Strategy strategies[]; /* Ends with a NULL name. */

void strategies_add(
    const BelfryStrategy *strategy); /* A plugin's. Call before any thread starts. */
GStrv strategies_names(void);        /* The built-in ones first. The caller owns the list. */

/* Writes the index of each shard's executor. `name` may be a plugin's, whose answer is checked. */
bool strategies_assign(const char *name, const Deal *deal, size_t *out_executors, GError **error);

/* Java's String.hashCode. */
int32_t strategies_hash(const char *name);
