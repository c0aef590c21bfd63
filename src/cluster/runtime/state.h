/* state.h: the owner's insides. They belong to the loop's thread, except for `requests`. */
#pragma once
#include "cluster/owner_loop.h"
#include "cluster/runtime/renewer.h"
#include "cluster/runtime/surge.h"
#include "cluster/runtime/writer.h"

/* What other threads read or wait on, under the lock. */
typedef struct {
    GMutex lock;
    GCond changed;
    GHashTable *waiting; /* A command's number to its Request. */
    int64_t oldest_number, last_number;
    int64_t revision;
    char *not_ready; /* Why; else NULL. */
    bool is_away, is_closed;
    ClockStep clock_step;
    int64_t clock_stepped_us;
} Requests;

struct Owner {
    OwnerHost host;
    bool is_shared, is_closed;
    Core *core;
    Dispatcher *dispatcher;
    Writer *writer;
    Renewer *renewer;
    Requests requests;

    LoopTimer *timer; /* For the core's next turn. */
    bool is_woken;    /* That turn is due at once. */
    bool is_acting, does_chores;
    Surge surge;
    const Cycle *cycle; /* The last that the writer was given. */
    LoopFunc stopped;
    void *stopped_data;
};

static inline void owner_wake(Owner *owner) {
    if (owner->is_woken || owner->is_closed)
        return;
    owner->is_woken = true;
    loop_timer_start(owner->timer, 0);
}

/* requests.c */
void requests_init(Requests *requests);
void requests_close(Requests *requests);
void requests_expire(Requests *requests, int64_t now_us);
void requests_clear(Requests *requests);
void requests_answer(Requests *requests, const Reply *reply);
void requests_note_clock_step(Requests *requests, ClockStep step);
void requests_publish(Requests *requests, const CoreStatus *status);
