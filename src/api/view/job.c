/* job.c: a job with its status. */
#include "api/view/viewer.h"
#include "model/batch/backfill.h"
#include "schedule/instant.h"

enum {
    CLOSURES_MAX = 1000 /* That are passed in search of the next firing. */
};

int64_t instant_later_that_day(const Job *job, const Calendar *calendar, const char *text) {
    int64_t start_ms = 0, due_ms = 0;
    bool is_date =
        text && !strchr(text, ':') && instant_parse(text, job->spec->zone, &start_ms, NULL);
    return is_date && job->schedule && job->when != WHEN_FIXED_DELAY &&
                   schedule_next_open(job->schedule, calendar, start_ms, &due_ms) &&
                   due_ms < instant_add_days(start_ms, job->spec->zone, 1)
               ? due_ms
               : 0;
}

GArray *waiting_instants(const JobState *state) {
    json_auto_t *detail = state->detail ? json_loads(state->detail, 0, NULL) : NULL;
    g_autoptr(GArray) waiting = backfills_from_json(json_object_get(detail, "backfill"));
    GArray *instants = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < waiting->len; i++)
        g_array_append_val(instants, g_array_index(waiting, Backfill, i).due_ms);
    return instants;
}

/* After a clock was put back, the cursor is ahead of it: instants up to there have run already. */
static int64_t first_open_instant(const Job *job, const Calendar *calendar, const JobState *state,
                                  int64_t after_ms) {
    int64_t next_ms = 0;
    if (state->cursor_ms > after_ms)
        after_ms = state->next_ms ? MAX(after_ms, state->next_ms - 1) : state->cursor_ms;
    return schedule_next_open(job->schedule, calendar, after_ms, &next_ms) ? next_ms : 0;
}

/* The end of the pause or the closed days that from_ms lies in, or else from_ms. 0 for no end. */
static int64_t closure_end_ms(const Job *job, const Calendar *calendar, int64_t from_ms) {
    if (job_is_paused_at(job, from_ms))
        return job->pause->until_ms;
    int64_t open_ms = from_ms;
    return !calendar || calendar_next_open(calendar, job->spec->zone, from_ms, &open_ms) ? open_ms
                                                                                         : 0;
}

/* While a `fixed_delay` job is paused or its calendar closed, each delay starts where the one
 * before ended. */
static int64_t next_after_delay(const Job *job, const Calendar *calendar, int64_t next_ms) {
    int64_t delay_ms = job->spec->fixed_delay_ms;
    for (int i = 0; next_ms && i < CLOSURES_MAX; i++) {
        int64_t open_ms = closure_end_ms(job, calendar, next_ms);
        if (!open_ms || open_ms == next_ms)
            return open_ms;
        next_ms += ((open_ms - 1 - next_ms) / delay_ms + 1) * delay_ms;
        if (job->spec->ends_ms && next_ms > job->spec->ends_ms)
            return 0;
    }
    return 0;
}

int64_t next_firing_ms(Viewer *viewer, const Job *job, const JobState *state) {
    const NamedCalendar *named = viewer_calendar_of(viewer, job);
    if (job->unreadable || (named && named->unreadable))
        return 0;
    const Calendar *calendar = named ? named->calendar : NULL;
    if (job->when == WHEN_FIXED_DELAY)
        return next_after_delay(job, calendar, state->next_ms);
    if (!job->schedule)
        return 0;
    int64_t next_ms = first_open_instant(job, calendar, state, viewer->call->now_ms);
    if (!job_is_paused_at(job, next_ms))
        return next_ms;
    int64_t until_ms = job->pause->until_ms;
    return until_ms ? first_open_instant(job, calendar, state, until_ms - 1) : 0;
}

/* A closed calendar or a pause ends nothing: only a schedule with no instant left does. */
static const char *state_of(const Job *job, const JobState *state, int64_t now_ms) {
    int64_t next_ms = 0;
    if (job->unreadable)
        return "unreadable";
    if (job_is_paused_at(job, now_ms))
        return "paused";
    if (job->when == WHEN_FIXED_DELAY)
        return job->spec->ends_ms && job->spec->ends_ms < now_ms && !state->next_ms ? "ended"
                                                                                    : "active";
    return job->schedule && !schedule_next(job->schedule, now_ms, &next_ms) ? "ended" : "active";
}

static json_t *view_pause(const Pause *pause, int64_t now_ms) {
    if (!pause || (pause->until_ms && pause->until_ms <= now_ms))
        return NULL;
    return json_pack("{so* so* ss* ss* sb}", "from", json_time(pause->from_ms), "until",
                     json_time(pause->until_ms), "reason", pause->reason, "by", pause->by,
                     "with_app", pause->with_app);
}

static json_t *view_recent(uint64_t recent) {
    json_t *outcomes = json_array();
    for (; recent; recent = recent_before_last(recent)) {
        RunState state = recent_last(recent);
        if (state != RUN_PENDING && state < RUN_STATE_COUNT)
            json_array_append_new(outcomes, json_string(run_state_name(state)));
    }
    return outcomes;
}

