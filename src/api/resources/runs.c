/* runs.c: reading runs and firings. */
#include "store/history/runs.h"

#include "api/resources/operations.h"
#include "api/resources/shared.h"
#include "store/definitions/jobs.h"
#include "store/history/firing_keys.h"

enum {
    FIRING_RUNS_MAX = 100000
};

static char *job_name_of(const Call *call, const Run *run, GError **error) {
    g_autoptr(GArray) one = g_array_new(FALSE, FALSE, sizeof(Run));
    g_array_append_vals(one, run, 1);
    g_autoptr(GHashTable) names = store_job_names(call->store, one, error);
    if (!names)
        return NULL;
    const char *name = g_hash_table_lookup(names, GINT_TO_POINTER(run->job_id));
    return g_strdup(name ? name : "");
}

bool find_app_of_run(const Call *call, const Run *run, App **out, GError **error) {
    g_autoptr(GError) failure = NULL;
    *out = store_find_app_id(call->store, run->app_id, &failure);
    if (*out || failure->code == BELFRY_ERROR_NOT_FOUND)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* Rights follow the id of the run's app, since a removed app's name may have been given again. */
static bool require_role(const Call *call, const Run *run, Role role, GError **error) {
    if (caller_has(call->caller, ALL_APPS, role == ROLE_VIEWER ? role : ROLE_ADMIN) ||
        (role == ROLE_VIEWER && caller_triggers(call->caller, run->app_id, run->job_id)))
        return true;
    g_autoptr(App) app = NULL;
    if (!find_app_of_run(call, run, &app, error))
        return false;
    const char *name = app ? app->name : ALL_APPS;
    if (!caller_has(call->caller, name, ROLE_VIEWER))
        return error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no run %" PRId64, run->id);
    return caller_require(call->caller, name, role, error);
}

bool find_run(const Call *call, Role role, Run *out, char **out_job, GError **error) {
    if (!store_find_run(call->store, call->id, out, error) || !require_role(call, out, role, error))
        return false;
    *out_job = job_name_of(call, out, error);
    return *out_job != NULL;
}

json_t *view_run(const Call *call, int64_t id, GError **error) {
    Call about = *call;
    about.id = id;
    g_auto(Run) run = { 0 };
    g_autofree char *job = NULL;
    return find_run(&about, ROLE_VIEWER, &run, &job, error) ? run_to_json(&run, job) : NULL;
}

json_t *run_get(Call *call, GError **error) {
    return view_run(call, call->id, error);
}

static bool read_states(const Call *call, uint32_t *out_states, GError **error) {
    const char *text = call_text(call, "state");
    g_auto(GStrv) names = g_strsplit(text ? text : "", ",", -1);
    for (char **name = names; *name; name++) {
        RunState state = RUN_PENDING;
        if (!run_state_parse(g_strstrip(*name), &state, error))
            return error_at(error, "state");
        *out_states |= 1U << state;
    }
    return true;
}

/* Narrows the query to the firing that has the key. With none, it matches nothing. */
static bool read_key(const Call *call, RunQuery *query, GError **error) {
    const char *key = call_text(call, "key");
    if (!key)
        return true;
    if (!query->job_id || query->firing)
        return error_set_at(error, "key", "needs `job`, and cannot go with `firing`");
    if (!store_find_keyed_firing(call->store, query->job_id, key, &query->firing, error))
        return false;
    query->firing = query->firing ? query->firing : INT64_MAX;
    return true;
}

json_t *runs_list(Call *call, GError **error) {
    g_autoptr(GArray) app_ids = NULL;
    const char *job_name = call_text(call, "job");
    g_autoptr(Job) job = job_name ? call_find_job(call, job_name, ROLE_VIEWER, error) : NULL;
    if ((job_name && !job) || !call_app_ids(call, &app_ids, error))
        return NULL;
    RunQuery query = {
        .app_ids = app_ids,
        .job_id = job ? job->id : 0,
        .firing = call_integer(call, "firing", 0),
        .parent = call_integer(call, "parent", 0),
        .executor = call_text(call, "executor"),
        .limit = call_limit(call) + 1,
    };
    const Zone *zone = job ? job->spec->zone : NULL;
    if (!read_states(call, &query.states, error) || !read_key(call, &query, error) ||
        !call_time(call, "since", zone, &query.since_ms, error) ||
        !call_time(call, "until", zone, &query.until_ms, error) ||
        !call_time(call, "ended_since", zone, &query.ended_since_ms, error) ||
        !call_time(call, "ended_until", zone, &query.ended_until_ms, error) ||
        !call_cursor_number(call, &query.before_id, error))
        return NULL;
    /* Delayed firings can be millions, and would bury the runs in any wider list. */
    query.with_delayed = query.states == 1U << RUN_PENDING;
    g_autoptr(GArray) runs = store_query_runs(call->store, &query, error);
    g_autoptr(GHashTable) names = runs ? store_job_names(call->store, runs, error) : NULL;
    if (!names)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        const char *name = g_hash_table_lookup(names, GINT_TO_POINTER(run->job_id));
        json_array_append_new(items, run_to_json(run, name ? name : ""));
    }
    return call_page(call, items, NULL, "id");
}

static int by_id(const void *a, const void *b) {
    int64_t first = ((const Run *)a)->id;
    int64_t second = ((const Run *)b)->id;
    return (first > second) - (first < second);
}

/* Of the runs in the firing's state, the last attempt of the first shard that stayed so. `runs`
 * ascend, and are not empty. */
static const Run *deciding_run(const GArray *runs, RunState outcome) {
    g_autoptr(GHashTable) by_shard = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = &g_array_index(runs, Run, i);
        const Run *earlier = g_hash_table_lookup(by_shard, GINT_TO_POINTER(run->shard));
        if (!earlier || earlier->state != RUN_SUCCEEDED || run->state == outcome)
            g_hash_table_insert(by_shard, GINT_TO_POINTER(run->shard), run);
    }
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        if (run->state == outcome &&
            g_hash_table_lookup(by_shard, GINT_TO_POINTER(run->shard)) == run)
            return run;
    }
    return &g_array_index(runs, Run, runs->len - 1);
}

json_t *firing_get(Call *call, GError **error) {
    g_auto(Run) run = { 0 };
    g_autofree char *job = NULL;
    if (!find_run(call, ROLE_VIEWER, &run, &job, error))
        return NULL;
    RunQuery query = { .firing = run.firing, .limit = FIRING_RUNS_MAX };
    g_autoptr(GArray) runs = store_query_runs(call->store, &query, error);
    if (!runs)
        return NULL;
    g_array_sort(runs, by_id);
    json_t *views = json_array();
    for (guint i = 0; i < runs->len; i++)
        json_array_append_new(views, run_to_json(&g_array_index(runs, Run, i), job));
    RunState outcome = runs->len ? firing_outcome((const Run *)runs->data, runs->len) : run.state;
    const Run *deciding = runs->len ? deciding_run(runs, outcome) : &run;
    return json_pack("{sI ss so* ss ss sI so}", "id", (json_int_t)run.firing, "job", job, "due",
                     json_time(run.due_ms), "cause", cause_name(run.cause), "state",
                     run_state_name(outcome), "deciding_run", (json_int_t)deciding->id, "runs",
                     views);
}
