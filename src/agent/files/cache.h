/* cache.h: the artifacts and images that an agent keeps, within a size. Thread-safe.
 *
 * An entry is a folder that appears whole or not at all. The least recently used ones make room. */
#pragma once
#include "belfry.h"
#include "model/error.h"

enum {
    CACHE_CANCEL_CHECK_MS = 50, /* How often whoever waits for an entry looks at its run. */
};

typedef struct Cache Cache;
typedef struct CacheEntry CacheEntry;

/* Touches the folder only at the first use, by when the caller must have it to itself. */
Cache *cache_new(const char *folder, int64_t size_limit);
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

int64_t cache_size_limit(const Cache *cache);

/* Each source has an entry of its own, even for the same content. So none is believed to have what
 * another gave, and a slow one holds up no other. */
typedef struct {
    const char *content; /* A file name that stands for it. */
    const char *source;
    BelfryRun *run; /* Waiting ends when it is cancelled. */
    bool (*fill)(const char *folder, void *data, GError **error); /* The folder is empty. */
    void *data;
} CacheWish;

/* Finds the entry, waits for the thread that fills it, or fills it. It stays until released. */
CacheEntry *cache_acquire(Cache *cache, const CacheWish *wish, GError **error);
void cache_release(CacheEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CacheEntry, cache_release)

const char *cache_entry_folder(const CacheEntry *entry);

/* Sets an error and returns false, if the run is cancelled. */
bool cache_may_go_on(BelfryRun *run, GError **error);
