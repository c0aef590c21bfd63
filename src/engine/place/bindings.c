#include "engine/place/bindings.h"

#include "engine/place/admission.h"
#include "engine/place/executors.h"
#include "engine/place/slots.h"
#include "engine/state/runs.h"

void bindings_bind(LiveExecutor *executor, LiveRun *run) {
    run->executor = executor;
    g_queue_push_tail_link(&executor->runs, &run->executor_link);
}

void bindings_occupy(LiveRun *run) {
    const Job *job = job_of(run);
    run->occupies = true;
    run->cpu_millis = job ? job->spec->cpu_millis : 0;
    run->memory_bytes = job ? job->spec->memory_bytes : 0;
    run->executor->running++;
    run->executor->cpu_millis += run->cpu_millis;
    run->executor->memory_bytes += run->memory_bytes;
}

void bindings_await_answer(LiveRun *run) {
    Window *window = &run->executor->window;
    run->unanswered = true;
    (*(run->is_call ? &window->calls : &window->starts))++;
}

void bindings_stop_awaiting(Engine *engine, LiveRun *run) {
    if (!run->unanswered)
        return;
    LiveExecutor *executor = run->executor;
    run->unanswered = false;
    (*(run->is_call ? &executor->window.calls : &executor->window.starts))--;
    admission_mark_freed(engine, executor);
}

void bindings_vacate(Engine *engine, LiveRun *run) {
    slots_release(engine, run);
    bindings_stop_awaiting(engine, run);
    if (!run->occupies)
        return;
    LiveExecutor *executor = run->executor;
    run->occupies = false;
    executor->running--;
    executor->cpu_millis -= run->cpu_millis;
    executor->memory_bytes -= run->memory_bytes;
    /* An executor that rests because it was full has room again once a run of its has ended. */
    if (run->accepted && !executor->failing && executor->rest_ms)
        executors_end_rest(engine, executor);
    admission_mark_freed(engine, executor);
}

void bindings_unbind(Engine *engine, LiveRun *run) {
    if (!run->executor)
        return;
    bindings_vacate(engine, run);
    g_queue_unlink(&run->executor->runs, &run->executor_link);
    run->executor = NULL;
}

void bindings_displace_pending(Engine *engine, LiveExecutor *executor) {
    for (GList *link = executor->runs.head, *next; link; link = next) {
        next = link->next;
        LiveRun *run = link->data;
        if (run->run.state != RUN_PENDING)
            continue;
        bindings_unbind(engine, run);
        runs_place_again(engine, run);
    }
}
