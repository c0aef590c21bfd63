#include "json/json_text.h"

#include <errno.h>
#include <math.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    ESCAPE_SIZE = sizeof "\\u0000" - 1
};

G_DEFINE_QUARK(belfry_json_text_error, json_text_error)

/* The code unit of the \uXXXX at text, or -1. */
static int read_escape(const char *text) {
    if (text[0] != '\\' || text[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < ESCAPE_SIZE; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(text[i]);
    }
    return unit;
}

static bool is_high_surrogate(int unit) {
    return unit >= 0xd800 && unit <= 0xdbff;
}

static bool is_low_surrogate(int unit) {
    return unit >= 0xdc00 && unit <= 0xdfff;
}

/* Each repair_ function copies one token and returns where the next begins. */
static const char *repair_escape(GString *out, const char *text) {
    int unit = read_escape(text);
    int size = unit >= 0 ? ESCAPE_SIZE : 1 + (text[1] != '\0');
    if (is_high_surrogate(unit) && is_low_surrogate(read_escape(text + ESCAPE_SIZE))) {
        size = 2 * ESCAPE_SIZE;
    } else if (unit == 0 || is_high_surrogate(unit) || is_low_surrogate(unit)) {
        g_string_append(out, "\\ufffd");
        return text + size;
    }
    g_string_append_len(out, text, size);
    return text + size;
}

static const char *repair_string(GString *out, const char *text) {
    g_string_append_c(out, *text++);
    while (*text && *text != '"') {
        if (*text == '\\')
            text = repair_escape(out, text);
        else if ((guchar)*text < ' ')
            g_string_append_printf(out, "\\u%04x", *text++);
        else
            g_string_append_c(out, *text++);
    }
    if (*text)
        g_string_append_c(out, *text++);
    return text;
}

static bool is_unrepresentable(const char *word) {
    char *end;
    errno = 0;
    g_ascii_strtoll(word, &end, 10);
    if (!*end)
        return errno == ERANGE;
    double value = g_ascii_strtod(word, &end);
    return !*end && !isfinite(value);
}

static const char *repair_word(GString *out, const char *text) {
    size_t size = 0;
    while (g_ascii_isalnum(text[size]) || (text[size] && strchr("+-.", text[size])))
        size++;
    g_autofree char *word = g_strndup(text, size);
    const char *quote = is_unrepresentable(word) ? "\"" : "";
    g_string_append_printf(out, "%s%s%s", quote, word, quote);
    return text + size;
}

static GString *repair(const char *raw, size_t size) {
    g_autofree char *valid = g_utf8_make_valid(raw, (gssize)size);
    const char *text = valid + byte_order_mark_size(valid);
    GString *out = g_string_sized_new(size);
    while (*text) {
        if (*text == '"')
            text = repair_string(out, text);
        else if (g_ascii_isalnum(*text) || *text == '-')
            text = repair_word(out, text);
        else
            g_string_append_c(out, *text++);
    }
    return out;
}

/* Each value but the outermost follows a comma or an opening bracket. */
static size_t count_values(const char *text, size_t size) {
    size_t count = 1;
    bool in_string = false;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"')
            in_string = !in_string;
        else if (in_string)
            i += text[i] == '\\';
        else
            count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return count;
}

bool json_text_check_values(const char *text, size_t size, size_t limit, GError **error) {
    if (size < limit || count_values(text, size) <= limit)
        return true;
    g_set_error(error, JSON_TEXT_ERROR, 0, "the JSON has more than %zu values", limit);
    return false;
}

json_t *json_text_parse(const char *text, size_t size, GError **error) {
    if (!json_text_check_values(text, size, JSON_TEXT_VALUES_MAX, error))
        return NULL;
    json_error_t fault;
    json_t *value = json_loadb(text, size, JSON_DECODE_ANY, &fault);
    if (value)
        return value;
    g_autoptr(GString) repaired = repair(text, size);
    value = json_loadb(repaired->str, repaired->len, JSON_DECODE_ANY, &fault);
    if (!value) {
        g_autofree char *cause = g_utf8_make_valid(fault.text, -1);
        g_set_error(error, JSON_TEXT_ERROR, 0, "not JSON: line %d, column %d: %s", fault.line,
                    fault.column, cause);
    }
    return value;
}

static bool needs_escape(guchar byte) {
    return byte < ' ' || byte == '"' || byte == '\\';
}

static void append_escaped(GString *out, const char *text, const char *end) {
    const char *plain = text;
    for (; text < end; text++) {
        guchar byte = (guchar)*text;
        if (!needs_escape(byte))
            continue;
        g_string_append_len(out, plain, text - plain);
        plain = text + 1;
        if (byte == '\n')
            g_string_append(out, "\\n");
        else if (byte < ' ')
            g_string_append_printf(out, "\\u%04x", byte);
        else
            g_string_append_c(g_string_append_c(out, '\\'), *text);
    }
    json_text_append_raw(out, plain, end - plain);
}

static void append_repaired(GString *out, const char *text, size_t size) {
    const char *start = text, *end = text + size;
    while (text < end && (guchar)*text < 0x80 && !needs_escape(*text))
        text++; /* Most text is plain ASCII, which needs no second pass. */
    json_text_append_raw(out, start, text - start);
    for (const char *valid_end; text < end; text = valid_end + 1) {
        bool is_valid = g_utf8_validate_len(text, (gsize)(end - text), &valid_end);
        append_escaped(out, text, valid_end);
        if (!is_valid)
            g_string_append(out, REPLACEMENT);
    }
}

void json_text_append_unquoted(GString *out, const char *text) {
    append_repaired(out, text, strlen(text));
}

void json_text_append_bytes(GString *out, const char *text, size_t size) {
    g_string_append_c(out, '"');
    append_repaired(out, text, size);
    g_string_append_c(out, '"');
}

void json_text_append_string(GString *out, const char *text) {
    json_text_append_bytes(out, text ? text : "", text ? strlen(text) : 0);
}

/* A run request holds seven numbers, and printf would cost more than all the rest of it. */
void json_text_append_integer(GString *out, int64_t value) {
    char digits[sizeof "-9223372036854775808"];
    char *end = digits + sizeof digits;
    char *start = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--start = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (value < 0)
        *--start = '-';
    json_text_append_raw(out, start, end - start);
}

size_t byte_order_mark_size(const char *text) {
    return g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}
