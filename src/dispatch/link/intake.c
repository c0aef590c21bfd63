#include "dispatch/link/intake.h"

#include <string.h>

#include "model/error.h"

enum {
    POLL_SLACK_MS = 3000,
    CONTINUING_MAX = 1024,        /* Runs that are looked up for one poll. */
    DESCRIPTION_MAX = 512 * 1024, /* Every node reads a description again with each heartbeat. */
    CUT_OFF_WAIT_DIVISOR = 4,     /* Leaves time within the lease for trying the other nodes. */
};

static Pairs pairs_of(json_t *object) {
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
        g_strv_builder_add_many(pairs, key, json_string_value(value), NULL);
    return json_object_size(object) ? g_strv_builder_end(pairs) : NULL;
}

static Executor *executor_of(const App *app, const LinkPoll *poll, const char *incarnation) {
    Executor *executor = executor_new();
    executor->app_id = app->id;
    executor->kind = EXECUTOR_LINKED;
    executor->name = g_ref_string_new(poll->sender.executor);
    executor->incarnation = g_ref_string_new(incarnation);
    executor->labels = pairs_of(poll->labels);
    executor->capacity = (int32_t)poll->capacity;
    executor->cpu_millis = (int64_t)(poll->cpu * 1000 + 0.5);
    executor->memory_bytes = poll->memory;
    executor->runs_scripts = poll->scripts;
    executor->runs_commands = poll->commands;
    executor->heeds_cut_off = poll->heeds_cut_off;
    for (size_t i = 0; i < poll->ability_count; i++)
        executor_add_ability(executor, poll->abilities[i]);
    executor->draining = poll->draining;
    if (poll->handler_count > 0)
        executor->handlers = g_new0(char *, poll->handler_count + 1);
    for (size_t i = 0; i < poll->handler_count; i++)
        executor->handlers[i] = g_strdup(poll->handlers[i]);
    return executor;
}

static size_t size_of_all(char *const *texts) {
    size_t size = 0;
    for (; texts && *texts; texts++)
        size += strlen(*texts);
    return size;
}

static GArray *acknowledgements_of(const LinkPoll *poll, const AppKey *key) {
    size_t offers = poll->accepted_count + poll->refused_count;
    GArray *events = g_array_sized_new(false, false, sizeof(Event), offers + poll->cancelled_count);
    Event event = { .from_outside = true, .key = *key };
    for (size_t i = 0; i < offers; i++) {
        bool is_accepted = i < poll->accepted_count;
        LinkAck ack = is_accepted ? poll->accepted[i] : poll->refused[i - poll->accepted_count];
        event.kind = is_accepted ? EVENT_ACCEPTED : EVENT_FULL;
        event.run_id = ack.id;
        event.serial = ack.offer;
        g_array_append_val(events, event);
    }
    event.kind = EVENT_KILL_ANSWERED;
    event.serial = 0;
    for (size_t i = 0; i < poll->cancelled_count; i++) {
        event.run_id = poll->cancelled[i];
        g_array_append_val(events, event);
    }
    return events;
}

static PollVerdict judge(Members *members, const LinkPoll *poll, bool is_cut_off, RosterTime now,
                         PollIntake *intake) {
    Executor *executor = intake->executor;
    if (size_of_all(executor->labels) + size_of_all(executor->handlers) > DESCRIPTION_MAX) {
        error_set(&intake->error, BELFRY_ERROR_INVALID, "labels and handlers: are over 512 KiB");
        return POLL_REFUSE;
    }
    if (poll->leaving) {
        members_depart(members, executor, DEPARTURE_DEAD, now);
        return POLL_LEFT;
    }
    if (!members_heartbeat(members, executor, poll->sequence, intake->wait_ms + POLL_SLACK_MS, now,
                           &intake->error))
        return POLL_REFUSE;
    members_note_acknowledgements(members, executor, poll);
    if (is_cut_off) {
        intake->wait_ms /= CUT_OFF_WAIT_DIVISOR;
        return members_turn_away(members, executor) ? POLL_TURN_AWAY : POLL_PARK;
    }
    intake->inquiry_count = MIN(poll->continuing_count, CONTINUING_MAX);
    return POLL_PARK;
}

PollIntake intake_poll(Members *members, const App *app, const LinkPoll *poll, const AppKey *key,
                       bool is_cut_off, RosterTime now) {
    if (*poll->replaces && !g_str_equal(poll->replaces, poll->sender.incarnation)) {
        g_autoptr(Executor) replaced = executor_of(app, poll, poll->replaces);
        members_depart(members, replaced, DEPARTURE_DEAD, now);
    }
    PollIntake intake = {
        .wait_ms = MIN(poll->wait_ms, app->lost_after_ms / 4),
        .events = acknowledgements_of(poll, key),
        .executor = executor_of(app, poll, poll->sender.incarnation),
    };
    intake.executor->token_mark = app_key_mark(key);
    intake.verdict = judge(members, poll, is_cut_off, now, &intake);
    return intake;
}

void poll_intake_clear(PollIntake *intake) {
    g_clear_error(&intake->error);
    g_clear_pointer(&intake->events, g_array_unref);
    g_clear_pointer(&intake->executor, executor_unref);
}

/* The engine stops sending a cancel to an executor that stays unheard, though its run goes on. */
bool intake_must_cancel(const Executor *executor, const Run *stored) {
    return stored->app_id == executor->app_id &&
           (stored->state == RUN_KILLED || stored->state == RUN_TIMED_OUT);
}

Event *intake_results(const LinkReport *report, const AppKey *key) {
    static const RunState states[] = {
        [LINK_SUCCEEDED] = RUN_SUCCEEDED, [LINK_FAILED] = RUN_FAILED,
        [LINK_TIMED_OUT] = RUN_TIMED_OUT, [LINK_KILLED] = RUN_KILLED,
        [LINK_LOST] = RUN_LOST,
    };
    /* The outputs' texts follow the events, so that one free takes all. */
    size_t room = 0;
    for (size_t i = 0; i < report->result_count; i++)
        if (report->results[i].outputs)
            room += json_dumpb(report->results[i].outputs, NULL, 0, JSON_COMPACT) + 1;
    Event *events = g_malloc(report->result_count * sizeof(Event) + room);
    char *text = room ? (char *)(events + report->result_count) : NULL;
    for (size_t i = 0; i < report->result_count; i++) {
        const LinkResult *result = &report->results[i];
        events[i] = (Event){
            .kind = EVENT_RESULT,
            .run_id = result->id,
            .state = states[result->state],
            .message = *result->message ? result->message : NULL,
            .started_ms = result->started_ms,
            .ended_ms = result->ended_ms,
            .from_outside = true,
            .key = *key,
        };
        if (!result->outputs || !text)
            continue;
        size_t size = json_dumpb(result->outputs, text, room, JSON_COMPACT);
        text[size] = '\0';
        events[i].outputs = text;
        text += size + 1;
        room -= size + 1;
    }
    return events;
}
