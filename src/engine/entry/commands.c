#include "engine/entry/commands.h"

#include <inttypes.h>

#include "engine/entry/drain.h"
#include "engine/flow/retries.h"
#include "engine/run/kills.h"
#include "engine/run/overlap.h"
#include "engine/run/turns.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/time/backfills.h"

static LiveRun *trigger(Engine *engine, LiveJob *job, const Command *command, GError **error) {
    if (overlap_obstacle(job, CAUSE_MANUAL)) {
        error_set(error, BELFRY_ERROR_LIMIT, "%d triggers of %s/%s are waiting already",
                  MANUAL_QUEUE_MAX, job->job->app, job->job->name);
        return NULL;
    }
    g_auto(Run) model = {
        .cause = CAUSE_MANUAL,
        .due_ms = command->due_ms ? command->due_ms : engine->now_ms,
        .params = text_new(command->params),
        .by = text_new(command->by),
    };
    LiveRun *run = turns_open_firing(engine, job, &model);
    if (command->executor)
        detail_set(&run->detail, "executor", json_string(command->executor));
    return run;
}

static LiveRun *kill_run(Engine *engine, LiveRun *run, const Command *command, GError **error) {
    if (run_state_is_final(run->run.state)) {
        error_set(error, BELFRY_ERROR_CONFLICT, "run %" PRId64 " has already ended: %s",
                  run->run.id, run_state_name(run->run.state));
        return NULL;
    }
    if (run->run.cause == CAUSE_BACKFILL)
        backfills_cancel(engine, run->firing->job, INT64_MIN, INT64_MAX);
    g_autofree char *message = command->by ? g_strdup_printf("killed by %s", command->by) : NULL;
    kills_stop_run(engine, run, RUN_KILLED, REASON_REQUESTED, message);
    return run;
}

static LiveRun *apply_to_run(Engine *engine, const Command *command, LiveRun *run, GError **error) {
    if (!run || (command->job_id && run->run.job_id != command->job_id)) {
        error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no run %" PRId64, command->run_id);
        return NULL;
    }
    if (command->kind == COMMAND_KILL)
        return kill_run(engine, run, command, error);
    return retries_request(engine, run, command->by, command->step, error);
}

static LiveRun *apply_to_job(Engine *engine, const Command *command, int64_t *out_count,
                             GError **error) {
    LiveJob *job = jobs_find(engine, command->job_id);
    if (!job || !job->job) {
        error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no job with id %d", command->job_id);
        return NULL;
    }
    if (job->activity->unreadable && command->kind != COMMAND_CANCEL_BACKFILL) {
        error_set(error, BELFRY_ERROR_CONFLICT, "%s", job->activity->unreadable);
        return NULL;
    }
    if (job->job->spec->resident && command->kind != COMMAND_CANCEL_BACKFILL) {
        error_set(error, BELFRY_ERROR_CONFLICT,
                  "%s/%s is resident, and so always runs; `job kill` restarts it", job->job->app,
                  job->job->name);
        return NULL;
    }
    if (command->kind == COMMAND_TRIGGER)
        return trigger(engine, job, command, error);
    if (command->kind == COMMAND_BACKFILL)
        backfills_add(engine, job, command, out_count, error);
    else if (command->kind == COMMAND_CANCEL_BACKFILL)
        *out_count = backfills_cancel(engine, job, command->from_ms, command->until_ms);
    else
        error_set(error, BELFRY_ERROR_CONFLICT, "the job's node is too old for this command");
    return NULL;
}

void commands_apply(Engine *engine, const Command *command, uint64_t ticket, LiveRun *subject) {
    Effect reply = { .ticket = ticket };
    LiveRun *run = NULL;
    if (!partition_in(engine->owned, command->partition))
        error_set(&reply.error, BELFRY_ERROR_UNAVAILABLE,
                  "the job is moving to another node; try again");
    else if (command->kind == COMMAND_KILL || command->kind == COMMAND_RETRY)
        run = apply_to_run(engine, command, subject, &reply.error);
    else
        run = apply_to_job(engine, command, &reply.count, &reply.error);
    drain_follow_ups(engine);
    changes_add_reply(engine, command->partition, run, reply);
}
