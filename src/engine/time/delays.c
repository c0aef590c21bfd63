#include "engine/time/delays.h"

#include "engine/state/activity.h"
#include "engine/state/changes.h"
#include "engine/state/firings.h"
#include "engine/state/runs.h"

enum {
    DRAWN_TOGETHER = 256,
    /* Where a firing may carry a hook's body, or many runs wait on the node already. */
    FEW_DRAWN_TOGETHER = 16,
    CROWDED_PENDING = 20000,
    /* Commits wait for the draws, so those of one batch are bounded. */
    DRAWS_MAX = 256,
    LOOK_AHEAD_MS = 10, /* What comes due while a draw is on its way is read with it. */
    LOOK_AGAIN_FOR_ROOM_MS = 250,
};

/* A job that has delayed firings. The job may have been removed. */
typedef struct {
    Timer timer;
    int32_t job_id, partition;
    /* No stored firing is due before this, apart from those that a draw is fetching. */
    int64_t next_ms;
    bool is_drawing;
    int32_t room;       /* While a draw is taken in: for how many more, */
    int64_t until_ms;   /* and how late they may be due. */
    int64_t last_drawn; /* The id of a firing. */
} DelayedJob;

struct Delays {
    GHashTable *jobs; /* By place_of. */
    Timers *timers;   /* By the wall clock. */
};

Delays *delays_new(void) {
    Delays *delays = g_new(Delays, 1);
    *delays = (Delays){ g_hash_table_new_full(NULL, NULL, NULL, g_free), timers_new() };
    return delays;
}

void delays_free(Delays *delays) {
    g_hash_table_unref(delays->jobs);
    timers_free(delays->timers);
    g_free(delays);
}

/* A removed job's id can be given again, in another partition. */
static void *place_of(int32_t job_id, int partition) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return GSIZE_TO_POINTER((gsize)job_id * PARTITION_COUNT + (gsize)partition);
}

static DelayedJob *find(const Engine *engine, int32_t job_id, int partition) {
    return g_hash_table_lookup(engine->delays->jobs, place_of(job_id, partition));
}

static void plan(Engine *engine, DelayedJob *delayed) {
    timers_set(engine->delays->timers, &delayed->timer,
               delayed->is_drawing ? NEVER : delayed->next_ms);
}

static void note(Engine *engine, Delay delay) {
    DelayedJob *delayed = find(engine, delay.job_id, delay.partition);
    if (!delayed) {
        delayed = g_new(DelayedJob, 1);
        *delayed =
            (DelayedJob){ .job_id = delay.job_id, .partition = delay.partition, .next_ms = NEVER };
        g_hash_table_insert(engine->delays->jobs, place_of(delay.job_id, delay.partition), delayed);
    }
    if (delay.due_ms >= delayed->next_ms)
        return;
    delayed->next_ms = delay.due_ms;
    plan(engine, delayed);
}

/* NULL if the job has been removed. */
static const LiveJob *job_of_delayed(const Engine *engine, const DelayedJob *delayed) {
    const LiveJob *job = jobs_find(engine, delayed->job_id);
    return job && job->job && job->state.partition == delayed->partition ? job : NULL;
}

static void wake(Engine *engine, DelayedJob *delayed) {
    if (!job_of_delayed(engine, delayed) && !delayed->is_drawing)
        delayed->next_ms = 0;
    plan(engine, delayed);
}

void delays_take_over(Engine *engine, const Takeover *takeover) {
    for (guint i = 0; i < takeover->delays->len; i++) {
        Delay delay = g_array_index(takeover->delays, Delay, i);
        note(engine, delay);
        wake(engine, find(engine, delay.job_id, delay.partition));
    }
}

void delays_drop(Engine *engine, PartitionSet partitions) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->delays->jobs);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        DelayedJob *delayed = value;
        if (!partition_in(partitions, delayed->partition))
            continue;
        timers_set(engine->delays->timers, &delayed->timer, NEVER);
        g_hash_table_iter_remove(&iterator);
    }
}

void delays_wake_job(Engine *engine, const LiveJob *job) {
    DelayedJob *delayed = find(engine, job->state.job_id, job->state.partition);
    if (delayed)
        wake(engine, delayed);
}

void delays_wake_partitions(Engine *engine, PartitionSet partitions) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, engine->delays->jobs);
    for (void *delayed; g_hash_table_iter_next(&iterator, NULL, &delayed);)
        if (partition_in(partitions, ((DelayedJob *)delayed)->partition))
            wake(engine, delayed);
}

static bool may_fire(const Engine *engine, const LiveJob *job) {
    return !job->activity->unreadable && !job_is_paused_at(job->job, engine->now_ms);
}

static int32_t drawn_together(const Engine *engine, const LiveJob *job) {
    return job->job->spec->hook || engine->run_counts[RUN_PENDING] > CROWDED_PENDING
               ? FEW_DRAWN_TOGETHER
               : DRAWN_TOGETHER;
}

/* Triggers without a delay can keep a queue long for ever. So firings are also drawn into a long
 * one, once those that were drawn before have left it. */
