/* environment.h: the variables that a run's processes see. */
#pragma once
#include "agent/account.h"
#include "agent/files/image.h"

typedef struct {
    const Account *account; /* May be NULL, and so may the image. */
    const Image *image;
    const char *folder; /* The RunFolder, as the run sees it. */
    bool is_sandboxed;
} Surroundings;

/* Free the result with g_strfreev. */
char **environment_new(const BelfryRun *run, const Host *host, const Surroundings *around);
