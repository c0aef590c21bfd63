/* Checks a value that Jansson has read against its field, and stores it. */
#include "protocol/link_fields.h"

G_DEFINE_QUARK(link_error, link_error)

/* An error starts with ": ", and each caller puts its part of the path before it. */
#define REFUSE(error, ...) (g_set_error(error, LINK_ERROR, LINK_ERROR_INVALID, __VA_ARGS__), false)

static bool decode_number(const Field *field, json_t *value, void *base, GError **error) {
    bool whole = field->kind == KIND_NUMBER;
    double number = json_number_value(value);
    if (!(whole ? json_is_integer(value) : json_is_number(value)) || number < 0 ||
        number > (double)field->limit)
        return REFUSE(error, ": must be a %snumber from 0 to %" G_GINT64_FORMAT,
                      whole ? "whole " : "", field->limit);
    if (whole)
        AT(int64_t, base, field->offset) = json_integer_value(value);
    else
        AT(double, base, field->offset) = number;
    return true;
}

static bool decode_text(const Field *field, json_t *value, void *base, GError **error) {
    if (!json_is_string(value) || json_string_length(value) > (size_t)field->limit)
        return REFUSE(error, ": must be text of at most %" G_GINT64_FORMAT " bytes", field->limit);
    if (field->required && json_string_length(value) == 0)
        return REFUSE(error, ": must not be empty");
    AT(const char *, base, field->offset) = json_string_value(value);
    return true;
}

static bool decode_word(const Field *field, json_t *value, void *base, GError **error) {
    for (unsigned i = 0; field->words[i]; i++)
        if (g_strcmp0(field->words[i], json_string_value(value)) == 0) {
            AT(unsigned, base, field->offset) = i;
            return true;
        }
    g_autofree char *words = g_strjoinv(", ", (char **)field->words);
    return REFUSE(error, ": must be one of %s", words);
}

static bool check_array(const Field *field, json_t *value, GError **error) {
    if (!json_is_array(value) || json_array_size(value) > (size_t)field->limit)
        return REFUSE(error, ": must be a list of at most %" G_GINT64_FORMAT " entries",
                      field->limit);
    return true;
}

static bool check_object(const Field *field, json_t *value, GError **error) {
    if (!json_is_object(value) || json_object_size(value) > (size_t)field->limit)
        return REFUSE(error, ": must be an object of at most %" G_GINT64_FORMAT " entries",
                      field->limit);
    const char *key;
    json_t *entry;
    json_object_foreach(value, key, entry)
        if (field->kind == KIND_STRINGS && !json_is_string(entry))
            return REFUSE(error, ".%.64s: must be text", key);
    return true;
}

static bool decode_record(const Field *record, json_t *object, void *base, GError **error) {
    if (!json_is_object(object))
        return REFUSE(error, ": must be an object");
    for (const Field *field = record->fields; field->key; field++) {
        json_t *value = json_object_get(object, field->key);
        if (value && !json_is_null(value)) {
            if (link_fields_decode_value(field, value, base, error))
                continue;
            g_prefix_error(error, ".%s", field->key);
            return false;
        }
        if (field->required)
            return REFUSE(error, ".%s: is required", field->key);
        if (field->kind == KIND_TEXT)
            AT(const char *, base, field->offset) = "";
    }
    return true;
}

static bool decode_list(const Field *list, json_t *array, void *base, GError **error) {
    if (!check_array(list, array, error))
        return false;
    size_t count = json_array_size(array);
    char *items = g_malloc0_n(count, list->size);
    AT(char *, base, list->offset) = items;
    AT(size_t, base, list->count_offset) = count;
    for (size_t i = 0; i < count; i++)
        if (!link_fields_decode_value(list->fields, json_array_get(array, i),
                                      items + i * list->size, error)) {
            g_prefix_error(error, "[%zu]", i);
            return false;
        }
    return true;
}

bool link_fields_decode_value(const Field *field, json_t *value, void *base, GError **error) {
    switch (field->kind) {
    case KIND_NUMBER:
    case KIND_REAL:
        return decode_number(field, value, base, error);
    case KIND_FLAG:
        AT(bool, base, field->offset) = json_is_true(value);
        return json_is_boolean(value) || REFUSE(error, ": must be true or false");
    case KIND_TEXT:
        return decode_text(field, value, base, error);
    case KIND_WORD:
        return decode_word(field, value, base, error);
    case KIND_OBJECT:
    case KIND_STRINGS:
        AT(json_t *, base, field->offset) = value;
        return check_object(field, value, error);
    case KIND_ARRAY:
        AT(json_t *, base, field->offset) = value;
        return check_array(field, value, error);
    case KIND_RECORD:
        return decode_record(field, value, base, error);
    case KIND_LIST:
        return decode_list(field, value, base, error);
    }
    g_assert_not_reached();
}