static int32_t room_for(const Engine *engine, const DelayedJob *delayed) {
    const LiveJob *job = job_of_delayed(engine, delayed);
    if (is_held(engine, delayed->partition) || (job && !may_fire(engine, job)))
        return 0;
    if (!job)
        return DRAWN_TOGETHER;
    int32_t count = drawn_together(engine, job), waiting = job->activity->waiting_other;
    const LiveRun *last = runs_find(engine, delayed->last_drawn);
    if (waiting >= count && last && last->firing->waiting)
        return 0;
    return CLAMP(MANUAL_QUEUE_MAX - waiting, 0, count);
}

bool delays_can_skip(const Engine *engine, const LiveJob *job, int64_t due_ms) {
    const DelayedJob *delayed = find(engine, job->state.job_id, job->state.partition);
    return due_ms <= engine->now_ms && may_fire(engine, job) &&
           job->activity->waiting_other < drawn_together(engine, job) &&
           (!delayed || (!delayed->is_drawing && delayed->next_ms > due_ms));
}

void delays_put(Engine *engine, Firing *firing) {
    LiveJob *job = firing->job;
    RunChange change = { .run = runs_snapshot(firing->first), .place = PLACE_DELAYED };
    change.run.reason = wait_as_reason(WAIT_TIME);
    g_array_append_val(engine->batch->runs, change);
    engine->batch->partitions |= partition_bit(job->state.partition);
    engine->untaken |= partition_bit(job->state.partition);
    firings_free(engine, firing);
    note(engine, (Delay){ job->state.job_id, job->state.partition, change.run.due_ms });
}

/* The end of a hold, a new definition and the end of a firing wake the job before this. */
static int64_t look_again_ms(const Engine *engine, const DelayedJob *delayed) {
    const LiveJob *job = job_of_delayed(engine, delayed);
    if (!job || is_held(engine, delayed->partition) || job->activity->unreadable)
        return NEVER;
    if (job_is_paused_at(job->job, engine->now_ms))
        return job->job->pause->until_ms ? job->job->pause->until_ms : NEVER;
    return engine->now_ms + LOOK_AGAIN_FOR_ROOM_MS;
}

bool delays_step(Engine *engine) {
    Timer *timer = engine->batch->draws->len < DRAWS_MAX
                       ? timers_take_due(engine->delays->timers, engine->now_ms)
                       : NULL;
    if (!timer)
        return false;
    DelayedJob *delayed = CONTAINER_OF(timer, DelayedJob, timer);
    DelayedDraw draw = { delayed->job_id, delayed->partition, .limit = room_for(engine, delayed) };
    if (!draw.limit) {
        timers_set(engine->delays->timers, timer, look_again_ms(engine, delayed));
        return true;
    }
    draw.until_ms = job_of_delayed(engine, delayed) ? engine->now_ms + LOOK_AHEAD_MS : NEVER;
    delayed->is_drawing = true;
    delayed->next_ms = NEVER;
    g_array_append_val(engine->batch->draws, draw);
    engine->untaken |= partition_bit(delayed->partition);
    return true;
}

/* A batch that has all its draws is about to be taken, and the engine is advanced after that. */
int64_t delays_next_ms(const Engine *engine) {
    return engine->batch->draws->len < DRAWS_MAX ? timers_next_ms(engine->delays->timers) : NEVER;
}

/* A draw gives one run more than can be taken, if there is any. So those that are left tell when
 * the next one is due. */
static bool take(Engine *engine, const Run *run) {
    DelayedJob *delayed = find(engine, run->job_id, run_id_partition(run->id));
    if (!delayed)
        return false;
    if (!delayed->room || run->due_ms > delayed->until_ms || runs_find(engine, run->id)) {
        delayed->next_ms = MIN(delayed->next_ms, run->due_ms);
        return false;
    }
    delayed->room--;
    delayed->last_drawn = run->id;
    return true;
}

static void begin_taking(Engine *engine, DelayedJob *delayed, const DelayedDraw *draw) {
    delayed->room = MIN(room_for(engine, delayed), draw->limit);
    delayed->until_ms =
        job_of_delayed(engine, delayed) ? MIN(draw->until_ms, engine->now_ms) : draw->until_ms;
}

static void end_taking(Engine *engine, DelayedJob *delayed) {
    delayed->room = 0;
    delayed->is_drawing = false;
    if (delayed->next_ms == NEVER)
        g_hash_table_remove(engine->delays->jobs, place_of(delayed->job_id, delayed->partition));
    else
        wake(engine, delayed);
}

/* A partition is not dropped while a draw of it is out, so each draw has its DelayedJob. */
GPtrArray *delays_take_drawn(Engine *engine, const Batch *batch, const GArray *recalled) {
    GPtrArray *taken = g_ptr_array_new();
    const DelayedDraw *draws = (const DelayedDraw *)batch->draws->data;
    for (guint i = 0; i < batch->draws->len; i++)
        begin_taking(engine, find(engine, draws[i].job_id, draws[i].partition), &draws[i]);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < recalled->len; i++) {
        Run *run = &g_array_index(recalled, Run, i);
        if (run_is_delayed(run) && g_hash_table_add(seen, &run->id) && take(engine, run))
            g_ptr_array_add(taken, run);
    }
    for (guint i = 0; i < batch->draws->len; i++)
        end_taking(engine, find(engine, draws[i].job_id, draws[i].partition));
    return taken;
}
