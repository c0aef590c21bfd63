#include "model/job/job_secrets.h"

#include "model/app/app_secrets.h"
#include "model/job/placeholder.h"

enum {
    USES_MAX = 100, /* In one job. */
    WARNED_MAX = 8,
};

/* Whether a use is filled in, and else why not. */
typedef enum {
    PLACE_FILLED,
    PLACE_OTHER_APP,
    PLACE_NEVER,
    PLACE_MISSPELLED, /* Such as {{ secrets.NAME }}, as other tools write it. */
} Place;

typedef struct {
    char *name;        /* NULL if it is misspelled. */
    const char *field; /* Static. */
    Place place;
} Use;

static void use_clear(void *use) {
    g_free(((Use *)use)->name);
}

static bool looks_like_a_secret(const char *found) {
    return g_regex_match_simple("^secrets?\\b", found, G_REGEX_CASELESS, 0);
}

static void find_in_text(GArray *uses, const char *field, Place place, const char *text) {
    while (text) {
        g_autofree char *found = placeholder_find(&text);
        if (!found)
            return;
        const char *name = g_str_has_prefix(found, SECRET_PREFIX) ? strchr(found, '.') + 1 : "";
        if (name_check(name, NULL))
            g_array_append_vals(uses, &(Use){ g_strdup(name), field, place }, 1);
        else if (place == PLACE_FILLED && looks_like_a_secret(found))
            g_array_append_vals(uses, &(Use){ NULL, field, PLACE_MISSPELLED }, 1);
    }
}

static void find_in_pairs(GArray *uses, const char *field, Place place, Pairs pairs) {
    for (; pairs && *pairs; pairs += 2)
        find_in_text(uses, field, place, pairs[1]);
}

/* A step's own work is a job of its own, and counts there. */
static void find_in_workflow(GArray *uses, const Job *job) {
    bool reaches_own_app = false, reaches_other_app = false;
    for (guint i = 0; i < job->spec->steps->len; i++) {
        const Step *step = job->spec->steps->pdata[i];
        bool is_own = job_name_is_of_app(step->job, job->app);
        find_in_text(uses, "steps", is_own ? PLACE_FILLED : PLACE_OTHER_APP, step->params);
        find_in_pairs(uses, "steps", PLACE_NEVER, step->inputs);
        reaches_own_app |= is_own && !step->params;
        reaches_other_app |= !is_own && !step->params;
    }
    if (reaches_own_app)
        find_in_text(uses, "params", PLACE_FILLED, job->params);
    if (reaches_other_app)
        find_in_text(uses, "params", PLACE_OTHER_APP, job->params);
}

/* Of Use. */
static GArray *find_uses(const Job *job) {
    const JobSpec *spec = job->spec;
    GArray *uses = g_array_new(false, false, sizeof(Use));
    g_array_set_clear_func(uses, use_clear);
    if (spec->steps)
        find_in_workflow(uses, job);
    else
        find_in_text(uses, "params", PLACE_FILLED, job->params);
    find_in_pairs(uses, "env", PLACE_FILLED, spec->env);
    find_in_pairs(uses, "properties", PLACE_FILLED, spec->properties);
    if (spec->http) {
        find_in_text(uses, "http.url", PLACE_FILLED, spec->http->url);
        find_in_pairs(uses, "http.headers", PLACE_FILLED, spec->http->headers);
        find_in_text(uses, "http.body", PLACE_FILLED, spec->http->body);
    }
    find_in_pairs(uses, "inputs", PLACE_NEVER, spec->inputs);
    find_in_text(uses, "script.source", PLACE_NEVER, spec->script ? spec->script->source : NULL);
    for (GStrv word = spec->command; word && *word; word++)
        find_in_text(uses, "command", PLACE_NEVER, *word);
    find_in_text(uses, "artifact.url", PLACE_NEVER, spec->artifact ? spec->artifact->url : NULL);
    for (GStrv item = spec->shards ? spec->shards->params : NULL; item && *item; item++)
        find_in_text(uses, "shards.params", PLACE_NEVER, *item);
    return uses;
}

GStrv job_secret_names(const Job *job) {
    g_autoptr(GArray) uses = job->spec->names_values ? find_uses(job) : NULL;
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; uses && i < uses->len; i++) {
        const Use *use = &g_array_index(uses, Use, i);
        if (use->place == PLACE_FILLED &&
            !g_ptr_array_find_with_equal_func(names, use->name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(use->name));
    }
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

/* A workflow's uses are not counted, since each step's params go to a run of their own. */
bool job_check_secrets(const Job *job, GError **error) {
    g_autoptr(GArray) uses = job->spec->steps ? NULL : find_uses(job);
    for (guint i = 0, count = 0; uses && i < uses->len; i++) {
        const Use *use = &g_array_index(uses, Use, i);
        if (use->place == PLACE_FILLED && ++count > USES_MAX)
            return error_set_at(error, use->field, "the job uses secrets more than %d times",
                                USES_MAX);
    }
    return true;
}

bool job_mentions_secrets(const Job *job) {
    g_autoptr(GArray) uses = find_uses(job);
    return uses->len > 0;
}

/* NULL if it is filled in. */
static char *why_it_stays(const Job *job, const App *app, const Use *use) {
    if (use->place == PLACE_MISSPELLED)
        return g_strdup("a secret is written {{" SECRET_PREFIX "NAME}}");
    if (use->place == PLACE_NEVER)
        return g_strdup("only env, params, properties and http take secrets");
    if (use->place == PLACE_OTHER_APP)
        return g_strdup("a step of another app gets no secret; let that step's job name one");
    if (!job->spec->names_values)
        return g_strdup(
            "an earlier release stored it, and it is plain text until the job is edited");
    g_autoptr(GError) missing = NULL;
    if (app_find_secret(app ? app : &(App){ .name = (char *)job->app }, use->name, &missing))
        return NULL;
    return g_strdup_printf("%s%s `belfry secret set %s/%s` sets it", missing->message,
                           g_str_has_suffix(missing->message, "?") ? " Else" : ";", job->app,
                           use->name);
}

GStrv job_secret_warnings(const Job *job, const App *app) {
    g_autoptr(GArray) uses = find_uses(job);
    GPtrArray *warnings = g_ptr_array_new();
    for (guint i = 0; i < uses->len && warnings->len < WARNED_MAX; i++) {
        const Use *use = &g_array_index(uses, Use, i);
        g_autofree char *cause = why_it_stays(job, app, use);
        if (!cause)
            continue;
        g_autofree char *warning =
            use->name ? g_strdup_printf("%s: {{" SECRET_PREFIX "%s}} stays as it is: %s",
                                        use->field, use->name, cause)
                      : g_strdup_printf("%s: the text in double braces stays as it is: %s",
                                        use->field, cause);
        if (!g_ptr_array_find_with_equal_func(warnings, warning, g_str_equal, NULL))
            g_ptr_array_add(warnings, g_steal_pointer(&warning));
    }
    g_ptr_array_add(warnings, NULL);
    return (GStrv)g_ptr_array_free(warnings, false);
}
