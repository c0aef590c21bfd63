#include "engine/engine.h"

#include "engine/entry/confirm.h"
#include "engine/entry/drain.h"
#include "engine/entry/jobs.h"
#include "engine/entry/loading.h"
#include "engine/entry/requests.h"
#include "engine/flow/notices.h"
#include "engine/place/admission.h"
#include "engine/place/executors.h"
#include "engine/place/presence.h"
#include "engine/place/shards.h"
#include "engine/place/slots.h"
#include "engine/place/windows.h"
#include "engine/run/deadlines.h"
#include "engine/run/events.h"
#include "engine/run/placing.h"
#include "engine/run/timeouts.h"
#include "engine/state/activity.h"
#include "engine/state/changes.h"
#include "engine/state/follow_ups.h"
#include "engine/state/runs.h"
#include "engine/time/delays.h"
#include "engine/time/due.h"
#include "engine/time/overload.h"
#include "engine/time/residents.h"
#include "engine/time/rewind.h"

#define STEPS_MAX 4096 /* In one engine_advance: a few milliseconds of work. */
#define BATCH_FULL_WAIT_MS 5
#define DEFERRED_LOOK_MS 50 /* A deferred job has no timer that would end its wait. */

Engine *engine_new(uint32_t seed) {
    Engine *engine = g_new0(Engine, 1);
    engine->random = g_rand_new_with_seed(seed);
    /* Serials begin far from another node's, since answers to its probes may reach this one. */
    engine->serial = (int64_t)g_rand_int(engine->random) << 20;
    engine->apps = g_hash_table_new_full(NULL, NULL, NULL, executors_free_app);
    engine->jobs = g_hash_table_new(NULL, NULL);
    engine->runs = g_hash_table_new(g_int64_hash, g_int64_equal);
    engine->slots = slots_new();
    for (int partition = 0; partition < PARTITION_COUNT; partition++)
        engine->partitions[partition].parked_jobs = g_array_new(false, false, sizeof(int32_t));
    engine->instants = timers_new();
    engine->spans = timers_new();
    engine->delays = delays_new();
    engine->follow_ups = g_array_new(false, false, sizeof(FollowUp));
    engine->to_review = g_ptr_array_new();
    engine->candidates = g_ptr_array_new();
    engine->batch = batch_new();
    engine->changed_runs = g_ptr_array_new();
    engine->changed_jobs = g_ptr_array_new();
    engine->effects = effect_array_new();
    engine->retiring = g_ptr_array_new();
    engine->unlisted = g_ptr_array_new();
    engine->known_mail = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return engine;
}

void engine_free(Engine *engine) {
    if (!engine)
        return;
    engine_drop(engine, PARTITIONS_ALL);
    g_hash_table_unref(engine->known_mail);
    g_ptr_array_unref(engine->unlisted);
    g_ptr_array_unref(engine->retiring);
    g_array_unref(engine->effects);
    g_ptr_array_unref(engine->changed_jobs);
    g_ptr_array_unref(engine->changed_runs);
    batch_free(engine->batch);
    g_ptr_array_unref(engine->candidates);
    g_ptr_array_unref(engine->to_review);
    g_array_unref(engine->follow_ups);
    g_queue_clear(&engine->resharding);
    g_queue_clear(&engine->freed);
    g_queue_clear(&engine->replanned);
    delays_free(engine->delays);
    timers_free(engine->spans);
    timers_free(engine->instants);
    for (int partition = 0; partition < PARTITION_COUNT; partition++)
        g_array_unref(engine->partitions[partition].parked_jobs);
    g_hash_table_unref(engine->slots);
    g_hash_table_unref(engine->runs);
    g_hash_table_unref(engine->jobs);
    g_hash_table_unref(engine->apps);
    g_clear_pointer(&engine->targets, g_hash_table_unref);
    g_clear_pointer(&engine->calendars, g_hash_table_unref);
    g_rand_free(engine->random);
    g_free(engine);
}

static void set_time(Engine *engine, int64_t now_ms) {
    engine->now_ms = now_ms;
    engine->steady = now_ms - engine->stepped_ms;
}

void engine_define(Engine *engine, const Definitions *definitions, int64_t now_ms) {
    set_time(engine, now_ms);
    jobs_define(engine, definitions);
    drain_follow_ups(engine);
    requests_retry_early_mail(engine);
}

