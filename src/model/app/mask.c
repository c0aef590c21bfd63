#include "model/app/mask.h"

#include "model/fields/definition.h"

enum {
    LINE_BYTES_MIN = 8 /* Shorter lines, such as a closing brace, are common in any text. */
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

/* A flag for each byte, set where it is to be hidden. The caller owns the result. */
static bool *find_hidden(char *const *forms, const char *bytes, size_t size, size_t earlier) {
    bool *hidden = g_new0(bool, size + 1);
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
    g_autofree bool *hidden = find_hidden(forms, text, size, 0);
    GString *masked = g_string_sized_new(size);
    for (size_t i = 0; i < size; i++)
        if (!hidden[i])
            g_string_append_c(masked, text[i]);
        else if (!hidden[i + 1])
            g_string_append(masked, SECRET_MASK);
    return g_string_free(masked, false);
}

void mask_bytes(char *const *forms, char *bytes, size_t size, size_t earlier) {
    if (!forms)
        return;
    g_autofree bool *hidden = find_hidden(forms, bytes, size, earlier);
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
