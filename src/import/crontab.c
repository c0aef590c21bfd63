/* Reads a crontab as Debian's cron and cronie do, and supercronic's longer lines too. */
#include "import/import.h"

#include <string.h>

#include "import/crontab_command.h"
#include "import/crontab_time.h"
#include "model/fields/field.h"
#include "schedule/cron.h"
#include "schedule/pasted.h"

#define BLANKS CRONTAB_BLANKS

typedef struct {
    const CrontabImport *options;
    Draft draft;
    char place[32];
    const Zone *zone;
    json_t *variables;  /* As set by the lines so far. */
    json_t *references; /* The ${env.NAME} to print for each of those that is secret. */
    json_t *secrets;    /* Each secret variable's values so far, each to its reference. */
    json_t *hidden;     /* A copy of `references` for each job of the draft. */
    GString *comment;   /* The lines just above. */
    GHashTable *names;  /* Each name given, to the last number that was added to it. */
} Crontab;

static const char *variable(const Crontab *crontab, const char *name, const char *fallback) {
    const char *value = json_string_value(json_object_get(crontab->variables, name));
    return value && *value ? value : fallback;
}

static char *copy_words(const char *line, int count) {
    return g_strchomp(g_strndup(line, crontab_skip_words(line, count) - line));
}

static bool is_variable(const char *line) {
    const char *after_name = line + strcspn(line, "=" BLANKS);
    return after_name > line && after_name[strspn(after_name, BLANKS)] == '=';
}

/* An empty comment line, a column heading or a disabled line ends a description. */
static void read_comment(Crontab *crontab, const char *line) {
    line += strspn(line, "#" BLANKS);
    g_autofree char *time = copy_words(line, *line == '@' ? 1 : 5);
    Cron cron;
    if (!*line || cron_parse(time, &cron, NULL) ||
        g_regex_match_simple("^(m\\s+h\\s+dom|[|.][-| ]|[-=*]{3}|[A-Z_][A-Z\\d_]*\\s*=)", line,
                             G_REGEX_RAW, 0))
        g_string_truncate(crontab->comment, 0);
    else
        g_string_append_printf(crontab->comment, "%s%s", crontab->comment->len ? "\n" : "", line);
}

static char *unquote(char *text) {
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || !strchr("'\"", *text) || text[length - 1] != *text)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* cronie hands CRON_TZ to the C library, for which UTC-8 lies east of Greenwich. */
static bool read_zone(Crontab *crontab, const char *value, GError **error) {
    crontab->zone = *value ? zone_find_posix(value, error) : crontab->options->zone;
    if (*value && crontab->zone)
        draft_warn(&crontab->draft,
                   "%s: CRON_TZ puts the jobs below in %s, as cronie does; Debian's cron ignores "
                   "it, so if that ran them, remove the line to keep their times",
                   crontab->place, zone_name(crontab->zone));
    return crontab->zone;
}

static bool is_secret(const char *name, const char *value) {
    bool names_a_file =
        *value == '/' && g_regex_match_simple("(FILE|PATH|DIR|SOCK|HOME)$", name, 0, 0);
    return *value && !names_a_file &&
           (key_sounds_secret(name) || crontab_holds_secret(value) ||
            g_regex_match_simple("_PWD?$|WEBHOOK", name, G_REGEX_CASELESS, 0) ||
            g_regex_match_simple("://[^\\s/:@]*:[^\\s/@]+@|pass(word)?=", value, G_REGEX_CASELESS,
                                 0));
}

/* A variable that is set again to another secret gets another name to take it from. */
static void hide_secret(Crontab *crontab, const char *name, const char *value) {
    if (!json_object_get(crontab->secrets, name))
        json_object_set_new(crontab->secrets, name, json_object());
    json_t *values = json_object_get(crontab->secrets, name);
    if (!json_object_get(values, value)) {
        size_t number = json_object_size(values) + 1;
        g_autofree char *source =
            number > 1 ? g_strdup_printf("%s__%zu", name, number) : g_strdup(name);
        json_object_set_new(values, value, json_sprintf("${env.%s}", source));
        draft_warn(&crontab->draft,
                   "%s: %s looks secret, so the file has ${env.%s} in its place; set %s to that "
                   "value when you apply it",
                   crontab->place, name, source, source);
    }
    json_object_set(crontab->references, name, json_object_get(values, value));
}

