#include "model/app/mask.h"

#include "model/fields/definition.h"

enum {
    LINE_BYTES_MIN = 8, /* Shorter lines, such as a closing brace, are common in any text. */
    ESCAPE_DEPTH = 2,   /* A JSON result may hold a text that is itself read as JSON. */
    UNIT_ESCAPE_BYTES = 6,
};

static void add_if_escaped(GStrvBuilder *forms, const char *escaped, const char *value) {
    if (!g_str_equal(escaped, value))
        g_strv_builder_add(forms, escaped);
}

void mask_add_forms(GStrvBuilder *forms, const char *value) {
    g_autofree char *bare = g_strstrip(g_strdup(value));
    if (strlen(bare) < MASK_BYTES_MIN)
        return;
    g_strv_builder_add(forms, bare);
    g_autofree char *in_url = g_uri_escape_string(bare, NULL, false);
    add_if_escaped(forms, in_url, bare);
    g_autofree char *in_form = g_strdelimit(g_strdup(bare), " ", '+');
    add_if_escaped(forms, in_form, bare);
    json_auto_t *string = json_string(bare);
    g_autofree char *in_json = string ? json_dumps(string, JSON_ENCODE_ANY) : NULL;
    if (in_json) {
        in_json[strlen(in_json) - 1] = '\0';
        add_if_escaped(forms, in_json + 1, bare);
    }
    g_auto(GStrv) lines = g_strsplit(bare, "\n", -1);
    for (char **line = lines; lines[1] && *line; line++)
        if (strlen(g_strstrip(*line)) >= LINE_BYTES_MIN)
            g_strv_builder_add(forms, *line);
}

size_t mask_longest(char *const *forms) {
    size_t longest = 0;
    for (; forms && *forms; forms++)
        longest = MAX(longest, strlen(*forms));
    return longest;
}

/* How many bytes are the form's own, if all the others are stars among the `earlier`; else 0. It
 * goes backwards, so that a long row of stars costs little. */
static size_t likeness(const char *form, const char *bytes, size_t size, size_t earlier) {
    size_t same = 0;
    for (size_t i = size; i-- > 0;) {
        if (bytes[i] != form[i] && (bytes[i] != '*' || i >= earlier))
            return 0;
        same += bytes[i] == form[i];
    }
    return same;
}

/* The UTF-16 unit of the \uXXXX with which the bytes begin, or 0. */
static gunichar unit_at(const char *bytes, size_t size) {
    if (size < UNIT_ESCAPE_BYTES || bytes[0] != '\\' || bytes[1] != 'u')
        return 0;
    gunichar unit = 0;
    for (int i = 2; i < UNIT_ESCAPE_BYTES; i++) {
        if (!g_ascii_isxdigit(bytes[i]))
            return 0;
        unit = unit << 4 | (gunichar)g_ascii_xdigit_value(bytes[i]);
    }
    return unit;
}

/* Appends the first byte, or what the escape there stands for. Gives how many bytes that took. */
typedef size_t (*Unescape)(GString *plain, const char *bytes, size_t size);

static size_t unescape_url(GString *plain, const char *bytes, size_t size) {
    bool is_escape =
        size > 2 && bytes[0] == '%' && g_ascii_isxdigit(bytes[1]) && g_ascii_isxdigit(bytes[2]);
    int byte =
        is_escape ? g_ascii_xdigit_value(bytes[1]) << 4 | g_ascii_xdigit_value(bytes[2]) : bytes[0];
    g_string_append_c(plain, (char)byte);
    return is_escape ? 3 : 1;
}

static size_t unescape_json(GString *plain, const char *bytes, size_t size) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    gunichar unit = unit_at(bytes, size);
    if (unit) {
        gunichar low = unit_at(bytes + UNIT_ESCAPE_BYTES, size - UNIT_ESCAPE_BYTES);
        bool is_pair = (unit & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00;
        g_string_append_unichar(plain,
                                is_pair ? 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff)) : unit);
        return is_pair ? 2 * UNIT_ESCAPE_BYTES : UNIT_ESCAPE_BYTES;
    }
    const char *letter =
        size > 1 && bytes[0] == '\\' && bytes[1] ? strchr(letters, bytes[1]) : NULL;
    g_string_append_len(plain, letter ? &meanings[letter - letters] : bytes, 1);
    return letter ? 2 : 1;
}