static bool tell_of_step(Engine *engine, int64_t by_ms) {
    if (ABS(by_ms) < CLOCK_STEP_TOLD_MS)
        return false;
    engine->has_told_of_step = true;
    notices_clock_stepped(engine, by_ms);
    return true;
}

int64_t engine_take_over(Engine *engine, const Takeover *takeover, int64_t now_ms) {
    set_time(engine, now_ms);
    loading_take_over(engine, takeover);
    delays_take_over(engine, takeover);
    drain_follow_ups(engine);
    int64_t ahead_ms = 0;
    for (guint i = 0; i < takeover->jobs->len; i++) {
        LiveJob *job = jobs_find(engine, ((const Job *)takeover->jobs->pdata[i])->id);
        if (rewind_check(engine, job))
            ahead_ms = MAX(ahead_ms, job->state.cursor_ms - now_ms);
    }
    return !engine->has_told_of_step && tell_of_step(engine, -ahead_ms) ? ahead_ms : 0;
}

static void release_partition(Engine *engine, LivePartition *partition) {
    partition->settled_at = engine->steady + SETTLE_MS;
    while (partition->parked.head)
        runs_place_again(engine, partition->parked.head->data);
    for (guint i = 0; i < partition->parked_jobs->len; i++) {
        LiveJob *job = jobs_find(engine, g_array_index(partition->parked_jobs, int32_t, i));
        if (job && job->job)
            jobs_wake_now(engine, job);
    }
    g_array_set_size(partition->parked_jobs, 0);
}

static void restart_timers(Engine *engine, LiveRun *run) {
    if (run->run.state == RUN_PENDING) {
        run->starved_at = activity_of(run->firing->job)->unreachable_at = NEVER;
        runs_set_timer(engine, run);
    } else if (run->phase != PHASE_OVER) {
        deadlines_restart(engine, run);
    }
}

void engine_hold(Engine *engine, PartitionSet held, int64_t now_ms) {
    set_time(engine, now_ms);
    PartitionSet released = engine->held & ~held & engine->owned;
    engine->held = held;
    if (!released)
        return;
    delays_wake_partitions(engine, released);
    for (int partition = 0; partition < PARTITION_COUNT; partition++)
        if (partition_in(released, partition))
            release_partition(engine, &engine->partitions[partition]);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->runs);
    for (void *run; g_hash_table_iter_next(&iterator, NULL, &run);)
        if (partition_in(released, partition_of(run)))
            restart_timers(engine, run);
}

void engine_drop(Engine *engine, PartitionSet partitions) {
    requests_drop(engine, partitions);
    delays_drop(engine, partitions);
    loading_drop(engine, partitions);
}

bool engine_has_uncommitted(const Engine *engine, PartitionSet partitions) {
    return ((engine->untaken | engine->uncommitted) & partitions) != 0;
}

void engine_clock_stepped(Engine *engine, int64_t by_ms, int64_t now_ms) {
    engine->stepped_ms += by_ms;
    set_time(engine, now_ms);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->jobs);
    for (void *job; g_hash_table_iter_next(&iterator, NULL, &job);) {
        if (!((LiveJob *)job)->job)
            continue;
        due_clock_stepped(engine, job, by_ms);
        if (by_ms < 0)
            rewind_check(engine, job);
    }
    delays_wake_partitions(engine, engine->owned);
    tell_of_step(engine, by_ms);
}

static void tell_runs(Engine *engine, const LiveExecutor *changed) {
    if (changed)
        events_presence_changed(engine, changed);
    drain_follow_ups(engine);
}

void engine_executor_up(Engine *engine, Executor *executor, int64_t now_ms) {
    set_time(engine, now_ms);
    tell_runs(engine, presence_up(engine, executor));
}

void engine_executor_down(Engine *engine, const Executor *executor, Departure why, int64_t now_ms) {
    set_time(engine, now_ms);
    tell_runs(engine, presence_down(engine, executor, why));
}

void engine_event(Engine *engine, const Event *event, int64_t now_ms) {
    set_time(engine, now_ms);
    requests_event(engine, event);
}

void engine_command(Engine *engine, const Command *command, uint64_t ticket, int64_t now_ms) {
    set_time(engine, now_ms);
    requests_command(engine, command, ticket);
}

