#include "api/routes/schema.h"

#include "model/fields/field.h"

#define INTEGER_MAX (INT64_C(1) << 53)

static const struct {
    const char *json_type, *format, *noun;
    unsigned accepts; /* Bit n stands for the json_type n. */
} types[] = {
    [TYPE_TEXT] = { "string", NULL, "text", 1U << JSON_STRING },
    [TYPE_TIME] = { "string", "instant", "a time, as text", 1U << JSON_STRING },
    [TYPE_DURATION] = { "string", "time-span", "a duration such as \"1h\"", 1U << JSON_STRING },
    [TYPE_INTEGER] = { "integer", NULL, "a whole number", 1U << JSON_INTEGER },
    [TYPE_NUMBER] = { "number", NULL, "a number", 1U << JSON_INTEGER | 1U << JSON_REAL },
    [TYPE_BOOLEAN] = { "boolean", NULL, "true or false", 1U << JSON_TRUE | 1U << JSON_FALSE },
    [TYPE_OBJECT] = { "object", NULL, "an object", 1U << JSON_OBJECT },
    [TYPE_ANY] = { NULL, NULL, NULL, ~0U },
};

static const Member *find_member(const Schema *schema, const char *name) {
    for (const Member *member = schema ? schema->members : NULL; member && member->name; member++)
        if (g_str_equal(member->name, name))
            return member;
    return NULL;
}

static bool check_text(const Member *member, const json_t *value, GError **error) {
    int64_t max = member->max ? member->max : MEMBER_TEXT_MAX;
    if ((int64_t)json_string_length(value) > max)
        return error_set(error, BELFRY_ERROR_INVALID, "is longer than %" PRId64 " bytes", max);
    if ((int64_t)json_string_length(value) < member->min)
        return error_set(error, BELFRY_ERROR_INVALID, "is shorter than %" PRId64 " bytes",
                         member->min);
    if (!member->choices)
        return true;
    g_auto(GStrv) choices = g_strsplit(member->choices, " ", -1);
    if (g_strv_contains((const char *const *)choices, json_string_value(value)))
        return true;
    g_autofree char *listed = g_strjoinv(", ", choices);
    return error_set(error, BELFRY_ERROR_INVALID, "'%s' is not one of %s", json_string_value(value),
                     listed);
}

static bool check_one(const Member *member, json_t *value, GError **error) {
    if (!(types[member->type].accepts & 1U << json_typeof(value)))
        return error_set(error, BELFRY_ERROR_INVALID, "must be %s", types[member->type].noun);
    if (member->type == TYPE_ANY)
        return true;
    if (json_is_string(value))
        return check_text(member, value, error);
    int64_t max = member->max ? member->max : INTEGER_MAX;
    if (json_is_integer(value) &&
        (json_integer_value(value) < member->min || json_integer_value(value) > max))
        return error_set(error, BELFRY_ERROR_INVALID, "must be from %" PRId64 " to %" PRId64,
                         member->min, max);
    return !member->schema || schema_check(member->schema, value, error);
}

static bool check_member(const Member *member, json_t *value, GError **error) {
    if (!member->list && !member->map)
        return check_one(member, value, error);
    if (member->list ? !json_is_array(value) : !json_is_object(value))
        return error_set(error, BELFRY_ERROR_INVALID, "must be %s",
                         member->list ? "a list" : "an object");
    if (json_array_size(value) + json_object_size(value) > MEMBER_ITEMS_MAX)
        return error_set(error, BELFRY_ERROR_INVALID, "has more than %d items", MEMBER_ITEMS_MAX);
    size_t index = 0;
    const char *key = NULL;
    json_t *item = NULL;
    json_array_foreach(value, index, item) {
        if (!check_one(member, item, error))
            return error_at(error, "[%zu]", index);
    }
    json_object_foreach(value, key, item) {
        if (!check_one(member, item, error))
            return error_at(error, "%.64s", key);
    }
    return true;
}

