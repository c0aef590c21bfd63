#include "engine/entry/triggers.h"

#include <inttypes.h>

#include "engine/run/lifecycle.h"
#include "engine/run/overlap.h"
#include "engine/run/turns.h"
#include "engine/state/detail.h"
#include "engine/state/firings.h"
#include "engine/state/runs.h"
#include "engine/time/delays.h"

/* The command has what the store had after the last batch that was taken. Only the open batch can
 * have changed the key since. */
static const FiringKey *holder_of(const Engine *engine, const Command *command) {
    const FiringKey *holder =
        command->holder ? batch_key_now(engine->batch, command->holder) : NULL;
    return firing_key_is_held(holder, engine->now_ms) ? holder : NULL;
}

int64_t triggers_keyed_firing(const Engine *engine, const Command *command) {
    const FiringKey *holder = holder_of(engine, command);
    return holder ? holder->firing : 0;
}

static void answer_repeat(const Command *command, const FiringKey *holder, Effect *reply) {
    if (holder->digest != command->digest) {
        error_set(&reply->error, BELFRY_ERROR_CONFLICT,
                  "the key '%s' belongs to firing %" PRId64 ", which has other params or inputs",
                  command->key, holder->firing);
        return;
    }
    reply->is_repeat = true;
    reply->run = (Run){ .id = holder->firing, .due_ms = holder->due_ms };
}

static LiveRun *make_firing(Engine *engine, LiveJob *job, const Command *command, bool is_delayed) {
    int64_t due_ms = command->at_ms ? command->at_ms : command->due_ms;
    g_auto(Run) model = {
        .cause = CAUSE_MANUAL,
        .due_ms = due_ms ? due_ms : engine->now_ms,
        .params = text_new(command->params),
        .by = text_new(command->by),
    };
    LiveRun *run = is_delayed ? runs_add(engine, firings_new(engine, job), &model)
                              : turns_open_firing(engine, job, &model);
    if (command->executor)
        detail_set(&run->detail, "executor", json_string(command->executor));
    runs_set_given(run, command);
    if (command->key)
        detail_set(&run->detail, "key", json_string(command->key));
    return run;
}

static bool may_take(const LiveJob *job, const Command *command, GError **error) {
    if (job->activity->unreadable)
        return error_set(error, BELFRY_ERROR_CONFLICT, "%s", job->activity->unreadable);
    return command->at_ms || !overlap_obstacle(job, CAUSE_MANUAL) ||
           error_set(error, BELFRY_ERROR_LIMIT, "%d triggers of %s/%s are waiting already",
                     MANUAL_QUEUE_MAX, job->job->app, job->job->name);
}

void triggers_fire(Engine *engine, LiveJob *job, const Command *command, Effect *reply) {
    const FiringKey *holder = holder_of(engine, command);
    if (holder) {
        answer_repeat(command, holder, reply);
        return;
    }
    if (!may_take(job, command, &reply->error))
        return;
    bool is_delayed = command->at_ms && !delays_can_skip(engine, job, command->at_ms);
    LiveRun *run = make_firing(engine, job, command, is_delayed);
    reply->run = (Run){ .id = run->run.id, .due_ms = run->run.due_ms };
    if (command->holder)
        batch_add_key(engine->batch, &(FiringKey){ command->holder->name, run->run.id,
                                                   command->digest, .due_ms = run->run.due_ms });
    if (is_delayed)
        delays_put(engine, run->firing);
}

static bool may_cancel(const Firing *firing, GError **error) {
    int64_t id = firing->first->run.firing;
    for (const LiveRun *run = firing->first; run; run = run->next)
        if (run->run.started_ms)
            return error_set(error, BELFRY_ERROR_CONFLICT, "firing %" PRId64 " has already started",
                             id);
    RunState outcome = firings_outcome(firing);
    return !run_state_is_final(outcome) ||
           error_set(error, BELFRY_ERROR_CONFLICT, "firing %" PRId64 " has already ended: %s", id,
                     run_state_name(outcome));
}

void triggers_cancel(Engine *engine, const Command *command, LiveRun *first, Effect *reply) {
    if (!first && command->run_id) { /* Its key has outlasted it in history. */
        error_set(&reply->error, BELFRY_ERROR_CONFLICT, "firing %" PRId64 " has already ended",
                  command->run_id);
        return;
    }
    if (!first) {
        error_set(&reply->error, BELFRY_ERROR_NOT_FOUND, "the job has no firing with the key '%s'",
                  command->key);
        return;
    }
    if (!may_cancel(first->firing, &reply->error))
        return;
    g_autofree char *message = command->by ? g_strdup_printf("cancelled by %s", command->by) : NULL;
    for (LiveRun *run = first; run; run = run->next) {
        if (run->run.state != RUN_PENDING)
            continue;
        detail_set(&run->detail, "cancelled", json_true());
        lifecycle_end(engine, run, RUN_KILLED, REASON_REQUESTED, message);
    }
    batch_free_key(engine->batch, first->run.firing);
    reply->run = (Run){ .id = first->run.firing, .due_ms = first->run.due_ms };
}

void triggers_note_end(const Engine *engine, Batch *batch, const LiveRun *run) {
    if (run != run->firing->first || !detail_get(&run->detail, "key"))
        return;
    g_array_append_val(batch->ended_keys, run->run.firing);
    batch->keys_ended_ms = engine->now_ms;
}
