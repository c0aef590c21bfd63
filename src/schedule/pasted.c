#include "schedule/pasted.h"

static bool has_no_width(gunichar character) {
    return g_unichar_type(character) == G_UNICODE_FORMAT;
}

static bool is_odd_space(gunichar character) {
    return character >= 0x80 && g_unichar_isspace(character);
}

char *pasted_tidy(const char *text) {
    if (!g_utf8_validate(text, -1, NULL))
        return g_strdup(text);
    GString *tidy = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (!has_no_width(character))
            g_string_append_unichar(tidy, is_odd_space(character) ? ' ' : character);
    }
    return g_string_free(tidy, false);
}

/* NULL unless the character passes for an ASCII one, or for none. */
static char *name_lookalike(gunichar character) {
    static const struct {
        gunichar first, last;
        const char *name;
        char plain;
    } kinds[] = {
        { 0x2010, 0x2015, "a typographic dash", '-' },
        { 0x2212, 0x2212, "a minus sign", '-' },
        { 0x2018, 0x201b, "a curly quote", '\'' },
        { 0x201c, 0x201f, "a curly quote", '"' },
        { 0x2217, 0x2217, "a mathematical asterisk", '*' },
        { 0x3001, 0x3001, "a full-width comma", ',' },
    };
    if (has_no_width(character))
        return g_strdup_printf("an invisible character (U+%04X); remove it", character);
    if (is_odd_space(character))
        return g_strdup_printf("a no-break or full-width space (U+%04X); type a plain one",
                               character);
    if (character >= 0xff01 && character <= 0xff5e)
        return g_strdup_printf("a full-width character (U+%04X); type a plain '%c'", character,
                               (char)(character - 0xff01 + '!'));
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (character >= kinds[i].first && character <= kinds[i].last)
            return g_strdup_printf("%s (U+%04X); type a plain %c", kinds[i].name, character,
                                   kinds[i].plain);
    return NULL;
}

char *pasted_find_stray(const char *text) {
    while (g_ascii_isprint(*text) || g_ascii_isspace(*text))
        text++;
    if (!*text)
        return NULL;
    gunichar character = g_utf8_get_char_validated(text, -1);
    if (!g_unichar_validate(character))
        return g_strdup("bytes that are not UTF-8");
    char *name = name_lookalike(character);
    return name ? name : g_strdup_printf("the character U+%04X; only ASCII is allowed", character);
}

char *pasted_find_lookalike(const char *text) {
    char *name = NULL;
    for (; *text && !name; text = g_utf8_next_char(text))
        name = name_lookalike(g_utf8_get_char(text));
    return name;
}
