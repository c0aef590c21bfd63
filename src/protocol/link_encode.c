/* Writes a message by its table of fields. */
#include "protocol/link_fields.h"

#include "json/json_text.h"

#include <string.h>

/* Text is written directly, since building a document first costs more than a short run does. */
static void encode(GString *out, const Field *field, const void *base);

static bool is_left_out(const Field *field, const void *base) {
    switch (field->kind) {
    case KIND_FLAG:
        return !AT(bool, base, field->offset);
    case KIND_TEXT:
        return !AT(const char *, base, field->offset) || !*AT(const char *, base, field->offset);
    case KIND_OBJECT:
    case KIND_STRINGS:
    case KIND_ARRAY:
        return !AT(json_t *, base, field->offset);
    case KIND_LIST:
        return AT(size_t, base, field->count_offset) == 0;
    default:
        return false;
    }
}

static void encode_record(GString *out, const Field *record, const void *base) {
    size_t start = g_string_append_c(out, '{')->len;
    for (const Field *field = record->fields; field->key; field++) {
        if (is_left_out(field, base))
            continue;
        if (out->len > start)
            g_string_append_c(out, ',');
        g_string_append_c(out, '"');
        json_text_append_raw(out, field->key, field->key_size);
        json_text_append_raw(out, "\":", 2);
        encode(out, field, base);
    }
    g_string_append_c(out, '}');
}

static void encode_list(GString *out, const Field *list, const void *base) {
    const char *items = AT(const char *, base, list->offset);
    g_string_append_c(out, '[');
    for (size_t i = 0; i < AT(size_t, base, list->count_offset); i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        encode(out, list->fields, items + i * list->size);
    }
    g_string_append_c(out, ']');
}

static void encode_json(GString *out, const json_t *json) {
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    g_string_append(out, text);
}

static void encode(GString *out, const Field *field, const void *base) {
    char real[G_ASCII_DTOSTR_BUF_SIZE];
    switch (field->kind) {
    case KIND_NUMBER:
        json_text_append_integer(out, AT(int64_t, base, field->offset));
        break;
    case KIND_REAL:
        g_string_append(out, g_ascii_dtostr(real, sizeof real, AT(double, base, field->offset)));
        break;
    case KIND_FLAG:
        g_string_append(out, "true");
        break;
    case KIND_TEXT:
        json_text_append_string(out, AT(const char *, base, field->offset));
        break;
    case KIND_WORD:
        json_text_append_string(out, field->words[AT(unsigned, base, field->offset)]);
        break;
    case KIND_OBJECT:
    case KIND_STRINGS:
    case KIND_ARRAY:
        encode_json(out, AT(json_t *, base, field->offset));
        break;
    case KIND_RECORD:
        encode_record(out, field, base);
        break;
    case KIND_LIST:
        encode_list(out, field, base);
        break;
    }
}

char *link_fields_encode(const Field *message, const void *base) {
    GString *out = g_string_new(NULL);
    encode(out, message, base);
    size_t size = out->len + 1;
    return g_realloc(g_string_free(out, false), size); /* A report may be kept for long. */
}
