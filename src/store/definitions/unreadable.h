/* unreadable.h: tells of the stored definitions that cannot be read. A newer release or somebody's
 * SQL may have written them, or a job's zone may be missing from a node's machine. */
#pragma once
#include "store/definitions/definitions.h"

typedef struct {
    DefinitionKind kind;
    char *name;
    int32_t app_id; /* 0 for a channel or a calendar. */
    char *text;     /* A sentence with the name, the cause and what follows from it. */
} Unreadable;

#define UNREADABLE_JOBS_LISTED 100

/* Of Unreadable; the caller owns it. The jobs in it are those that their owners cannot read. */
GArray *store_list_unreadable(Store *store, GError **error);

/* Notes which of the jobs that an owner has just read are unreadable. A failure is only logged. */
void store_note_unreadable(Store *store, const char *node, const GPtrArray *jobs);

/* Reads every definition, and adds a text, which the array must free, for each that it cannot. */
bool store_check_definitions(Store *store, GPtrArray *problems, GError **error);

void unreadable_log(DefinitionKind kind, const char *name, const char *cause);
