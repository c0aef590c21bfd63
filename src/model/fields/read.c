/* From JSON to structs. YAML and flags give text, so text is taken for any scalar. */
#include <inttypes.h>

#include "model/fields/field.h"
#include "model/text/intern.h"
#include "model/text/size.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

#define refuse(error, ...) error_set((error), BELFRY_ERROR_INVALID, __VA_ARGS__)

/* The text of a scalar, which may lie in `digits`. */
typedef struct {
    const char *text;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
} Scalar;

static bool scalar_read(const json_t *value, Scalar *out, GError **error) {
    out->text = out->digits;
    out->digits[0] = '\0';
    if (json_is_string(value))
        out->text = json_string_value(value);
    else if (json_is_boolean(value))
        out->text = json_is_true(value) ? "true" : "false";
    else if (json_is_integer(value))
        g_snprintf(out->digits, sizeof out->digits, "%lld", json_integer_value(value));
    else if (json_is_real(value))
        g_ascii_formatd(out->digits, sizeof out->digits, "%.15g", json_real_value(value));
    else if (json_is_array(value))
        return refuse(error, "must be one value, not a list");
    else if (json_is_object(value))
        return refuse(error, "must be one value, not a map; put text that starts with { in quotes");
    if (json_is_string(value) && strlen(out->text) != json_string_length(value))
        return refuse(error, "holds a NUL character");
    return true;
}

static bool text_check(const Field *field, const char *text, GError **error) {
    size_t size = strlen(text);
    if (size > (size_t)field->max)
        return refuse(error, "has %zu bytes; the limit is %" PRId64, size, field->max);
    if (!(field->flags & FIELD_LINES))
        for (const char *c = text; *c; c++)
            if (g_ascii_iscntrl(*c) && *c != '\t')
                return refuse(error, "must be one line, with no control characters");
    return true;
}

static bool text_read(const Field *field, const json_t *value, const Reading *reading, Scalar *out,
                      GError **error) {
    if (!scalar_read(value, out, error))
        return false;
    return reading->stored || (text_check(field, out->text, error) &&
                               (!field->check || field->check(out->text, error)));
}

static char *limit_text(const Field *field, int64_t limit) {
    char text[DURATION_TEXT_SIZE];
    if (field->type == FIELD_DURATION)
        return g_strdup(duration_format(limit, text));
    if (field->type == FIELD_SIZE)
        return size_format(limit);
    if (field->type == FIELD_CORES)
        return g_strdup(g_ascii_formatd(text, sizeof text, "%g", (double)limit / 1000));
    return g_strdup_printf("%" PRId64, limit);
}

static bool range_check(const Field *field, double number, GError **error) {
    if (!field->max || (number >= (double)field->min && number <= (double)field->max))
        return true;
    g_autofree char *min = limit_text(field, field->min);
    g_autofree char *max = limit_text(field, field->max);
    return refuse(error, "must be from %s to %s", min, max);
}

static bool real_parse(const char *text, double *out, GError **error) {
    char *end;
    *out = g_ascii_strtod(text, &end);
    return (end != text && !*end) || refuse(error, "'%.40s' is not a number", text);
}

static bool number_parse(const Field *field, const char *text, const Reading *reading, int64_t *out,
                         GError **error) {
    double cores;
    switch (field->type) {
    case FIELD_DURATION:
        return duration_parse(text, out, error);
    case FIELD_INSTANT:
        return instant_parse(text, reading->zone, out, error);
    case FIELD_SIZE:
        return size_parse(text, out, error);
    case FIELD_CORES:
        if (!real_parse(text, &cores, error) || !range_check(field, cores * 1000, error))
            return false;
        *out = (int64_t)(cores * 1000 + 0.5);
        return true;
    default:
        return g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, out, NULL) ||
               refuse(error, "'%.40s' is not a whole number", text);
    }
}

static bool number_read(const Field *field, const json_t *value, const Reading *reading,
                        int64_t *out, GError **error) {
    Scalar scalar;
    if (json_is_integer(value) && (field->type == FIELD_INT32 || field->type == FIELD_INT64))
        *out = json_integer_value(value);
    else if (!scalar_read(value, &scalar, error) ||
             !number_parse(field, scalar.text, reading, out, error))
        return false;
    return reading->stored || range_check(field, (double)*out, error);
}

static bool word_read(const Field *field, const json_t *value, void *member, GError **error) {
    Scalar scalar;
    if (!scalar_read(value, &scalar, error))
        return false;
    switch (field->type) {
    case FIELD_SWITCH:
        return switch_parse(scalar.text, member, error);
    case FIELD_REAL:
        return real_parse(scalar.text, member, error) &&
               range_check(field, *(double *)member, error);
    case FIELD_ZONE:
        *(const Zone **)member = zone_find(scalar.text, error);
        return *(const Zone **)member;
    default:
        if (!choice_parse(scalar.text, field->choices, member, error))
            return false;
        *(int *)member += (field->flags & FIELD_OPTIONAL) != 0;
        return true;
    }
}

