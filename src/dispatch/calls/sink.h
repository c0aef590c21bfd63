/* sink.h: what those who perform effects need of the engine's owner. For the loop's thread. */
#pragma once
#include "engine/effect.h"
#include "engine/event.h"

typedef struct {
    void (*event)(void *data, const Event *event);
    /* Asked just before each send: does this node still hold the lease of that run's partition? */
    bool (*may_send)(void *data, int64_t run_id);
    /* Takes a letter for a linked executor that polls another node. NULL if there is no other. */
    void (*forward)(void *data, const char *to, char *letter);
    void *data;
} Sink;

static inline void sink_answer(const Sink *sink, const Effect *effect, EventKind kind,
                               const char *message) {
    Event event = {
        .kind = kind, .run_id = effect->run.id, .serial = effect->serial, .message = message
    };
    sink->event(sink->data, &event);
}
