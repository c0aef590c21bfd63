#include "model/fields/secret.h"
#include "model/job/job_private.h"
#include "model/job/placeholder.h"

static const Zone *zone_for(const Job *stored, const json_t *json, const ReviseContext *context,
                            GError **error) {
    const char *name = json_string_value(written_value(json, "zone"));
    if (!name && stored)
        return stored->spec->zone;
    if (!name)
        return context->zone ? context->zone : zone_utc();
    const Zone *zone = zone_find(name, error);
    if (!zone)
        error_at(error, "zone");
    return zone;
}

/* Moving an end that has not come keeps the rhythm of `every`. */
static bool same_when(const Job *a, const Job *b, int64_t now_ms) {
    bool same_end =
        a->spec->ends_ms == b->spec->ends_ms || !b->spec->ends_ms || b->spec->ends_ms > now_ms;
    bool same_zone = a->spec->zone == b->spec->zone || (!a->cron && !job_follows_calendar(a));
    return g_strcmp0(a->cron, b->cron) == 0 && same_zone &&
           a->spec->every_ms == b->spec->every_ms &&
           a->spec->fixed_delay_ms == b->spec->fixed_delay_ms && a->spec->at_ms == b->spec->at_ms &&
           a->spec->initial_delay_ms == b->spec->initial_delay_ms &&
           a->spec->starts_ms == b->spec->starts_ms && same_end &&
           a->spec->cron_dialect == b->spec->cron_dialect && job_same_days(a, b);
}

static bool keep_identity(Job *job, const Job *stored, GError **error) {
    if (job->id && job->id != stored->id)
        return error_set_at(error, "id", "is %d, and cannot change", stored->id);
    if (!g_str_equal(job->app, stored->app))
        return error_set_at(error, "app", "is '%s', and cannot change", stored->app);
    if ((job->work == WORK_STEPS) != (stored->work == WORK_STEPS))
        return error_set_at(error, "name", "'%s' is the name of a %s", stored->name,
                            stored->work == WORK_STEPS ? "workflow" : "job");
    job->id = stored->id;
    job->app_id = stored->app_id;
    job->partition = stored->partition;
    job->revision = stored->revision;
    return true;
}

static void keep_times(Job *job, const Job *stored, int64_t now_ms) {
    job->created_ms = stored ? stored->created_ms : now_ms;
    job->scheduled_ms = stored && same_when(job, stored, now_ms) ? stored->scheduled_ms : now_ms;
    if (!job->spec->script)
        return;
    const Script *old = stored ? stored->spec->script : NULL;
    int64_t old_ms = old ? old->changed_ms : 0;
    /* Executors cache a script by this number, so two versions never share one. */
    if (old && old->language == job->spec->script->language &&
        g_str_equal(old->source, job->spec->script->source))
        job->spec->script->changed_ms = old_ms;
    else if (job->spec->script->changed_ms <= old_ms)
        job->spec->script->changed_ms = MAX(now_ms, old_ms + 1);
}

static bool settle_pause(Job *job, const Job *stored, bool written, const ReviseContext *context,
                         GError **error) {
    bool wanted = job->paused;
    job->paused = stored && stored->paused;
    if (stored && stored->pause) {
        job->pause = g_memdup2(stored->pause, sizeof(Pause));
        job->pause->reason = g_strdup(stored->pause->reason);
        job->pause->by = g_strdup(stored->pause->by);
    }
    PauseRequest request = { .now_ms = context->now_ms, .by = context->by };
    if (!stored && context->start_paused && !wanted) {
        request.with_app = true;
        return job_begin_pause(job, &request, error);
    }
    if (!written || wanted == job->paused)
        return true;
    if (wanted)
        return job_begin_pause(job, &request, error);
    job_end_pause(job, &request);
    return true;
}

static const char *host_header(const json_t *http) {
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(http, "headers"), name, value)
        if (g_ascii_strcasecmp(name, "Host") == 0)
            return json_string_value(value);
    return NULL;
}

static char *origin_of(const json_t *http) {
    const char *url = json_string_value(json_object_get(http, "url"));
    return target_origin(url ? url : "");
}

static bool same_server(const json_t *a, const json_t *b) {
    g_autofree char *origin_a = origin_of(a);
    g_autofree char *origin_b = origin_of(b);
    return g_str_equal(origin_a, origin_b) && g_strcmp0(host_header(a), host_header(b)) == 0;
}

/* A masked header cannot follow a job or a step to another server. Otherwise an editor could have a
 * secret that they may not read sent to a server of their own. */
static bool check_masks_stay(const json_t *unmasked, const json_t *stored, const json_t *written,
                             GError **error) {
    const json_t *old_http = json_object_get(stored, "http");
    if (!old_http || same_server(json_object_get(unmasked, "http"), old_http))
        return true;
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(json_object_get(written, "http"), "headers"), name, value) {
        if (g_strcmp0(json_string_value(value), SECRET_MASK) != 0)
            continue;
        error_set_at(error, name, "is masked, and the job now calls another server; give it again");
        return error_at(error, "http.headers");
    }
    return true;
}

/* A step's masks stand for the secrets of the stored step that defines the same job. `plain` and
 * `masked` are views of the stored workflow, and may be NULL. */
