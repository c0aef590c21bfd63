#include "engine/time/residents.h"

#include "engine/flow/notices.h"
#include "engine/run/deadlines.h"
#include "engine/run/kills.h"
#include "engine/run/lifecycle.h"
#include "engine/run/turns.h"
#include "engine/state/activity.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/residence.h"
#include "engine/time/backfills.h"
#include "engine/time/resident_moves.h"

#define REVIEW_EVERY_MS SECOND_MS
#define REVIEW_SOON_MS 50   /* Many shards that end together share one review. */
#define STABLE_MS MINUTE_MS /* A run that has lasted this long was no failure to start. */
#define DELAY_MIN_MS 100    /* Back-off could not raise a delay of 0. */
#define DELAY_MAX_MS (5 * MINUTE_MS)
#define SUCCESS_EVERY_MS MINUTE_MS /* How often a healthy job's last success is stored anew. */
#define EXITS_TOLD 3 /* So many quick exits are worth an alert, even if each was a success. */

static void review_in(Engine *engine, Residence *residence, int64_t delay_ms) {
    residence->review_at = MIN(residence->review_at, engine->steady + delay_ms);
    span_set(engine, &residence->review, residence->review_at);
}

static void clear_shards(Residence *residence) {
    for (int32_t i = 0; i < residence->count; i++)
        text_replace(&residence->shards[i].home, NULL);
    g_free(residence->shards);
}

void residents_forget(Engine *engine, LiveJob *job) {
    Residence *residence = job->activity->residence;
    if (!residence)
        return;
    span_set(engine, &residence->review, NEVER);
    clear_shards(residence);
    g_free(residence->files);
    g_clear_pointer(&activity_of(job)->residence, g_free);
}

/* Why the run must stop at once, or REASON_NONE. Shards of different counts would share work. */
static Reason obstacle_to(const Engine *engine, const Residence *residence, const Run *run) {
    const Job *job = residence->job->job;
    if (job_is_paused_at(job, engine->now_ms))
        return REASON_PAUSED;
    if (run->shard_count != residence->count)
        return REASON_REPLACED;
    return residence->shards[run->shard].is_disabled ? REASON_SHARD_DISABLED : REASON_NONE;
}

/* A shard has two runs if an executor that has left turns out to have refused the first. Its slot
 * keeps one of them waiting. */
static void assign(Engine *engine, ResidentShard *shard, LiveRun *run) {
    LiveRun *spare = shard->run;
    if (spare && run->run.state == RUN_PENDING)
        spare = run;
    else
        shard->run = run;
    if (spare)
        kills_stop_firing(engine, spare->firing, REASON_OVERLAP, true);
}

/* Finds each shard's run, and stops those that the job no longer wants. Returns an open run that is
 * of no present shard, such as one from before the job became resident, or NULL. */
static const LiveRun *take_stock(Engine *engine, Residence *residence) {
    for (int32_t i = 0; i < residence->count; i++)
        residence->shards[i].run = NULL;
    const LiveRun *stranger = NULL;
    for (const GList *link = residence->job->activity->active.head; link; link = link->next) {
        Firing *firing = link->data;
        LiveRun *run = firing->first;
        bool is_resident = run->run.cause == CAUSE_RESIDENT;
        Reason obstacle = is_resident ? obstacle_to(engine, residence, &run->run) : REASON_REPLACED;
        if (obstacle)
            kills_stop_firing(engine, firing, obstacle, !is_resident);
        if (is_resident && run->run.shard_count == residence->count)
            assign(engine, &residence->shards[run->run.shard], run);
        else
            stranger = run;
    }
    return stranger;
}

