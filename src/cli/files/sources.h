/* sources.h: job files that are read together, and where in them an error lies. */
#pragma once
#include "cli/common/command.h"

typedef struct {
    char *path;
    GString *text;
    json_t *file; /* Expanded and checked; NULL if that failed. */
} Source;

/* One entry of a file's list. */
typedef struct {
    const Source *source;
    const char *section; /* "jobs" */
    size_t index;
} Place;

typedef struct {
    GPtrArray *all;     /* Of Source. */
    GHashTable *places; /* See sources_find. */
    size_t errors;      /* How many sources_report has been told of. */
    size_t warnings;    /* Of files that are empty. */
} Sources;

void sources_clear(Sources *sources);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sources, sources_clear)

/* Reads what the arguments name, with --var. A fault in a file is reported, and reading goes on.
 * With a `stand_in`, that text fills each ${env.NAME}, and the environment is not read. */
bool sources_read(Sources *sources, Cli *cli, const char *stand_in, GError **error);

/* Where the name (APP/NAME for a job) is defined, or NULL. Workflows count as "jobs". */
const Place *sources_find(const Sources *sources, const char *section, const char *name);
/* For an error that has no path, such as a cycle: the first job of the files that it names. */
const Place *sources_find_named(const Sources *sources, const char *sentence);

/* Each gives "FILE: line N: PATH: CAUSE", which the caller owns. The path may be NULL. The first
 * takes a path within an entry; the second, one that counts entries through all the files. */
char *place_describe(const Place *place, const char *path, const char *cause);
char *sources_describe(const Sources *sources, const char *path, const char *cause);

/* Counts an error, and prints it unless there have been many. The first takes the text. */
void sources_report(Sources *sources, char *text);
void sources_report_at(Sources *sources, const Place *place, const char *path, const char *cause);

json_t *sources_merge(const Sources *sources); /* As one job file, which the caller owns. */
