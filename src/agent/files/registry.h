/* registry.h: asks an OCI registry, through skopeo. Each call blocks. */
#pragma once
#include "agent/files/fetcher.h"
#include "agent/files/tool.h"
#include "model/text/image_name.h"

/* In both, `watch` is a Tool without arguments. */

/* Sets the name's digest by its tag. An answer serves all threads for a minute, and for longer
 * while the registry cannot be asked, which the run's output then says. A refusal ends it. */
bool registry_resolve(const Fetcher *fetcher, ImageName *name, BelfryRun *run, Tool watch,
                      GError **error);
/* Copies the image of that digest to `layout`, a PATH:TAG. */
bool registry_pull(const Fetcher *fetcher, const ImageName *name, const char *layout, Tool watch,
                   GError **error);