/* The run shows the shard's quick exits as its attempt, which thus outlast a change of owner. */
static void open_run(Engine *engine, Residence *residence, int32_t index) {
    ResidentShard *shard = &residence->shards[index];
    int64_t delay_ms = MAX(shard->resume_at - engine->steady, 0);
    Run model = { .cause = CAUSE_RESIDENT, .due_ms = engine->now_ms + delay_ms };
    LiveRun *run = shard->run = turns_open_firing(engine, residence->job, &model);
    run->firing->spread = true;
    run->run.shard = index;
    run->run.shard_count = residence->count;
    run->run.attempt = shard->exits + 1;
    if (!delay_ms)
        return;
    run->run.not_before_ms = run->run.due_ms;
    lifecycle_delay(engine, run, delay_ms);
}

static bool is_overdue(const Engine *engine, const LiveRun *run, int64_t since_at) {
    return engine->steady - since_at > MAX(job_of(run)->spec->start_within_ms, SETTLE_MS);
}

/* It finds no room, or its executor does not take the offer. With no executor it fails instead. */
static bool is_stalled(const Engine *engine, const ResidentShard *shard) {
    const LiveRun *run = shard->run;
    if (run->phase == PHASE_RUNNING)
        return !run->accepted && is_overdue(engine, run, MAX(run->started_at, shard->resume_at));
    return run->phase == PHASE_PLACING && run->starved_at == NEVER &&
           is_overdue(engine, run, MAX(run->firing->created_at, shard->resume_at));
}

/* Runs that do not end bring no success, without which the job would count as failing for ever,
 * and an acknowledgement would cover all later trouble too. */
static void count_as_success(Engine *engine, LiveJob *job) {
    JobState *state = &job->state;
    if (recent_last(state->recent) != RUN_SUCCEEDED || detail_get(&job->detail, "trouble"))
        job_state_add_outcome(state, RUN_SUCCEEDED);
    else if (ABS(engine->now_ms - state->last_success_ms) < SUCCESS_EVERY_MS)
        return;
    state->last_success_ms = engine->now_ms;
    changes_store_job(engine, job);
}

/* One healthy shard is no recovery while another keeps failing. */
static void tell_health(Engine *engine, const Residence *residence) {
    const LiveRun *example = NULL;
    bool is_well = true;
    for (int32_t i = 0; i < residence->count; i++) {
        const ResidentShard *shard = &residence->shards[i];
        if (shard->is_disabled)
            continue;
        example = shard->run;
        is_well &= resident_has_lasted(engine, shard->run, STABLE_MS);
        if (is_stalled(engine, shard))
            notices_resident_trouble(engine, shard->run, NOTICE_STALLED);
    }
    if (!is_well || !example)
        return;
    count_as_success(engine, residence->job);
    notices_resident_well(engine, example);
}

static void review(Engine *engine, Residence *residence) {
    const LiveJob *job = residence->job;
    residence->review_at = NEVER;
    review_in(engine, residence, REVIEW_EVERY_MS);
    if (is_held(engine, job->state.partition) || job->activity->unreadable)
        return;
    const LiveRun *stranger = take_stock(engine, residence);
    if (job_is_paused_at(job->job, engine->now_ms))
        return;
    if (stranger) {
        if (is_overdue(engine, stranger, residence->version_at))
            notices_resident_trouble(engine, stranger, NOTICE_STALLED);
        return;
    }
    for (int32_t i = 0; i < residence->count; i++)
        if (!residence->shards[i].run && !residence->shards[i].is_disabled)
            open_run(engine, residence, i);
    resident_moves_review(engine, residence);
    tell_health(engine, residence);
}

void residents_on_timer(Engine *engine, Span *span) {
    review(engine, CONTAINER_OF(span, Residence, review));
}

static void stop_all(Engine *engine, const LiveJob *job) {
    const GQueue *lists[] = { &job->activity->queue, &job->activity->active };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const GList *link = lists[i]->head; link; link = link->next)
            if (((const Firing *)link->data)->first->run.cause == CAUSE_RESIDENT)
                kills_stop_firing(engine, link->data, REASON_REPLACED, false);
}

