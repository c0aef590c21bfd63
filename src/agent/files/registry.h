/* registry.h: asks an OCI registry, through skopeo. Each call blocks. */
#pragma once
#include "agent/files/fetcher.h"
#include "agent/files/tool.h"

typedef struct {
    char *registry;   /* HOST or HOST:PORT */
    char *repository; /* With the registry, as it was written. */
    char *tag;
    char *digest; /* 64 hex digits, or NULL. */
} ImageName;

/* [REGISTRY/]PATH[:TAG][@sha256:DIGEST], as Docker reads it. */
bool image_name_parse(const char *text, ImageName *name, GError **error);
void image_name_clear(ImageName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImageName, image_name_clear)

/* In both, `watch` is a Tool without arguments. */

/* Sets the name's digest by its tag. An answer serves all threads for a minute, and for longer
 * while the registry cannot be asked, which the run's output then says. */
bool registry_resolve(const Fetcher *fetcher, ImageName *name, BelfryRun *run, Tool watch,
                      GError **error);
/* Copies the image of that digest to `layout`, a PATH:TAG. */
bool registry_pull(const Fetcher *fetcher, const ImageName *name, const char *layout, Tool watch,
                   GError **error);