/* What a reader of the line may not expect of it, or NULL. */
static const char *variable_surprise(const Crontab *crontab, const char *name, const char *value) {
    if (g_str_equal(name, "TZ") && !variable(crontab, "CRON_TZ", NULL))
        return "reaches the commands, but not their schedules; for that use --zone";
    if (g_str_equal(name, "MAILTO") && *value)
        return "gets failures, not output, which is kept with each run; give the e-mail channels "
               "your mail server's `host`";
    if (g_str_equal(name, "RANDOM_DELAY") && *value && !g_str_equal(value, "0"))
        return "becomes jitter, as in cronie; Debian's cron ignores it";
    if (g_str_equal(name, "LOGNAME"))
        return "is left out, since cron does not let a crontab set it";
    if (g_regex_match_simple("\\s#", value, G_REGEX_RAW, 0))
        return "keeps what follows its #, since cron takes no comment there";
    if (!is_secret(name, value) &&
        g_regex_match_simple("\\$[{(A-Za-z_]|(^|:)~/", value, G_REGEX_RAW, 0))
        return "keeps its $ or ~ as it is, since cron expands neither there";
    return NULL;
}

static bool read_variable(Crontab *crontab, const char *line, GError **error) {
    g_auto(GStrv) sides = g_strsplit(line, "=", 2);
    const char *name = unquote(sides[0]);
    const char *value = unquote(sides[1]);
    g_autofree char *lookalike = pasted_find_lookalike(value);
    if (g_str_equal(name, "CRON_TZ") && !read_zone(crontab, value, error))
        return false;
    const char *surprise = variable_surprise(crontab, name, value);
    if (surprise)
        draft_warn(&crontab->draft, "%s: %s %s", crontab->place, name, surprise);
    if (lookalike)
        draft_warn(&crontab->draft, "%s: %s, if it was pasted, needs mending: it has %s",
                   crontab->place, name, lookalike);
    json_object_del(crontab->references, name);
    if (is_secret(name, value))
        hide_secret(crontab, name, value);
    json_object_set_new(crontab->variables, name, json_string(value));
    return true;
}

static const char *claim_name(Crontab *crontab, const char *command) {
    g_autofree char *stem = crontab_command_name(command);
    int *last = g_hash_table_lookup(crontab->names, stem);
    char *name = g_strdup(stem);
    while (last && g_hash_table_contains(crontab->names, name)) {
        g_free(name);
        name = g_strdup_printf("%s-%d", stem, ++*last);
    }
    g_hash_table_insert(crontab->names, name, g_memdup2(&(int){ 1 }, sizeof(int)));
    return name;
}

static void add_variables(Crontab *crontab, json_t *job) {
    static const char *const for_cron[] = { "CRON_TZ", "MAILTO", "MAILFROM", "RANDOM_DELAY",
                                            "LOGNAME" };
    json_auto_t *environment = json_copy(crontab->variables);
    for (size_t i = 0; i < G_N_ELEMENTS(for_cron); i++)
        json_object_del(environment, for_cron[i]);
    if (json_object_size(environment) > 0)
        json_object_set(job, "env", environment);
    draft_set_text(job, "dir", variable(crontab, "HOME", NULL));
    const char *delay = variable(crontab, "RANDOM_DELAY", "0");
    if (!g_str_equal(delay, "0"))
        json_object_set_new(job, "jitter", json_sprintf("%sm", delay));

    draft_add_mail(&crontab->draft, job, variable(crontab, "MAILTO", ""), crontab->place);
    g_auto(GStrv) addresses = draft_split(variable(crontab, "MAILTO", ""));
    const char *sender = variable(crontab, "MAILFROM", "");
    for (char **address = addresses; *address && strchr(sender, '@'); address++)
        draft_set_text(json_object_get(crontab->draft.channels, *address), "from", sender);
}

/* cronie's -n mails only when the command fails, which is what an alert does anyway. */
static const char *skip_options(Crontab *crontab, json_t *job, const char *command) {
    for (; *command == '-' && *crontab_skip_words(command, 1);
         command = crontab_skip_words(command, 1)) {
        g_autofree char *option = copy_words(command, 1);
        g_autofree char *cause =
            g_strdup_printf("'%.40s' is no option of cron's, and is left out", option);
        if (!g_str_equal(option, "-n"))
            draft_hold(&crontab->draft, job, crontab->place, cause);
        else
            draft_warn(
                &crontab->draft,
                "%s: -n is cronie's option to mail only on failure, which is what alerts do; "
                "it is left out of the command",
                crontab->place);
    }
    return command;
}

