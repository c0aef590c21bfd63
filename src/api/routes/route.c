#include "api/routes/route.h"

void route_match_clear(RouteMatch *match) {
    g_free(match->app);
    g_free(match->name);
    g_free(match->fault);
    *match = (RouteMatch){ 0 };
}

/* An odd name or id still matches its route, so that the refusal can say what is wrong with it. */
static void take_parameter(const char *pattern, const char *segment, size_t length,
                           RouteMatch *match) {
    g_autofree char *value = g_uri_unescape_segment(segment, segment + length, NULL);
    bool is_id = g_str_has_prefix(pattern, "{id}"), is_app = g_str_has_prefix(pattern, "{app}");
    if (match->fault)
        return;
    if (!value || !g_utf8_validate(value, -1, NULL))
        match->fault = g_strdup("a part of the path is not percent-encoded UTF-8 text");
    else if (strlen(value) > MEMBER_TEXT_MAX)
        match->fault =
            g_strdup_printf("a part of the path is longer than %d bytes", MEMBER_TEXT_MAX);
    else if (is_id && !g_ascii_string_to_signed(value, 10, 1, G_MAXINT64, &match->id, NULL))
        match->fault = g_strdup_printf("'%s' is not the id of a run, which is a number", value);
    else if (is_app && strchr(value, '/'))
        match->fault = g_strdup_printf("'%s' is not the name of an app, which has no /", value);
    else if (!is_id)
        *(is_app ? &match->app : &match->name) = g_steal_pointer(&value);
}

/* With a match, it also decodes the parameters into that. */
static bool path_matches(const char *pattern, const char *path, RouteMatch *match) {
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        size_t length = strcspn(path, "/");
        if (length == 0)
            return false;
        if (match)
            take_parameter(pattern, path, length, match);
        pattern += strcspn(pattern, "/");
        path += length;
    }
    return !*path || g_str_equal(path, "/");
}

bool route_find(const char *method, const char *path, RouteMatch *out, GString *allowed) {
    for (const Route *route = api_routes; route->method; route++) {
        if (!path_matches(route->path, path, NULL))
            continue;
        if (g_str_equal(route->method, method)) {
            *out = (RouteMatch){ .route = route };
            return path_matches(route->path, path, out);
        }
        if (allowed)
            g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    return false;
}

bool route_authorize(const RouteMatch *match, const Caller *caller, GError **error) {
    Rule rule = match->route->rule;
    if (rule.scope != SCOPE_PUBLIC && !caller)
        return error_set(error, BELFRY_ERROR_UNAUTHORIZED, "this needs a token");
    if (match->fault)
        return error_set(error, BELFRY_ERROR_NOT_FOUND, "%s", match->fault);
    if (rule.scope != SCOPE_PUBLIC && caller->jobs)
        return match->route->trigger_tokens || refuse_trigger_token(error);
    switch (rule.scope) {
    case SCOPE_PUBLIC:
    case SCOPE_SIGNED_IN:
        return true;
    case SCOPE_APP:
        return caller_require(caller, match->app, rule.role, error);
    case SCOPE_EACH:
        return caller_has_anywhere(caller, rule.role) ||
               error_set(error, BELFRY_ERROR_FORBIDDEN, "this needs the role %s",
                         role_name(rule.role));
    case SCOPE_ALL:
        return caller_require(caller, ALL_APPS, rule.role, error);
    }
    return error_set(error, BELFRY_ERROR_FORBIDDEN, "this route has no rule");
}

json_t *route_perform(const RouteMatch *match, Call *call, json_t *query, json_t *body,
                      GError **error) {
    const Route *route = match->route;
    if (!json_is_object(body)) {
        error_set(error, BELFRY_ERROR_INVALID, "the body must be a JSON object");
        return NULL;
    }
    if (!schema_check(route->query, query, error) || !schema_check(route->body, body, error))
        return NULL;

    call->input = json_copy(query);
    if (route->body && route->body->fields)
        call->definition = body;
    else
        json_object_update(call->input, body);
    call->app = match->app;
    call->name = match->name;
    call->id = match->id;
    json_t *reply = route->operation(call, error);
    call->definition = NULL;
    return reply;
}

json_t *route_invoke(const Call *call, const char *method, const char *path, json_t *input,
                     GError **error) {
    g_auto(RouteMatch) match = { 0 };
    if (!route_find(method, path, &match, NULL)) {
        error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no route %s %s", method, path);
        return NULL;
    }
    if (!route_authorize(&match, call->caller, error))
        return NULL;
    g_auto(Call) inner = call_begin(call->api, call->store, call->caller);
    inner.peer = call->peer;
    inner.expected_version = call->expected_version;
    json_auto_t *given = input ? json_copy(input) : json_object();
    json_auto_t *empty = json_object();
    bool reads = g_str_equal(method, "GET");
    return route_perform(&match, &inner, reads ? given : empty, reads ? empty : given, error);
}
