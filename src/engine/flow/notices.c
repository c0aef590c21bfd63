#include "engine/flow/notices.h"

#include "engine/place/pools.h"
#include "engine/state/activity.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/firings.h"

#define NOTICE_INTERVAL_MS MINUTE_MS /* Between two notices of a kind, while the trouble lasts. */

/* Only jobs that have had trouble, or expect success, have one. */
struct NoticeState {
    LiveJob *job;
    Span silence;
    int64_t quiet_until_at[NOTICE_KIND_COUNT];
};

static NoticeState *notice_state_of(LiveJob *job) {
    if (!job->activity->notices) {
        activity_of(job)->notices = g_new0(NoticeState, 1);
        job->activity->notices->job = job;
        job->activity->notices->silence.kind = SPAN_JOB_SILENCE;
    }
    return job->activity->notices;
}

static bool is_unreadable(const LiveJob *job) {
    return detail_get(&job->detail, "unreadable");
}

static bool is_in_trouble(const LiveJob *job, NoticeKind kind) {
    return g_strcmp0(text_in(job->detail.json, "trouble"), notice_kind_name(kind)) == 0;
}

/* Whether the notice's kind has been quiet for long enough; if so, its next interval begins. */
static bool may_repeat(const Engine *engine, LiveJob *job, NoticeKind kind) {
    NoticeState *state = notice_state_of(job);
    if (engine->steady < state->quiet_until_at[kind])
        return false;
    state->quiet_until_at[kind] = engine->steady + NOTICE_INTERVAL_MS;
    return true;
}

static void end_quiet(LiveJob *job) {
    if (job->activity->notices)
        memset(job->activity->notices->quiet_until_at, 0,
               sizeof job->activity->notices->quiet_until_at);
}

static void post(Engine *engine, const LiveJob *job, NoticeKind kind, const Run *run) {
    Notice notice = {
        .kind = kind,
        .job_id = job->job->id,
        .app_id = job->job->app_id,
        .at_ms = engine->now_ms,
        .run_id = run->id,
        .due_ms = run->due_ms,
        .reason = run->reason,
    };
    changes_add_notice(engine, job, &notice);
}

static void post_if_wanted(Engine *engine, const LiveJob *job, NoticeKind kind, const Run *run) {
    char *const *channels =
        job->job->spec->alert || !job->app->app ? job->job->spec->alert : job->app->app->alert;
    if (channels && *channels)
        post(engine, job, kind, run);
}

/* Takes the reference to `name`. NULL is for none. */
static void set_trouble(Engine *engine, LiveJob *job, json_t *name) {
    detail_set(&job->detail, "trouble", name);
    detail_set(&job->detail, "moot", NULL);
    changes_store_job(engine, job);
}

static void raise_trouble(Engine *engine, LiveJob *job, NoticeKind kind, const Run *run) {
    if (!job->job)
        return;
    /* The alert for an unreadable job covers all else. It is repeated, since an older node's
     * alerter passes it over. */
    if (is_unreadable(job)) {
        if (may_repeat(engine, job, NOTICE_UNREADABLE))
            post(engine, job, NOTICE_UNREADABLE, &(Run){ 0 });
        return;
    }
    if (!notice_is_wanted(kind, job->job) || !may_repeat(engine, job, kind))
        return;
    post_if_wanted(engine, job, kind, run);
    set_trouble(engine, job, json_string(notice_kind_name(kind)));
}

static bool is_trouble_of_an_open_run(const LiveJob *job) {
    return is_in_trouble(job, NOTICE_SLOW) || is_in_trouble(job, NOTICE_UNHEARD);
}

static bool has_slow_firing(const LiveJob *job) {
    for (const GList *link = job->activity->active.head; link; link = link->next)
        if (((const Firing *)link->data)->slow)
            return true;
    return false;
}

static void recover(Engine *engine, const Firing *firing) {
    LiveJob *job = firing->job;
    if (!detail_get(&job->detail, "trouble") ||
        (job->activity->waiting_scheduled && is_in_trouble(job, NOTICE_STALLED)) ||
        (is_trouble_of_an_open_run(job) && has_slow_firing(job)))
        return;
    post_if_wanted(engine, job, NOTICE_RECOVERED, &firings_telling_run(firing)->run);
    set_trouble(engine, job, NULL);
    end_quiet(job);
}

/* Ends the reminders of a warning whose cause is gone. The job's recovery still needs a success. */
static void make_moot(Engine *engine, LiveJob *job) {
    if (detail_get(&job->detail, "moot") || is_unreadable(job))
        return;
    post_if_wanted(engine, job, NOTICE_MOOT, &(Run){ 0 });
    detail_set(&job->detail, "moot", json_true());
    changes_store_job(engine, job);
    end_quiet(job);
}

void notices_firing_ended(Engine *engine, const Firing *firing) {
    LiveJob *job = firing->job;
    if (!job->job)
        return;
    if (firing->outcome == RUN_SUCCEEDED && !job->job->spec->resident)
        recover(engine, firing);
    else if (firing->outcome == RUN_FAILED)
        raise_trouble(engine, job, NOTICE_FAILED, &firings_telling_run(firing)->run);
    else if (firing->outcome == RUN_TIMED_OUT)
        raise_trouble(engine, job, NOTICE_TIMED_OUT, &firings_telling_run(firing)->run);
    else if (firing->outcome == RUN_LOST)
        raise_trouble(engine, job, NOTICE_LOST, &firings_telling_run(firing)->run);
    if (is_trouble_of_an_open_run(job) && !has_slow_firing(job))
        make_moot(engine, job);
}

void notices_missed(Engine *engine, const LiveRun *record) {
    raise_trouble(engine, record->firing->job, NOTICE_MISSED, &record->run);
}

