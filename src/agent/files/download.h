/* download.h: fetches a URL into a file, for a run. */
#pragma once
#include "agent/files/fetcher.h"

typedef struct {
    const char *url;
    const char *sha256; /* In lower case. */
    const char *path;   /* Of a new file. A failure leaves it for the caller to remove. */
    int64_t size_limit;
} Download;

/* Blocks, and gives up when the run is cancelled. No error holds the URL's path or query. */
bool download(const Fetcher *fetcher, const Download *order, BelfryRun *run, GError **error);
