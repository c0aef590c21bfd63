/* route.h: the table of routes, and the one way from a route to its operation. */
#pragma once
#include "api/call/call.h"
#include "api/call/service.h"
#include "api/routes/schema.h"

#define API_PREFIX "/api/v1"

/* Where the caller must hold the route's role. There is no zero: a route without a rule is shut. */
typedef enum {
    SCOPE_PUBLIC = 1, /* Anybody. */
    SCOPE_SIGNED_IN,  /* Anybody who is signed in. */
    SCOPE_APP,        /* On the app of the path. */
    SCOPE_EACH,       /* On some app, and the operation checks each one that it touches. */
    SCOPE_ALL,        /* On all apps. */
} Scope;

typedef struct {
    Scope scope;
    Role role;
} Rule;

typedef struct {
    const char *method;
    const char *path; /* Under API_PREFIX, with {app}, {name} and {id}. */
    Rule rule;
    Operation *operation;
    const char *name, *summary; /* For the OpenAPI document. */
    const Schema *query, *body, *reply;
    bool paged;            /* The reply is a page of `reply`. */
    bool versioned;        /* It has an ETag, and a write honours If-Match. */
    bool creates;          /* It may answer 201. */
    bool large;            /* Its body may be as large as a job file. */
    bool trigger_tokens;   /* Open to these too. call_job and find_run hold them to their jobs. */
    const char *file_type; /* The reply is Call.file, of this media type. */
    LaneKind lane;         /* By default, that of its method. */
} Route;

extern const Route api_routes[]; /* Ends with a NULL method. */

/* The OpenAPI document of a table of routes. The caller owns it. */
json_t *openapi_describe(const Route *routes);

typedef struct {
    const Route *route;
    char *app, *name;
    int64_t id;
    char *fault; /* Why a part of the path can name nothing, or NULL. */
} RouteMatch;

void route_match_clear(RouteMatch *match);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouteMatch, route_match_clear)

/* `path` is still percent-encoded. Without a match, `allowed` (which may be NULL) gets the methods
 * that the path does have. */
bool route_find(const char *method, const char *path, RouteMatch *out, GString *allowed);

bool route_authorize(const RouteMatch *match, const Caller *caller, GError **error);

/* Checks the query and the body, and performs the operation. The caller has been authorized. */
json_t *route_perform(const RouteMatch *match, Call *call, json_t *query, json_t *body,
                      GError **error);

/* Takes a route from within the node, for the caller of `call` and under the same rules and audit
 * as over HTTP. `input` is borrowed, and may be NULL: the query of a GET, or else the body. */
json_t *route_invoke(const Call *call, const char *method, const char *path, json_t *input,
                     GError **error);
