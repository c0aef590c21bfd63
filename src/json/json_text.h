/* json_text.h: JSON as it travels: read forgivingly, written fast. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define JSON_TEXT_ERROR (json_text_error_quark())
GQuark json_text_error_quark(void);

/* In one message. Jansson spends up to 250 bytes on a value that takes 3 to write. */
enum {
    JSON_TEXT_VALUES_MAX = 500000
};

/* Refuses a text with more values than the limit, without parsing it. */
bool json_text_check_values(const char *text, size_t size, size_t limit, GError **error);

/* Parses any JSON value within JSON_TEXT_VALUES_MAX. What Jansson alone would refuse is repaired
 * first: NULs, lone surrogates and broken UTF-8 become U+FFFD, raw control characters in strings
 * are escaped, and NaN, Infinity and numbers out of range become strings. So every string is valid
 * UTF-8 with no NUL. The caller owns the result; an error gives the line, the column and the cause.
 */
json_t *json_text_parse(const char *text, size_t size, GError **error);

/* NULL unless the object has text at that key. */
static inline const char *json_text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* The size of the UTF-8 byte order mark that a text starts with, or 0. */
size_t byte_order_mark_size(const char *text);

/* Appends a quoted string. NULL gives "". Broken UTF-8 and NULs become U+FFFD. */
void json_text_append_string(GString *out, const char *text);
void json_text_append_bytes(GString *out, const char *text, size_t size);
void json_text_append_unquoted(GString *out, const char *text); /* A part of such a string. */
void json_text_append_integer(GString *out, int64_t value);

/* As g_string_append_len, which GLib inlines only from 2.76. A message is many short pieces. */
static inline void json_text_append_raw(GString *out, const char *text, size_t size) {
    if (out->len + size >= out->allocated_len) {
        g_string_append_len(out, text, (gssize)size);
        return;
    }
    memcpy(out->str + out->len, text, size);
    out->len += size;
    out->str[out->len] = '\0';
}
