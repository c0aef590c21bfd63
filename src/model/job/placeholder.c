#include "model/job/placeholder.h"

#include <inttypes.h>

#include "schedule/duration.h"
#include "schedule/instant.h"

enum {
    PLACEHOLDER_BYTES_MAX = 256,
    PLACEHOLDERS_MAX = 100,       /* In one text: each may grow into a whole result message. */
    EXPANDED_BYTES_MAX = 8 << 20, /* The rest of a text that has grown so far stays as it is. */
    SHIFT_MONTHS_MAX = 1200,
    SHIFT_OPEN_DAYS_MAX = 1000,
};

/* What the placeholders of one text take their values from. */
typedef struct {
    const Job *job;
    const Run *run;
    char *const *secrets;
    json_t *detail; /* The run's, once a placeholder has wanted it. */
} Scope;

static void scope_clear(Scope *scope) {
    json_decref(scope->detail);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scope, scope_clear)

#define SAMPLE_JOB (&(Job){ .spec = &(JobSpec){ .zone = zone_utc() } })
#define SAMPLE_SCOPE (&(Scope){ .job = SAMPLE_JOB, .run = &sample_run })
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

static json_t *detail_at(Scope *scope, const char *key) {
    if (!scope->detail && scope->run->detail)
        scope->detail = json_loads(scope->run->detail, 0, NULL);
    return json_object_get(scope->detail, key);
}

static const char *text_in_detail(Scope *scope, const char *key, const char *name) {
    return json_string_value(json_object_get(detail_at(scope, key), name));
}

static const char *shard_param(Scope *scope) {
    const char *item = json_string_value(detail_at(scope, "item"));
    const Shards *shards = scope->job->spec->shards;
    if (item || !shards || !shards->params || scope->run->shard >= shards->count)
        return item;
    return shards->params[scope->run->shard];
}

/* What any text may name. */
static char *value_of(const char *name, Scope *scope, GError **error) {
    const Run *run = scope->run;
    if (g_str_has_prefix(name, "due") && strchr("+-:", name[3]))
        return due_text(name, scope->job, run->due_ms, error);
    if (g_str_equal(name, "shard"))
        return g_strdup_printf("%d", run->shard);
    if (g_str_equal(name, "shard_count"))
        return g_strdup_printf("%d", run->shard_count);
    if (g_str_equal(name, "shard_param"))
        return g_strdup(shard_param(scope) ? shard_param(scope) : "");
    if (g_str_equal(name, "run_id"))
        return g_strdup_printf("%" PRId64, run->id);
    if (g_str_equal(name, "attempt"))
        return g_strdup_printf("%d", run->attempt);
    if (!g_str_has_prefix(name, NEEDS_PREFIX))
        return NULL;
    const char *message = text_in_detail(scope, "needs", name + strlen(NEEDS_PREFIX));
    return g_strdup(message ? message : "");
}

static char *value_of_secret(const char *name, Scope *scope, GError **error G_GNUC_UNUSED) {
    return g_str_has_prefix(name, SECRET_PREFIX)
               ? g_strdup(pairs_find((Pairs)scope->secrets, name + strlen(SECRET_PREFIX)))
               : NULL;
}

/* In the params and inputs of a workflow's step, {{inputs.NAME}} is the workflow's. */
static char *value_in_step(const char *name, Scope *scope, GError **error) {
    if (g_str_has_prefix(name, INPUTS_PREFIX) || g_str_has_prefix(name, OUTPUTS_PREFIX))
        return g_strdup(text_in_detail(scope, "passed", name));
    return value_of(name, scope, error);
}

