/* sandbox.h: turns a run's program into a call of bubblewrap. docs/sandbox.md has the rules. */
#pragma once
#include "agent/sandbox/hidden.h"

#include <jansson.h>

#define SANDBOX_RUN_FOLDER "/run/belfry" /* Where a run finds its RunFolder. */
/* A visitor cannot enter the agent's cache. So its process, while still root, mounts the image here
 * in a namespace of its own. Every machine has this folder, and bubblewrap takes nothing from it.
 */
#define SANDBOX_VISITORS_IMAGE "/dev/pts"

enum {
    SANDBOX_WRITE_MAX = 64,
    SANDBOX_FDS_MAX = SANDBOX_WRITE_MAX + 1,
};

typedef struct {
    char *program;               /* bubblewrap's path; NULL if no sandbox can be made. */
    GStrv secrets;               /* Absolute paths that no run may see. */
    const char *const *writable; /* Folders in which jobs may ask to write. */
    bool is_required;
} SandboxRules;

/* Tries to make a sandbox. Gives bubblewrap's path, which the caller frees. */
char *sandbox_probe(GError **error);

/* Every pointer is borrowed. */
typedef struct {
    const json_t *wishes; /* The task's `sandbox`; may be NULL. */
    char *const *arguments, *const *environment;
    const char *dir; /* As the run sees it. */
    const char *run_folder;
    const char *image_root; /* NULL for the machine's own. */
    const char *image_dir;  /* The image's WorkingDir, if `dir` lies in it; else NULL. */
    const Visitor *visitor; /* May be NULL. */
    int64_t memory;         /* Bounds each temporary folder; 0 for half of the machine's. */
    int first_fd;           /* The number that bubblewrap will have for the first of `fds`. */
} SandboxOrder;

/* To be run with an empty environment: the job's could change what bubblewrap itself does. */
typedef struct {
    GStrv arguments;
    int fds[SANDBOX_FDS_MAX];
    int fd_count;
} SandboxCall;

SandboxCall *sandbox_call_new(const SandboxRules *rules, const SandboxOrder *order, GError **error);
void sandbox_call_free(SandboxCall *call); /* Closes its descriptors. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SandboxCall, sandbox_call_free)
