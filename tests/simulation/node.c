/* A node's loop: it passes values between the shipped cores, as src/cluster/runtime does. */
#include "database.h"

enum {
    LINGER_MS = 200,
    COMMAND_DEADLINE_MS = 10000,
    DESCRIPTORS = 65536,
};

static void turn(World *world, void *data);

static void wake_at(Node *node, int64_t *planned_at, int64_t at, Happening *happen) {
    at = MAX(at, node->world->now_at);
    if (at >= *planned_at)
        return;
    *planned_at = at;
    node_after(node, at - node->world->now_at, happen, node);
}

static bool is_time(const Node *node, int64_t *planned_at) {
    if (*planned_at > node->world->now_at)
        return false;
    *planned_at = NEVER_MS;
    return true;
}

static bool may_send(void *data, int64_t run_id) {
    return core_may_send(((Node *)data)->core, run_id, node_now_us(data));
}

/* Calls of `http` jobs. */

static void tell_call_result(World *world G_GNUC_UNUSED, void *data) {
    Attempt *attempt = data;
    Node *node = attempt->caller;
    if (!g_ptr_array_remove(node->calls, attempt))
        return;
    Event result = { EVENT_RESULT, attempt->id, .state = attempt->reported };
    core_tell(node->core, &result, node_now_us(node));
    node_act(node);
}

static void on_call_finished(Attempt *attempt) {
    node_after(attempt->caller, 0, tell_call_result, attempt);
}

static void perform_call(Node *node, const Effect *effect) {
    if (effect->kind == EFFECT_KILL) {
        g_ptr_array_remove(node->calls, attempt_of(node->world, effect->run.id));
    } else if (may_send(node, effect->run.id)) {
        Attempt *attempt = attempt_begin(node->world, NULL, effect->run.id, on_call_finished);
        attempt->caller = node;
        g_ptr_array_add(node->calls, attempt);
    } else {
        Event withheld = { EVENT_WITHHELD, effect->run.id, .serial = effect->serial };
        core_tell(node->core, &withheld, node_now_us(node));
    }
}

/* Actions. */

static void perform_on_stock(Node *node, Effect *effect) {
    node->unanswered_starts += effect->kind == EFFECT_START;
    send_queues_add(node->queues, effect, node->world->now_at);
}

static void perform(Node *node, Effect *effect) {
    promises_check_effect(node, effect);
    if (effect->job && effect->job->spec->http)
        perform_call(node, effect);
    else if (effect->executor && effect->executor->kind == EXECUTOR_LINKED)
        inboxes_add_effect(node->inboxes, effect, node_time(node));
    else if (effect->executor && effect->kind != EFFECT_RESHARD)
        perform_on_stock(node, effect);
}

static void start_cycle(Node *node, Cycle *cycle) {
    if (cycle->reads) {
        g_auto(GStrv) waiting = inboxes_waiting(node->inboxes);
        g_autoptr(GStrvBuilder) addressees = g_strv_builder_new();
        g_strv_builder_add(addressees, node->id);
        g_strv_builder_addv(addressees, (const char **)waiting);
        cycle->addressees = g_strv_builder_end(addressees);
    }
    writer_perform(node, cycle);
}

static void stop_again(World *world G_GNUC_UNUSED, void *node) {
    core_stop(((Node *)node)->core, node_now_us(node));
    node_act(node);
}

static void end_process(World *world, void *data) {
    Node *node = data;
    world_note(world, "%s has stopped", node->id);
    renewer_end(node);
    inboxes_answer_all(node->inboxes, node_time(node));
    node_act(node);
    node_kill(node);
}

static void on_stopped(Node *node) {
    node_after(node, node->is_port_closed ? 0 : LINGER_MS,
               node->is_port_closed ? end_process : stop_again, node);
    node->is_port_closed = true;
}

static void deliver(Node *node, const Mail *mail) {
    if (!inboxes_add_mail(node->inboxes, mail->to, mail->body, node_time(node)))
        return;
    if (!g_hash_table_add(node->delivered, id_key(mail->key)))
        world_violate(node->world, 0, "2: %s delivers a mail twice", node->id);
    core_delivered(node->core, mail->key);
    wake_at(node, &node->turn_at, 0, turn);
}

