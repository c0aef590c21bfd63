#include "model/job/placeholder.h"

#include <inttypes.h>

#include "schedule/duration.h"
#include "schedule/instant.h"

enum {
    PLACEHOLDER_BYTES_MAX = 256,
    PLACEHOLDERS_MAX = 100, /* In one text: each may grow into a whole result message. */
    SHIFT_MONTHS_MAX = 1200,
    SHIFT_OPEN_DAYS_MAX = 1000,
};

#define SAMPLE_JOB (&(Job){ .spec = &(JobSpec){ .zone = zone_utc() } })
static const Run sample_run = { .due_ms = 100000 * DAY_MS };

/* M for a shift of "due" by months, b for one by open days, and else 0. */
static char calendar_unit(const char *name) {
    if (!g_str_has_prefix(name, "due+") && !g_str_has_prefix(name, "due-"))
        return '\0';
    const char *digits = name + strlen("due+");
    const char *unit = digits + strspn(digits, G_CSET_DIGITS);
    if (unit == digits || !*unit || !strchr("MbB", *unit) || !strchr(":", unit[1]))
        return '\0';
    return *unit == 'M' ? 'M' : 'b';
}

static bool shift_by_open_days(const Job *job, int count, int64_t *due_ms, GError **error) {
    static const char *const weekdays[] = { "mon", "tue", "wed", "thu", "fri", NULL };
    g_autoptr(Calendar) calendar =
        job->open_days ? calendar_ref(job->open_days)
                       : calendar_new(&(CalendarSpec){ .weekdays = weekdays }, NULL);
    int from = zone_day(job->spec->zone, *due_ms);
    int day = from;
    if (!calendar_add_open_days(calendar, count, &day))
        return error_set(error, BELFRY_ERROR_INVALID, "the calendar has no such open day");
    *due_ms = instant_add_days(*due_ms, job->spec->zone, day - from);
    return true;
}

/* `name` is "due", a sign and a length, and then perhaps a format. */
static bool shift(const char *name, const Job *job, int64_t *due_ms, GError **error) {
    const char *sign = name + strlen("due");
    char unit = calendar_unit(name);
    if (unit) {
        int64_t count = g_ascii_strtoll(sign, NULL, 10);
        int max = unit == 'M' ? SHIFT_MONTHS_MAX : SHIFT_OPEN_DAYS_MAX;
        if (count < -max || count > max)
            return error_set(error, BELFRY_ERROR_INVALID, "the longest shift is %d%c", max, unit);
        if (unit == 'b')
            return shift_by_open_days(job, (int)count, due_ms, error);
        *due_ms = instant_add_months(*due_ms, job->spec->zone, (int)count);
        return true;
    }
    g_autofree char *length = g_strndup(sign + 1, strcspn(sign + 1, ":"));
    int64_t shift_ms;
    if (!duration_parse(length, &shift_ms, error))
        return false;
    shift_ms *= *sign == '-' ? -1 : 1;
    /* A day is a day on the zone's clocks, also when it has 23 hours. */
    bool days = g_str_has_suffix(length, "d") || g_str_has_suffix(length, "w");
    *due_ms = days ? instant_add_days(*due_ms, job->spec->zone, (int)(shift_ms / DAY_MS))
                   : *due_ms + shift_ms;
    return true;
}

/* `name` is "due", an optional shift, then an optional format. */
static char *due_text(const char *name, const Job *job, int64_t due_ms, GError **error) {
    if ((name[3] == '+' || name[3] == '-') && !shift(name, job, &due_ms, error))
        return NULL;
    const char *format = strchr(name, ':');
    char text[INSTANT_TEXT_SIZE];
    return format ? instant_strftime(due_ms, job->spec->zone, format + 1, error)
                  : g_strdup(instant_format(due_ms, text));
}

static char *need_text(const Run *run, const char *step) {
    json_auto_t *detail = run->detail ? json_loads(run->detail, 0, NULL) : NULL;
    const char *message =
        json_string_value(json_object_get(json_object_get(detail, "needs"), step));
    return g_strdup(message ? message : "");
}

