/* format.h: lets releases share a store.
 *
 * The store's format is the least that a node must read to serve it, and a node does not start on a
 * later one than its own. It rises when something is first stored that needs it, and only if every
 * node reads it. Until then an earlier release can still join, or be gone back to. */
#pragma once
#include "store/store.h"

#define STORE_FIRST_FORMAT 1        /* Of dbf48ea. */
#define FIRST_RELEASE_LEASE_MS 3000 /* The lease of a node that announces none. */
/* The latest format that this release reads. The first change after a release that stores what
 * that release would misread raises it, and marks its fields with it: see `since` in
 * model/fields/field.h. */
#define STORE_FORMAT 2

bool format_check(int64_t format, GError **error); /* Refuses one that this release cannot read. */
bool store_format(Store *store, int64_t *out, GError **error);

/* Whether the store has every table and column that a node of this release adds at its start. */
bool store_is_migrated(Store *store, bool *out, GError **error);

/* BELFRY_ERROR_CONFLICT, with their names, if nodes are too old for `what`, such as "a delayed
 * firing". */
bool store_check_nodes(Store *store, int64_t format, const char *what, GError **error);

/* The same, and raises the store's format. Call it in the transaction that stores `what`. */
bool store_require_format(Store *store, int64_t format, const char *what, GError **error);

/* The same, in a transaction of its own, for what an owner is about to store. */
bool store_raise_format(Store *store, int64_t format, const char *what, GError **error);