static bool refuse_line(const Crontab *crontab, const char *line, GError **error) {
    if (g_str_has_prefix(line, "```"))
        return error_set(error, BELFRY_ERROR_INVALID, "this is a code fence; remove it");
    g_autofree char *lookalike = pasted_find_lookalike(line);
    return error_set(error, BELFRY_ERROR_INVALID,
                     "expected NAME=VALUE, or five time fields or a macro, %sand a command%s%s",
                     crontab->options->system ? "a user " : "", lookalike ? "; it has " : "",
                     lookalike ? lookalike : "");
}

static void add_job(Crontab *crontab, json_t *job) {
    add_variables(crontab, job);
    draft_set_text(job, "executor", crontab->options->executor);
    draft_set_text(job, "overlap", "allow");
    draft_set_text(job, "misfire", "none");
    draft_set_text(job, "when_cut_off", "continue");
    if (draft_add_job(&crontab->draft, job, crontab->place))
        json_array_append_new(crontab->hidden, json_copy(crontab->references));
}

/* An account that is no program; one that is both, before a path; or any word before a builtin. */
static bool begins_with_user(const char *command) {
    return g_regex_match_simple(
        "^((root|www-data|www|wwwrun|nobody|daemon|apache|postgres|ubuntu|ec2-user|centos|debian|"
        "admin|deploy|tomcat|jenkins|oracle|munin|zabbix|nagios|clamav|logcheck)\\s|"
        "(mysql|nginx|redis|git|mail|list|news|backup)\\s+/|"
        "(?!(if|while|until|time|sudo|nice|env|exec|command|echo)\\s)[a-z][-\\w]*\\s+"
        "(cd /|test -|\\[ |if |command -v))",
        command, G_REGEX_RAW, 0);
}

static void warn_of_system_path(Crontab *crontab) {
    const CrontabImport *options = crontab->options;
    if (!options->system && options->path &&
        g_regex_match_simple("/etc/crontab$|/cron\\.d/[^/]+$", options->path, G_REGEX_RAW, 0))
        draft_warn(&crontab->draft,
                   "in /etc/crontab and cron.d each line names a user; is --system missing?");
}

static bool read_entry(Crontab *crontab, const char *line, GError **error) {
    line += *line == '-'; /* Asks cronie not to log the run. */
    bool system = crontab->options->system;
    int time_words = crontab_time_words(line, system);
    const char *user = crontab_skip_words(line, time_words);
    const char *command = crontab_skip_words(user, system);
    if (!*command || !strchr("0123456789*@~", *line))
        return refuse_line(crontab, line, error);
    g_autofree char *time = copy_words(line, time_words);
    if (g_ascii_strcasecmp(time, "@reboot") == 0) {
        draft_warn(&crontab->draft,
                   "%s is left out: @reboot has no equal; keep it in cron, or make it a service",
                   crontab->place);
        return true;
    }
    if (!system && begins_with_user(command))
        draft_warn(&crontab->draft, "%s: the command begins with '%.*s'; is --system missing?",
                   crontab->place, (int)strcspn(command, BLANKS), command);
    if (system && memchr(user, '/', strcspn(user, BLANKS)))
        draft_warn(&crontab->draft, "%s: the user looks like a program; is --system one too many?",
                   crontab->place);

    json_auto_t *job =
        json_pack("{s:s, s:s}", "app", crontab->options->app, "name", claim_name(crontab, command));
    draft_set_text(job, "description", crontab->comment->str);
    crontab_set_time(&crontab->draft, job, crontab->place, time, crontab->zone);
    draft_set_text(job, "zone", zone_name(crontab->zone));
    crontab_set_command(&crontab->draft, job, crontab->place,
                        &(CrontabCommand){ .text = skip_options(crontab, job, command),
                                           .shell = variable(crontab, "SHELL", "/bin/sh"),
                                           .verbatim = time_words > 5 });
    if (system)
        json_object_set_new(job, "user", json_stringn(user, strcspn(user, BLANKS)));
    add_job(crontab, job);
    return true;
}

/* Where the text that cron hands on begins: a variable's value, or a command. */
static size_t payload_offset(const Crontab *crontab, const char *line) {
    if (is_variable(line))
        return strcspn(line, "=") + 1;
    bool system = crontab->options->system;
    return crontab_skip_words(line, crontab_time_words(line, system) + system) - line;
}

/* No cron reads a line with a no-break space before its command, so that one has been pasted, and
 * its other odd spaces are not meant either. */