static void carry_out(Node *node, const Action *action) {
    switch (action->kind) {
    case ACTION_CYCLE:
        start_cycle(node, action->cycle);
        break;
    case ACTION_PERFORM:
        for (guint i = 0; i < action->effects->len; i++)
            perform(node, &g_array_index(action->effects, Effect, i));
        break;
    case ACTION_ACKNOWLEDGE:
        action->done(action->stored, action->data);
        break;
    case ACTION_ANSWER:
        if (!action->reply.error && action->reply.run_id > BACKFILL_INSTANTS_MAX)
            g_array_append_val(node->world->answered, action->reply.run_id);
        break;
    case ACTION_DELIVER:
        deliver(node, &action->mail);
        break;
    case ACTION_DEFINE:
        if (action->is_first)
            members_announce(node->members);
        for (guint i = 0; i < action->definitions->apps->len; i++)
            members_define_app(node->members, action->definitions->apps->pdata[i], node_time(node));
        break;
    case ACTION_RESTART_EXPIRY:
        members_restart_expiry(node->members, node_time(node));
        break;
    case ACTION_STOPPED:
        on_stopped(node);
        break;
    case ACTION_LOG:
        world_note(node->world, "%s: %s", node->id, action->text);
        break;
    case ACTION_CLOCK_STEPPED:
    case ACTION_PUBLISH:
        break;
    }
}

/* Each returns whether it gave the core an input. */

static bool pass_news(Node *node) {
    bool any = false;
    for (MemberNews news; members_next_news(node->members, &news); any = true) {
        g_autoptr(Executor) executor = news.executor;
        if (news.kind == MEMBER_UP)
            core_executor_up(node->core, executor, node_now_us(node));
        else if (news.kind == MEMBER_DOWN)
            core_executor_down(node->core, executor, news.why, node_now_us(node));
        else
            renewer_hurry(node);
    }
    return any;
}

static bool pass_inboxes(Node *node) {
    bool any = false;
    for (InboxOutput output; inboxes_next_output(node->inboxes, &output);) {
        g_autofree char *to = output.to;
        any |= !output.poll;
        if (output.poll)
            request_reply(output.poll, 200, output.text);
        else
            core_mail(node->core, MAIL_LINK, -1, to, output.text);
    }
    return any;
}

static bool pass_queues(Node *node) {
    bool any = false;
    for (SendStep step; send_queues_next(node->queues, node->world->now_at, &step);) {
        any |= !step.call;
        node->unanswered_starts -= !step.call && step.withheld.kind == EVENT_WITHHELD;
        if (step.call)
            stock_call(node, step.call);
        else
            core_tell(node->core, &step.withheld, node_now_us(node));
    }
    return any;
}

static void tick_inboxes(World *world, void *data);
static void tick_queues(World *world, void *data);

static void act(Node *node, bool wants_turn) {
    if (node->is_acting)
        return;
    node->is_acting = true;
    for (Action action; core_next_action(node->core, &action); action_clear(&action))
        carry_out(node, &action);
    node->is_acting = false;
    wants_turn |= pass_news(node);
    wants_turn |= pass_inboxes(node);
    wants_turn |= pass_queues(node);
    if (wants_turn)
        wake_at(node, &node->turn_at, 0, turn);
    wake_at(node, &node->inboxes_at, inboxes_due_ms(node->inboxes), tick_inboxes);
    wake_at(node, &node->queues_at, send_queues_wake_ms(node->queues), tick_queues);
}

void node_act(Node *node) {
    act(node, true);
}

static void tick_inboxes(World *world G_GNUC_UNUSED, void *data) {
    Node *node = data;
    if (!is_time(node, &node->inboxes_at))
        return;
    inboxes_tick(node->inboxes, node_time(node));
    act(node, false);
}

static void tick_queues(World *world G_GNUC_UNUSED, void *data) {
    Node *node = data;
    if (is_time(node, &node->queues_at))
        act(node, false);
}

