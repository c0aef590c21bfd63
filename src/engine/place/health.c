#include "engine/place/health.h"

#include "engine/place/admission.h"
#include "engine/place/bindings.h"
#include "engine/place/executors.h"
#include "engine/place/pools.h"
#include "engine/place/windows.h"

#define REST_FIRST_MS INT64_C(100)
#define REST_FULL_MAX_MS SECOND_MS
#define REST_FAILING_MAX_MS (5 * SECOND_MS)

static void rest(Engine *engine, LiveExecutor *executor, int64_t longest_ms) {
    if (span_is_set(&executor->rest))
        return;
    executor->rest_ms = CLAMP(executor->rest_ms * 2, REST_FIRST_MS, longest_ms);
    span_set(engine, &executor->rest, engine->steady + executor->rest_ms);
}

void health_answered(Engine *engine, LiveExecutor *executor) {
    windows_answered(engine, executor);
    if (!executor->failing)
        return;
    executor->failing = false;
    executors_end_rest(engine, executor);
    pools_set_refuses_scripts(engine, executor, false); /* It may have been restarted. */
    admission_mark_freed(engine, executor);
}

void health_full(Engine *engine, LiveExecutor *executor) {
    health_answered(engine, executor);
    rest(engine, executor, REST_FULL_MAX_MS);
}

void health_failed(Engine *engine, LiveExecutor *executor, const char *message) {
    if (message)
        text_replace(&executor->failure, text_new(message));
    if (!executors_is_reachable(executor))
        return;
    executor->failing = true;
    windows_failed(executor);
    rest(engine, executor, REST_FAILING_MAX_MS);
    bindings_displace_pending(engine, executor);
}

void health_note_start(Engine *engine, LiveExecutor *executor) {
    if (!executor->failing)
        return;
    rest(engine, executor, REST_FAILING_MAX_MS);
    bindings_displace_pending(engine, executor);
}
