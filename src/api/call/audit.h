/* audit.h: writing the trail of who did what. */
#pragma once
#include "api/call/call.h"
#include "store/people/audit.h"

typedef struct {
    const char *action, *kind, *name;
    const char *app; /* May be NULL. */
    json_t *fields;  /* A list of audit_field, or NULL. Each function below takes it. */
} Act;

/* {field, before, after}. It borrows both values, which may be NULL. */
json_t *audit_field(const char *field, json_t *before, json_t *after);
/* Each member of the call's input, as a field's new value. */
json_t *audit_input(const Call *call);

void audit_append(GArray *trail, const Call *call, Act act);

/* Stores one entry, as part of the open edit if there is one. */
bool audit_write(const Call *call, Act act, GError **error);

/* These record what is done already and must not be reported as failed, so they only log a failure.
 */
void audit_note(const Call *call, Act act);
void audit_note_all(Store *store, const GArray *trail);

/* As audit_append and audit_note, for a command that has been stored, with the call's input. `job`
 * is APP/NAME; run_id may be 0. */
void audit_append_command(GArray *trail, const Call *call, const char *action, const char *job,
                          int64_t run_id);
void audit_command(const Call *call, const char *action, const char *job, int64_t run_id);
