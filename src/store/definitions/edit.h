/* edit.h: the inside of an Edit. */
#pragma once
#include "store/definitions/job_rows.h"
#include "store/keys/sealing.h"

struct Edit {
    Store *store;
    SqlTransaction *transaction;
    char *by;
    int64_t now_ms;
    int64_t revision; /* The revision of all that this edit writes. */
    int format;       /* The store's format, as far as edit_admit has raised it. */
    const SealKey *key;
    NameFilter may_name; /* NULL: every name. */
    const void *may_name_data;
    GHashTable *prepared; /* Job to JobTexts; may be NULL. */
    bool changed, changed_calendars, changed_targets;
};

/* Appends `count` ids (int64_t) that no app, or no job, has or had, and that are not among the
 * ascending `reserved`, which may be NULL. */
bool edit_take_ids(Edit *edit, DefinitionKind kind, guint count, const GArray *reserved,
                   GArray *ids, GError **error);

bool edit_refuse_stale(DefinitionKind kind, const char *name, GError **error);

/* Checks that a definition in VIEW_STORED may be stored: it is no stand-in, and every node reads
 * the fields that it uses. Raises the store's format if they need that. */
bool edit_admit(Edit *edit, DefinitionKind kind, const char *name, const json_t *spec,
                GError **error);
