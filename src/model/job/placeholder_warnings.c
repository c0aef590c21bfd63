/* Warnings about what looks like a placeholder, and will not be filled in. None is an error, since
 * a job may hand such text to a template engine of its own. */
#include "model/job/job_private.h"
#include "model/job/placeholder.h"
#include "model/job/warnings.h"
#include "schedule/pasted.h"

enum {
    NAMES_MAX = 8, /* That are warned of in one text. */
    NAMES_READ_MAX = 1000,
};

/* Each placeholder, and the variable in which an agent gives the same. */
static const char *const stems[] = { "due",     "shard", "shard_count", "shard_param", "run_id",
                                     "attempt", "needs", "inputs",      "outputs",     NULL };
static const char *const variables[] = { "DUE", "SHARD",   "SHARD_COUNT", "SHARD_PARAM",
                                         "ID",  "ATTEMPT", "NEEDS" };

/* One of a job's texts. */
typedef struct {
    const Job *job;
    const char *field;
    const char *text;
    bool secret;
    const Step *step; /* Whose params or input it is, or NULL. */
    bool is_input;
    bool takes_only_values; /* Inputs, outputs and secrets. */
} Text;

/* Gives true if it has warned. */
typedef bool (*NameVisitor)(const Text *text, const char *name, void *data);

typedef void (*TextVisitor)(const Text *text, void *data);

static void visit_names(const Text *text, NameVisitor visit, void *data) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *rest = text->text;
    int warned = 0;
    for (char *name; warned < NAMES_MAX && g_hash_table_size(seen) < NAMES_READ_MAX &&
                     (name = placeholder_find(&rest));)
        if (g_hash_table_add(seen, name))
            warned += visit(text, name, data);
}

static void visit_text(const Text *text, TextVisitor visit, void *data) {
    if (text->text && strstr(text->text, "{{"))
        visit(text, data);
}

static void visit_list(Text text, char *const *items, TextVisitor visit, void *data) {
    const char *list = text.field;
    for (size_t i = 0; items && items[i]; i++) {
        g_autofree char *field = g_strdup_printf("%s[%zu]", list, i);
        text.field = field;
        text.text = items[i];
        visit_text(&text, visit, data);
    }
}

static void visit_pairs(Text text, char *const *pairs, TextVisitor visit, void *data) {
    const char *map = text.field;
    const char *const *secret_keys = (const char *const *)text.job->spec->secret_keys;
    for (; pairs && *pairs; pairs += 2) {
        g_autofree char *field = g_strconcat(map, ".", pairs[0], NULL);
        text.field = field;
        text.text = pairs[1];
        text.secret =
            key_sounds_secret(pairs[0]) || (secret_keys && g_strv_contains(secret_keys, field));
        visit_text(&text, visit, data);
    }
}

static void visit_expanded(const Job *job, TextVisitor visit, void *data) {
    visit_text(&(Text){ job, "params", .text = job->params }, visit, data);
    visit_pairs((Text){ job, "inputs", .is_input = true }, job->spec->inputs, visit, data);
    visit_pairs((Text){ job, "env", .takes_only_values = true }, job->spec->env, visit, data);
    visit_pairs((Text){ job, "properties", .takes_only_values = true }, job->spec->properties,
                visit, data);
    if (job->spec->http) {
        visit_text(&(Text){ job, "http.url", .text = job->spec->http->url }, visit, data);
        visit_pairs((Text){ job, .field = "http.headers" }, job->spec->http->headers, visit, data);
        visit_text(&(Text){ job, "http.body", .text = job->spec->http->body }, visit, data);
    }
    for (unsigned i = 0; job->spec->steps && i < job->spec->steps->len; i++) {
        const Step *step = job->spec->steps->pdata[i];
        g_autofree char *field = g_strdup_printf("steps[%u].params", i);
        visit_text(&(Text){ job, field, step->params, .step = step }, visit, data);
        g_autofree char *inputs = g_strdup_printf("steps[%u].inputs", i);
        visit_pairs((Text){ job, inputs, .step = step, .is_input = true }, step->inputs, visit,
                    data);
    }
}

static void visit_unexpanded(const Job *job, TextVisitor visit, void *data) {
    if (job->spec->script)
        visit_text(&(Text){ job, "script.source", .text = job->spec->script->source }, visit, data);
    visit_list((Text){ job, .field = "command" }, job->spec->command, visit, data);
    visit_text(&(Text){ job, "dir", .text = job->spec->dir }, visit, data);
    visit_text(&(Text){ job, "handler", .text = job->spec->handler }, visit, data);
    if (job->spec->shards)
        visit_list((Text){ job, .field = "shards.params" }, job->spec->shards->params, visit, data);
}

