#include "import/crontab_command.h"

#include <string.h>

#include "schedule/pasted.h"

/* In an outline, an & that puts a command in the background. */
#define BACKGROUND "(?<![&<>|;])&(?![&>])"

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* A copy of the same length, with '_' for all that is quoted, escaped, substituted or a comment, so
 * that only the shell's own syntax is left to see. */
static char *outline_of(const char *command) {
    char *outline = g_strdup(command);
    char quote = '\0';
    int depth = 0; /* Of $( ). */
    for (char *at = outline; *at; at++) {
        bool hidden = quote || depth > 0;
        if (*at == '\\' && quote != '\'' && at[1]) {
            do
                *at++ = '_';
            while ((at[1] & 0xc0) == 0x80); /* To the character's last byte. */
            hidden = true;
        } else if (quote) {
            quote = *at == quote ? '\0' : quote;
        } else if (strchr("'\"`", *at)) {
            quote = *at;
        } else if (*at == '#' && (at == outline || g_ascii_isspace(at[-1]))) {
            quote = '\n';
        } else if (*at == '(' && (depth > 0 || (at > outline && at[-1] == '$'))) {
            depth++;
        } else if (*at == ')' && depth > 0) {
            depth--;
        }
        if (hidden || quote || depth > 0)
            *at = '_';
    }
    return outline;
}

