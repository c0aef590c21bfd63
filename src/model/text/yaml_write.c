#include <stdlib.h>
#include <yaml.h>

#include "model/text/yaml.h"

enum {
    FLOW_ITEMS_MAX = 12
};

static int append(void *out, unsigned char *bytes, size_t size) {
    g_string_append_len(out, (const char *)bytes, (gssize)size);
    return 1;
}

/* Whether some reader of YAML would take it, unquoted, for anything but text. */
static bool needs_quotes(const char *text) {
    static const char *const words[] = { "~",  "null", "true", "false", "yes", "no",
                                         "on", "off",  "y",    "n",     "=",   "<<" };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    bool numeric_start = strchr("0123456789+-.", *text);
    bool duration_or_size = g_ascii_isdigit(*text) && !text[strspn(text, "0123456789wdhmsKMGTB")] &&
                            g_ascii_isalpha(text[strlen(text) - 1]);
    return numeric_start && !duration_or_size;
}

static void scalar_emit(yaml_emitter_t *emitter, const char *text, yaml_scalar_style_t style) {
    yaml_event_t event;
    yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, true, true,
                                 style);
    yaml_emitter_emit(emitter, &event);
}

static void text_emit(yaml_emitter_t *emitter, const char *text) {
    yaml_scalar_style_t style = YAML_ANY_SCALAR_STYLE;
    if (strchr(text, '\n'))
        style = YAML_LITERAL_SCALAR_STYLE;
    else if (needs_quotes(text))
        style = YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    scalar_emit(emitter, text, style);
}

static bool fits_a_line(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (i >= FLOW_ITEMS_MAX || json_is_object(item) || json_is_array(item) ||
            (json_is_string(item) && strchr(json_string_value(item), '\n')))
            return false;
    }
    return true;
}

static void value_emit(yaml_emitter_t *emitter, json_t *value) {
    yaml_event_t event;
    if (json_is_object(value)) {
        yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE);
        yaml_emitter_emit(emitter, &event);
        const char *key;
        json_t *item;
        json_object_foreach(value, key, item) {
            text_emit(emitter, key);
            value_emit(emitter, item);
        }
        yaml_mapping_end_event_initialize(&event);
        yaml_emitter_emit(emitter, &event);
    } else if (json_is_array(value)) {
        yaml_sequence_start_event_initialize(&event, NULL, NULL, true,
                                             fits_a_line(value) ? YAML_FLOW_SEQUENCE_STYLE
                                                                : YAML_BLOCK_SEQUENCE_STYLE);
        yaml_emitter_emit(emitter, &event);
        for (size_t i = 0; i < json_array_size(value); i++)
            value_emit(emitter, json_array_get(value, i));
        yaml_sequence_end_event_initialize(&event);
        yaml_emitter_emit(emitter, &event);
    } else if (json_is_string(value)) {
        text_emit(emitter, json_string_value(value));
    } else {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        scalar_emit(emitter, text, YAML_PLAIN_SCALAR_STYLE);
    }
}

char *yaml_write(const json_t *value) {
    GString *out = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append, out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);

    yaml_event_t event;
    yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING);
    yaml_emitter_emit(&emitter, &event);
    yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true);
    yaml_emitter_emit(&emitter, &event);
    value_emit(&emitter, (json_t *)value);
    yaml_document_end_event_initialize(&event, true);
    yaml_emitter_emit(&emitter, &event);
    yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
    return g_string_free(out, false);
}