static bool *find_hidden(char *const *forms, const char *bytes, size_t size, size_t earlier,
                         int depth);

/* Each writer escapes other characters: Go's JSON has \u0026 for &, and Python's URLs keep a /. A
 * value that was missed in JSON would be in the clear once the text is read for outputs. */
static void find_escaped(char *const *forms, const char *bytes, size_t size, Unescape unescape_one,
                         int depth, bool *hidden) {
    g_autoptr(GString) plain = g_string_sized_new(size);
    for (size_t at = 0; at < size;)
        at += unescape_one(plain, bytes + at, size - at);
    g_autofree bool *found = find_hidden(forms, plain->str, plain->len, 0, depth);
    g_string_truncate(plain, 0);
    for (size_t at = 0, taken; at < size; at += taken) {
        bool is_found = found[plain->len];
        taken = unescape_one(plain, bytes + at, size - at);
        if (is_found)
            memset(hidden + at, true, taken);
    }
}

/* A flag for each byte, set where it is to be hidden. The caller owns the result. */
static bool *find_hidden(char *const *forms, const char *bytes, size_t size, size_t earlier,
                         int depth) {
    bool *hidden = g_new0(bool, size + 1);
    if (depth > 0 && memchr(bytes, '\\', size))
        find_escaped(forms, bytes, size, unescape_json, depth - 1, hidden);
    if (depth >= 0 && memchr(bytes, '%', size)) /* A URL may lie in JSON, and holds nothing more. */
        find_escaped(forms, bytes, size, unescape_url, -1, hidden);
    for (; forms && *forms; forms++) {
        size_t length = strlen(*forms), marked = 0;
        for (const char *at = bytes; (at = memmem(at, size - (size_t)(at - bytes), *forms, length));
             at++) {
            size_t start = MAX(marked, (size_t)(at - bytes));
            marked = (size_t)(at - bytes) + length;
            memset(hidden + start, true, marked - start);
        }
        for (size_t start = earlier - MIN(earlier, length - 1);
             start < earlier && start + length <= size; start++)
            if (likeness(*forms, bytes + start, length, earlier - start) >= MASK_BYTES_MIN)
                memset(hidden + start, true, length);
    }
    return hidden;
}

char *mask_text(char *const *forms, const char *text) {
    if (!forms || !text)
        return g_strdup(text);
    size_t size = strlen(text);
    g_autofree bool *hidden = find_hidden(forms, text, size, 0, ESCAPE_DEPTH);
    GString *masked = g_string_sized_new(size);
    for (size_t i = 0; i < size; i++)
        if (!hidden[i])
            g_string_append_c(masked, text[i]);
        else if (!hidden[i + 1])
            g_string_append(masked, SECRET_MASK);
    return g_string_free(masked, false);
}

void mask_values(char *const *forms, json_t *values) {
    const char *name;
    json_t *value;
    json_object_foreach(forms ? values : NULL, name, value) {
        g_autofree char *masked = mask_text(forms, json_string_value(value));
        json_string_set(value, masked);
    }
}

void mask_bytes(char *const *forms, char *bytes, size_t size, size_t earlier) {
    if (!forms)
        return;
    g_autofree bool *hidden = find_hidden(forms, bytes, size, earlier, ESCAPE_DEPTH);
    for (size_t i = 0; i < size; i++)
        if (hidden[i])
            bytes[i] = '*';
}

size_t mask_open_end(char *const *forms, const char *bytes, size_t size) {
    size_t longest = 0;
    for (; forms && *forms; forms++)
        for (size_t length = MIN(strlen(*forms) - 1, size); length > longest; length--)
            if (likeness(*forms, bytes + size - length, length, length - 1) > 0)
                longest = length;
    return longest;
}
