/* intake.h: what a node makes of a linked executor's poll or report, once it knows the app. Pure.
 */
#pragma once
#include "engine/event.h"
#include "roster/members.h"

typedef enum {
    POLL_PARK,      /* Hand it to inboxes_park, with `wait_ms`. */
    POLL_LEFT,      /* Answer "{}" at once. */
    POLL_TURN_AWAY, /* Answer 503: this node cannot reach the store. */
    POLL_REFUSE,    /* Answer with `error`. */
} PollVerdict;

typedef struct {
    PollVerdict verdict;
    int64_t wait_ms;
    GError *error;
    /* Of Event, whatever the verdict. The engine must hear these before the members' news, or a
     * run that a leaving executor refused would count as lost. */
    GArray *events;
    /* Look up so many of the poll's `continuing` runs in the store, and give the ids of those that
     * intake_must_cancel to members_cancel_ended, with `executor`. */
    size_t inquiry_count;
    Executor *executor;
} PollIntake;

void poll_intake_clear(PollIntake *intake);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PollIntake, poll_intake_clear)

/* `is_cut_off`: the other nodes have long heard nothing of the executors that call this one. */
PollIntake intake_poll(Members *members, const App *app, const LinkPoll *poll, const AppKey *key,
                       bool is_cut_off, RosterTime now);
bool intake_must_cancel(const Executor *executor, const Run *stored);

/* One event for each result, which borrows its message. The caller frees the array. */
Event *intake_results(const LinkReport *report, const AppKey *key);
