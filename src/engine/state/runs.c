#include "engine/state/runs.h"

#include <string.h>

#include "engine/state/detail.h"

LiveRun *runs_find(const Engine *engine, int64_t run_id) {
    return g_hash_table_lookup(engine->runs, &run_id);
}

/* Takes the texts of `record`. */
static LiveRun *append(Engine *engine, Firing *firing, const Run *record) {
    LiveRun *run = g_new(LiveRun, 1);
    *run = (LiveRun){
        .run = *record,
        .firing = firing,

        .line_link.data = run,
        .executor_link.data = run,
        .timer.kind = SPAN_RUN,
        .act_at = NEVER,
        .lost_at = NEVER,
        .timeout_at = NEVER,
        .slow_at = NEVER,
        .starved_at = NEVER,
    };
    *(firing->last ? &firing->last->next : &firing->first) = run;
    firing->last = run;
    engine->run_counts[record->state]++;
    g_hash_table_insert(engine->runs, &run->run.id, run);
    return run;
}

LiveRun *runs_add(Engine *engine, Firing *firing, const Run *model) {
    const LiveJob *job = firing->job;
    engine->tick = MAX(engine->tick + 1, run_tick_at(engine->now_ms));
    int64_t id = engine->tick * PARTITION_COUNT + job->state.partition;
    Run record = {
        .id = id,
        .firing = firing->first ? firing->first->run.firing : id,
        .parent = model->parent,
        .job_id = job->job->id,
        .app_id = job->job->app_id,
        .job_version = job->job->version,
        .shard_count = 1,
        .attempt = 1,

        .cause = model->cause,
        .due_ms = model->due_ms,
        .params = text_share(model->params),
        .step = text_share(model->step),
        .by = text_share(model->by),
    };
    return append(engine, firing, &record);
}

LiveRun *runs_add_like(Engine *engine, const LiveRun *sibling) {
    static const char *const shared_keys[] = {
        "executor", "needs", "followed", "key",     "inputs", "body", "verbatim",     "step_inputs",
        "passed",   "outer", "secrets",  "is_read", "read",   "item", "max_parallel",
    };
    LiveRun *run = runs_add(engine, sibling->firing, &sibling->run);
    run->run.shard = sibling->run.shard;
    run->run.shard_count = sibling->run.shard_count;
    run->run.attempt = sibling->run.attempt;
    for (size_t i = 0; sibling->detail.json && i < G_N_ELEMENTS(shared_keys); i++)
        detail_set(&run->detail, shared_keys[i],
                   json_incref(detail_get(&sibling->detail, shared_keys[i])));
    return run;
}

LiveRun *runs_load(Engine *engine, Firing *firing, const Run *stored, RunPlace place) {
    Run record = run_copy(stored);
    LiveRun *run = append(engine, firing, &record);
    detail_load(&run->detail, stored->detail);
    run->was_place = place;
    run->was_state = stored->state;
    run->was_count = stored->count;
    run->was_ended_ms = stored->ended_ms;
    return run;
}

void runs_free(Engine *engine, LiveRun *run) {
    runs_leave_line(run);
    span_set(engine, &run->timer, NEVER);
    engine->run_counts[run->run.state]--;
    g_hash_table_remove(engine->runs, &run->run.id);
    text_replace(&run->preferred, NULL);
    detail_clear(&run->detail);
    run_clear(&run->run);
    g_free(run);
}

void runs_leave_line(LiveRun *run) {
    if (run->line)
        g_queue_unlink(g_steal_pointer(&run->line), &run->line_link);
    run->pool = NULL;
}

void runs_join_line(LiveRun *run, GQueue *line) {
    runs_leave_line(run);
    run->line = line;
    g_queue_push_tail_link(line, &run->line_link);
}

void runs_set_message(LiveRun *run, const char *message) {
    if (!message || !*message)
        return;
    const char *end = NULL;
    g_utf8_validate_len(message, strnlen(message, RUN_MESSAGE_MAX), &end);
    text_replace(&run->run.message, g_ref_string_new_len(message, end - message));
}

void runs_set_given(LiveRun *run, const Command *trigger) {
    if (trigger->inputs)
        detail_set(&run->detail, "inputs", json_loads(trigger->inputs, 0, NULL));
    if (!trigger->body)
        return;
    detail_set(&run->detail, "body", json_string(trigger->body));
    detail_set(&run->detail, "verbatim", json_true());
}

void runs_set_timer(Engine *engine, LiveRun *run) {
    int64_t at = MIN(MIN(run->act_at, run->lost_at), MIN(run->timeout_at, run->slow_at));
    span_set(engine, &run->timer, at);
}

void runs_clear_deadlines(Engine *engine, LiveRun *run) {
    run->act_at = run->lost_at = run->timeout_at = run->slow_at = NEVER;
    run->probe = 0;
    runs_set_timer(engine, run);
}

void runs_act_in(Engine *engine, LiveRun *run, int64_t delay_ms) {
    run->act_at = delay_ms == NEVER ? NEVER : engine->steady + delay_ms;
    runs_set_timer(engine, run);
}

void runs_place_again(Engine *engine, LiveRun *run) {
    runs_clear_deadlines(engine, run);
    runs_join_line(run, &engine->ready);
}

int64_t runs_offer_serial(const LiveRun *run) {
    return number_in(run->detail.json, "offers") + 1;
}

Run runs_snapshot(LiveRun *run) {
    detail_write(&run->detail, &run->run.detail);
    return run_copy(&run->run);
}