/* A default cannot name another input. */
static char *value_in_default(const char *name, Scope *scope, GError **error) {
    if (g_str_has_prefix(name, OUTPUTS_PREFIX) && scope->job->spec->names_values)
        return g_strdup(text_in_detail(scope, "passed", name));
    return value_of(name, scope, error);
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

/* Whether JSON that was inside a string, or not, is inside one after these bytes. */
static bool ends_in_string(bool in_string, const char *bytes, const char *end) {
    for (; bytes < end; bytes++) {
        if (*bytes == '"')
            in_string = !in_string;
        else if (*bytes == '\\')
            bytes++;
    }
    return in_string;
}

/* Outside a string, one whole JSON value stands as it is. Any other text is still escaped, so that
 * it can add no member. */
static Escape escape_for(const char *value, Escape escape, bool in_string) {
    json_auto_t *json =
        escape == ESCAPE_JSON && !in_string ? json_loads(value, JSON_DECODE_ANY, NULL) : NULL;
    return json ? ESCAPE_NONE : escape;
}

/* The name in the braces that begin at `open`, and in *out_end what follows them. NULL if they
 * are not closed. */
static char *name_at(const char *open, const char **out_end) {
    const char *close = g_strstr_len(open, (gssize)strnlen(open, PLACEHOLDER_BYTES_MAX), "}}");
    *out_end = close ? close + 2 : NULL;
    return close ? g_strstrip(g_strndup(open + 2, close - open - 2)) : NULL;
}

/* NULL with no error if it is no placeholder. */
typedef char *(*Valuer)(const char *name, Scope *scope, GError **error);

/* Expands all that it can, and reports the first placeholder that it cannot. */
static char *expand(const char *text, Valuer valuer, Scope *scope, Escape escape, GError **error) {
    GString *out = g_string_new(NULL);
    int count = 0;
    bool in_string = false;
    text = text ? text : "";
    for (const char *open; out->len < EXPANDED_BYTES_MAX && (open = strstr(text, "{{"));) {
        const char *end;
        g_autofree char *name = name_at(open, &end);
        g_autoptr(GError) fault = NULL;
        g_autofree char *value = name ? valuer(name, scope, &fault) : NULL;
        if (fault && error && !*error)
            error_set(error, BELFRY_ERROR_INVALID, "{{%s}}: %s", name, fault->message);
        if (value && ++count > PLACEHOLDERS_MAX) {
            if (error && !*error)
                error_set(error, BELFRY_ERROR_INVALID, "has more than %d placeholders",
                          PLACEHOLDERS_MAX);
            break;
        }
        g_string_append_len(out, text, open - text + !value);
        in_string = escape == ESCAPE_JSON && ends_in_string(in_string, text, open);
        if (value)
            append_escaped(out, value, escape_for(value, escape, in_string));
        text = value ? end : open + 1;
    }
    return g_string_free(g_string_append(out, text), false);
}

/* NULL if the job declares no such input. */
static char *input_value(Scope *scope, const char *name) {
    const char *fallback = pairs_find(scope->job->spec->inputs, name);
    if (!fallback)
        return NULL;
    const char *from_step = text_in_detail(scope, "step_inputs", name);
    if (from_step)
        return expand(from_step, value_in_step, scope, ESCAPE_NONE, NULL);
    const char *given = text_in_detail(scope, "inputs", name);
    return given ? g_strdup(given) : expand(fallback, value_in_default, scope, ESCAPE_NONE, NULL);
}

static char *value_in_job(const char *name, Scope *scope, GError **error) {
    if (g_str_has_prefix(name, INPUTS_PREFIX))
        return input_value(scope, name + strlen(INPUTS_PREFIX));
    char *secret = value_of_secret(name, scope, error);
    return secret ? secret : value_in_default(name, scope, error);
}

static char *value_in_variable(const char *name, Scope *scope, GError **error) {
    return placeholder_names_value(name) ? value_in_job(name, scope, error) : NULL;
}

static char *value_in_step_params(const char *name, Scope *scope, GError **error) {
    const char *outer = text_in_detail(scope, "outer", name);
    if (outer)
        return g_strdup(outer);
    char *secret = value_of_secret(name, scope, error);
    return secret ? secret : value_in_step(name, scope, error);
}

/* Inputs and outputs count towards PLACEHOLDERS_MAX, whatever they name. */
static char *sample_value(const char *name, Scope *scope, GError **error) {
    bool is_value = g_str_has_prefix(name, INPUTS_PREFIX) || g_str_has_prefix(name, OUTPUTS_PREFIX);
    return is_value ? g_strdup("") : value_of(name, scope, error);
}

bool placeholders_check(const char *text, GError **error) {
    GError *fault = NULL;
    g_free(expand(text, sample_value, SAMPLE_SCOPE, ESCAPE_NONE, &fault));
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

char *placeholders_expand_stored(const char *text, const Job *job, const Run *run,
                                 char *const *secrets, Escape escape) {
    g_auto(Scope) scope = { job, run, .secrets = job->spec->names_values ? secrets : NULL };
    return expand(text, value_in_job, &scope, escape, NULL);
}

char *placeholders_expand(const char *text, const Job *job, const Run *run, Escape escape) {
    return placeholders_expand_stored(text, job, run, NULL, escape);
}

static bool has_braces(Pairs pairs) {
    for (; pairs && *pairs; pairs += 2)
        if (strstr(pairs[1], "{{"))
            return true;
    return false;
}

/* The values together are bounded as one text is. */
static void expand_variables(json_t *variables, Scope *scope) {
    size_t size = 0;
    const char *key;
    json_t *value;
    json_object_foreach(variables, key, value) {
        if (size >= EXPANDED_BYTES_MAX)
            return;
        g_autofree char *text =
            expand(json_string_value(value), value_in_variable, scope, ESCAPE_NONE, NULL);
        json_string_set(value, text);
        size += strlen(text);
    }
}

char *placeholders_expand_task(const char *task, const Job *job, const Run *run,
                               char *const *secrets) {
    const JobSpec *spec = job->spec;
    if ((!spec->names_values && !spec->inputs) ||
        (!has_braces(spec->env) && !has_braces(spec->properties)))
        return NULL;
    g_auto(Scope) scope = { job, run, .secrets = spec->names_values ? secrets : NULL };
    json_auto_t *json = json_loads(task, 0, NULL);
    expand_variables(json_object_get(json, "env"), &scope);
    expand_variables(json_object_get(json, "properties"), &scope);
    return json_dumps(json, JSON_COMPACT);
}

char *placeholders_expand_params(const Job *job, const Run *run, char *const *secrets) {
    if (!run->params)
        return placeholders_expand_stored(job->params, job, run, secrets, ESCAPE_NONE);
    g_auto(Scope) scope = { .job = job, .run = run };
    if (!strstr(run->params, "{{") || detail_at(&scope, "verbatim"))
        return g_strdup(run->params);
    if (detail_at(&scope, "secrets"))
        scope.secrets = secrets;
    return expand(run->params, run->step ? value_in_step_params : value_in_job, &scope, ESCAPE_NONE,
                  NULL);
}

json_t *placeholders_expand_inputs(const Job *job, const Run *run) {
    if (!job->spec->inputs)
        return NULL;
    g_auto(Scope) scope = { .job = job, .run = run };
    json_t *inputs = json_object();
    for (Pairs input = job->spec->inputs; *input; input += 2) {
        g_autofree char *value = input_value(&scope, input[0]);
        json_object_set_new(inputs, input[0], json_string(value));
    }
    return inputs;
}

char *placeholders_shard_param(const Job *job, const Run *run) {
    g_auto(Scope) scope = { .job = job, .run = run };
    return g_strdup(shard_param(&scope));
}

static char *value_by_open_days(const char *name, Scope *scope, GError **error) {
    return placeholder_counts_open_days(name) ? value_of(name, scope, error) : NULL;
}

char *placeholders_for_step(const char *params, const Job *workflow, int64_t due_ms) {
    if (!params || !workflow || !workflow->open_days)
        return g_strdup(params);
    Scope scope = { .job = workflow, .run = &(Run){ .due_ms = due_ms } };
    return expand(params, value_by_open_days, &scope, ESCAPE_NONE, NULL);
}

static void add_text(GPtrArray *texts, char *text) {
    if (text)
        g_ptr_array_add(texts, text);
}

static void add_values(GPtrArray *texts, Pairs pairs) {
    for (; pairs && *pairs; pairs += 2)
        add_text(texts, pairs[1]);
}

GPtrArray *placeholder_texts_of(const Job *job) {
    GPtrArray *texts = g_ptr_array_new();
    add_text(texts, job->params);
    add_values(texts, job->spec->inputs);
    add_values(texts, job->spec->env);
    add_values(texts, job->spec->properties);
    if (job->spec->http) {
        add_text(texts, job->spec->http->url);
        add_values(texts, job->spec->http->headers);
        add_text(texts, job->spec->http->body);
    }
    return texts;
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
    g_autofree char *value = value_of(name, SAMPLE_SCOPE, NULL);
    return value;
}

bool placeholder_names_value(const char *name) {
    return g_str_has_prefix(name, INPUTS_PREFIX) || g_str_has_prefix(name, OUTPUTS_PREFIX) ||
           g_str_has_prefix(name, SECRET_PREFIX);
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

char *placeholder_output_step(const char *name, const char **out_output) {
    if (!g_str_has_prefix(name, OUTPUTS_PREFIX))
        return NULL;
    const char *step = name + strlen(OUTPUTS_PREFIX);
    const char *dot = strrchr(step, '.');
    *out_output = dot ? dot + 1 : NULL;
    return dot ? g_strndup(step, dot - step) : NULL;
}
