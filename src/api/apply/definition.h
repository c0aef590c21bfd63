/* definition.h: an app, a job, a channel or a calendar, for code that treats them alike.
 * Each function is that of the model or the store for its kind. */
#pragma once
#include "store/definitions/definitions.h"

enum {
    DEFINITION_KINDS = DEFINITION_CALENDAR + 1
};

typedef struct {
    DefinitionKind kind;
    union {
        void *any; /* NULL where there is none. */
        App *app;
        Job *job;
        Channel *channel;
        NamedCalendar *calendar;
    };
} Definition;

void definition_clear(Definition *definition);

/* "workflow" for a job that has steps. */
const char *definition_noun(Definition definition);
int32_t definition_version(Definition definition); /* 0 where there is none. */

/* Where there is none, the result is empty and there is no error. */
bool definition_find(Store *store, DefinitionKind kind, const char *name, Definition *out,
                     GError **error);
Definition definition_revise(Definition stored, const json_t *written, const ReviseContext *context,
                             bool *changed, GError **error);
json_t *definition_to_json(Definition definition, View view);
json_t *definition_diff(Definition before, Definition after);
bool definition_put(Edit *edit, Definition stored, Definition revised, GError **error);
