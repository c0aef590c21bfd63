/* Which format of the store a definition needs, by the `since` marks of the fields that it uses. */
#include "model/fields/field.h"

typedef struct {
    GString *at; /* The path of the value in hand. */
    int format;
    char *path;
} Need;

static void need_raise(Need *need, int format) {
    if (format <= need->format)
        return;
    need->format = format;
    g_free(need->path);
    need->path = g_strdup(need->at->str);
}

static int text_format(const Field *field, const char *text) {
    for (int i = 0; field->choice_since && field->choices[i]; i++)
        if (g_str_equal(field->choices[i], text))
            return field->choice_since[i];
    return field->text_since ? field->text_since(text) : 0;
}

static void need_of_object(Need *need, const Shape *shape, const json_t *object);

static void need_of_value(Need *need, const Field *field, json_t *value) {
    size_t length = need->at->len;
    const char *key;
    json_t *item;
    if (json_is_string(value)) {
        need_raise(need, text_format(field, json_string_value(value)));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            g_string_append_printf(need->at, "[%zu]", i);
            need_of_value(need, field, json_array_get(value, i));
            g_string_truncate(need->at, length);
        }
    } else if (field->shape) {
        need_of_object(need, field->shape, value);
    } else {
        json_object_foreach(value, key, item) {
            g_string_append_printf(need->at, ".%s", key);
            need_of_value(need, field, item);
            g_string_truncate(need->at, length);
        }
    }
}

static void need_of_object(Need *need, const Shape *shape, const json_t *object) {
    size_t length = need->at->len;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        const Field *field = shape_find(shape, key);
        if (!field)
            continue;
        g_string_append(need->at, length ? "." : "");
        g_string_append(need->at, key);
        need_raise(need, field->since);
        if (field->shape || field->choice_since || field->text_since)
            need_of_value(need, field, value);
        g_string_truncate(need->at, length);
    }
}

int shape_format(const Shape *shape, const json_t *stored, char **path) {
    g_autoptr(GString) at = g_string_new(NULL);
    Need need = { .at = at, .format = 1 };
    need_of_object(&need, shape, stored);
    *path = need.path;
    return need.format;
}
