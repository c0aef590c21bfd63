/* plan.h: all that a run needs before its program can start: its account, files and sandbox. */
#pragma once
#include "agent/files/image.h"
#include "agent/run_folder.h"
#include "agent/run_mark.h"

typedef struct {
    const char *name, *file;
    const char *interpreters[2]; /* The first that is installed is used. */
    const char *stand_in;        /* For an image that has neither; may be NULL. */
} Language;

/* Every pointer is borrowed. */
typedef struct {
    const char *const *arguments; /* For a script, those after its file. */
    const Language *language;     /* NULL for a command. */
    const char *source;
} Invocation;

typedef struct {
    Account *account; /* NULL for the agent's own. */
    RunFolder *folder;
    RunMark mark;
    Image *image;         /* May be NULL. */
    SandboxCall *sandbox; /* May be NULL. It holds the next three, as the run is to see them. */
    GStrv arguments, environment;
    char *dir; /* NULL for the agent's own. */
} Plan;

/* Blocks while an artifact or image is fetched. The plan starts zeroed, and must be cleared. */
bool plan_make(Plan *plan, BelfryRun *run, const Host *host, const Invocation *invocation,
               GError **error);
void plan_clear(Plan *plan); /* Removes the run's files. */
