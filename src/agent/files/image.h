/* image.h: an OCI image, unpacked in the cache. */
#pragma once
#include "agent/files/fetcher.h"

#include <jansson.h>

#define IMAGE_USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

typedef struct {
    CacheEntry *entry;
    char *root;
    json_t *config; /* With Env, Entrypoint, Cmd and WorkingDir, if the image sets them. */
} Image;

bool image_tools_are_installed(GError **error);

/* Blocks, and gives up when the run is cancelled. The root stays until the image is freed. */
Image *image_acquire(const Fetcher *fetcher, const char *text, BelfryRun *run, GError **error);
void image_free(Image *image);

bool image_has_program(const Image *image, const char *name); /* In a folder of its PATH. */
