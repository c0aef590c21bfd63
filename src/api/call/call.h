/* call.h: one operation, as asked by one caller. Operations know nothing of HTTP: they are blocking
 * functions from JSON to JSON, which run on a worker after their route's rule has been checked. */
#pragma once
#include "api/auth/caller.h"
#include "api/call/host.h"
#include "model/fields/field.h"
#include "json/json_text.h"

/* What a write expects of a definition, where that is not its version. */
enum {
    EXPECT_ANYTHING = 0,
    EXPECT_ABSENT = -1,
    EXPECT_PRESENT = -2,
};

/* A call borrows all of its members, except where noted. */
typedef struct {
    Api *api;
    const ApiHost *host;
    Store *store;
    const Caller *caller; /* NULL on a public route. */
    const char *peer;
    int64_t now_ms;

    const char *app, *name; /* These three come from the path. */
    int64_t id;
    json_t *input;      /* Owned: the query and the body together, checked against their schemas. */
    json_t *definition; /* The body, where that is a definition: the model checks it. */
    int32_t expected_version;
    const char *idempotency_key; /* From a header, unchecked; or NULL. */
    GHashTable *known_jobs;      /* By APP/NAME: those read since the call was made. May be NULL. */
    bool hurried;                /* The call is on a lane where it must not wait for an executor. */
    bool may_leave_trigger; /* Whoever made the call will send `trigger`, so as not to wait here. */

    /* Results beside the reply. Whoever made the call releases them with call_clear. */
    bool created;
    Command *trigger; /* Not yet sent, so the reply lacks its firing. It borrows from the call. */
    char *trigger_inputs; /* The text of its `inputs`. */
    bool needs_slow_lane; /* The hurried call did nothing, and is to be repeated on LANE_SLOW. */
    bool needs_directory_lane; /* Likewise, on LANE_DIRECTORY. */
    json_t *problems;          /* Of {path, message}, where there are more than the error's own. */
    GBytes *file;              /* The reply, where that is not JSON. */
    char *session;             /* A secret for the cookie; "" removes it. */
    json_t *headers;           /* For a successful reply: name to text. May be NULL. */
} Call;

/* The caller owns the result; on failure, NULL with error set. */
typedef json_t *Operation(Call *call, GError **error);

Call call_begin(Api *api, Store *store, const Caller *caller);
void call_clear(Call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

/* The value must be one line of ASCII. */
void call_add_header(Call *call, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds a sentence to the header Belfry-Warning, for a reply whose body has no place for one. */
void call_warn(Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Members of the input. An absent one is NULL, false or the fallback. */
const char *call_text(const Call *call, const char *name);
bool call_flag(const Call *call, const char *name);
int64_t call_integer(const Call *call, const char *name, int64_t fallback);
/* These leave the result alone if the member is absent. A NULL zone is the node's. */
bool call_time(const Call *call, const char *name, const Zone *zone, int64_t *out_ms,
               GError **error);
bool call_duration(const Call *call, const char *name, int64_t *out_ms, GError **error);

/* BELFRY_ERROR_STALE unless the stored version (0 if there is none) is what the caller expects. */
bool call_check_version(const Call *call, int32_t version, GError **error);

ReviseContext call_revise_context(const Call *call);

/* The caller owns what these return. */
char *call_job_name(const Call *call); /* APP/NAME, from the path. */
Job *call_job(const Call *call, GError **error);
/* The job APP/NAME, if the caller has the role on its app. */
Job *call_find_job(const Call *call, const char *full_name, Role role, GError **error);
/* The apps that the caller may see, by name; or only the one that the input's `app` names. */
GPtrArray *call_list_apps(const Call *call, GError **error);

/* As call_list_apps, as ids (int32_t). The result is NULL for all apps. */
bool call_app_ids(const Call *call, GArray **out_ids, GError **error);

/* Lists. A page is {items, next}. */
enum {
    PAGE_DEFAULT = 100,
    PAGE_MAX = 1000,
};
int call_limit(const Call *call);
/* Reads a cursor that is a number. Without a cursor, *out stays as it is. */
bool call_cursor_number(const Call *call, int64_t *out, GError **error);
/* Takes `items`, which were fetched with one more than the limit. The cursor is the last item's
 * `key`, after its `outer_key` (which may be NULL) and a slash. */
json_t *call_page(const Call *call, json_t *items, const char *outer_key, const char *key);
/* For paging a whole list in the order of its names: whether this one is to be added. */
bool call_page_wants(const Call *call, const json_t *items, const char *name);

/* Small parts of replies. */
json_t *json_time(int64_t time_ms); /* NULL for 0, which "o*" of json_pack leaves out. */
void json_set_unless_empty(json_t *object, const char *key, json_t *list); /* Borrows the list. */

/* Text that may be broken, or cut inside a character, as valid UTF-8. A length of -1 means all. */
json_t *json_repaired(const char *text, gssize length);
json_t *problem_of_error(const GError *error); /* {path, message} */
char *job_full_name(const Job *job);           /* APP/NAME. The caller owns these two. */
char *app_of_name(const char *full_name);

/* Adds a sentence to a list of warnings, unless that is full. */
enum {
    WARNINGS_MAX = 100
};
void warn(json_t *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);
