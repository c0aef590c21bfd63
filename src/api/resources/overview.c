/* overview.c: what needs attention, what is due next, and how runs have gone. */
#include "api/resources/operations.h"
#include "api/view/view.h"
#include "schedule/duration.h"
#include "schedule/instant.h"
#include "store/definitions/unreadable.h"
#include "store/history/counts.h"

enum {
    ATTENTION_MAX = 50,
    UPCOMING_MAX = 10,
    UPCOMING_EXAMINED_MAX = 20000,
    JOBS_SAMPLED = 20,
    IDLE_EXAMINED_MAX = 5000,
};

/* Whether the app has jobs that need an executor, and none that could take them. */
static bool is_idle(const Call *call, const App *app) {
    if (has_ready_executor(call, app->id))
        return false;
    g_autoptr(GArray) app_ids = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_array_append_vals(app_ids, &app->id, 1);
    JobQuery query = { .app_ids = app_ids,
                       .workflows = FILTER_WITHOUT,
                       .paused = FILTER_WITHOUT,
                       .now_ms = call->now_ms,
                       .order = JOBS_UNSORTED,
                       .limit = JOBS_SAMPLED };
    /* A sample is quick to find, and settles it for most apps. Others are read in order. */
    for (int examined = 0; examined < IDLE_EXAMINED_MAX;) {
        g_autoptr(GArray) jobs = store_query_jobs(call->store, &query, NULL);
        for (guint i = 0; jobs && i < jobs->len; i++)
            if (needs_executor(g_array_index(jobs, JobEntry, i).job))
                return true;
        if (!jobs || jobs->len < (guint)query.limit)
            return false;
        if (query.order == JOBS_BY_ID)
            query.after_id = g_array_index(jobs, JobEntry, jobs->len - 1).job->id;
        examined += query.limit;
        query.order = JOBS_BY_ID;
        query.limit = PAGE_MAX;
    }
    return false;
}

static bool describe_apps(const Call *call, json_t *overview, GError **error) {
    g_autoptr(GPtrArray) apps = call_list_apps(call, error);
    g_autoptr(GArray) totals = apps ? store_app_totals(call->store, call->now_ms, error) : NULL;
    if (!totals)
        return false;
    g_autoptr(GHashTable) index = index_totals(totals);
    json_t *warnings = json_object_get(overview, "warnings");
    json_t *idle = json_array();
    AppTotals sum = { 0 };
    for (guint i = 0; i < apps->len; i++) {
        const App *app = apps->pdata[i];
        warn_of_app(call, app, warnings);
        g_autofree char *stale = roster_staleness(call->host->roster, app->id);
        if (stale)
            warn(warnings, "%s: its discovered executors are stale: %s", app->name, stale);
        const AppTotals *of_app = g_hash_table_lookup(index, GINT_TO_POINTER(app->id));
        if (!of_app)
            continue;
        sum.jobs += of_app->jobs + of_app->workflows;
        sum.paused += of_app->paused;
        sum.failing += of_app->failing;
        if (json_array_size(idle) < ATTENTION_MAX && is_idle(call, app))
            json_array_append_new(idle, json_string(app->name));
    }
    json_object_set_new(overview, "idle_apps", idle);
    json_object_set_new(overview, "jobs",
                        json_pack("{sI sI sI}", "total", (json_int_t)sum.jobs, "paused",
                                  (json_int_t)sum.paused, "failing", (json_int_t)sum.failing));
    return true;
}

typedef struct {
    int64_t next_ms;
    json_t *view;
} Upcoming;

static void upcoming_clear(void *upcoming) {
    json_decref(((Upcoming *)upcoming)->view);
}

/* Keeps `soonest` in order, and no longer than UPCOMING_MAX. */
static void consider(GArray *soonest, Viewer *viewer, const JobEntry *entry) {
    int64_t next_ms = next_firing_ms(viewer, entry->job, &entry->state);
    guint place = soonest->len;
    while (place > 0 && g_array_index(soonest, Upcoming, place - 1).next_ms > next_ms)
        place--;
    if (!next_ms || place == UPCOMING_MAX)
        return;
    g_array_insert_vals(soonest, place, &(Upcoming){ next_ms, view_listed_job(viewer, entry) }, 1);
    g_array_set_size(soonest, MIN(soonest->len, UPCOMING_MAX));
}

/* The store orders jobs by their next instant, which a calendar or a pause may skip. No job fires
 * before that instant, so reading goes on until it has passed the last of those that were found. */