/* The program of one simple command, or NULL. */
static char *program_of(const char *simple) {
    g_autoptr(GRegex) program = g_regex_new(
        "^(?:[{!]\\s*|-\\S*\\s+|\\w+=(?:\"[^\"]*\"|'[^']*'|\\S)*+(?:\\s+|$)|(?:\\S*/)?(?:"
        "flock(?:\\s+-\\S+|\\s+\\d+)*\\s+\\S+|sudo(?:\\s+-u\\s+\\S+)?|(?:ba|da|z)?sh|python[\\d.]*|"
        "perl|php|node|ruby|env|nice|ionice|nohup|setsid|chronic|exec|time|timeout|\\d+[smh]?)\\s+)"
        "*+"
        "['\"]?(?:[^\\s;&|<>]*/)?\\.?([^\\s;&|<>.%]+)",
        0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(program, simple, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool is_guard(const char *simple) {
    return matches(
        "^[{!\\s]*((\\S*/)?(\\[\\[?|test|cd|sleep|\\.|source|command -v|which|type|export|set|"
        "umask|ulimit|exit|true|false|:|pgrep|pidof|mountpoint|on_ac_power|for|case|fi|"
        "done|\\})(\\s|$)|\\S+ -[ec] .(import .*|sleep\\b))",
        simple);
}

static const char *skip_keyword(const char *simple, bool *in_condition) {
    static const char *const keywords[] = { "if ",   "elif ", "while ", "until ",
                                            "then ", "do ",   "else " };
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        if (g_str_has_prefix(simple, keywords[i])) {
            *in_condition = i < 4;
            return simple + strlen(keywords[i]);
        }
    }
    return NULL;
}

char *crontab_command_name(const char *text) {
    enum {
        SIMPLE_COMMANDS_MAX = 32,
        BYTES_READ_MAX = 4096
    };
    g_autofree char *command = g_utf8_make_valid(text, (gssize)strnlen(text, BYTES_READ_MAX));
    g_autofree char *outline = outline_of(command);
    g_autofree char *first = NULL;
    bool in_condition = false;
    size_t at = 0;
    for (int i = 0; i < SIMPLE_COMMANDS_MAX && command[at]; i++) {
        size_t length = strcspn(outline + at, ";&|()");
        g_autofree char *piece = g_strstrip(g_strndup(command + at, length));
        bool redirected = at >= 2 && outline[at - 1] == '&' && strchr("<>", outline[at - 2]);
        at += length + (command[at + length] != '\0');
        const char *simple = piece;
        for (const char *rest; (rest = skip_keyword(simple, &in_condition));)
            simple = rest + strspn(rest, " \t");
        g_autofree char *program = redirected ? NULL : program_of(simple);
        if (program && !in_condition && !is_guard(simple))
            return draft_name(program, "job");
        if (!first)
            first = g_steal_pointer(&program);
    }
    return draft_name(first ? first : "", "job");
}

/* The first bare % ends the command. Gives what follows it. */
static const char *read_command(const char *text, GString *command) {
    for (; *text && *text != '%'; text++) {
        if (*text == '\\' && text[1] && *++text != '%')
            g_string_append_c(command, '\\');
        g_string_append_c(command, *text);
    }
    return text + (*text == '%');
}

/* Each bare % is a newline. Unlike in the command, a backslash does not escape another. */
static void read_input(const char *text, GString *input) {
    for (; *text; text++) {
        bool escaped = *text == '\\' && text[1] == '%';
        text += escaped;
        g_string_append_c(input, *text == '%' && !escaped ? '\n' : *text);
    }
    if (input->len > 0 && input->str[input->len - 1] != '\n')
        g_string_append_c(input, '\n');
}

/* An outline that also hides what setsid starts, since an agent leaves that alone. */
static char *outline_without_daemons(const char *command) {
    char *outline = g_strchomp(outline_of(command));
    g_autofree char *searched = g_strdup(outline);
    g_autoptr(GRegex) daemon =
        g_regex_new("\\bsetsid\\b(?:[<>]&|&>|[^;&|()])*+(?:&(?!&))?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0, end = 0;
    for (g_regex_match(daemon, searched, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        if (g_match_info_fetch_pos(match, 0, &start, &end))
            memset(outline + start, '_', (size_t)(end - start));
    return outline;
}

/* Whether a subshell, or with `also_outermost` the shell itself, ends without waiting for an &. */
static bool leaves_background(const char *outline, bool also_outermost) {
    g_autoptr(GRegex) token = g_regex_new(BACKGROUND "|[()]|\\bwait\\b", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) pending = g_string_new("-"); /* For each open shell, & if it has any. */
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(token, outline, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        char *innermost = &pending->str[pending->len - 1];
        if (*word == '(')
            g_string_append_c(pending, '-');
        else if (*word != ')')
            *innermost = *word;
        else if (pending->len > 1 && *innermost == '&')
            return true;
        else if (pending->len > 1)
            g_string_truncate(pending, pending->len - 1);
    }
    return also_outermost && *pending->str == '&';
}

/* For a quoted script, as in sh -c '...', unless it runs on another host or in a container. */
static bool inner_shell_leaves_background(const char *command, const char *outline) {
    g_autoptr(GRegex) call =
        g_regex_new("\\b(?:ssh|docker|podman|kubectl|systemd-run)\\s[^;&|]*+(*SKIP)(*FAIL)|"
                    "(?<![\\w.-])(?:(?:ba|da|k|z|a)?sh|su|runuser|flock)\\s[^;&|]{0,200}?"
                    "(?<=\\s)-[a-z]*c\\s+(?=_)",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(call, outline, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int at = 0;
        g_match_info_fetch_pos(match, 0, NULL, &at);
        g_autofree char *quoted = g_strndup(command + at, strspn(outline + at, "_"));
        g_autofree char *script = g_shell_unquote(quoted, NULL);
        g_autofree char *inner = script ? outline_without_daemons(script) : NULL;
        if (inner && leaves_background(inner, true))
            return true;
    }
    return false;
}

/* Whether `wait`, at the shell's exit, would miss some of what is put in the background. */
static bool escapes_wait(const char *command, const char *outline) {
    bool is_detached = matches("\\bdisown\\b|[;&]\\s*exec\\s+[^\\s\\d<>]", outline) &&
                       leaves_background(outline, true);
    bool is_in_pipe = matches("(?<!\\|)\\|\\s*(while|for|\\{)\\s[^|]*?" BACKGROUND, outline) &&
                      !matches("\\bwait\\b", outline);
    return is_detached || is_in_pipe || leaves_background(outline, false) ||
           inner_shell_leaves_background(command, outline);
}

/* Cron leaves a background process alone, but an agent ends it with the run. */
static void wait_for_background(Draft *draft, const char *place, const char *shell,
                                GString *command) {
    g_autofree char *outline = outline_without_daemons(command->str);
    bool is_plain_sh = matches("(^|/)(da)?sh$", shell);
    bool redirects = is_plain_sh && matches("(?<![&<>])&>", outline);
    bool escapes = escapes_wait(command->str, outline);
    if (escapes)
        draft_warn(
            draft,
            "%s: what the command puts in the background is killed when the command ends, "
            "since its shell cannot wait for an & in a subshell or in sh -c, or after disown "
            "or exec; remove that &, or start a daemon with setsid",
            place);
    if (!redirects && !matches(BACKGROUND, outline))
        return;
    const char *done = "the run waits for what it puts in the background";
    if (!redirects && matches("^([<>]&|&&|&>|[^&])*+(?<![&<>|;])&$", outline)) {
        g_string_truncate(command, strlen(outline) - 1);
        g_string_set_size(command, strlen(g_strchomp(command->str)));
        done = "the last & is dropped, so that the run lasts as long as the program";
    } else if (matches("(^|/)(ba|da|k|z|a)?sh$", shell)) {
        g_string_prepend(command, "trap wait EXIT; ");
    } else {
        done = "have it wait for what it puts in the background";
    }
    if (!escapes)
        draft_warn(
            draft,
            "%s: %s%s. An agent kills what a command leaves behind; start a daemon with setsid",
            place, redirects ? "to Debian's sh, &> is & and then >, so " : "", done);
}

/* The start of a value that is written out: no variable, substitution, path or further option. */
#define LITERAL "['\"]?[^\\s$`'\"/<>|;&-]"
/* The rest of one simple command, up to an option. */
#define THEN_OPTION " [^;&|]{0,200}(?<!\\S)"

bool crontab_holds_secret(const char *text) {
    static const char *const forms[] = {
        "(?i)(pass(word|wd)?|pwd|secret|token|api[-_]?key)=['\"]?[^\\s$`'\"/]",
        "(?i)--([a-z]+-){0,3}(pass(word|wd|phrase)?|secret|token|(api|access|secret)-?key)"
        "\\s+" LITERAL,
        "(?i)(authorization:\\s*+(\\w+\\s+)?+|(token|api-?key|secret|cookie):\\s*)" LITERAL,
        "(?i)[?&](\\w+[-_])?(key|sig|sign|signature|auth)=" LITERAL,
        "://[^\\s/:@]*:[^\\s/@$]+@",
        "(hooks\\.slack\\.com/\\w+|/open-apis/bot/v2/hook|discord(app)?\\.com/api/webhooks|"
        "webhook\\.office\\.com/\\w+)/\\w|api\\.telegram\\.org/bot\\d",
        "\\b(mysql|mariadb)[-\\w]* .{0,200}(?<!\\S)-p[^\\s$]",
        "\\bcurl" THEN_OPTION "(-[a-zA-Z]*[uU]|--(proxy-)?user[ =])\\s*[^\\s:]+:" LITERAL,
        "\\b(redis|valkey)-cli" THEN_OPTION "-a\\s+" LITERAL,
        "\\bmongo\\w*" THEN_OPTION "-p\\s*" LITERAL,
        "\\bsshpass\\s+-p\\s*" LITERAL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (matches(forms[i], text))
            return true;
    return false;
}

static void warn_of_text(Draft *draft, const char *place, const char *command) {
    g_autofree char *outline = outline_of(command);
    g_autofree char *lookalike = pasted_find_lookalike(outline);
    if (lookalike)
        draft_warn(draft, "%s: the command, if it was pasted, needs mending: it has %s", place,
                   lookalike);
    if (matches("&(amp|gt|lt|quot|nbsp);", outline))
        draft_warn(
            draft,
            "%s: the command has an HTML entity such as &amp; or &gt;; type the character itself",
            place);
    if (crontab_holds_secret(command))
        draft_warn(draft,
                   "%s: the command seems to hold a password or a token, which this file shows and "
                   "every viewer of the job can read; move it to env, as ${env.NAME}",
                   place);
}

void crontab_set_command(Draft *draft, json_t *job, const char *place,
                         const CrontabCommand *given) {
    g_autoptr(GString) command = g_string_new(given->verbatim ? given->text : NULL);
    g_autoptr(GString) input = g_string_new(NULL);
    if (!given->verbatim)
        read_input(read_command(given->text, command), input);
    if (!given->verbatim && strstr(command->str, "\\\\"))
        draft_warn(draft,
                   "%s: \\\\ stays two backslashes, as in cronie; Debian's cron makes it one",
                   place);
    warn_of_text(draft, place, command->str);
    wait_for_background(draft, place, given->shell, command);
    if (input->len == 0) {
        json_object_set_new(job, "command", json_pack("[sss]", given->shell, "-c", command->str));
        return;
    }
    draft_warn(
        draft,
        "%s: as in cron, what follows the bare %% is the command's input; for a plain %%, as "
        "in supercronic, write \\%%",
        place);
    json_object_set_new(job, "command",
                        json_pack("[ssssss]", "/bin/sh", "-c",
                                  "printf %s \"$2\" | \"$0\" -c \"$1\"", given->shell, command->str,
                                  input->str));
}
