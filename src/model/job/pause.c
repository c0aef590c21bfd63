#include "model/job/job_private.h"
#include "schedule/instant.h"

bool job_is_paused_at(const Job *job, int64_t instant_ms) {
    const Pause *pause = job->pause;
    return pause && instant_ms >= pause->from_ms &&
           (!pause->until_ms || instant_ms < pause->until_ms);
}

static void set_note(char **note, const char *text) {
    g_free(*note);
    *note = text && *text ? g_utf8_make_valid(text, -1) : NULL;
}

bool job_begin_pause(Job *job, const PauseRequest *request, GError **error) {
    if (request->reason && strlen(request->reason) > LINE_BYTES_MAX)
        return error_set_at(error, "reason", "is longer than %d bytes", LINE_BYTES_MAX);
    int64_t from_ms = MAX(request->at_ms, request->now_ms); /* A pause cannot begin in the past. */
    Pause *pause = job->pause;
    bool lasts = pause && (!pause->until_ms || pause->until_ms > request->now_ms);
    if (lasts && pause->until_ms && pause->until_ms < from_ms) {
        char until[INSTANT_TEXT_SIZE];
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "%s/%s is to resume at %s; ask for a later pause after that", job->app,
                         job->name, instant_format_in(pause->until_ms, job->spec->zone, until));
    }
    /* Pausing the app must not take over a job's own pause, or resuming the app would end it. */
    if (job->paused && request->with_app && !pause->with_app) {
        pause->from_ms = MIN(pause->from_ms, from_ms);
        return true;
    }
    if (!pause)
        pause = job->pause = g_new0(Pause, 1);
    if (!lasts || pause->from_ms > request->now_ms)
        pause->from_ms = from_ms;
    if (!job->paused || request->reason) {
        set_note(&pause->reason, request->reason);
        set_note(&pause->by, request->by);
    }
    pause->until_ms = 0;
    pause->with_app = request->with_app;
    job->paused = true;
    return true;
}

void job_end_pause(Job *job, const PauseRequest *request) {
    Pause *pause = job->pause;
    if (!pause || (pause->until_ms && pause->until_ms <= request->now_ms))
        return;
    if (request->with_app && !pause->with_app)
        return;
    /* A resume from before the pause leaves one that covers nothing. */
    int64_t until_ms = request->at_ms ? request->at_ms : request->now_ms;
    pause->from_ms = MIN(pause->from_ms, until_ms);
    pause->until_ms = until_ms;
    job->paused = false;
}

static Job *job_copy(const Job *job, GError **error) {
    json_auto_t *json = job_to_json(job, VIEW_STORED);
    Job *copy = job_from_json(json, error);
    if (copy) {
        copy->version = job->version;
        copy->revision = job->revision;
    }
    return copy;
}

Job *job_pause(const Job *stored, const PauseRequest *request, bool *changed, GError **error) {
    g_autoptr(Job) job = job_copy(stored, error);
    if (!job || !job_begin_pause(job, request, error))
        return NULL;
    *changed = fields_differ(job_write, stored, job);
    return g_steal_pointer(&job);
}

Job *job_resume(const Job *stored, const PauseRequest *request, bool *changed, GError **error) {
    Job *job = job_copy(stored, error);
    if (!job)
        return NULL;
    job_end_pause(job, request);
    *changed = fields_differ(job_write, stored, job);
    return job;
}