static json_t *view_upcoming(const Call *call, const GArray *app_ids, GError **error) {
    g_autoptr(Viewer) viewer = viewer_new(call);
    g_autoptr(GArray) soonest = g_array_new(FALSE, FALSE, sizeof(Upcoming));
    g_array_set_clear_func(soonest, upcoming_clear);
    JobQuery query = { .app_ids = app_ids,
                       .may_fire = true,
                       .now_ms = call->now_ms,
                       .order = JOBS_BY_NEXT,
                       .limit = 2 * UPCOMING_MAX };
    for (int examined = 0; examined < UPCOMING_EXAMINED_MAX; query.limit = PAGE_MAX) {
        g_autoptr(GArray) page = store_query_jobs(call->store, &query, error);
        if (!page)
            return NULL;
        for (guint i = 0; i < page->len; i++, examined++) {
            const JobEntry *entry = &g_array_index(page, JobEntry, i);
            consider(soonest, viewer, entry);
            query.after_next_ms = entry->state.next_ms;
            query.after_id = entry->job->id;
        }
        if (page->len < (guint)query.limit ||
            (soonest->len == UPCOMING_MAX &&
             g_array_index(soonest, Upcoming, UPCOMING_MAX - 1).next_ms <= query.after_next_ms))
            break;
    }
    json_t *views = json_array();
    for (guint i = 0; i < soonest->len; i++)
        json_array_append(views, g_array_index(soonest, Upcoming, i).view);
    return views;
}

static void warn_of_clock(const Call *call, json_t *warnings) {
    ClockStep step;
    char by[DURATION_TEXT_SIZE], at[INSTANT_TEXT_SIZE];
    if (owner_recent_clock_step(call->host->owner, &step))
        warn(warnings, "the clock stepped %s by %s, to %s", step.by_ms > 0 ? "ahead" : "back",
             duration_format(ABS(step.by_ms) / SECOND_MS * SECOND_MS, by),
             instant_format_in(step.at_ms, call->host->zone, at));
}

static bool warn_of_unreadable(const Call *call, json_t *warnings, GError **error) {
    g_autoptr(GArray) all = store_list_unreadable(call->store, error);
    const char *only = call_text(call, "app");
    for (guint i = 0; all && i < all->len; i++) {
        const Unreadable *one = &g_array_index(all, Unreadable, i);
        g_autofree char *app = app_of_name(one->name);
        if ((one->kind != DEFINITION_APP && one->kind != DEFINITION_JOB) ||
            (caller_has(call->caller, app, ROLE_VIEWER) && (!only || g_str_equal(only, app))))
            warn(warnings, "%s", one->text);
    }
    return all != NULL;
}

json_t *overview_get(Call *call, GError **error) {
    g_autoptr(GArray) app_ids = NULL;
    if (!call_app_ids(call, &app_ids, error))
        return NULL;
    JobQuery failing = { .app_ids = app_ids,
                         .paused = FILTER_WITHOUT,
                         .failing = FILTER_ONLY,
                         .now_ms = call->now_ms,
                         .limit = ATTENTION_MAX };
    json_auto_t *attention = view_jobs(call, &failing, error);
    json_auto_t *upcoming = attention ? view_upcoming(call, app_ids, error) : NULL;
    g_autoptr(GPtrArray) calendars = upcoming ? store_list_calendars(call->store, error) : NULL;
    if (!calendars)
        return NULL;
    json_auto_t *overview =
        json_pack("{sO sO s[]}", "attention", attention, "upcoming", upcoming, "warnings");
    json_t *warnings = json_object_get(overview, "warnings");
    warn_of_clock(call, warnings);
    if (!warn_of_unreadable(call, warnings, error))
        return NULL;
    for (guint i = 0; i < calendars->len; i++)
        if (!((NamedCalendar *)calendars->pdata[i])->unreadable)
            warn_of_calendar(call, calendars->pdata[i], warnings);
    return describe_apps(call, overview, error) ? json_incref(overview) : NULL;
}

static json_t *view_spread(int64_t count, int64_t sum_ms, int64_t max_ms) {
    if (count == 0)
        return NULL;
    return json_pack("{sI sI sI}", "count", (json_int_t)count, "mean_ms",
                     (json_int_t)(sum_ms / count), "max_ms", (json_int_t)max_ms);
}

static json_t *view_counts(const RunCounts *counts) {
    json_t *states = json_object();
    for (int state = 0; state < RUN_STATE_COUNT; state++)
        if (counts->runs[state])
            json_object_set_new(states, run_state_name((RunState)state),
                                json_integer(counts->runs[state]));
    return json_pack(
        "{so so so* so*}", "at", json_time(MAX(counts->start_ms, 1)), "states", states, "lateness",
        view_spread(counts->lateness_count, counts->lateness_sum_ms, counts->lateness_max_ms),
        "duration",
        view_spread(counts->duration_count, counts->duration_sum_ms, counts->duration_max_ms));
}

json_t *counts_list(Call *call, GError **error) {
    g_autoptr(GArray) app_ids = NULL;
    if (!call_app_ids(call, &app_ids, error))
        return NULL;
    bool daily = g_strcmp0(call_text(call, "step"), "day") == 0;
    CountQuery query = { .app_ids = app_ids, .step_ms = daily ? DAY_MS : HOUR_MS };
    query.since_ms = (call->now_ms / query.step_ms - (daily ? 29 : 23)) * query.step_ms;
    if (!call_time(call, "since", NULL, &query.since_ms, error) ||
        !call_time(call, "until", NULL, &query.until_ms, error))
        return NULL;
    g_autoptr(GArray) counts = store_count_runs(call->store, &query, error);
    if (!counts)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < counts->len; i++)
        json_array_append_new(items, view_counts(&g_array_index(counts, RunCounts, i)));
    return json_pack("{so}", "items", items);
}
