#include "api/auth/caller.h"

#include "model/app/app.h"

static const char *const role_names[] = {
    [ROLE_NONE] = "none",     [ROLE_VIEWER] = "viewer", [ROLE_OPERATOR] = "operator",
    [ROLE_EDITOR] = "editor", [ROLE_ADMIN] = "admin",
};

static const char *const by_prefixes[] = {
    [CALLER_USER] = "",
    [CALLER_TOKEN] = "token:",
    [CALLER_APP] = "app:",
    [CALLER_NODE] = "node:",
};

Caller *caller_new(CallerKind kind, const char *name, json_t *roles) {
    Caller *caller = g_new0(Caller, 1);
    caller->kind = kind;
    caller->name = g_strdup(name);
    caller->by = g_strconcat(by_prefixes[kind], name, NULL);
    caller->roles = json_incref(roles);
    return caller;
}

Caller *caller_new_with_role(CallerKind kind, const char *name, const char *app, Role role) {
    json_auto_t *roles = json_pack("{ss}", app, role_name(role));
    return caller_new(kind, name, roles);
}

void caller_free(Caller *caller) {
    if (!caller)
        return;
    g_free(caller->name);
    g_free(caller->by);
    g_free(caller->session);
    g_free(caller->personal_token);
    json_decref(caller->roles);
    json_decref(caller->jobs);
    g_free(caller);
}

const char *role_name(Role role) {
    return role_names[role];
}

static Role role_of(const json_t *name) {
    for (Role role = ROLE_VIEWER; role <= ROLE_ADMIN; role++)
        if (g_strcmp0(json_string_value(name), role_names[role]) == 0)
            return role;
    return ROLE_NONE;
}

void roles_raise(json_t *roles, json_t *more) {
    const char *app = NULL;
    json_t *name = NULL;
    json_object_foreach(more, app, name) {
        if (role_of(name) > role_of(json_object_get(roles, app)))
            json_object_set(roles, app, name);
    }
}

bool caller_has(const Caller *caller, const char *app, Role role) {
    return role_of(json_object_get(caller->roles, ALL_APPS)) >= role ||
           role_of(json_object_get(caller->roles, app)) >= role;
}

bool caller_sees_job(const Caller *caller, const char *full_name) {
    g_autofree char *app = g_strndup(full_name, strcspn(full_name, "/"));
    return caller_has(caller, app, ROLE_VIEWER);
}

bool caller_has_anywhere(const Caller *caller, Role role) {
    const char *app = NULL;
    json_t *name = NULL;
    json_object_foreach(caller->roles, app, name) {
        if (role_of(name) >= role)
            return true;
    }
    return role == ROLE_NONE;
}

bool caller_triggers(const Caller *caller, int32_t app_id, int32_t job_id) {
    for (size_t i = 0; i < json_array_size(caller->jobs); i++) {
        const json_t *job = json_array_get(caller->jobs, i);
        if (json_integer_value(json_object_get(job, "id")) == job_id &&
            json_integer_value(json_object_get(job, "app_id")) == app_id)
            return true;
    }
    return false;
}

bool refuse_trigger_token(GError **error) {
    return error_set(error, BELFRY_ERROR_FORBIDDEN,
                     "this token may only trigger and cancel the jobs that it was made for, and "
                     "read their firings");
}

bool caller_require(const Caller *caller, const char *app, Role role, GError **error) {
    if (role > ROLE_VIEWER && g_str_equal(app, APP_LOCAL))
        role = ROLE_ADMIN;
    if (caller_has(caller, app, role))
        return true;
    if (g_str_equal(app, ALL_APPS))
        return error_set(error, BELFRY_ERROR_FORBIDDEN, "this needs the role %s on all apps",
                         role_name(role));
    return error_set(error, BELFRY_ERROR_FORBIDDEN, "this needs the role %s on app '%.64s'",
                     role_name(role), app);
}