static void note_files(Residence *residence, const Job *job) {
    const Artifact *artifact = job->spec->artifact;
    const char *image = job->spec->image;
    char *files =
        artifact ? g_strjoin(" ", artifact->url, artifact->sha256, image, NULL) : g_strdup(image);
    if (g_strcmp0(files, residence->files) != 0)
        residence->files_version = job->version;
    g_free(residence->files);
    residence->files = files;
}

/* An edit may be what mends a shard, so it ends the shard's delay. */
static void begin_version(Engine *engine, Residence *residence) {
    const Job *job = residence->job->job;
    clear_shards(residence);
    residence->version = job->version;
    residence->version_at = engine->steady;
    note_files(residence, job);
    residence->dealt = 0;
    residence->count = job->spec->shards ? job->spec->shards->count : 1;
    residence->shards = g_new0(ResidentShard, residence->count);
    for (int32_t i = 0; i < residence->count; i++)
        residence->shards[i].resume_at = engine->steady;
    const GArray *disabled = job->spec->shards ? job->spec->shards->disabled : NULL;
    for (guint i = 0; disabled && i < disabled->len; i++)
        residence->shards[g_array_index(disabled, int32_t, i)].is_disabled = true;
    for (const GList *link = residence->job->activity->active.head; link; link = link->next) {
        LiveRun *run = ((const Firing *)link->data)->first;
        if (run->run.cause == CAUSE_RESIDENT && run->phase == PHASE_DELAYED)
            lifecycle_place(engine, run);
    }
}

void residents_plan(Engine *engine, LiveJob *job) {
    /* The stand-in for a job that cannot be read does not say whether it is resident. */
    if (!job->job->spec->resident) {
        residents_forget(engine, job);
        if (!job->job->unreadable)
            stop_all(engine, job);
        return;
    }
    /* A backfill would start the resident work as a run that nothing stops. */
    if (backfills_are_waiting(job))
        backfills_cancel(engine, job, INT64_MIN, INT64_MAX);
    Residence *residence = job->activity->residence;
    if (!residence) {
        residence = activity_of(job)->residence = g_new(Residence, 1);
        *residence = (Residence){ .job = job, .review.kind = SPAN_RESIDENCE, .review_at = NEVER };
    }
    if (!residence->shards || residence->version != job->job->version)
        begin_version(engine, residence);
    review(engine, residence);
}

/* Only an exit of its own counts against a shard: not a stop, nor the loss of its executor. */
static int64_t delay_after(const Job *job, const Run *run, ResidentShard *shard) {
    bool has_exited = run->state == RUN_SUCCEEDED || run->state == RUN_FAILED;
    if (run->started_ms && run->ended_ms - run->started_ms >= STABLE_MS) {
        shard->exits = 0;
        return 0;
    }
    shard->exits = run->attempt - 1;
    if (!has_exited)
        return 0;
    if (run->reason == REASON_NO_EXECUTOR || run->reason == REASON_UNREACHABLE)
        return SECOND_MS; /* It has waited for `start_within`. */
    shard->exits++;
    int64_t first_ms = MAX(job->spec->retry_delay_ms, DELAY_MIN_MS);
    return MIN(deadlines_back_off_ms(job, first_ms, shard->exits), MAX(first_ms, DELAY_MAX_MS));
}

void residents_firing_ended(Engine *engine, const Firing *firing) {
    Residence *residence = firing->job->activity->residence;
    if (!residence)
        return;
    review_in(engine, residence, REVIEW_SOON_MS);
    const Run *run = &firing->first->run;
    if (run->cause != CAUSE_RESIDENT || run->shard_count != residence->count)
        return;
    ResidentShard *shard = &residence->shards[run->shard];
    shard->resume_at = engine->steady + delay_after(firing->job->job, run, shard);
    if (run->state == RUN_SUCCEEDED && shard->exits >= EXITS_TOLD)
        notices_resident_trouble(engine, firing->first, NOTICE_FAILED);
}
