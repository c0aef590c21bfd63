/* edit.h: the inside of an Edit. */
#pragma once
#include "store/definitions/job_rows.h"

struct Edit {
    Store *store;
    SqlTransaction *transaction;
    char *by;
    int64_t now_ms;
    int64_t revision;    /* That it writes. */
    int format;          /* For store_admit. */
    NameFilter may_name; /* NULL: every name. */
    const void *may_name_data;
    bool changed, changed_calendars, changed_targets;
};

/* Appends `count` ids (int64_t) that no app, or no job, has or had, and that are not among the
 * ascending `reserved`, which may be NULL. */
bool edit_take_ids(Edit *edit, DefinitionKind kind, guint count, const GArray *reserved,
                   GArray *ids, GError **error);

bool edit_refuse_stale(DefinitionKind kind, const char *name, GError **error);
bool edit_remove_job(Edit *edit, const char *name, GError **error);
bool edit_bury(Edit *edit, DefinitionKind kind, int64_t id, const char *name, GError **error);