static void turn(World *world, void *data) {
    Node *node = data;
    if (!is_time(node, &node->turn_at))
        return;
    Outbound outbound = { send_queues_starting(node->queues) | inboxes_unsent(node->inboxes), 0 };
    for (guint i = 0; i < node->calls->len; i++)
        outbound.calling |=
            partition_bit(run_id_partition(((const Attempt *)node->calls->pdata[i])->id));
    int64_t delay_ms = core_turn(node->core, outbound, node_now_us(node));
    wake_at(node, &node->turn_at, world->now_at + MAX(delay_ms, 1), turn);
    act(node, false);
}

static void sweep(World *world G_GNUC_UNUSED, void *data) {
    Node *node = data;
    members_sweep(node->members, core_can_hear(node->core, node_now_us(node)), node_time(node));
    act(node, false);
    node_after(node, ROSTER_SWEEP_MS, sweep, node);
}

static void node_free(void *data) {
    Node *node = data;
    core_free(node->core);
    send_queues_free(node->queues);
    inboxes_free(node->inboxes);
    members_free(node->members);
    node_lease_clear(&node->lease);
    g_clear_error(&node->cycle_error);
    g_clear_error(&node->lease_error);
    g_ptr_array_unref(node->requests);
    g_ptr_array_unref(node->calls);
    g_hash_table_unref(node->sent_at);
    g_hash_table_unref(node->delivered);
    g_free(node->id);
    g_free(node);
}

static void start_again(World *world, void *machine) {
    node_start(world, (int)((Machine *)machine - world->machines));
}

void node_start(World *world, int machine) {
    Machine *place = &world->machines[machine];
    if (place->node)
        return;
    if (MAX(place->store_cut_until_at, world->database->down_until_at) > world->now_at) {
        world_after(world, SECOND_MS, start_again, place);
        return;
    }
    Node *node = place->node = world_own(world, g_new(Node, 1), node_free);
    *node = (Node){
        .world = world,
        .machine = machine,
        .id = g_strdup_printf("node-%c%d", 'a' + machine, ++world->node_serial),
        .turn_at = NEVER_MS,
        .inboxes_at = NEVER_MS,
        .queues_at = NEVER_MS,
        .requests = g_ptr_array_new(),
        .calls = g_ptr_array_new(),
        .delivered = g_hash_table_new(NULL, NULL),
        .sent_at = g_hash_table_new(NULL, NULL),
    };
    world_note(world, "%s starts", node->id);
    ClockReading reading = { world_clock(world), node_now_us(node), node_now_us(node) };
    g_autoptr(Definitions) definitions = database_read_definitions(world->database, 0, 0);
    node->core = core_new(node->id, world->is_shared, &node->clock, &reading, definitions,
                          g_rand_int(world->random));
    node->members = members_new(world->is_shared, STOCK_EXPIRY_MS, node_time(node));
    node->inboxes = inboxes_new(node->members, world->is_shared, may_send, node);
    node->queues = send_queues_new(DESCRIPTORS, may_send, node);
    renewer_begin(node);
    node_act(node);
    node_after(node, ROSTER_SWEEP_MS, sweep, node);
}

void node_kill(Node *node) {
    node->is_dead = true;
    node->world->machines[node->machine].node = NULL;
    requests_reset(node);
}

static void begin_stop(World *world, void *data) {
    Node *node = data;
    if (node->is_stopping)
        return;
    node->is_stopping = true;
    renewer_hurry(node);
    stop_again(world, node);
}

void node_stop(Node *node) {
    node_after(node, 0, begin_stop, node);
}

void node_command(Node *node, const Command *command) {
    if (core_status(node->core).is_store_away || node->frozen_until_at > node->world->now_at)
        return;
    Order order = { .command = *command,
                    .asker = { node->id, 1 },
                    .deadline_ms = node_time(node).clock_ms + COMMAND_DEADLINE_MS };
    core_mail(node->core, MAIL_COMMAND, command->partition, NULL, order_to_mail(&order));
    node_act(node);
}