static json_t *view_with_state(Viewer *viewer, const Job *job, const JobState *state) {
    json_auto_t *detail = state->detail ? json_loads(state->detail, 0, NULL) : NULL;
    json_t *status = json_pack(
        "{ss so* so so* so* so* sO* sO* so* ss*}", "state",
        state_of(job, state, viewer->call->now_ms), "next",
        json_time(next_firing_ms(viewer, job, state)), "recent", view_recent(state->recent),
        "last_firing", state->last_firing ? json_integer(state->last_firing) : NULL, "last_ended",
        json_time(state->last_ended_ms), "last_success", json_time(state->last_success_ms),
        "trouble", json_object_get(detail, "trouble"), "shards", json_object_get(detail, "shards"),
        "pause", view_pause(job->pause, viewer->call->now_ms), "set", job->spec->set);
    if (job->spec->workflow)
        json_object_set_new(status, "workflow",
                            json_sprintf("%s/%s", job->app, job->spec->workflow));
    json_t *view = job_to_json(job, VIEW_DEFAULTS);
    json_object_set_new(view, "version", json_integer(job->version));
    json_object_set_new(view, "status", status);
    return view;
}

static void add_users(const Call *call, const Job *job, json_t *status) {
    g_autofree char *name = job_full_name(job);
    g_auto(GStrv) users = store_jobs_naming(call->store, DEFINITION_JOB, name, USERS_MAX, NULL);
    json_auto_t *seen = json_array();
    int hidden = 0;
    for (char **user = users; user && *user; user++)
        if (caller_sees_job(call->caller, *user))
            json_array_append_new(seen, json_string(*user));
        else
            hidden++;
    json_set_unless_empty(status, "used_by", seen);
    if (hidden)
        json_object_set_new(status, "used_by_hidden", json_integer(hidden));
}

static void add_backfill(const JobState *state, json_t *status) {
    g_autoptr(GArray) waiting = waiting_instants(state);
    if (waiting->len)
        json_object_set_new(
            status, "backfill",
            json_pack("{si so so}", "count", (int)waiting->len, "first",
                      json_time(g_array_index(waiting, int64_t, 0)), "last",
                      json_time(g_array_index(waiting, int64_t, waiting->len - 1))));
}

json_t *view_job(const Call *call, const Job *job, GError **error) {
    JobState state = { 0 };
    if (!store_job_state(call->store, job->id, &state, error))
        return NULL;
    g_autoptr(Viewer) viewer = viewer_new(call);
    json_t *view = view_with_state(viewer, job, &state);
    add_backfill(&state, json_object_get(view, "status"));
    job_state_clear(&state);
    add_users(call, job, json_object_get(view, "status"));

    json_t *warnings = json_array();
    warn_of_job(viewer, job, warnings);
    if (!job->unreadable && needs_executor(job) && !has_ready_executor(call, job->app_id))
        warn(warnings, "%s has no executor that takes runs", job->app);
    const NamedCalendar *calendar = viewer_calendar_of(viewer, job);
    if (calendar && !calendar->unreadable)
        warn_of_calendar(call, calendar, warnings);
    json_object_set_new(json_object_get(view, "status"), "warnings", warnings);
    return view;
}

static void leave_out_source(const json_t *work) {
    json_t *script = json_object_get(work, "script");
    if (script)
        json_object_set_new(script, "source", json_string(""));
}

json_t *view_listed_job(Viewer *viewer, const JobEntry *entry) {
    json_t *view = view_with_state(viewer, entry->job, &entry->state);
    leave_out_source(view);
    const json_t *steps = json_object_get(view, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        leave_out_source(json_array_get(steps, i));
    json_object_del(json_object_get(view, "status"), "shards");
    return view;
}

json_t *view_jobs(const Call *call, const JobQuery *query, GError **error) {
    g_autoptr(GArray) entries = store_query_jobs(call->store, query, error);
    if (!entries)
        return NULL;
    g_autoptr(Viewer) viewer = viewer_new(call);
    json_t *views = json_array();
    for (guint i = 0; i < entries->len; i++)
        json_array_append_new(views, view_listed_job(viewer, &g_array_index(entries, JobEntry, i)));
    return views;
}

/* `paused: true` means from now on, by name, and until further notice. An app's pause written so
 * would come back with each apply, and outlast `resume --app`. */
bool file_can_hold(const Pause *pause, int64_t now_ms) {
    return !pause->with_app && !pause->until_ms && pause->from_ms <= now_ms;
}

json_t *view_job_for_file(const Call *call, const Job *job) {
    json_t *written = job_to_json(job, VIEW_BRIEF);
    if (job->pause && !file_can_hold(job->pause, call->now_ms))
        json_object_del(written, "paused");
    return written;
}