static bool count_check(const Field *field, size_t count, GError **error) {
    return !field->max_items || count <= field->max_items ||
           refuse(error, "has %zu items; the limit is %zu", count, field->max_items);
}

static json_t *items_of(const Field *field, json_t *value, const json_t *owner, GError **error) {
    if (json_is_array(value))
        return count_check(field, json_array_size(value), error) ? json_incref(value) : NULL;
    if (field->from_text && json_is_string(value))
        return field->from_text(json_string_value(value), owner, error);
    if (json_is_object(value) || (field->flags & FIELD_SEQUENCE)) {
        refuse(error, "must be a list, such as [a, b]");
        return NULL;
    }
    return json_pack("[O]", value);
}

static bool list_read(const Field *field, const json_t *items, const Reading *reading, GStrv *out,
                      GError **error) {
    size_t count = json_array_size(items);
    if (count == 0 && !(field->flags & FIELD_MAY_BE_EMPTY))
        return true;
    *out = g_new0(char *, count + 1);
    bool is_set = !reading->stored && !(field->flags & FIELD_SEQUENCE);
    g_autoptr(GHashTable) seen = is_set ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (size_t i = 0; i < count; i++) {
        Scalar item;
        if (!text_read(field, json_array_get(items, i), reading, &item, error))
            return error_at(error, "[%zu]", i);
        (*out)[i] = g_strdup(item.text);
        if (is_set && (!*item.text || !g_hash_table_add(seen, (*out)[i]))) {
            refuse(error, *item.text ? "is listed twice" : "is empty");
            return error_at(error, "[%zu]", i);
        }
    }
    return true;
}

static int compare_numbers(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static bool item_read(const Field *field, const json_t *item, const Reading *reading, void *member,
                      GError **error) {
    if (field->type == FIELD_CHOICES) {
        int index = 0;
        if (!word_read(field, item, &index, error))
            return false;
        *(unsigned *)member |= 1U << index;
        return true;
    }
    if (field->type == FIELD_NUMBERS) {
        int64_t number;
        if (!number_read(field, item, reading, &number, error))
            return false;
        g_array_append_vals(*(GArray **)member, &(int32_t){ (int32_t)number }, 1);
        return true;
    }
    void *part = g_malloc0(field->shape->size);
    g_ptr_array_add(*(GPtrArray **)member, part);
    return shape_read(field->shape, item, reading, part, error);
}

static bool items_read(const Field *field, json_t *value, const json_t *owner,
                       const Reading *reading, void *member, GError **error) {
    json_auto_t *items = items_of(field, value, owner, error);
    if (!items)
        return false;
    if (field->type == FIELD_LIST)
        return list_read(field, items, reading, member, error);
    if (field->type == FIELD_CHOICES)
        *(unsigned *)member = 0;
    if (json_array_size(items) == 0)
        return true;
    if (field->type == FIELD_NUMBERS)
        *(GArray **)member = g_array_new(false, false, sizeof(int32_t));
    if (field->type == FIELD_PARTS)
        *(GPtrArray **)member = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(items); i++)
        if (!item_read(field, json_array_get(items, i), reading, member, error))
            return error_at(error, "[%zu]", i);
    if (field->type == FIELD_NUMBERS)
        g_array_sort(*(GArray **)member, compare_numbers);
    return true;
}

static bool key_check(const Field *field, const char *key, GError **error) {
    static const Field rules = { .max = NAME_BYTES_MAX };
    if (!*key)
        return refuse(error, "has an empty key");
    if (!text_check(&rules, key, error)) {
        g_prefix_error(error, "a key ");
        return false;
    }
    return !field->check || field->check(key, error);
}

static bool pairs_read(const Field *field, json_t *map, const Reading *reading, Pairs *out,
                       GError **error) {
    if (!json_is_object(map))
        return refuse(error, "must be a map, such as {key: value}");
    if (!count_check(field, json_object_size(map), error))
        return false;
    if (json_object_size(map) == 0)
        return true;
    char **next = *out = g_new0(char *, 2 * json_object_size(map) + 1);
    const char *key;
    json_t *value;
    json_object_foreach(map, key, value) {
        Scalar scalar;
        if (!reading->stored && !key_check(field, key, error))
            return false;
        if (!scalar_read(value, &scalar, error) ||
            (!reading->stored && !text_check(field, scalar.text, error)))
            return error_at(error, "%s", key);
        *next++ = g_strdup(key);
        *next++ = g_strdup(scalar.text);
    }
    return true;
}

static char *text_keep(const Field *field, const char *text) {
    if (field->flags & FIELD_INTERNED)
        return (char *)text_intern(text);
    return field->type == FIELD_NAME ? g_ref_string_new(text) : g_strdup(text);
}

