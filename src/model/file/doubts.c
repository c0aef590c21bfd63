/* Nulls and numbers where a job file wants text. Released files may hold them, so they are read as
 * "" and as the number's shortest form, with a warning. */
#include "model/fields/field.h"
#include "model/file/job_file.h"
#include "model/text/yaml.h"

enum {
    DOUBTS_MAX = 20
};

typedef struct {
    GString *path;
    GPtrArray *found; /* A path, its cause, a path, ... */
} Search;

static void note(Search *search, const char *cause) {
    if (search->found->len >= 2 * DOUBTS_MAX)
        return;
    g_ptr_array_add(search->found, g_strdup(search->path->str));
    g_ptr_array_add(search->found, g_strdup(cause));
}

static void check_number(Search *search, const json_t *value, const json_t *typed) {
    if (!json_is_real(value))
        return;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", json_real_value(value));
    if (g_strcmp0(digits, json_string_value(typed)) != 0)
        note(search, "is a number, which is rewritten as 1.10 is to 1.1; put it in quotes");
}

/* Of a list, or a value in a map. */
static void check_item(Search *search, const Field *field, const json_t *value,
                       const json_t *typed) {
    check_number(search, value, typed);
    if (!json_is_null(value) || json_is_string(typed))
        return;
    note(search, field->type == FIELD_PAIRS
                     ? "has no value, so it becomes empty text; write \"\" if that is meant, or "
                       "else put a space after the colon, and quote ~, null and text with a comma"
                     : "has no value, so it becomes empty text; write \"\" if that is meant, or "
                       "else quote ~ and null");
}

/* `typed` is the same part of yaml_read_as_typed's document, or NULL. */
static void check_field(Search *search, const Field *field, const json_t *value,
                        const json_t *typed) {
    size_t length = search->path->len;
    if (field->type == FIELD_TEXT || field->type == FIELD_NAME || field->type == FIELD_LIST)
        check_number(search, value, typed);
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_string_append_printf(search->path, "[%zu]", i);
        if (field->shape)
            check_field(search, field, json_array_get(value, i), json_array_get(typed, i));
        else if (field->flags & FIELD_SEQUENCE)
            check_item(search, field, json_array_get(value, i), json_array_get(typed, i));
        else if (field->type == FIELD_LIST) /* It refuses an empty item. */
            check_number(search, json_array_get(value, i), json_array_get(typed, i));
        g_string_truncate(search->path, length);
    }
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)value, key, member) {
        const Field *inner = field->shape ? shape_find(field->shape, key) : NULL;
        g_string_append(g_string_append(search->path, length ? "." : ""), key);
        if (inner)
            check_field(search, inner, member, json_object_get(typed, key));
        else if (field->type == FIELD_PAIRS)
            check_item(search, field, member, json_object_get(typed, key));
        g_string_truncate(search->path, length);
    }
}

static Pairs find_doubts(const json_t *written, const json_t *typed) {
    static const Field whole_file = { .type = FIELD_PART, .shape = &job_file_shape };
    g_autoptr(GString) path = g_string_new(NULL);
    Search search = { path, g_ptr_array_new() };
    check_field(&search, &whole_file, written, typed);
    g_ptr_array_add(search.found, NULL);
    return (Pairs)g_ptr_array_free(search.found, false);
}

Pairs job_file_doubts(const json_t *written, const char *text, size_t size) {
    g_auto(GStrv) suspects = find_doubts(written, NULL);
    if (!*suspects) /* Most files need no second reading. */
        return g_steal_pointer(&suspects);
    json_auto_t *typed = yaml_read_as_typed(text, size);
    return find_doubts(written, typed);
}
