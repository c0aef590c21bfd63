/* The rules for a workflow's steps, and the two graphs that must have no cycle: those steps, and
 * jobs that name jobs. */
#include "model/job/job_private.h"
#include "model/job/placeholder.h"
#include "model/text/value_name.h"

/* Gives the names that a name leads to. The caller owns them. */
typedef GStrv (*Successors)(const char *name, void *data);

typedef struct {
    const char *name;
    GStrv next;
    size_t position;
} Visit;

static void visit_clear(void *visit) {
    g_strfreev(((Visit *)visit)->next);
}

static char *cycle_text(const GArray *path, const char *repeated) {
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < path->len; i++) {
        const char *name = g_array_index(path, Visit, i).name;
        if (text->len || g_str_equal(name, repeated))
            g_string_append_printf(text, "%s -> ", name);
    }
    return g_string_free(g_string_append(text, repeated), false);
}

/* A cycle that the names lead to, as "a -> b -> a", or NULL. Chains may be long, so the walk has
 * its own stack. It takes `starts`. */
static char *cycle_find(GStrv starts, Successors successors, void *data) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) on_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Visit));
    g_array_set_clear_func(path, visit_clear);
    Visit visit = { .name = "", .next = starts };
    g_array_append_val(path, visit);
    while (path->len) {
        Visit *last = &g_array_index(path, Visit, path->len - 1);
        char *name = last->next ? last->next[last->position++] : NULL;
        if (!name) {
            g_hash_table_remove(on_path, last->name);
            g_array_set_size(path, path->len - 1);
        } else if (g_hash_table_contains(on_path, name)) {
            return cycle_text(path, name);
        } else if (g_hash_table_add(seen, g_strdup(name))) {
            g_hash_table_add(on_path, name);
            visit = (Visit){ .name = name, .next = successors(name, data) };
            g_array_append_val(path, visit);
        }
    }
    return NULL;
}

/* The caller owns the result. */
static GStrv keys_of(GHashTable *table) {
    g_autofree GStrv keys = (GStrv)g_hash_table_get_keys_as_array(table, NULL);
    return g_strdupv(keys);
}

/* A need may also be written as its step's job is, APP/NAME. */
static bool need_settle(char **need, const Job *job, GHashTable *steps, GError **error) {
    if (g_hash_table_contains(steps, *need))
        return true;
    const char *slash = strchr(*need, '/');
    const Step *step = slash ? g_hash_table_lookup(steps, slash + 1) : NULL;
    if (step && g_str_equal(step->job, *need)) {
        memmove(*need, slash + 1, strlen(slash));
        return true;
    }
    g_auto(GStrv) names = keys_of(steps);
    const char *near = name_nearest(*need, (const char *const *)names);
    if (near)
        return error_set(error, BELFRY_ERROR_INVALID, "no step is named '%s'; did you mean '%s'?",
                         *need, near);
    return error_set(error, BELFRY_ERROR_INVALID, "no step of '%s' is named '%s'", job->name,
                     *need);
}

bool job_check_inputs(Pairs inputs, GError **error) {
    for (; inputs && *inputs; inputs += 2) {
        if (!value_check_name(inputs[0], error))
            return error_at(error, "inputs");
        if (!placeholders_check(inputs[1], error))
            return error_at(error, "inputs.%s", inputs[0]);
    }
    return true;
}

bool step_follows(const Job *workflow, const Step *step, const char *name) {
    g_autoptr(GHashTable) unseen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < workflow->spec->steps->len; i++) {
        Step *each = workflow->spec->steps->pdata[i];
        g_hash_table_insert(unseen, each->name, each);
    }
    g_autoptr(GQueue) unvisited = g_queue_new();
    for (; step; step = g_queue_pop_head(unvisited)) {
        for (char **need = step->needs; need && *need; need++) {
            void *needed = NULL;
            if (g_str_equal(*need, name))
                return true;
            if (g_hash_table_steal_extended(unseen, *need, NULL, &needed))
                g_queue_push_tail(unvisited, needed);
        }
    }
    return false;
}

static bool for_each_check(const Step *step, const Job *job, GError **error) {
    if (!step->for_each)
        return !step->max_parallel || error_set_at(error, "max_parallel", "needs 'for_each'");
    const char *dot = strrchr(step->for_each, '.');
    if (!dot || !value_check_name(dot + 1, NULL))
        return error_set_at(error, "for_each",
                            "must name an output as STEP.NAME, such as split.files");
    g_autofree char *source = g_strndup(step->for_each, dot - step->for_each);
    return step_follows(job, step, source) ||
           error_set_at(error, "for_each", "the step follows no step '%s'; name that in 'needs'",
                        source);
}

