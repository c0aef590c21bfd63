#include "model/fields/field.h"

static json_t *names_schema(const char *const *names) {
    return json_pack("{ss so}", "type", "string", "enum", texts_to_json(names));
}

static json_t *text_schema(const Field *field, const ReviseContext *context) {
    if (context && context->routes && g_str_equal(field->name, "route"))
        return names_schema(context->routes);
    if (context && context->strategies && g_str_equal(field->name, "strategy"))
        return names_schema(context->strategies);
    bool secret = field->type == FIELD_TEXT && (field->flags & FIELD_SECRET);
    return json_pack("{ss sI ss*}", "type", "string", "maxLength", (json_int_t)field->max, "format",
                     secret ? "password" : NULL);
}

static json_t *number_schema(const Field *field, const char *type) {
    return json_pack("{ss so so}", "type", type, "minimum", field_number_write(field, field->min),
                     "maximum", field_number_write(field, field->max));
}

/* JSON Schema has no words for the limits of such text. */
static json_t *measure_schema(const Field *field, const char *format) {
    return json_pack("{ss ss so so}", "type", "string", "format", format, "x-minimum",
                     field_number_write(field, field->min), "x-maximum",
                     field_number_write(field, field->max));
}

static json_t *list_schema(const Field *field, json_t *items) {
    bool takes_text =
        field->from_text || (field->type == FIELD_LIST && !(field->flags & FIELD_SEQUENCE));
    return json_pack("{so so sI}", "type",
                     takes_text ? json_pack("[ss]", "array", "string") : json_string("array"),
                     "items", items, "maxItems", (json_int_t)field->max_items);
}

static json_t *type_schema(const Field *field, const ReviseContext *context) {
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_NAME:
        return text_schema(field, context);
    case FIELD_SWITCH:
        return json_pack("{ss}", "type", "boolean");
    case FIELD_INT32:
    case FIELD_INT64:
        return number_schema(field, "integer");
    case FIELD_REAL:
    case FIELD_CORES:
        return number_schema(field, "number");
    case FIELD_DURATION:
        return measure_schema(field, "time-span");
    case FIELD_SIZE:
        return measure_schema(field, "size");
    case FIELD_INSTANT:
        return json_pack("{ss ss}", "type", "string", "format", "instant");
    case FIELD_ZONE:
        return json_pack("{ss ss}", "type", "string", "format", "zone");
    case FIELD_CHOICE:
        return names_schema(field->choices);
    case FIELD_CHOICES:
        return list_schema(field, names_schema(field->choices));
    case FIELD_LIST:
        return list_schema(field, text_schema(field, context));
    case FIELD_NUMBERS:
        return list_schema(field, number_schema(field, "integer"));
    case FIELD_PAIRS:
        return json_pack("{ss so sI}", "type", "object", "additionalProperties",
                         text_schema(field, context), "maxProperties",
                         (json_int_t)field->max_items);
    case FIELD_GROUP:
    case FIELD_PART:
        return shape_schema(field->shape, context);
    case FIELD_PARTS:
        return list_schema(field, shape_schema(field->shape, context));
    }
    g_assert_not_reached();
}

json_t *shape_schema(const Shape *shape, const ReviseContext *context) {
    json_t *properties = json_object(), *required = json_array();
    for (const Field *field = shape->fields; field->name; field++) {
        if ((field->flags & FIELD_KEPT) ||
            !field_in_variant(field, shape->variants ? shape->variants : VARIANTS_ALL))
            continue;
        json_t *schema = type_schema(field, context);
        json_object_set_new(schema, "description", json_string(field->help));
        if (field->flags & FIELD_REQUIRED)
            json_array_append_new(required, json_string(field->name));
        else if (field->fallback_text)
            json_object_set_new(schema, "default", json_string(field->fallback_text));
        else if (field_has_default(field))
            json_object_set_new(schema, "default", field_number_write(field, field->fallback));
        json_object_set_new(properties, field->name, schema);
    }
    return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}
