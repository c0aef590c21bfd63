/* artifact.h: gives a run its own copy of its job's artifact. */
#pragma once
#include "agent/files/fetcher.h"
#include "agent/files/tree.h"

#include <jansson.h>

/* `artifact` is the task's. The copy is a new folder, `name` in the open `folder`. Blocks. */
bool artifact_copy(const Fetcher *fetcher, const json_t *artifact, BelfryRun *run, int folder,
                   const char *name, Owner owner, GError **error);
