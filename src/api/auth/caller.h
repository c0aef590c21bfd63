/* caller.h: who is asking, and what they may do. */
#pragma once
#include <inttypes.h>
#include <jansson.h>

#include "model/error.h"

typedef enum {
    ROLE_NONE,
    ROLE_VIEWER,
    ROLE_OPERATOR,
    ROLE_EDITOR,
    ROLE_ADMIN,
} Role;

#define ALL_APPS "*"

typedef enum {
    CALLER_USER,
    CALLER_TOKEN,
    CALLER_APP,  /* An executor, by its app's token. */
    CALLER_NODE, /* The node itself. */
} CallerKind;

typedef struct {
    CallerKind kind;
    char *name;
    char *by;             /* As records show it: "ann", "token:ci", "app:billing". */
    json_t *roles;        /* An app's name, or ALL_APPS, to a role's name. */
    json_t *jobs;         /* Of a trigger token, which has no roles: as in Principal. Else NULL. */
    char *session;        /* The cookie's secret, for a user. */
    char *personal_token; /* In its place: the hash of the token that the user sent. */
    const char *provider; /* The method by which a provider's user signs in. Never freed. */
} Caller;

/* Borrows its arguments. */
Caller *caller_new(CallerKind kind, const char *name, json_t *roles);
Caller *caller_new_with_role(CallerKind kind, const char *name, const char *app, Role role);
void caller_free(Caller *caller);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Caller, caller_free)

const char *role_name(Role role);
void roles_raise(json_t *roles, json_t *more); /* Takes over each role that is higher. */

/* Whether it holds at least that role on the app, which may be ALL_APPS. */
bool caller_has(const Caller *caller, const char *app, Role role);
bool caller_sees_job(const Caller *caller, const char *full_name); /* APP/NAME, or an app's. */
bool caller_has_anywhere(const Caller *caller, Role role);

/* Whether it is a trigger token that was made for this job. */
bool caller_triggers(const Caller *caller, int32_t app_id, int32_t job_id);
/* Sets BELFRY_ERROR_FORBIDDEN, for a trigger token that asks for anything else. */
bool refuse_trigger_token(GError **error);

/* As caller_has, with BELFRY_ERROR_FORBIDDEN. On the app `local`, whose jobs run on the node's own
 * machine, all but reading needs an admin. */
bool caller_require(const Caller *caller, const char *app, Role role, GError **error);
