/* The work itself, which the checks take for the truth. */
#include "database.h"

void attempt_end(World *world, Attempt *attempt, RunState reported) {
    if (attempt->ended_at)
        return;
    attempt->ended_at = world->now_at;
    attempt->reported = reported;
    job_facts(world, attempt->job_id)->last_ended_at = world->now_at;
    g_ptr_array_remove(job_facts(world, attempt->job_id)->working, attempt);
    if (attempt->worker)
        g_hash_table_remove(attempt->worker->working, id_key(attempt->id));
}

static void finish(World *world, void *data) {
    Attempt *attempt = data;
    if (attempt->ended_at)
        return;
    attempt_end(world, attempt, world_chance(world, 0.1) ? RUN_FAILED : RUN_SUCCEEDED);
    attempt->finished(attempt);
}

Attempt *attempt_begin(World *world, Worker *worker, int64_t run_id, void (*finished)(Attempt *)) {
    const Run *run = database_run(world->database, run_id);
    if (!run)
        g_error("seed %u: run %" PRId64 " was sent before it was stored", world->seed, run_id);
    Attempt *attempt = WORLD_NEW(world, Attempt);
    *attempt = (Attempt){ run_id,
                          run->firing,
                          run->job_id,
                          run->shard,
                          worker,
                          .life = worker ? worker->life : 0,
                          .began_at = world->now_at,
                          .finished = finished };
    promises_check_attempt(world, attempt);
    JobFacts *facts = job_facts(world, run->job_id);
    g_hash_table_insert(world->attempts, id_key(run_id), attempt);
    g_ptr_array_add(facts->working, attempt);
    if (worker)
        g_hash_table_insert(worker->working, id_key(run_id), attempt);
    facts->last_run_id = run_id;
    if (run->cause == CAUSE_SCHEDULE)
        facts->last_scheduled_at = world->now_at;
    if (world->is_rough || run->cause != CAUSE_RESIDENT)
        world_after(world, world_between(world, 1, world->is_rough ? 2 * facts->takes_ms : 10),
                    finish, attempt);
    return attempt;
}

void worker_end_process(Worker *worker) {
    g_autoptr(GList) working = g_hash_table_get_values(worker->working);
    for (const GList *link = working; link; link = link->next)
        attempt_end(worker->world, link->data, RUN_LOST);
    worker->is_up = false;
    worker->life++;
}
