/* From structs to JSON, and their release. */
#include "model/fields/field.h"
#include "model/text/size.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

static bool is_masked(const Field *field, const Writing *writing) {
    return (field->flags & FIELD_SECRET) && !(writing->view & VIEW_SECRETS);
}

static json_t *real_write(double number) {
    return number == (double)(int64_t)number ? json_integer((int64_t)number) : json_real(number);
}

json_t *field_number_write(const Field *field, int64_t number) {
    char text[DURATION_TEXT_SIZE];
    if (field->type == FIELD_DURATION)
        return json_string(duration_format(number, text));
    if (field->type == FIELD_SIZE) {
        g_autofree char *size = size_format(number);
        return json_string(size);
    }
    if (field->type == FIELD_CORES)
        return real_write((double)number / 1000);
    if (field->type == FIELD_CHOICE)
        return json_string(field->choices[field->flags & FIELD_OPTIONAL ? number - 1 : number]);
    if (field->type == FIELD_SWITCH)
        return json_boolean(number);
    if (field->type != FIELD_CHOICES)
        return json_integer(number);
    json_t *list = json_array();
    for (int i = 0; field->choices[i]; i++)
        if (number & (1 << i))
            json_array_append_new(list, json_string(field->choices[i]));
    return list;
}

static json_t *number_write(const Field *field, int64_t number, const Writing *writing) {
    bool shown = (writing->view & VIEW_DEFAULTS) && field_has_default(field);
    if (number == field->fallback && !shown && !(field->flags & (FIELD_ALWAYS | FIELD_REQUIRED)))
        return NULL;
    char text[INSTANT_TEXT_SIZE];
    if (field->type == FIELD_INSTANT)
        return json_string(instant_format_in(number, writing->zone, text));
    return field_number_write(field, number);
}

static json_t *text_write(const Field *field, const char *text, const Writing *writing) {
    if (!(writing->view & VIEW_DEFAULTS) && g_strcmp0(text, field->fallback_text) == 0)
        return NULL;
    return json_string(is_masked(field, writing) ? SECRET_MASK : text);
}

json_t *texts_to_json(const char *const *texts) {
    json_t *list = json_array();
    for (; texts && *texts; texts++)
        json_array_append_new(list, json_string(*texts));
    return list;
}

/* Whether it is just {{secret.NAME}}, perhaps after the scheme of an Authorization header. */
static bool names_a_secret(const char *value) {
    return strstr(value, "{{") &&
           g_regex_match_simple("^((Bearer|Basic|Token) )?{{ *secret\\.[\\w.-]+ *}}$", value,
                                G_REGEX_DOLLAR_ENDONLY, 0);
}

static json_t *pairs_write(const Field *field, const char *const *pairs, const Writing *writing) {
    json_t *map = json_object();
    for (; *pairs; pairs += 2) {
        bool masked =
            is_masked(field, writing) && key_sounds_secret(pairs[0]) && !names_a_secret(pairs[1]);
        json_object_set_new(map, pairs[0], json_string(masked ? SECRET_MASK : pairs[1]));
    }
    return map;
}

static json_t *numbers_write(const GArray *numbers) {
    json_t *list = json_array();
    for (unsigned i = 0; i < numbers->len; i++)
        json_array_append_new(list, json_integer(g_array_index(numbers, int32_t, i)));
    return list;
}

static json_t *parts_write(const Field *field, const GPtrArray *parts, const Writing *writing) {
    json_t *list = json_array();
    for (unsigned i = 0; i < parts->len; i++)
        json_array_append_new(list, shape_write(field->shape, parts->pdata[i], writing));
    return list;
}

static json_t *pointer_write(const Field *field, const void *pointer, const Writing *writing) {
    if (!pointer)
        return NULL;
    switch (field->type) {
    case FIELD_ZONE:
        return json_string(zone_name(pointer));
    case FIELD_LIST:
        return texts_to_json(pointer);
    case FIELD_NUMBERS:
        return numbers_write(pointer);
    case FIELD_PAIRS:
        return pairs_write(field, pointer, writing);
    case FIELD_PART:
        return shape_write(field->shape, pointer, writing);
    case FIELD_PARTS:
        return parts_write(field, pointer, writing);
    default:
        return text_write(field, pointer, writing);
    }
}

/* NULL for a field that is left out. */
static json_t *field_write(const Field *field, const void *source, const Writing *writing) {
    const void *member = field_member(field, source);
    switch (field->type) {
    case FIELD_SWITCH:
        return number_write(field, *(const bool *)member, writing);
    case FIELD_INT32:
    case FIELD_CHOICE:
    case FIELD_CHOICES:
        return number_write(field, *(const int32_t *)member, writing);
    case FIELD_INT64:
    case FIELD_CORES:
    case FIELD_DURATION:
    case FIELD_INSTANT:
    case FIELD_SIZE:
        return number_write(field, *(const int64_t *)member, writing);
    case FIELD_REAL:
        return *(const double *)member == (double)field->fallback
                   ? number_write(field, field->fallback, writing)
                   : real_write(*(const double *)member);
    case FIELD_GROUP: {
        json_auto_t *group = shape_write(field->shape, source, writing);
        return json_object_size(group) ? json_incref(group) : NULL;
    }
    default:
        return pointer_write(field, *(const void *const *)member, writing);
    }
}

json_t *shape_write(const Shape *shape, const void *source, const Writing *writing) {
    unsigned hidden =
        FIELD_ONE_TIME | FIELD_UNSTORED | (writing->view & VIEW_KEPT ? 0 : FIELD_KEPT);
    json_t *object = json_object();
    for (const Field *field = shape->fields; field->name; field++) {
        bool is_hidden = (field->flags & hidden) && !(field->flags & FIELD_STAND_IN);
        if (is_hidden || !field_in_variant(field, writing->variant))
            continue;
        json_t *value = field_write(field, source, writing);
        if (value)
            json_object_set_new_nocheck(object, field->name, value);
    }
    return object;
}

static void part_free(const Shape *shape, void *part) {
    if (part)
        shape_clear(shape, part);
    g_free(part);
}

static void field_clear(const Field *field, void *target) {
    void *member = field_member(field, target);
    switch (field->type) {
    case FIELD_TEXT:
        g_clear_pointer((char **)member, g_free);
        return;
    case FIELD_NAME:
        g_clear_pointer((char **)member, g_ref_string_release);
        return;
    case FIELD_LIST:
    case FIELD_PAIRS:
        g_clear_pointer((GStrv *)member, g_strfreev);
        return;
    case FIELD_NUMBERS:
        g_clear_pointer((GArray **)member, g_array_unref);
        return;
    case FIELD_GROUP:
        shape_clear(field->shape, target);
        return;
    case FIELD_PART:
        part_free(field->shape, g_steal_pointer((void **)member));
        return;
    case FIELD_PARTS: {
        g_autoptr(GPtrArray) parts = g_steal_pointer((GPtrArray **)member);
        for (unsigned i = 0; parts && i < parts->len; i++)
            part_free(field->shape, parts->pdata[i]);
        return;
    }
    default:
        return;
    }
}

void shape_clear(const Shape *shape, void *target) {
    for (const Field *field = shape->fields; field->name; field++)
        if (!(field->flags & (FIELD_ONE_TIME | FIELD_INTERNED)) &&
            (!field->indirect || *(void **)target))
            field_clear(field, target);
}