static bool refuse_unknown(const Schema *schema, const char *key, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Member *member = schema ? schema->members : NULL; member && member->name; member++)
        g_ptr_array_add(names, (void *)member->name);
    g_ptr_array_add(names, NULL);
    g_autofree char *shown = g_strndup(key, 64);
    const char *nearest = name_nearest(shown, (const char *const *)names->pdata);
    if (nearest)
        return error_set_at(error, shown, "unknown key; did you mean '%s'?", nearest);
    return error_set_at(error, shown, "unknown key");
}

bool schema_check(const Schema *schema, json_t *object, GError **error) {
    if (schema && schema->fields)
        return true;
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(object, next, key, value) {
        const Member *member = find_member(schema, key);
        if (!member)
            return refuse_unknown(schema, key, error);
        if (json_is_null(value))
            json_object_del(object, member->name);
        else if (!check_member(member, value, error))
            return error_at(error, "%s", key);
    }
    for (const Member *member = schema ? schema->members : NULL; member && member->name; member++)
        if (member->required && !json_object_get(object, member->name))
            return error_set_at(error, member->name, "is required");
    return true;
}

/* What does not parse stays text, for schema_check to refuse. */
static json_t *typed_value(const Member *member, const char *text) {
    if (member && !*text)
        return json_null();
    gint64 number = 0;
    if (member && member->type == TYPE_INTEGER &&
        g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL))
        return json_integer(number);
    if (member && member->type == TYPE_BOOLEAN &&
        (g_str_equal(text, "true") || g_str_equal(text, "false")))
        return json_boolean(g_str_equal(text, "true"));
    return json_string(text);
}

json_t *schema_read_query(const Schema *schema, const char *const *pairs) {
    json_t *query = json_object();
    for (; pairs && pairs[0]; pairs += 2)
        if (!json_object_get(query, pairs[0]))
            json_object_set_new(query, pairs[0],
                                typed_value(find_member(schema, pairs[0]), pairs[1]));
    return query;
}

static json_t *describe_one(const Member *member, json_t *components) {
    if (member->schema)
        return schema_reference(member->schema, components);
    json_t *described = json_pack("{ss* ss*}", "type", types[member->type].json_type, "format",
                                  types[member->type].format);
    bool is_text = member->type == TYPE_TEXT;
    if (member->min)
        json_object_set_new(described, is_text ? "minLength" : "minimum",
                            json_integer(member->min));
    if (member->max)
        json_object_set_new(described, is_text ? "maxLength" : "maximum",
                            json_integer(member->max));
    if (member->choices) {
        g_auto(GStrv) choices = g_strsplit(member->choices, " ", -1);
        json_object_set_new(described, "enum", texts_to_json((const char *const *)choices));
    }
    return described;
}

json_t *member_describe(const Member *member, json_t *components) {
    json_t *described = describe_one(member, components);
    if (member->list)
        described = json_pack("{ss so}", "type", "array", "items", described);
    if (member->map)
        described = json_pack("{ss so}", "type", "object", "additionalProperties", described);
    if (member->help)
        json_object_set_new(described, "description", json_string(member->help));
    return described;
}

static void describe_members(const Schema *schema, json_t *described, json_t *components) {
    json_t *required = json_array();
    for (const Member *member = schema->members; member && member->name; member++) {
        json_t *properties = json_object_get(described, "properties");
        if (!json_object_get(properties, member->name))
            json_object_set_new(properties, member->name, member_describe(member, components));
        if (member->required)
            json_array_append_new(required, json_string(member->name));
    }
    json_object_set_new(described, "required", required);
}

json_t *schema_reference(const Schema *schema, json_t *components) {
    if (!json_object_get(components, schema->name)) {
        json_t *described = schema->fields ? schema->fields()
                                           : json_pack("{ss s{} sb}", "type", "object",
                                                       "properties", "additionalProperties", false);
        json_object_set_new(components, schema->name, described);
        describe_members(schema, described, components);
    }
    return json_pack("{ss+}", "$ref", "#/components/schemas/", schema->name);
}
