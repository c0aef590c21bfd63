#include "model/text/pasted_values.h"

#include <stdbool.h>
#include <string.h>

enum {
    DOUBTS_MAX = 10
};

/* Chinese and prose use most of these rightly, so they count only amid ASCII. */
#define ASCII_OR_START "(?<![^\\x00-\\x7F])"
#define ASCII_OR_END "(?![^\\x00-\\x7F])"
#define WORD_START "(?<![^\\s=(\\[,:])"

static const struct {
    const char *pattern, *what, *cure;
} marks[] = {
    { "[\\x{200B}\\x{2060}\\x{FEFF}\\x{AD}\\x{200E}\\x{200F}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}"
      "]",
      "an invisible character", "remove it" },
    { ASCII_OR_START "[\\x{200C}\\x{200D}]", "an invisible character", "remove it" },
    { "[\\x{A0}\\x{2007}\\x{202F}]", "a no-break space", "type a plain one" },
    { "[\\x{2000}-\\x{200A}]", "a typographer's space", "type a plain one" },
    { ASCII_OR_START "\\x{3000}" ASCII_OR_END, "a full-width space", "type a plain one" },
    { WORD_START "[\\x{2018}\\x{201C}\\x{201E}]" ASCII_OR_END
                 "|^[\\x{2018}\\x{201C}](?=.*[\\x{2019}\\x{201D}]$)",
      "a curly quote", "type a plain one" },
    { WORD_START "[\\x{2010}-\\x{2014}\\x{2212}](?=[A-Za-z-])", "a long dash", "type - or --" },
    { "(?<=[!-~])\\x{FF0C}(?= ?[!-~])", "a full-width comma", "type a plain one" },
    { "&amp;&amp;|&gt;&amp;|&quot;|&nbsp;|&#39;|(?<= )&gt;", "an escape of HTML",
      "type the character itself" },
};

static GRegex *const *compiled_marks(void) {
    static GRegex *compiled[G_N_ELEMENTS(marks)];
    static gsize once;
    if (g_once_init_enter(&once)) {
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
            compiled[i] = g_regex_new(marks[i].pattern, 0, 0, NULL);
        g_once_init_leave(&once, 1);
    }
    return compiled;
}

char *pasted_doubt(const char *text) {
    if (g_str_is_ascii(text) && !strchr(text, '&'))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        int start = 0, line = 1;
        if (!g_regex_match(compiled_marks()[i], text, 0, &match))
            continue;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        for (int at = 0; at < start; at++)
            line += text[at] == '\n';
        GString *doubt = g_string_new(NULL);
        g_string_printf(doubt, "has %s", marks[i].what);
        if (text[start] != '&')
            g_string_append_printf(doubt, " (U+%04X)", g_utf8_get_char(text + start));
        if (strchr(text, '\n'))
            g_string_append_printf(doubt, " in line %d", line);
        g_string_append_printf(doubt, "; %s", marks[i].cure);
        return g_string_free(doubt, false);
    }
    return NULL;
}

static void collect(json_t *value, GString *path, GPtrArray *doubts) {
    if (doubts->len >= DOUBTS_MAX)
        return;
    g_autofree char *doubt = json_is_string(value) ? pasted_doubt(json_string_value(value)) : NULL;
    if (doubt)
        g_ptr_array_add(doubts, g_strconcat(path->str, ": ", doubt, NULL));
    size_t length = path->len;
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_string_append_printf(path, "[%zu]", i);
        collect(json_array_get(value, i), path, doubts);
        g_string_truncate(path, length);
    }
    const char *key;
    json_t *inner;
    json_object_foreach(value, key, inner) {
        if (length == 0 && (g_str_equal(key, "description") || g_str_equal(key, "title")))
            continue;
        g_string_append(g_string_append(path, length ? "." : ""), key);
        g_autofree char *of_key = doubts->len < DOUBTS_MAX ? pasted_doubt(key) : NULL;
        if (of_key)
            g_ptr_array_add(doubts, g_strconcat(path->str, ": the key ", of_key, NULL));
        collect(inner, path, doubts);
        g_string_truncate(path, length);
    }
}

GStrv pasted_doubts(const json_t *document) {
    GPtrArray *doubts = g_ptr_array_new();
    g_autoptr(GString) path = g_string_new(NULL);
    collect((json_t *)document, path, doubts);
    g_ptr_array_add(doubts, NULL);
    return (GStrv)g_ptr_array_free(doubts, false);
}

/* Takes `doubt`. */
static void add_doubt(GError **error, const char *subject, char *doubt) {
    g_autofree char *owned = doubt;
    g_autoptr(GError) refusal = g_steal_pointer(error);
    error_set_at(error, error_path(refusal), "%s (%s%s)", error_cause(refusal), subject, owned);
}

void pasted_explain(const json_t *document, GError **error) {
    const char *path = error && *error ? error_path(*error) : NULL;
    if (!path || !g_utf8_validate(path, -1, NULL) || strstr(error_cause(*error), "(U+"))
        return;
    const char *dot = strrchr(path, '.');
    char *of_key = pasted_doubt(dot ? dot + 1 : path);
    if (of_key) {
        add_doubt(error, "the key ", of_key);
        return;
    }
    g_autofree char *prefix = g_strconcat(path, ": ", NULL);
    g_auto(GStrv) doubts = pasted_doubts(document);
    for (char **doubt = doubts; *doubt; doubt++)
        if (g_str_has_prefix(*doubt, prefix)) {
            add_doubt(error, "it ", g_strdup(*doubt + strlen(prefix)));
            return;
        }
}