/* NULL with no error if it is no placeholder. */
static char *value_of(const char *name, const Job *job, const Run *run, GError **error) {
    if (g_str_has_prefix(name, "due") && strchr("+-:", name[3]))
        return due_text(name, job, run->due_ms, error);
    if (g_str_equal(name, "shard"))
        return g_strdup_printf("%d", run->shard);
    if (g_str_equal(name, "shard_count"))
        return g_strdup_printf("%d", run->shard_count);
    if (g_str_equal(name, "shard_param")) {
        bool given =
            job->spec->shards && job->spec->shards->params && run->shard < job->spec->shards->count;
        return g_strdup(given ? job->spec->shards->params[run->shard] : "");
    }
    if (g_str_equal(name, "run_id"))
        return g_strdup_printf("%" PRId64, run->id);
    if (g_str_equal(name, "attempt"))
        return g_strdup_printf("%d", run->attempt);
    return g_str_has_prefix(name, "needs.") ? need_text(run, name + strlen("needs.")) : NULL;
}

static void append_escaped(GString *out, const char *value, Escape escape) {
    if (escape == ESCAPE_URL) {
        g_string_append_uri_escaped(out, value, NULL, false);
        return;
    }
    for (const char *c = value; *c; c++) {
        bool control = g_ascii_iscntrl(*c);
        if (escape == ESCAPE_JSON && (control || *c == '"' || *c == '\\'))
            g_string_append_printf(out, control ? "\\u%04x" : "\\%c", *c);
        else
            g_string_append_c(out, escape == ESCAPE_HEADER && control ? ' ' : *c);
    }
}

/* The name in the braces that begin at `open`, and in *out_end what follows them. NULL if they
 * are not closed. */
static char *name_at(const char *open, const char **out_end) {
    const char *close = g_strstr_len(open, (gssize)strnlen(open, PLACEHOLDER_BYTES_MAX), "}}");
    *out_end = close ? close + 2 : NULL;
    return close ? g_strstrip(g_strndup(open + 2, close - open - 2)) : NULL;
}

typedef char *(*Valuer)(const char *name, const Job *job, const Run *run, GError **error);

/* Expands all that it can, and reports the first placeholder that it cannot. */
static char *expand(const char *text, Valuer valuer, const Job *job, const Run *run, Escape escape,
                    GError **error) {
    GString *out = g_string_new(NULL);
    int count = 0;
    for (const char *open; (open = strstr(text, "{{"));) {
        const char *end;
        g_autofree char *name = name_at(open, &end);
        g_autoptr(GError) fault = NULL;
        g_autofree char *value = name ? valuer(name, job, run, &fault) : NULL;
        if (fault && error && !*error)
            error_set(error, BELFRY_ERROR_INVALID, "{{%s}}: %s", name, fault->message);
        if (value && ++count > PLACEHOLDERS_MAX) {
            if (error && !*error)
                error_set(error, BELFRY_ERROR_INVALID, "has more than %d placeholders",
                          PLACEHOLDERS_MAX);
            break;
        }
        g_string_append_len(out, text, open - text + !value);
        if (value)
            append_escaped(out, value, escape);
        text = value ? end : open + 1;
    }
    return g_string_free(g_string_append(out, text), false);
}

bool placeholders_check(const char *text, GError **error) {
    if (!text)
        return true;
    GError *fault = NULL;
    g_free(expand(text, value_of, SAMPLE_JOB, &sample_run, ESCAPE_NONE, &fault));
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

char *placeholders_expand(const char *text, const Job *job, const Run *run, Escape escape) {
    return expand(text ? text : "", value_of, job, run, escape, NULL);
}

static char *value_by_open_days(const char *name, const Job *job, const Run *run, GError **error) {
    return placeholder_counts_open_days(name) ? value_of(name, job, run, error) : NULL;
}

char *placeholders_for_step(const char *params, const Job *workflow, int64_t due_ms) {
    if (!params || !workflow || !workflow->open_days)
        return g_strdup(params);
    return expand(params, value_by_open_days, workflow, &(Run){ .due_ms = due_ms }, ESCAPE_NONE,
                  NULL);
}

char *placeholder_find(const char **text) {
    for (const char *open, *end; (open = strstr(*text, "{{"));) {
        *text = open + 1;
        char *name = name_at(open, &end);
        if (name)
            return name;
    }
    return NULL;
}

bool placeholder_is_known(const char *name) {
    g_autofree char *value = value_of(name, SAMPLE_JOB, &sample_run, NULL);
    return value;
}

bool placeholder_counts_open_days(const char *name) {
    return calendar_unit(name) == 'b';
}

int placeholders_since(const char *text) {
    for (;;) {
        g_autofree char *name = placeholder_find(&text);
        if (!name || calendar_unit(name))
            return name ? 2 : 1;
    }
}
