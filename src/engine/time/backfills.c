#include "engine/time/backfills.h"

#include "engine/run/turns.h"
#include "engine/state/activity.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/time/instants.h"
#include "engine/time/ranges.h"
#include "model/batch/backfill.h"

#define WAITING "backfill"
#define DRAWN "backfilled"

/* Longer than from a backfill's look at history to the last moment at which it is carried out. */
#define REMEMBER_MS MINUTE_MS

static GArray *list_waiting(const LiveJob *job) {
    return backfills_from_json(detail_get(&job->detail, WAITING));
}

static void store_waiting(Engine *engine, LiveJob *job, const GArray *waiting) {
    detail_set(&job->detail, WAITING, backfills_to_json(waiting));
    changes_store_job(engine, job);
}

/* The set borrows from `waiting`, and from the job's firings. */
static GHashTable *index_under_way(const LiveJob *job, const GArray *waiting) {
    GHashTable *instants = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < waiting->len; i++)
        g_hash_table_add(instants, &g_array_index(waiting, Backfill, i).due_ms);
    const GQueue *lists[] = { &job->activity->active, &job->activity->queue };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const GList *link = lists[i]->head; link; link = link->next)
            g_hash_table_add(instants, &((Firing *)link->data)->first->run.due_ms);
    return instants;
}

/* Whether the schedule has yet to run the instant, as when the job is catching up. */
static bool is_still_to_fire(const Engine *engine, const LiveJob *job, int64_t instant_ms) {
    return instant_ms > job->state.cursor_ms &&
           !instants_closure(engine, job->job, instant_ms).reason;
}

static GArray *list_wanted(const Engine *engine, const LiveJob *job, const Command *command,
                           const GArray *waiting) {
    g_autoptr(GHashTable) under_way = index_under_way(job, waiting);
    GArray *wanted = g_array_new(false, false, sizeof(Backfill));
    for (size_t i = 0; i < command->instant_count; i++) {
        Backfill backfill = { command->instants[i], command->by };
        if (command->force || !(g_hash_table_contains(under_way, &backfill.due_ms) ||
                                ranges_contain(&job->detail, DRAWN, backfill.due_ms) ||
                                is_still_to_fire(engine, job, backfill.due_ms)))
            g_array_append_val(wanted, backfill);
    }
    return wanted;
}

bool backfills_add(Engine *engine, LiveJob *job, const Command *command, int64_t *out_left_out,
                   GError **error) {
    backfills_forget_old(engine, job);
    g_autoptr(GArray) waiting = list_waiting(job);
    g_autoptr(GArray) wanted = list_wanted(engine, job, command, waiting);
    if (waiting->len + wanted->len > BACKFILL_INSTANTS_MAX)
        return error_set(error, BELFRY_ERROR_LIMIT,
                         "at most %d instants of a job may wait to be backfilled: %u do, and this "
                         "adds %u",
                         BACKFILL_INSTANTS_MAX, waiting->len, wanted->len);
    *out_left_out = (int64_t)(command->instant_count - wanted->len);
    g_array_append_vals(waiting, wanted->data, wanted->len);
    store_waiting(engine, job, waiting);
    jobs_wake_now(engine, job);
    return true;
}

void backfills_draw(Engine *engine, LiveJob *job) {
    json_t *waiting = detail_get(&job->detail, WAITING);
    if (!waiting || job->activity->unreadable)
        return;
    Backfill first = backfills_first(waiting);
    g_auto(Run) model = { .cause = CAUSE_BACKFILL,
                          .due_ms = first.due_ms,
                          .by = text_new(first.by) };
    turns_open_firing(engine, job, &model);
    ranges_add(&job->detail, DRAWN, instants_range(job->job, first.due_ms, first.due_ms));
    backfills_drop_first(waiting);
    detail_set(&job->detail, WAITING, json_array_size(waiting) ? json_incref(waiting) : NULL);
    changes_store_job(engine, job);
}

void backfills_firing_ended(Engine *engine, const Firing *firing) {
    LiveJob *job = firing->job;
    const Run *run = &firing->first->run;
    if (run->cause != CAUSE_BACKFILL || !job->job)
        return;
    Range range = instants_range(job->job, run->due_ms, run->due_ms);
    if (firing->outcome == RUN_SUCCEEDED)
        ranges_add(&job->detail, DRAWN, range);
    else
        ranges_remove(&job->detail, DRAWN, range);
    activity_of(job)->backfilled_at = engine->steady;
    jobs_wake_now(engine, job);
    changes_store_job(engine, job);
}

int64_t backfills_cancel(Engine *engine, LiveJob *job, int64_t from_ms, int64_t until_ms) {
    g_autoptr(GArray) waiting = list_waiting(job);
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(Backfill));
    for (guint i = 0; i < waiting->len; i++) {
        Backfill backfill = g_array_index(waiting, Backfill, i);
        if (backfill.due_ms < from_ms || backfill.due_ms > until_ms)
            g_array_append_val(kept, backfill);
    }
    store_waiting(engine, job, kept);
    return waiting->len - kept->len;
}

bool backfills_cover(const LiveJob *job, int64_t instant_ms) {
    return ranges_contain(&job->detail, DRAWN, instant_ms) ||
           backfills_include(detail_get(&job->detail, WAITING), instant_ms);
}

static int64_t remember_for_ms(const Engine *engine, const LiveJob *job) {
    int64_t since_at =
        MAX(job->activity->backfilled_at, engine->partitions[job->state.partition].settled_at);
    return since_at + REMEMBER_MS - engine->steady;
}

int64_t backfills_forget_time(const Engine *engine, const LiveJob *job) {
    int64_t left_ms = detail_get(&job->detail, DRAWN) ? remember_for_ms(engine, job) : 0;
    return left_ms > 0 ? engine->now_ms + left_ms : NEVER;
}

void backfills_forget_old(Engine *engine, LiveJob *job) {
    if (!detail_get(&job->detail, DRAWN) || remember_for_ms(engine, job) > 0)
        return;
    int64_t keep_from_ms = job->state.next_ms ? job->state.next_ms : NEVER;
    if (job->activity->open_record &&
        job->activity->open_record->first->run.reason == REASON_PAUSED)
        keep_from_ms = job->activity->open_record->first->run.due_ms;
    ranges_remove(&job->detail, DRAWN, (Range){ INT64_MIN, keep_from_ms - 1 });
    if (job->detail.changed)
        changes_store_job(engine, job);
}

void backfills_forget_drawn(LiveJob *job) {
    detail_set(&job->detail, DRAWN, NULL);
}