static bool field_read(const Field *field, json_t *value, const json_t *owner,
                       const Reading *reading, void *target, GError **error) {
    void *member = field_member(field, target);
    Scalar scalar;
    int64_t number = 0;
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_NAME:
        if (!text_read(field, value, reading, &scalar, error))
            return false;
        if (!(field->flags & FIELD_ONE_TIME))
            *(char **)member = text_keep(field, scalar.text);
        return true;
    case FIELD_INT32:
        if (!number_read(field, value, reading, &number, error))
            return false;
        *(int32_t *)member = (int32_t)number;
        return true;
    case FIELD_INT64:
    case FIELD_CORES:
    case FIELD_DURATION:
    case FIELD_INSTANT:
    case FIELD_SIZE:
        return number_read(field, value, reading, member, error);
    case FIELD_SWITCH:
    case FIELD_REAL:
    case FIELD_ZONE:
    case FIELD_CHOICE:
        return word_read(field, value, member, error);
    case FIELD_CHOICES:
    case FIELD_LIST:
    case FIELD_NUMBERS:
    case FIELD_PARTS:
        return items_read(field, value, owner, reading, member, error);
    case FIELD_PAIRS:
        return pairs_read(field, value, reading, member, error);
    case FIELD_GROUP:
        return shape_read(field->shape, value, reading, target, error);
    case FIELD_PART:
        *(void **)member = g_malloc0(field->shape->size);
        return shape_read(field->shape, value, reading, *(void **)member, error);
    }
    g_assert_not_reached();
}

static void number_fall_back(const Field *field, void *member) {
    if (field->type == FIELD_REAL)
        *(double *)member = (double)field->fallback;
    else if (field->type == FIELD_INT32 || field->type == FIELD_CHOICES)
        *(int32_t *)member = (int32_t)field->fallback;
    else
        *(int64_t *)member = field->fallback;
}

static bool is_blank(const json_t *value) {
    return !value || json_is_null(value) || (json_is_string(value) && !json_string_length(value));
}

json_t *written_value(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return is_blank(value) ? NULL : value;
}

const Field *shape_find(const Shape *shape, const char *name) {
    for (const Field *field = shape->fields; field->name; field++)
        if (field->name[0] == name[0] && g_str_equal(field->name, name))
            return field;
    return NULL;
}

static bool refuse_key(const Shape *shape, const char *key, GError **error) {
    const Field *kept = shape_find(shape, key);
    if (kept && (kept->flags & FIELD_STAND_IN))
        return error_set_at(error, key,
                            "this is only what a node could read of the definition, and saving it "
                            "would lose the rest; give the whole definition, without this field");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Field *field = shape->fields; field->name; field++)
        if (!(field->flags & FIELD_KEPT))
            g_ptr_array_add(names, (char *)field->name);
    g_ptr_array_add(names, NULL);
    const char *near = name_nearest(key, (const char *const *)names->pdata);
    if (near)
        refuse(error, "unknown field; did you mean '%s'?", near);
    else
        refuse(error, "unknown field");
    g_autofree char *shown = g_utf8_make_valid(key, MIN((gssize)strlen(key), NAME_BYTES_MAX));
    return error_at(error, "%s", shown);
}

bool shape_check_keys(const Shape *shape, const json_t *json, GError **error) {
    if (!json_is_object(json))
        return refuse(error, "must be a map of fields");
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)json, key, value) {
        const Field *field = shape_find(shape, key);
        if (!field || (field->flags & FIELD_KEPT))
            return refuse_key(shape, key, error);
    }
    return true;
}

bool shape_read(const Shape *shape, const json_t *json, const Reading *reading, void *target,
                GError **error) {
    if (!json_is_object(json))
        return refuse(error, "must be a map of fields");
    for (const Field *field = shape->fields; field->name; field++)
        if (field->fallback)
            number_fall_back(field, field_member(field, target));

    /* This walks the keys and not the fields, since a definition has few of the many fields. */
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)json, key, value) {
        const Field *field = shape_find(shape, key);
        if (!field || ((field->flags & FIELD_KEPT) && !reading->stored))
            return refuse_key(shape, key, error);
        if ((field->flags & FIELD_GUARD) && !json_is_object(value))
            return error_set_at(error, key, "write {} to turn it on, or leave it out");
        if (!is_blank(value) && !field_read(field, value, json, reading, target, error))
            return error_at(error, "%s", key);
    }

    for (const Field *field = shape->fields; field->name; field++) {
        if ((field->flags & FIELD_REQUIRED) && !written_value(json, field->name))
            return error_set_at(error, field->name, "is required");
        if (field->fallback_text && !*(char **)field_member(field, target))
            *(char **)field_member(field, target) = text_keep(field, field->fallback_text);
    }
    return true;
}

bool shape_check_variant(const Shape *shape, const json_t *json, unsigned variant, const char *what,
                         GError **error) {
    for (const Field *field = shape->fields; field->name; field++)
        if (!field_in_variant(field, variant) && written_value(json, field->name))
            return error_set_at(error, field->name, "does not apply to %s", what);
    return true;
}
