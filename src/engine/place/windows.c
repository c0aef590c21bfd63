#include "engine/place/windows.h"

enum {
    SIZE_FIRST = 64,
    SIZE_MIN = 8,
    SIZE_STOCK_MAX = 256,
    SIZE_LINKED_MAX = 8192, /* An offer can be repeated, so it is never in doubt. */
    CALLS_MAX = 256,        /* Open calls of `http` jobs, to one address or host. */

    /* A stock executor is sent this many at once. More are stored ahead only as fast as it answers,
     * so that a fast one need not wait for each commit. */
    ON_THE_WIRE = 32,
    TICK_MS = 10,
};

void windows_init(LiveExecutor *executor) {
    executor->window = (Window){ .size = SIZE_FIRST, .widening.kind = SPAN_WINDOW_WIDENING };
}

void windows_clear(Engine *engine, LiveExecutor *executor) {
    span_set(engine, &executor->window.widening, NEVER);
}

static int32_t recent_answers(const Engine *engine, const Window *window) {
    int64_t age = engine->steady / TICK_MS - window->answered_in;
    return (age <= 1 ? window->answers[0] : 0) + (age <= 0 ? window->answers[1] : 0);
}

bool windows_have_room(const Engine *engine, const LiveExecutor *executor, bool for_call) {
    const Window *window = &executor->window;
    if (span_is_set(&window->widening) && window->starts + window->calls >= window->ration)
        return false;
    if (for_call)
        return window->calls < CALLS_MAX;
    return window->starts < window->size &&
           (is_linked(executor) || window->starts < ON_THE_WIRE + recent_answers(engine, window));
}

void windows_answered(const Engine *engine, LiveExecutor *executor) {
    Window *window = &executor->window;
    window->size = MIN(window->size + 1, is_linked(executor) ? SIZE_LINKED_MAX : SIZE_STOCK_MAX);
    window->ration = MIN(window->ration + 1, CALLS_MAX);
    int64_t tick = engine->steady / TICK_MS;
    if (tick != window->answered_in) {
        window->answers[1] = tick == window->answered_in + 1 ? window->answers[0] : 0;
        window->answers[0] = 0;
        window->answered_in = tick;
    }
    window->answers[0]++;
}

void windows_failed(LiveExecutor *executor) {
    executor->window.size = MAX(executor->window.size / 2, SIZE_MIN);
}

void windows_ration(Engine *engine, LiveExecutor *executor) {
    Window *window = &executor->window;
    window->ration = window->starts + window->calls;
    span_set(engine, &window->widening, engine->steady + SECOND_MS);
}

void windows_widen_ration(Engine *engine, LiveExecutor *executor) {
    Window *window = &executor->window;
    window->ration += 1 + window->ration / 4;
    if (window->ration < CALLS_MAX)
        span_set(engine, &window->widening, engine->steady + SECOND_MS);
}
