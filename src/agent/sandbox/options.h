/* options.h: the options of bubblewrap, as its `--args` reads them: each ends in a NUL. */
#pragma once
#include "model/error.h"

void options_add(GString *options, ...) G_GNUC_NULL_TERMINATED;

/* Shows the image's files, read-only, and leaves room to mount at each of `points`. The agent finds
 * the image at `root`, and bubblewrap at `source`. */
bool options_add_image(GString *options, const char *root, const char *source,
                       const GPtrArray *points, GError **error);