void notices_slow(Engine *engine, const LiveRun *run) {
    run->firing->slow = true;
    raise_trouble(engine, run->firing->job, NOTICE_SLOW, &run->run);
}

void notices_unheard(Engine *engine, const LiveRun *run) {
    run->firing->slow = true;
    Run shown = { .id = run->run.id, .due_ms = run->run.due_ms, .reason = REASON_EXECUTOR_GONE };
    raise_trouble(engine, run->firing->job, NOTICE_UNHEARD, &shown);
}

void notices_resident_trouble(Engine *engine, const LiveRun *run, NoticeKind kind) {
    raise_trouble(engine, run->firing->job, kind, &run->run);
}

void notices_resident_well(Engine *engine, const LiveRun *example) {
    recover(engine, example->firing);
}

/* The job's channels are part of what cannot be read, so these notices are posted in any case. */
void notices_set_unreadable(Engine *engine, LiveJob *job, bool unreadable) {
    if (!unreadable && !is_unreadable(job))
        return;
    post(engine, job, unreadable ? NOTICE_UNREADABLE : NOTICE_READABLE, &(Run){ 0 });
    detail_set(&job->detail, "unreadable", unreadable ? json_true() : NULL);
    changes_store_job(engine, job);
}

/* Alerts for one cause are sent as one, so a notice says when that is the cause. */
static Reason want_of_executor(LiveJob *job) {
    if (job->job->spec->steps || calls_full_url(job->job))
        return REASON_NONE;
    return pools_shortage(pools_for_job(job));
}

void notices_check_stalled(Engine *engine, LiveJob *job, int64_t due_ms) {
    const GList *suspects[] = { job->activity->active.tail, job->activity->queue.head };
    for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++) {
        const Firing *firing = suspects[i] ? suspects[i]->data : NULL;
        /* A firing that was itself made late has not had its chance yet. */
        if (!firing || !firing->waiting || firing->created_ms >= due_ms)
            continue;
        Run shown = { .id = firing->last->run.id, .due_ms = firing->last->run.due_ms };
        shown.reason = want_of_executor(job);
        if (!shown.reason && firing->list == &job->activity->queue)
            shown.reason = REASON_OVERLAP;
        raise_trouble(engine, job, NOTICE_STALLED, &shown);
        return;
    }
}

/* How long until the job has been silent for too long. Time while it was paused does not count. */
static int64_t patience_left_ms(const Engine *engine, const LiveJob *job) {
    const Job *policy = job->job;
    int64_t since_ms =
        MAX(job->state.last_success_ms, MAX(policy->created_ms, policy->spec->starts_ms));
    if (job_is_paused_at(policy, engine->now_ms))
        since_ms = engine->now_ms;
    else if (policy->pause && policy->pause->until_ms <= engine->now_ms)
        since_ms = MAX(since_ms, policy->pause->until_ms);
    return since_ms + policy->spec->expect_success_within_ms - engine->now_ms;
}

void notices_on_silence(Engine *engine, Span *span) {
    LiveJob *job = CONTAINER_OF(span, NoticeState, silence)->job;
    int partition = job->state.partition;
    int64_t wait_ms = MAX(patience_left_ms(engine, job),
                          engine->partitions[partition].settled_at - engine->steady);
    if (is_held(engine, partition)) {
        wait_ms = SETTLE_MS;
    } else if (wait_ms <= 0) {
        raise_trouble(engine, job, NOTICE_SILENT, &(Run){ .reason = want_of_executor(job) });
        wait_ms =
            MAX(MIN(job->job->spec->expect_success_within_ms, job->job->spec->remind_every_ms),
                SECOND_MS);
    }
    span_set(engine, span, engine->steady + wait_ms);
}

/* An edit can remove a warning's cause, and the first release left a slow run's warning open after
 * the run's end. */
static bool has_lost_its_cause(const LiveJob *job) {
    if (is_in_trouble(job, NOTICE_SILENT))
        return !job->job->spec->expect_success_within_ms;
    return is_trouble_of_an_open_run(job) && !job->activity->firings;
}

void notices_plan(Engine *engine, LiveJob *job) {
    if (has_lost_its_cause(job))
        make_moot(engine, job);
    /* A success that a wrong clock dated ahead would hide the job's silence until that date. */
    if (job->state.last_success_ms > engine->now_ms + CLOCK_STEP_TOLD_MS) {
        job->state.last_success_ms = engine->now_ms;
        changes_store_job(engine, job);
    }
    if (job->job->spec->expect_success_within_ms)
        span_set(engine, &notice_state_of(job)->silence,
                 engine->steady + patience_left_ms(engine, job));
    else if (job->activity->notices)
        span_set(engine, &job->activity->notices->silence, NEVER);
}

void notices_clock_stepped(Engine *engine, int64_t by_ms) {

    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->jobs);
    for (void *job; by_ms < 0 && g_hash_table_iter_next(&iterator, NULL, &job);)
        if (((LiveJob *)job)->job)
            notices_plan(engine, job);
    /* Every node follows the store's clock, so one of them speaks for all. */
    if (!partition_in(engine->owned, 0))
        return;
    Notice notice = { .kind = NOTICE_CLOCK_STEPPED,
                      .at_ms = engine->now_ms,
                      .due_ms = engine->now_ms - by_ms };
    changes_add_notice(engine, &(LiveJob){ .state.partition = 0 }, &notice);
}

void notices_forget(Engine *engine, LiveJob *job) {
    if (!job->activity->notices)
        return;
    span_set(engine, &job->activity->notices->silence, NEVER);
    g_clear_pointer(&activity_of(job)->notices, g_free);
}