/* The fields of a step that belong to the job that it defines. The caller owns the result. */
static json_t *own_fields(const Job *workflow, const Step *step) {
    static const char *const of_any_step[] = { "job",    "name",   "needs",    "when",
                                               "params", "inputs", "for_each", "max_parallel" };
    Writing writing = { VIEW_SECRETS, VARIANT(WORK_STEPS), workflow->spec->zone };
    json_t *fields = shape_write(step_shape(), step, &writing);
    for (size_t i = 0; i < G_N_ELEMENTS(of_any_step); i++)
        json_object_del(fields, of_any_step[i]);
    return fields;
}

static bool own_work_check(const Step *step, const Job *job, GError **error) {
    if (step_has_work(step))
        return job_name_is_of_app(step->job, job->app) ||
               error_set_at(error, "job", "must be of the app '%s', since the step defines it",
                            job->app);
    json_auto_t *fields = own_fields(job, step);
    const char *key = json_object_iter_key(json_object_iter(fields));
    return !key ||
           error_set_at(
               error, key,
               "is for a step with its own handler, script, command or http; set it in the job %s",
               step->job);
}

static void add_inputs(json_t *inputs, Pairs pairs, bool with_values) {
    for (; pairs && *pairs; pairs += 2)
        json_object_set_new(inputs, pairs[0], json_string(with_values ? pairs[1] : ""));
}

json_t *step_write_job(const Job *workflow, const Step *step) {
    const JobSpec *spec = workflow->spec;
    json_t *inputs = json_object();
    add_inputs(inputs, step->inputs, false);
    add_inputs(inputs, spec->inputs, true);
    json_t *written =
        json_pack("{ss ss ss ss* ss* so* ss* so s[]}", "app", workflow->app, "name",
                  strchr(step->job, '/') + 1, "zone", zone_name(spec->zone), "calendar",
                  spec->calendar, "owner", spec->owner, "alert",
                  spec->alert ? texts_to_json((const char *const *)spec->alert) : NULL, "overlap",
                  spec->overlap == OVERLAP_ALLOW ? "allow" : NULL, "inputs", inputs, "secret_keys");
    json_object_update_new(written, own_fields(workflow, step));
    return written;
}

static bool step_check(Step *step, const Job *job, GHashTable *steps, GError **error) {
    if (step->when == STEP_ON_FAILURE && !step->needs)
        return error_set_at(error, "when", "needs a step to fail; add 'needs'");
    for (size_t i = 0; step->needs && step->needs[i]; i++)
        if (!need_settle(&step->needs[i], job, steps, error))
            return error_at(error, "needs[%zu]", i);
    return job_check_inputs(step->inputs, error) && own_work_check(step, job, error);
}

static GStrv needs_of(const char *name, void *steps) {
    return g_strdupv(((const Step *)g_hash_table_lookup(steps, name))->needs);
}

bool job_check_steps(Job *job, GError **error) {
    g_autoptr(GHashTable) steps = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < job->spec->steps->len; i++) {
        Step *step = job->spec->steps->pdata[i];
        if (!g_hash_table_insert(steps, step->name, step)) {
            error_set(error, BELFRY_ERROR_INVALID, "two steps are named '%s'; give one a 'name'",
                      step->name);
            return error_at(error, "steps[%u]", i);
        }
    }
    for (unsigned i = 0; i < job->spec->steps->len; i++)
        if (!step_check(job->spec->steps->pdata[i], job, steps, error))
            return error_at(error, "steps[%u]", i);
    for (unsigned i = 0; i < job->spec->steps->len; i++)
        if (!for_each_check(job->spec->steps->pdata[i], job, error))
            return error_at(error, "steps[%u]", i);

    g_autofree char *cycle = cycle_find(keys_of(steps), needs_of, steps);
    return !cycle || error_set_at(error, "steps", "need each other in a cycle: %s", cycle);
}

typedef struct {
    GHashTable *given; /* APP/NAME to Job. */
    JobFinder find;
    void *data;
} JobGraph;

static GStrv jobs_named_by(const char *name, void *data) {
    const JobGraph *graph = data;
    const Job *given = g_hash_table_lookup(graph->given, name);
    g_autoptr(Job) found = given ? NULL : graph->find(name, graph->data);
    const Job *job = given ? given : found;
    if (!job)
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **next = job->spec->then; next && *next; next++)
        g_strv_builder_add(names, *next);
    for (unsigned i = 0; job->spec->steps && i < job->spec->steps->len; i++)
        g_strv_builder_add(names, ((const Step *)job->spec->steps->pdata[i])->job);
    return g_strv_builder_end(names);
}

bool job_check_cycles(const Job *const *jobs, size_t count, JobFinder find, void *data,
                      GError **error) {
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(given, g_strconcat(jobs[i]->app, "/", jobs[i]->name, NULL),
                            (Job *)jobs[i]);
    g_autofree char *cycle =
        cycle_find(keys_of(given), jobs_named_by, &(JobGraph){ given, find, data });
    return !cycle || error_set(error, BELFRY_ERROR_INVALID,
                               "jobs would start each other in a cycle: %s", cycle);
}
