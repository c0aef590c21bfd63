/* stored_row.h: from a definition's row to its App, Job, Channel or NamedCalendar. */
#pragma once
#include "store/definitions/definitions.h"
#include "store/keys/sealing.h"

/* The texts are borrowed. All but the version and the revision is in `spec` too. */
typedef struct {
    DefinitionKind kind;
    const char *name, *spec;
    const Keyring *keyring; /* For a `spec` that is sealed. */
    int32_t version;
    int64_t revision;
    int32_t id;                /* Of an app or a job. */
    int32_t app_id, partition; /* These and the rest: of a job. */
    bool is_workflow;
    int64_t pause_from_ms, pause_until_ms;
} StoredRow;

/* Never fails: what cannot be read gives a stand-in. The caller owns the result. */
void *stored_row_parse(const StoredRow *row);

const char *definition_kind_name(DefinitionKind kind);
const Shape *definition_kind_shape(DefinitionKind kind);
GDestroyNotify definition_kind_unref(DefinitionKind kind);