static size_t stem_length(const char *name) {
    return strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
}

/* What a warning may show of a name. */
static char *shown(const Text *text, const char *name) {
    if (text->secret)
        return g_strdup("the text in double braces");
    char *braced = g_strconcat("{{", name, "}}", NULL);
    for (char *at = braced; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return braced;
}

/* The placeholder that a name is probably a slip for, or NULL. */
static char *placeholder_near(const char *name) {
    g_autofree char *tidy = g_strstrip(pasted_tidy(name));
    size_t length = stem_length(tidy);
    g_autofree char *stem = g_ascii_strdown(tidy, (gssize)length);
    /* name_nearest allows a word of three letters one slip, and "dew" has two. */
    const char *near = length == 3 && *stem == 'd' ? "due" : name_nearest(stem, stems);
    if (!near)
        return NULL;
    g_autofree char *mended = g_strconcat(near, g_strchug(tidy + length), NULL);
    if (placeholder_is_known(mended))
        return g_steal_pointer(&mended);
    if (g_str_equal(near, "inputs"))
        return g_strdup(INPUTS_PREFIX "NAME");
    if (g_str_equal(near, "outputs"))
        return g_strdup(OUTPUTS_PREFIX "STEP.NAME");
    return g_strdup(g_str_equal(near, "needs") ? NEEDS_PREFIX "STEP" : near);
}

static bool warn_of_unknown(const Text *text, const char *name, GStrvBuilder *warnings) {
    g_autofree char *near = placeholder_near(name);
    if (!near && !g_unichar_isalpha(g_utf8_get_char(name)))
        return false; /* Such as JSON, or Go's {{.Name}}. */
    g_autofree char *what = shown(text, name);
    g_autofree char *lookalike = text->secret ? NULL : pasted_find_lookalike(name);
    g_autofree char *advice = NULL;
    if (lookalike)
        advice = g_strconcat("it has ", lookalike, NULL);
    else if (near && !text->secret)
        advice = g_strdup_printf("did you mean {{%s}}?", near);
    job_warn(warnings, "%s: %s is no placeholder, and stays as it is; %s", text->field, what,
             advice ? advice
                    : "there are {{due}}, {{shard}}, {{shard_count}}, {{shard_param}}, {{run_id}}, "
                      "{{attempt}}, {{needs.STEP}}, {{inputs.NAME}}, {{outputs.STEP.NAME}} and "
                      "{{secret.NAME}}");
    return true;
}

static bool step_needs(const Step *step, const char *name) {
    return step->needs && g_strv_contains((const char *const *)step->needs, name);
}

/* A workflow's own params go to each step that has none. */
static bool warn_of_need(const Text *text, const char *need, GStrvBuilder *warnings) {
    const GPtrArray *steps = text->job->spec->steps;
    if (text->step && step_needs(text->step, need))
        return false;
    g_autofree const char **names = g_new0(const char *, steps->len + 1);
    for (unsigned i = 0; i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        if (!text->step && !step->params && step_needs(step, need))
            return false;
        names[i] = step->name;
    }
    const char *near = name_nearest(need, names);
    g_autofree char *cause = NULL;
    if (g_strv_contains(names, need))
        cause =
            g_strdup_printf("a step sees only those that it needs; add '%s' to its needs", need);
    else if (near)
        cause =
            g_strdup_printf("no step has that name; did you mean {{" NEEDS_PREFIX "%s}}?", near);
    job_warn(warnings, "%s: {{" NEEDS_PREFIX "%s}} is always empty, since %s", text->field, need,
             cause ? cause : "no step has that name; write that of a step in its needs");
    return true;
}

/* A workflow's own params go to each step that has none. */
static bool is_read_after(const Text *text, const char *earlier) {
    const GPtrArray *steps = text->job->spec->steps;
    if (text->step)
        return step_follows(text->job, text->step, earlier);
    for (unsigned i = 0; !text->is_input && i < steps->len; i++)
        if (step_needs(steps->pdata[i], earlier))
            return true;
    return false;
}

/* Why an input, an output or a secret is not filled in, or NULL. */
static const char *why_no_value(const Text *text, const char *name) {
    if (g_str_has_prefix(name, INPUTS_PREFIX) && text->is_input && !text->step)
        return "a default cannot name an input";
    if (g_str_has_prefix(name, INPUTS_PREFIX))
        return pairs_find(text->job->spec->inputs, name + strlen(INPUTS_PREFIX))
                   ? NULL
                   : "`inputs` has no such name";
    if (!text->job->spec->names_values)
        return "an earlier release stored it; edit the definition to have it filled in";
    if (g_str_has_prefix(name, SECRET_PREFIX))
        return text->is_input ? "inputs take no secrets" : NULL;
    const char *output = NULL;
    g_autofree char *step = placeholder_output_step(name, &output);
    if (!step)
        return "an output is named as {{outputs.STEP.NAME}}";
    return !text->job->spec->steps || is_read_after(text, step)
               ? NULL
               : "no step of that name comes before; name one in `needs`";
}

static bool warn_of_value(const Text *text, const char *name, GStrvBuilder *warnings) {
    const char *why = why_no_value(text, name);
    g_autofree char *what = why ? shown(text, name) : NULL;
    if (why)
        job_warn(warnings, "%s: %s stays as it is, since %s", text->field, what, why);
    return why;
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Whether a time format has one of those conversions, such as H for %H or %-H. */
static bool format_has(const char *format, const char *letters) {
    while ((format = strchr(format, '%'))) {
        format += 1 + strspn(format + 1, "-_0^#:EO");
        if (*format && strchr(letters, *format))
            return true;
        format += *format != '\0';
    }
    return false;
}

/* Why a known placeholder's format may not give what was meant, or NULL. */
static const char *format_doubt(const char *name) {
    const char *format = g_str_has_prefix(name, "due") ? strchr(name, ':') : NULL;
    if (!format)
        return NULL;
    if (!strchr(format, '%'))
        return "has no % in its format, so it gives that text and no time; write one such as "
               "%Y-%m-%d or %H:%M:%S";
    if (format_has(format, "M") && !format_has(format, "HIklRTrXc"))
        return "has %M, the minute, but no hour; the month is %m";
    if (matches("%[HI]:%m", format))
        return "has %m, the month, after its hour; the minute is %M";
    if (matches("^due[-+]\\d+m:", name) && !format_has(format, "HIklMSsfRTrXcpP"))
        return "shifts by minutes, but shows no time of day; months are M, as in {{due-1M:%Y-%m}}";
    return NULL;
}

static bool warn_of_format(const Text *text, const char *name, GStrvBuilder *warnings) {
    const char *doubt = format_doubt(name);
    g_autofree char *what = doubt ? shown(text, name) : NULL;
    if (doubt)
        job_warn(warnings, "%s: %s %s", text->field, what, doubt);
    return doubt;
}

static bool warn_of_expanded(const Text *text, const char *name, void *warnings) {
    if (placeholder_names_value(name))
        return warn_of_value(text, name, warnings);
    if (!placeholder_is_known(name))
        return warn_of_unknown(text, name, warnings);
    if (text->job->spec->steps && g_str_has_prefix(name, NEEDS_PREFIX))
        return warn_of_need(text, name + strlen(NEEDS_PREFIX), warnings);
    bool warned = warn_of_format(text, name, warnings);
    if (text->job->spec->calendar || !placeholder_counts_open_days(name))
        return warned;
    g_autofree char *what = shown(text, name);
    job_warn(warnings, "%s: %s counts %sMonday to Friday, with no holidays; set calendar",
             text->field, what,
             text->job->spec->steps ? "by the calendar of the step's job, or else " : "");
    return true;
}

static char *advice_for_process(const Text *text, const char *name) {
    g_autofree char *stem = g_strndup(name, stem_length(name));
    size_t index = 0;
    while (!g_str_equal(stems[index], stem))
        index++;
    const char *how = text->job->spec->command ? "have the program (or `sh -c`) read" : "read";
    if (placeholder_names_value(name))
        return g_strdup_printf("put it in env, and %s that variable", how);
    if (g_str_equal(stem, "due") && name[3])
        return g_strdup_printf("put it in params, and %s $BELFRY_RUN_PARAMS", how);
    return g_strdup_printf("%s $BELFRY_RUN_%s instead", how, variables[index]);
}

static bool warn_of_unexpanded(const Text *text, const char *name, void *warnings) {
    if (!placeholder_is_known(name) &&
        (!placeholder_names_value(name) || g_str_has_prefix(name, SECRET_PREFIX)))
        return false;
    bool is_process = text->job->spec->command || text->job->spec->script;
    g_autofree char *what = shown(text, name);
    g_autofree char *advice = is_process ? advice_for_process(text, name) : NULL;
    job_warn(warnings, "%s: %s stays as it is, since this field takes %s; %s", text->field, what,
             text->takes_only_values ? "only inputs, outputs and secrets" : "no placeholders",
             advice ? advice : "put it in params");
    return true;
}

/* job_secret_warnings tells of secrets. */
static bool warn_of_variable(const Text *text, const char *name, void *warnings) {
    if (!placeholder_names_value(name))
        return warn_of_unexpanded(text, name, warnings);
    return !g_str_has_prefix(name, SECRET_PREFIX) && warn_of_value(text, name, warnings);
}

static void check_expanded(const Text *text, void *warnings) {
    if (text->takes_only_values) {
        visit_names(text, warn_of_variable, warnings);
        return;
    }
    visit_names(text, warn_of_expanded, warnings);
    const char *last = g_strrstr(text->text, "{{") + strlen("{{");
    g_autofree char *stem = g_strndup(last, stem_length(last));
    if (!strstr(last, "}}") && g_strv_contains(stems, stem))
        job_warn(warnings, "%s: {{%s lacks its closing }}, and stays as it is", text->field, stem);
}

static void check_unexpanded(const Text *text, void *warnings) {
    visit_names(text, warn_of_unexpanded, warnings);
}

void job_warn_of_placeholders(const Job *job, GStrvBuilder *warnings) {
    visit_expanded(job, check_expanded, warnings);
    visit_unexpanded(job, check_unexpanded, warnings);
}

static void note_need(const Text *text, void *found) {
    *(bool *)found |= strstr(text->text, NEEDS_PREFIX) || strstr(text->text, OUTPUTS_PREFIX);
}

bool job_reads_needs(const Job *job) {
    bool found = false;
    if (!job->spec->steps)
        visit_expanded(job, note_need, &found);
    return found;
}

typedef struct {
    GHashTable *needs; /* Of all the steps that run the job. */
    GHashTable *steps; /* Each of those steps, to its workflow. */
    GStrvBuilder *warnings;
} Users;

static bool warn_of_unmet_output(const Text *text, const char *name, const Users *users) {
    const char *output = NULL;
    g_autofree char *earlier = placeholder_output_step(name, &output);
    if (!earlier || !text->job->spec->names_values)
        return false;
    GHashTableIter steps;
    g_hash_table_iter_init(&steps, users->steps);
    for (void *step, *workflow; g_hash_table_iter_next(&steps, &step, &workflow);)
        if (step_follows(workflow, step, earlier))
            return false;
    g_autofree char *what = shown(text, name);
    job_warn(users->warnings,
             "%s: %s stays as it is, since no workflow runs this job after a step of that name",
             text->field, what);
    return true;
}

static bool warn_of_unmet_need(const Text *text, const char *name, void *data) {
    const Users *users = data;
    if (g_str_has_prefix(name, OUTPUTS_PREFIX))
        return warn_of_unmet_output(text, name, users);
    if (text->takes_only_values || !g_str_has_prefix(name, NEEDS_PREFIX) ||
        g_hash_table_contains(users->needs, name + strlen(NEEDS_PREFIX)))
        return false;
    g_autofree char *what = shown(text, name);
    job_warn(users->warnings,
             "%s: %s is always empty, since no workflow runs this job as a step that needs a step "
             "of that name; write one from the step's needs",
             text->field, what);
    return true;
}

static void check_needs(const Text *text, void *users) {
    visit_names(text, warn_of_unmet_need, users);
}

GStrv job_warnings_as_step(const Job *job, const GPtrArray *workflows) {
    g_autofree char *full_name = g_strconcat(job->app, "/", job->name, NULL);
    g_autoptr(GHashTable) needs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < workflows->len; i++) {
        const GPtrArray *steps = ((const Job *)workflows->pdata[i])->spec->steps;
        for (unsigned j = 0; steps && j < steps->len; j++) {
            const Step *step = steps->pdata[j];
            if (!g_str_equal(step->job, full_name))
                continue;
            g_hash_table_insert(users, (Step *)step, workflows->pdata[i]);
            for (char **need = step->needs; need && *need; need++)
                g_hash_table_add(needs, *need);
        }
    }
    g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
    visit_expanded(job, check_needs, &(Users){ needs, users, warnings });
    return g_strv_builder_end(warnings);
}
