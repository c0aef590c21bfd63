/* fetcher.h: how an agent gets artifacts and images. Fixed at the start, so threads may share it.
 */
#pragma once
#include "agent/files/cache.h"
#include "net/client/guard.h"

typedef struct {
    Cache *cache;
    const Guard *guard;
    const char *ca_file;       /* May be NULL. */
    const char *registry_auth; /* A file that `skopeo login` wrote; may be NULL. */
    const char *const *insecure_registries;
} Fetcher;