void engine_mail(Engine *engine, const Mail *mail, int64_t now_ms) {
    set_time(engine, now_ms);
    requests_mail(engine, mail);
}

bool engine_is_recalling(const Engine *engine) {
    return engine->recalling.length > 0;
}

static void on_run_timer(Engine *engine, LiveRun *run) {
    if (is_held(engine, partition_of(run))) /* The end of the hold sets the timer again. */
        return;
    if (run->run.state == RUN_PENDING)
        placing_on_timer(engine, run);
    else
        timeouts_on_timer(engine, run);
}

static void on_span(Engine *engine, Span *span) {
    switch (span->kind) {
    case SPAN_RUN:
        on_run_timer(engine, CONTAINER_OF(span, LiveRun, timer));
        return;
    case SPAN_EXECUTOR_REST:
        admission_mark_freed(engine, CONTAINER_OF(span, LiveExecutor, rest));
        return;
    case SPAN_WINDOW_WIDENING:
        windows_widen_ration(engine, CONTAINER_OF(span, LiveExecutor, window.widening));
        admission_mark_freed(engine, CONTAINER_OF(span, LiveExecutor, window.widening));
        return;
    case SPAN_JOB_SILENCE:
        notices_on_silence(engine, span);
        return;
    case SPAN_RESIDENCE:
        residents_on_timer(engine, span);
        return;
    }
}

static bool step_span(Engine *engine) {
    Timer *timer = timers_take_due(engine->spans, engine->steady);
    if (timer)
        on_span(engine, CONTAINER_OF(timer, Span, timer));
    return timer != NULL;
}

static bool step_instant(Engine *engine) {
    Timer *timer = timers_take_due(engine->instants, engine->now_ms);
    if (timer)
        due_on_timer(engine, CONTAINER_OF(timer, LiveJob, timer));
    return timer != NULL;
}

/* Does one piece of work. Runs that exist go before instants that would make more. */
static bool step(Engine *engine) {
    return shards_review_step(engine) || placing_step(engine) || step_span(engine) ||
           step_instant(engine) || delays_step(engine) || due_step_deferred(engine) ||
           due_step_replanned(engine);
}

static int64_t next_work_ms(const Engine *engine) {
    int64_t span_at = timers_next_ms(engine->spans);
    int64_t timer_ms = MIN(MIN(timers_next_ms(engine->instants), delays_next_ms(engine)),
                           span_at == NEVER ? NEVER : span_at + engine->stepped_ms);
    return engine->deferring.head ? MIN(timer_ms, engine->now_ms + DEFERRED_LOOK_MS) : timer_ms;
}

int64_t engine_advance(Engine *engine, int64_t now_ms) {
    set_time(engine, now_ms);
    for (int steps = 0; steps < STEPS_MAX; steps++) {
        if (changes_are_full(engine))
            return now_ms + BATCH_FULL_WAIT_MS;
        if (!step(engine))
            return next_work_ms(engine);
        drain_follow_ups(engine);
    }
    return now_ms;
}

void engine_committed(Engine *engine, const Batch *batch, GArray *effects, const GArray *recalled,
                      int64_t now_ms) {
    set_time(engine, now_ms);
    engine->uncommitted = 0;
    confirm_starts(engine, batch, effects);
    if (batch->draws->len) {
        g_autoptr(GPtrArray) drawn = delays_take_drawn(engine, batch, recalled);
        for (guint i = 0; i < drawn->len; i++)
            loading_delayed(engine, drawn->pdata[i]);
        drain_follow_ups(engine);
    }
    requests_committed(engine, batch, recalled);
    if (batch->records_of)
        rewind_finish(engine, batch, recalled);
    drain_follow_ups(engine);
}

EngineGauges engine_gauges(const Engine *engine, int64_t now_ms) {
    int64_t oldest_ms = MIN(timers_next_ms(engine->instants), overload_oldest_due_ms(engine));
    return (EngineGauges){
        .jobs = g_hash_table_size(engine->jobs),
        .pending = engine->run_counts[RUN_PENDING],
        .running = engine->run_counts[RUN_RUNNING],
        .behind_ms = now_ms - MIN(oldest_ms, now_ms),
    };
}
