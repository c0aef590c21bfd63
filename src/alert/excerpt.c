#include "alert/excerpt.h"

#include "model/run/run.h"

#define ELLIPSIS "…"
#define JAVA_FRAME "\tat "
#define JAVA_CAUSE "\nCaused by: " /* The cause of a suppressed exception is indented. */
#define PYTHON_TRACE "Traceback (most recent call last):"

/* A message of one job fits WeCom's 2,048 bytes whole. */
enum {
    OUTPUT_LINES = 10,
    OUTPUT_SIZE = 800,
    FIELD_SIZE = 300,
    CUT_MESSAGE_SIZE = RUN_MESSAGE_MAX - 16, /* A cut falls between characters. */
};

void message_cut(GString *text, size_t size) {
    if (text->len <= size)
        return;
    const char *end = g_utf8_find_prev_char(text->str, text->str + size - strlen(ELLIPSIS) + 1);
    g_string_append(g_string_truncate(text, (size_t)(end - text->str)), ELLIPSIS);
}

/* Drops a terminal's colour codes, and what could hide or reorder the text around it. */
static GString *plain_text(const char *bytes, size_t size) {
    g_autofree char *valid = g_utf8_make_valid(bytes ? bytes : "", (gssize)size);
    GString *text = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_str_has_prefix(at, "\033[")) {
            at += 2 + strspn(at + 2, "0123456789;?");
            at -= !g_ascii_isalpha(*at);
        } else if (character == '\n' || (character == '\r' && at[1] != '\n') ||
                   character == 0x2028 || character == 0x2029) {
            g_string_append_c(text, '\n');
        } else if (character == '\t' || (!g_unichar_iscntrl(character) &&
                                         g_unichar_type(character) != G_UNICODE_FORMAT)) {
            g_string_append_unichar(text, character);
        }
    }
    return text;
}

char *excerpt_line(const char *text) {
    GString *line = plain_text(text, text ? strlen(text) : 0);
    message_cut(line, FIELD_SIZE);
    return g_strstrip(g_strdelimit(g_string_free(line, false), "\n", ' '));
}

char *excerpt_tail(const char *bytes, size_t size) {
    g_autoptr(GString) text = plain_text(bytes, size);
    const char *first = g_strchomp(text->str);
    const char *end = first + strlen(first);
    const char *start = end;
    for (int lines = 1; start > first && end - start < OUTPUT_SIZE; start = g_utf8_prev_char(start))
        if (start[-1] == '\n' && ++lines > OUTPUT_LINES)
            break;
    return g_strdup(start);
}

/* A Java trace's last cause up to its first frame, since that may be several lines; or NULL. */
static char *java_root_cause(const char *trace) {
    const char *mark = trace ? g_strrstr(trace, JAVA_CAUSE) : NULL;
    if (!mark)
        return NULL;
    const char *cause = mark + strlen(JAVA_CAUSE), *end = strstr(cause, "\n\t");
    return end ? g_strndup(cause, (size_t)(end - cause)) : g_strdup(cause);
}

/* What follows the indented frames of the last traceback. */
static char *python_root_cause(const char *trace) {
    const char *line = g_strrstr(trace, PYTHON_TRACE);
    while (line && (line = strchr(line, '\n')) && *++line == ' ')
        continue;
    return line && *line ? g_strdup(line) : NULL;
}

char *excerpt_message(const char *message, const char *log) {
    if (!message || !strstr(message, "\n" JAVA_FRAME)) {
        g_autofree char *exception = message ? python_root_cause(message) : NULL;
        return excerpt_line(exception ? exception : message);
    }
    g_autofree char *cause = strlen(message) >= CUT_MESSAGE_SIZE ? java_root_cause(log) : NULL;
    if (!cause)
        cause = java_root_cause(message);
    if (!cause)
        return excerpt_line(message);
    g_autofree char *led = g_strdup_printf("%s (thrown as %.*s)", g_strchomp(cause),
                                           (int)strcspn(message, "\r\n"), message);
    return excerpt_line(led);
}

char *excerpt_tidy_stock_log(const char *log) {
    g_autoptr(GString) text = g_string_new(log);
    for (const char *const *tag = (const char *const[]){ "<br>", "<br/>", "<br />", NULL }; *tag;
         tag++)
        g_string_replace(text, *tag, "\n", 0);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    GString *tidy = g_string_new(NULL);
    bool in_stack = false;
    for (char **line = lines; *line; line++) {
        bool is_frame = g_str_has_prefix(*line, JAVA_FRAME) || g_str_has_prefix(*line, "\t... ");
        if (!(is_frame && in_stack) && *g_strchomp(*line))
            g_string_append_printf(tidy, "%s\n", *line);
        in_stack = is_frame;
    }
    return g_string_free(tidy, false);
}
