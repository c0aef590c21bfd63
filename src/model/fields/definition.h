/* definition.h: what apps, jobs, channels and calendars have in common. Each KIND has:
 *
 * KIND_revise    From the stored one (or NULL) and JSON as a user wrote it, makes the one to store.
 *                An omitted id, paused, zone or token, and a secret given as SECRET_MASK, keep
 *                their stored values. If *changed, its version is the next; a new one's is 1.
 *                Errors carry the field's path: see error_path.
 * KIND_to_json   Writes it. Any view without VIEW_KEPT may be given to KIND_revise.
 * KIND_from_json Reads VIEW_STORED. That leaves out `version` and `revision`, which the store sets
 *                before it shares the result.
 * KIND_diff      [{"field": "shards.count", "before": 2, "after": 3}], with secrets masked, and
 *                null for what is absent. Either side may be NULL.
 *
 * A stored one that cannot be read is given as a stand-in, whose `unreadable` says why. It has the
 * true name and id, and a few fields that could be read. Nothing may be run or sent by it, and no
 * view of it can be saved, but KIND_revise can replace it.
 *
 * Arguments are borrowed, and the caller owns results. */
#pragma once
#include <jansson.h>
#include <stdint.h>

#include "model/error.h"
#include "schedule/zone.h"

#define SECRET_MASK "********"

/* A map of text to text is a GStrv of key, value, key, value, in the order written. */
typedef GStrv Pairs;

const char *pairs_find(Pairs pairs, const char *key); /* Accepts NULL. */

/* Flags. */
typedef enum {
    VIEW_BRIEF = 0,         /* Users' fields that differ from their defaults; secrets masked. */
    VIEW_DEFAULTS = 1 << 0, /* Also those at their defaults. */
    VIEW_SECRETS = 1 << 1,  /* Unmasked. */
    VIEW_KEPT = 1 << 2,     /* Also what the node keeps. */
    VIEW_STORED = VIEW_SECRETS | VIEW_KEPT,
} View;

typedef struct {
    int64_t now_ms;
    const Zone *zone; /* The node's. */
    const char *by;
    bool has_shared_token;
    const char *set;   /* `apply --set`. NULL keeps the stored mark. */
    bool start_paused; /* `apply --paused`: a new job is paused with its app. */
    /* Each ends with NULL. In place of a list, NULL accepts any name. */
    const char *const *routes, *const *strategies;
} ReviseContext;

typedef struct Shape Shape; /* The table of a kind's fields: see field.h. */

/* JSON Schema 2020-12 of what users write, with no $ref. Each property has a description, and its
 * default and limits. `format` is "time-span", "instant", "size", "zone" or "password" where that
 * applies. The context, which may be NULL, gives the routes and strategies. */
json_t *shape_schema(const Shape *shape, const ReviseContext *context);

/* Whether it may name an app, job, step, channel or calendar. */
bool name_check(const char *name, GError **error);

/* The candidate that a word is probably a slip for, or NULL. The list ends with NULL. */
const char *name_nearest(const char *word, const char *const *candidates);

/* 256 random bits, as text. The caller owns it. */
char *secret_generate(void);
