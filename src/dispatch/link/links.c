#include "dispatch/link/links.h"

#include <string.h>

#include "dispatch/link/inboxes.h"
#include "dispatch/link/letters.h"

struct Links {
    Roster *roster; /* Its lock is held whenever the inboxes may use its members. */
    const Sink *sink;
    Inboxes *inboxes;
    LoopTimer *timer;
    int64_t timer_ms; /* When the timer fires; INT64_MAX if it is not set. */
};

static void set_timer(Links *links, RosterTime now) {
    int64_t due_ms = inboxes_due_ms(links->inboxes);
    if (due_ms >= links->timer_ms)
        return;
    links->timer_ms = due_ms;
    loop_timer_start(links->timer, due_ms - now.monotonic_ms);
}

static RosterTime lock(Links *links) {
    roster_lock(links->roster);
    return roster_now(links->roster);
}

static void unlock_and_send(Links *links, RosterTime now) {
    roster_unlock(links->roster);
    set_timer(links, now);
    for (InboxOutput output; inboxes_next_output(links->inboxes, &output);) {
        g_autofree char *to = output.to;
        if (output.poll)
            http_exchange_reply_bytes(output.poll, 200, "application/json",
                                      g_bytes_new_take(output.text, strlen(output.text)));
        else
            links->sink->forward(links->sink->data, to,
                                 letter_seal(roster_apps(links->roster), to, output.text));
    }
}

static void on_timer(void *data) {
    Links *links = data;
    links->timer_ms = INT64_MAX;
    RosterTime now = lock(links);
    inboxes_tick(links->inboxes, now);
    unlock_and_send(links, now);
}

static void on_hang_up(HttpExchange *exchange, void *data) {
    Links *links = data;
    RosterTime now = lock(links);
    inboxes_hang_up(links->inboxes, exchange, now);
    unlock_and_send(links, now);
}

void links_perform(Links *links, Effect *effect) {
    RosterTime now = { .monotonic_ms = loop_monotonic_ms() };
    inboxes_add_effect(links->inboxes, effect, now);
    set_timer(links, now);
}

void links_park(Links *links, const App *app, const char *incarnation, HttpExchange *exchange,
                int64_t wait_ms) {
    http_exchange_on_gone(exchange, on_hang_up, links);
    RosterTime now = lock(links);
    inboxes_park(links->inboxes, app, incarnation, exchange, wait_ms, now);
    unlock_and_send(links, now);
}

bool links_take_letter(Links *links, const char *to, const char *mail) {
    g_autofree char *opened = letter_open(roster_apps(links->roster), to, mail);
    RosterTime now = lock(links);
    bool is_taken = inboxes_add_mail(links->inboxes, to, opened, now);
    unlock_and_send(links, now);
    return is_taken;
}

GStrv links_waiting(const Links *links) {
    return inboxes_waiting(links->inboxes);
}

PartitionSet links_unsent(const Links *links) {
    return inboxes_unsent(links->inboxes);
}

Links *links_new(Loop *loop, Roster *roster, const Sink *sink) {
    Links *links = g_new(Links, 1);
    *links = (Links){
        .roster = roster,
        .sink = sink,
        .inboxes =
            inboxes_new(roster_lock(roster), sink->forward != NULL, sink->may_send, sink->data),
        .timer = loop_timer_new(loop, on_timer, links),
        .timer_ms = INT64_MAX,
    };
    roster_unlock(roster);
    return links;
}

void links_free(Links *links) {
    if (!links)
        return;
    RosterTime now = lock(links);
    inboxes_answer_all(links->inboxes, now);
    unlock_and_send(links, now);
    inboxes_free(links->inboxes);
    loop_timer_free(links->timer);
    g_free(links);
}