static char *tidy_if_pasted(Crontab *crontab, const char *line) {
    g_autofree char *tidy = g_strstrip(pasted_tidy(line));
    if (!*tidy || *tidy == '#')
        return *line == '#' ? g_strdup(line) : g_steal_pointer(&tidy);
    if (strncmp(line, tidy, payload_offset(crontab, tidy)) == 0)
        return g_strdup(line);
    draft_warn(&crontab->draft,
               "%s: its no-break or full-width spaces are read as plain ones, and invisible "
               "characters are dropped",
               crontab->place);
    return g_steal_pointer(&tidy);
}

static bool read_line(Crontab *crontab, const char *text, size_t length, GError **error) {
    if (memchr(text, '\0', length))
        return error_set(error, BELFRY_ERROR_INVALID, "it holds a NUL byte; save it as UTF-8");
    g_autofree char *typed = g_strstrip(g_utf8_make_valid(text, (gssize)length));
    g_autofree char *line =
        g_str_is_ascii(typed) ? g_steal_pointer(&typed) : tidy_if_pasted(crontab, typed);
    if (*line == '#') {
        read_comment(crontab, line);
        return true;
    }
    if (!g_utf8_validate_len(text, length, NULL))
        return error_set(error, BELFRY_ERROR_INVALID, "it is not UTF-8");
    if (strchr(line, '\r'))
        return error_set(error, BELFRY_ERROR_INVALID, "it holds a carriage return");
    if (is_variable(line))
        return read_variable(crontab, line, error);
    bool read = !*line || read_entry(crontab, line, error);
    g_string_truncate(crontab->comment, 0);
    return read;
}

static bool read_lines(Crontab *crontab, GError **error) {
    const char *text = crontab->options->text;
    size_t size = crontab->options->size;
    size_t at = 0;
    const char *return_at = memchr(text, '\r', size);
    char line_end = return_at && !memchr(text, '\n', size) ? '\r' : '\n';
    for (int number = 1; at < size; number++) {
        const char *end = memchr(text + at, line_end, size - at);
        size_t length = end ? (size_t)(end - text) - at : size - at;
        g_snprintf(crontab->place, sizeof crontab->place, "line %d", number);
        if (!read_line(crontab, text + at, length, error)) {
            g_prefix_error(error, "%s: ", crontab->place);
            return false;
        }
        if (json_object_size(crontab->variables) > CRONTAB_VARIABLES_MAX)
            return error_set(error, BELFRY_ERROR_LIMIT, "%s: more than %d variables are set",
                             crontab->place, CRONTAB_VARIABLES_MAX);
        at += length + 1;
    }
    return true;
}

static void crontab_clear(Crontab *crontab) {
    draft_clear(&crontab->draft);
    json_decref(crontab->variables);
    json_decref(crontab->references);
    json_decref(crontab->secrets);
    json_decref(crontab->hidden);
    g_string_free(crontab->comment, true);
    g_hash_table_unref(crontab->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Crontab, crontab_clear)

json_t *import_crontab(const CrontabImport *options, GPtrArray *warnings, GError **error) {
    if (options->size > CRONTAB_BYTES_MAX) {
        error_set(error, BELFRY_ERROR_LIMIT, "a crontab may have at most %d bytes",
                  CRONTAB_BYTES_MAX);
        return NULL;
    }
    g_auto(Crontab) crontab = {
        .options = options,
        .draft = draft_new(warnings),
        .zone = options->zone,
        .variables = json_object(),
        .references = json_object(),
        .secrets = json_object(),
        .hidden = json_array(),
        .comment = g_string_new(NULL),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    if (!name_check(options->app, error) || !read_lines(&crontab, error))
        return NULL;
    warn_of_system_path(&crontab);
    if (json_array_size(crontab.draft.jobs) == 0)
        draft_warn(&crontab.draft, "the crontab has no job to import");
    else
        draft_warn(&crontab.draft,
                   "the jobs have when_cut_off: continue, since cron never stops a command; that "
                   "needs a new agent, of this release or later: an older one is offered none of "
                   "their runs");
    draft_add_bare_app(&crontab.draft, options->app);
    json_t *file = draft_finish(&crontab.draft);
    size_t i;
    json_t *job;
    json_array_foreach(json_object_get(file, "jobs"), i, job)
        json_object_update_existing(json_object_get(job, "env"), json_array_get(crontab.hidden, i));
    return file;
}
