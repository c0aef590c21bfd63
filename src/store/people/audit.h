/* audit.h: the trail of who changed what. */
#pragma once
#include "store/store.h"

/* An entry owns its texts. */
typedef struct {
    int64_t id; /* Given by the store; it rises. */
    int64_t at_ms;
    char *by, *action, *kind, *name;
    char *app;    /* NULL for what belongs to no app. */
    char *fields; /* JSON, with secrets masked; may be NULL. */
} AuditEntry;

GArray *audit_array_new(void); /* Of AuditEntry; it clears them. */

bool store_add_audit(Store *store, const GArray *entries, GError **error);

/* The same, outside any edit. A failure before the commit is tried once more. A commit that fails
 * is not, since it may have taken effect. */
bool store_add_audit_alone(Store *store, const GArray *entries, GError **error);

/* Absent parts are NULL or 0. */
typedef struct {
    const char *const *apps; /* Ends with NULL. Absent: all entries. */
    const char *by, *name;
    int64_t since_ms, until_ms;
    int64_t before_id;
    int limit;
} AuditQuery;

/* Of AuditEntry, newest first. The caller owns it. */
GArray *store_query_audit(Store *store, const AuditQuery *query, GError **error);
