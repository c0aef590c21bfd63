#include "engine/entry/commands.h"

#include <inttypes.h>

#include "engine/entry/drain.h"
#include "engine/entry/triggers.h"
#include "engine/flow/retries.h"
#include "engine/run/kills.h"
#include "engine/state/changes.h"
#include "engine/time/backfills.h"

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
    if (command->kind == COMMAND_SKIP)
        return retries_skip_step(engine, run, command->by, command->step, error);
    return retries_request(engine, run, command->by, command->step, error);
}

static void apply_to_job(Engine *engine, const Command *command, Effect *reply) {
    LiveJob *job = jobs_find(engine, command->job_id);
    if (!job || !job->job)
        error_set(&reply->error, BELFRY_ERROR_NOT_FOUND, "there is no job with id %d",
                  command->job_id);
    else if (command->kind == COMMAND_CANCEL_BACKFILL)
        reply->count = backfills_cancel(engine, job, command->from_ms, command->until_ms);
    else if (job->job->spec->resident)
        error_set(&reply->error, BELFRY_ERROR_CONFLICT,
                  "%s/%s is resident, and so always runs; `job kill` restarts it", job->job->app,
                  job->job->name);
    else if (command->kind == COMMAND_TRIGGER)
        triggers_fire(engine, job, command, reply);
    else if (job->activity->unreadable)
        error_set(&reply->error, BELFRY_ERROR_CONFLICT, "%s", job->activity->unreadable);
    else if (command->kind == COMMAND_BACKFILL)
        backfills_add(engine, job, command, &reply->count, &reply->error);
    else
        error_set(&reply->error, BELFRY_ERROR_CONFLICT,
                  "the job's node is too old for this command");
}

void commands_apply(Engine *engine, const Command *command, uint64_t ticket, LiveRun *subject) {
    Effect reply = { .ticket = ticket };
    LiveRun *run = NULL;
    if (!partition_in(engine->owned, command->partition))
        error_set(&reply.error, BELFRY_ERROR_UNAVAILABLE,
                  "the job is moving to another node; try again");
    else if (command_names_run(command->kind))
        run = apply_to_run(engine, command, subject, &reply.error);
    else if (command->kind == COMMAND_CANCEL)
        triggers_cancel(engine, command, subject, &reply);
    else
        apply_to_job(engine, command, &reply);
    drain_follow_ups(engine);
    changes_add_reply(engine, command->partition, run, reply);
}
