/* openapi.c: the OpenAPI document, made from the table of routes. */
#include "api/routes/route.h"
#include "api/routes/schemas.h"

static const char *const scope_names[] = {
    [SCOPE_PUBLIC] = "public", [SCOPE_SIGNED_IN] = "signed-in", [SCOPE_APP] = "app",
    [SCOPE_EACH] = "each-app", [SCOPE_ALL] = "all-apps",
};

static const Member path_members[] = {
    { "app", TYPE_TEXT, .required = true },
    { "name", TYPE_TEXT, .required = true },
    { "id", TYPE_INTEGER, .required = true },
};

static const Member if_match = { "If-Match", TYPE_TEXT, .help = "The ETag that was last read" };

static void add_parameter(json_t *parameters, const char *place, const Member *member,
                          json_t *components) {
    json_array_append_new(parameters, json_pack("{ss ss sb so}", "name", member->name, "in", place,
                                                "required", member->required, "schema",
                                                member_describe(member, components)));
}

static json_t *describe_parameters(const Route *route, json_t *components) {
    json_t *parameters = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(path_members); i++) {
        g_autofree char *mark = g_strdup_printf("{%s}", path_members[i].name);
        if (strstr(route->path, mark))
            add_parameter(parameters, "path", &path_members[i], components);
    }
    for (const Member *member = route->query ? route->query->members : NULL; member && member->name;
         member++)
        add_parameter(parameters, "query", member, components);
    if (route->versioned && !g_str_equal(route->method, "GET"))
        add_parameter(parameters, "header", &if_match, components);
    return parameters;
}

static json_t *content(const char *type, json_t *schema) {
    return json_pack("{s{so}}", type, "schema", schema);
}

static json_t *describe_reply(const Route *route, json_t *components) {
    if (route->file_type)
        return content(route->file_type, json_pack("{ss}", "type", "string"));
    if (!route->paged)
        return content("application/json", schema_reference(route->reply, components));
    g_autofree char *name = g_strconcat(route->reply->name, "Page", NULL);
    const Member members[] = {
        { "items", TYPE_OBJECT, .required = true, .list = true, .schema = route->reply },
        { "next", TYPE_TEXT, .help = "The next page's cursor; absent on the last page" },
        { 0 },
    };
    Schema page = { .name = name, .members = members };
    return content("application/json", schema_reference(&page, components));
}

static json_t *describe_responses(const Route *route, json_t *components) {
    json_t *responses = json_object();
    if (route->reply || route->file_type)
        json_object_set_new(responses, "200",
                            json_pack("{ss so}", "description", "Done", "content",
                                      describe_reply(route, components)));
    else
        json_object_set_new(responses, "204", json_pack("{ss}", "description", "Done"));
    if (route->creates)
        json_object_set_new(responses, "201",
                            json_pack("{ss so}", "description", "Created", "content",
                                      describe_reply(route, components)));
    json_t *problem =
        content("application/problem+json", schema_reference(&problem_schema, components));
    json_object_set_new(responses, "default",
                        json_pack("{ss so}", "description", "Refused", "content", problem));
    return responses;
}

static json_t *describe_route(const Route *route, json_t *components) {
    json_t *described = json_pack("{ss ss}", "operationId", route->name, "summary", route->summary);
    json_object_set_new(described, "x-rule",
                        json_pack("{ss* ss}", "scope", scope_names[route->rule.scope], "role",
                                  role_name(route->rule.role)));
    if (route->rule.scope == SCOPE_PUBLIC)
        json_object_set_new(described, "security", json_array());
    json_object_set_new(described, "parameters", describe_parameters(route, components));
    if (route->body) {
        json_t *body = content("application/json", schema_reference(route->body, components));
        json_object_set_new(described, "requestBody", json_pack("{so}", "content", body));
    }
    json_object_set_new(described, "responses", describe_responses(route, components));
    return described;
}

json_t *openapi_describe(const Route *routes) {
    json_t *paths = json_object();
    json_t *components = json_object();
    for (const Route *route = routes; route->method; route++) {
        if (!json_object_get(paths, route->path))
            json_object_set_new(paths, route->path, json_object());
        g_autofree char *method = g_ascii_strdown(route->method, -1);
        json_object_set_new(json_object_get(paths, route->path), method,
                            describe_route(route, components));
    }
    /* The server's URL is relative to this document's, so that it holds under a proxy's prefix. */
    return json_pack("{ss s{ss ss} s[{ss}] s[{s[]}] so s{so s{s{ss ss}}}}", "openapi", "3.1.0",
                     "info", "title", "Belfry", "version", BELFRY_VERSION, "servers", "url", ".",
                     "security", "token", "paths", paths, "components", "schemas", components,
                     "securitySchemes", "token", "type", "http", "scheme", "bearer");
}