static bool unmask_steps(json_t *json, const json_t *plain, const json_t *masked, GError **error) {
    json_t *steps = json_object_get(json, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *written = json_array_get(steps, i);
        const char *name = json_string_value(json_object_get(written, "job"));
        if (!name || !(json_object_get(written, "env") || json_object_get(written, "http") ||
                       json_object_get(written, "secret_keys")))
            continue;
        const char *app = json_string_value(json_object_get(json, "app"));
        g_autofree char *job =
            strchr(name, '/') ? g_strdup(name) : g_strconcat(app ? app : "", "/", name, NULL);
        const json_t *old = step_defining(plain, job);
        json_auto_t *step = check_masks_whole(written, old, step_defining(masked, job), error)
                                ? shape_unmask(step_shape(), written, old, error)
                                : NULL;
        if (!step || !check_masks_stay(step, old, written, error))
            return error_at(error, "steps[%zu]", i);
        json_array_set(steps, i, step);
    }
    return true;
}

static bool text_names_values(const char *text) {
    while (text) {
        g_autofree char *name = placeholder_find(&text);
        if (!name)
            break;
        if (g_str_has_prefix(name, SECRET_PREFIX) || g_str_has_prefix(name, OUTPUTS_PREFIX))
            return true;
    }
    return false;
}

static bool pairs_name_values(Pairs pairs) {
    for (; pairs && *pairs; pairs += 2)
        if (text_names_values(pairs[1]))
            return true;
    return false;
}

static bool names_values(const Job *job) {
    g_autoptr(GPtrArray) texts = placeholder_texts_of(job);
    bool found = false;
    for (guint i = 0; i < texts->len; i++)
        found |= text_names_values(texts->pdata[i]);
    for (guint i = 0; job->spec->steps && i < job->spec->steps->len; i++) {
        const Step *step = job->spec->steps->pdata[i];
        found |= text_names_values(step->params) || pairs_name_values(step->inputs);
    }
    return found;
}

/* Gives whether the job has changed. A new `set` is a change, but no edit of its texts. */
static bool settle_marks(Job *job, const Job *stored, const char *set, const char *workflow) {
    JobSpec *spec = job_own_spec(job);
    spec->workflow = g_strdup(workflow);
    if (stored) {
        spec->set = workflow ? NULL : g_strdup(stored->spec->set);
        spec->names_values = stored->spec->names_values;
    }
    bool is_edited = fields_differ(job_write, stored, job);
    if (is_edited)
        spec->names_values = names_values(job);
    if (!set || g_strcmp0(set, spec->set) == 0)
        return is_edited;
    g_free(spec->set);
    spec->set = g_strdup(set);
    return true;
}

/* `workflow` is the name of the job's owner, or NULL. */
static Job *revise(const Job *stored, const json_t *written, const ReviseContext *context,
                   const char *workflow, bool *changed, GError **error) {
    json_auto_t *old = stored ? job_to_json(stored, VIEW_SECRETS) : NULL;
    json_auto_t *json = shape_unmask(&job_shape, written, old, error);
    json_auto_t *masked = stored && stored->spec->steps ? job_to_json(stored, VIEW_BRIEF) : NULL;
    if (!json || !unmask_steps(json, old, masked, error))
        return NULL;
    const Zone *zone = zone_for(stored, json, context, error);
    g_autoptr(Job) job = zone ? job_read(json, &(Reading){ .zone = zone }, error) : NULL;
    if (!job || !job_check(job, json, context, error) ||
        (stored && !keep_identity(job, stored, error)) ||
        !check_masks_stay(json, old, written, error))
        return NULL;
    keep_times(job, stored, context->now_ms);
    if (!settle_pause(job, stored, written_value(json, "paused"), context, error) ||
        !job_make_schedule(job, error))
        return NULL;

    bool new_at = job->spec->at_ms && (!stored || stored->spec->at_ms != job->spec->at_ms);
    if (new_at && job->spec->at_ms <= context->now_ms && !job->paused) {
        error_set_at(error, "at",
                     "has passed, so the job would never fire; give a time to come, leave the job "
                     "out, or keep it with `paused: true`");
        return NULL;
    }
    *changed = settle_marks(job, stored, context->set, workflow);
    job->version = stored ? stored->version + *changed : 1;
    return g_steal_pointer(&job);
}

Job *job_of_step(const Job *stored, const Job *workflow, const Step *step,
                 const ReviseContext *context, bool *changed, GError **error) {
    json_auto_t *written = step_write_job(workflow, step);
    ReviseContext own = *context;
    own.set = NULL;
    own.start_paused = false;
    return revise(stored, written, &own, workflow->name, changed, error);
}

static bool check_own_jobs(const Job *job, const ReviseContext *context, GError **error) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; job->spec->steps && i < job->spec->steps->len; i++) {
        const Step *step = job->spec->steps->pdata[i];
        if (!step_has_work(step))
            continue;
        bool changed = false;
        g_autoptr(Job) own = job_of_step(NULL, job, step, context, &changed, error);
        if (own && g_hash_table_add(names, step->job))
            continue;
        if (own)
            error_set_at(error, "job", "another step defines '%s' too", step->job);
        return error_at(error, "steps[%u]", i);
    }
    return true;
}

Job *job_revise(const Job *stored, const json_t *written, const ReviseContext *context,
                bool *changed, GError **error) {
    g_autoptr(Job) job = revise(stored, written, context, NULL, changed, error);
    return job && check_own_jobs(job, context, error) ? g_steal_pointer(&job) : NULL;
}
