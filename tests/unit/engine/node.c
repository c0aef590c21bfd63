/* What a node does around its engine: commits, effects, the mailbox and the partitions. */
#include "world.h"

#define LEASE_MS (3 * SECOND_MS)
#define STORE_RETRY_MS 250

/* A reference-counted event on its way to its owner. Its message is a constant. */
typedef struct {
    Event event;
    Start *start;
    Node *via;
    int via_life;
    const Node *reader; /* That has taken it from the mailbox, */
    int reader_life;    /* in this life. */
} Delivery;

typedef struct {
    Node *node;
    int life;
    Batch *batch;
    GArray *effects;
    GPtrArray *deliveries;
    int64_t epochs[PARTITION_COUNT];
    bool is_written;
} Commit;

static bool is_awake(const Node *node) {
    return node->engine && node->frozen_until_ms <= node->world->elapsed_ms;
}

static PartitionSet held_in(const Node *node) {
    return node->store_is_away ? PARTITIONS_ALL : node->leaving;
}

static void update_hold(Node *node) {
    engine_hold(node->engine, held_in(node), world_clock(node->world));
}

static bool serves(const Node *node, int partition) {
    return partition_in(node->owned & ~node->leaving, partition);
}

static bool has_lease(const Node *node, int partition) {
    return node->epochs[partition] == node->world->epochs[partition];
}

static void feed(Node *node, Delivery *delivery) {
    engine_event(node->engine, &delivery->event, world_clock(node->world));
    g_ptr_array_add(node->fed, g_rc_box_acquire(delivery));
}

static void read_mailbox(Node *node) {
    World *world = node->world;
    if (world->store_is_down)
        return;
    for (GList *link = world->deliveries.head; link; link = link->next) {
        Delivery *delivery = link->data;
        if (!serves(node, run_id_partition(delivery->event.run_id)) ||
            (delivery->reader == node && delivery->reader_life == node->life))
            continue;
        delivery->reader = node;
        delivery->reader_life = node->life;
        feed(node, delivery);
    }
    for (guint i = 0; i < world->mail->len; i++) {
        const Mail *mail = &g_array_index(world->mail, Mail, i);
        if (serves(node, mail->partition))
            engine_mail(node->engine, mail, world_clock(world));
    }
}

static void commit_clear(void *data) {
    Commit *commit = data;
    batch_free(commit->batch);
    g_array_unref(commit->effects);
    g_ptr_array_unref(commit->deliveries);
}

static void commit_release(void *commit) {
    g_rc_box_release_full(commit, commit_clear);
}

static void later(Commit *commit, int64_t delay_ms, Happening *happen) {
    world_after(commit->node->world, delay_ms, happen, g_rc_box_acquire(commit), commit_release);
}

/* False if its node has died, or is frozen, in which case it happens again later. */
static bool may_go_on(Commit *commit, Happening *happen) {
    const Node *node = commit->node;
    if (commit->life != node->life)
        return false;
    if (!is_awake(node))
        later(commit, node->frozen_until_ms - node->world->elapsed_ms, happen);
    return is_awake(node);
}

static void perform(Node *node, const Effect *effect) {
    World *world = node->world;
    if (effect->kind == EFFECT_REPLY) {
        Effect reply = effect_copy(effect);
        g_array_append_val(world->replies, reply);
    } else if (has_lease(node, run_id_partition(effect->run.id))) {
        fakes_perform(node, effect);
    } else if (effect->kind == EFFECT_START) {
        Event event = { .kind = EVENT_WITHHELD,
                        .run_id = effect->run.id,
                        .serial = effect->serial };
        nodes_deliver(world, node, &event, NULL);
    }
}

static void hear_of_commit(World *world, void *data) {
    Commit *commit = data;
    Node *node = commit->node;
    if (!may_go_on(commit, hear_of_commit))
        return;
    g_autoptr(GArray) recalled = store_recalled(world, commit->batch);
    engine_committed(node->engine, commit->batch, commit->effects, recalled, world_clock(world));
    node->committing = false;
    for (guint i = 0; i < commit->deliveries->len; i++) {
        const Delivery *delivery = commit->deliveries->pdata[i];
        if (delivery->start)
            delivery->start->acknowledged = true;
    }
    for (guint i = 0; i < commit->effects->len; i++)
        perform(node, &g_array_index(commit->effects, Effect, i));
    if (node->store_is_away && !world->store_is_down) {
        read_mailbox(node);
        node->store_is_away = false;
        update_hold(node);
    }
    nodes_pump(world);
}

static bool is_fenced(const World *world, const Commit *commit) {
    for (int partition = 0; partition < PARTITION_COUNT; partition++)
        if (partition_in(commit->batch->partitions, partition) &&
            commit->epochs[partition] != world->epochs[partition])
            return true;
    return false;
}

static void write_commit(World *world, void *data) {
    Commit *commit = data;
    Node *node = commit->node;
    if (!may_go_on(commit, write_commit))
        return;
    if (world->elapsed_ms < world->stalled_until_ms) {
        later(commit, world->stalled_until_ms - world->elapsed_ms, write_commit);
        return;
    }
    if (world->store_is_down) {
        node->store_is_away = true;
        update_hold(node);
        later(commit, STORE_RETRY_MS, write_commit);
        return;
    }
    bool fenced = !commit->is_written && is_fenced(world, commit);
    if (!commit->is_written && (!fenced || world->flaw == FLAW_NO_FENCE)) {
        commit->is_written = true;
        store_apply(world, commit->batch);
        for (guint i = 0; i < commit->deliveries->len; i++)
            if (g_queue_remove(&world->deliveries, commit->deliveries->pdata[i]))
                g_rc_box_release(commit->deliveries->pdata[i]);
    }
    if (fenced) {
        node_crash(node);
        node_start(node);
    } else if (world_chance(world, 0.002)) { /* The reply is lost. */
        later(commit, STORE_RETRY_MS, write_commit);
    } else {
        later(commit, world->is_rough ? world_between(world, 0, 6) : 0, hear_of_commit);
    }
}

static void begin_commit(Node *node) {
    Commit *commit = g_rc_box_new0(Commit);
    *commit = (Commit){ .node = node, .life = node->life };
    commit->deliveries = g_ptr_array_new_with_free_func(g_rc_box_release);
    while (node->fed->len && !engine_is_recalling(node->engine))
        g_ptr_array_add(commit->deliveries, g_ptr_array_steal_index_fast(node->fed, 0));
    commit->batch = engine_take_batch(node->engine, &commit->effects);
    for (guint i = 0; i < commit->deliveries->len; i++)
        commit->batch->partitions |= partition_bit(
            run_id_partition(((const Delivery *)commit->deliveries->pdata[i])->event.run_id));
    for (int partition = 0; partition < PARTITION_COUNT; partition++)
        commit->epochs[partition] = node->epochs[partition];
    node->committing = true;
    world_after(node->world, 1, write_commit, commit, commit_release);
}

static void wake(World *world, void *data) {
    Node *node = data;
    if (node->wake_ms > world->elapsed_ms)
        return;
    node->wake_ms = INT64_MAX;
    node_pump(node);
}

static void finish_hand_over(Node *node) {
    if (!node->leaving || node->committing || node->fed->len ||
        engine_has_uncommitted(node->engine, node->leaving))
        return;
    engine_drop(node->engine, node->leaving);
    node->owned &= ~node->leaving;
    node->leaving = 0;
    update_hold(node);
    world_after(node->world, 20, nodes_take_orphans, NULL, NULL);
}

void node_pump(Node *node) {
    World *world = node->world;
    if (!is_awake(node))
        return;
    int64_t now_ms = world_clock(world);
    read_mailbox(node);
    finish_hand_over(node);
    int64_t next_ms = engine_advance(node->engine, now_ms);
    if (!node->committing && (engine_has_output(node->engine) || node->fed->len)) {
        begin_commit(node);
        next_ms = engine_advance(node->engine, now_ms);
    }
    if (next_ms == INT64_MAX || world->elapsed_ms + (next_ms - now_ms) >= node->wake_ms)
        return;
    node->wake_ms = world->elapsed_ms + MAX(next_ms - now_ms, 0);
    world_after(world, next_ms - now_ms, wake, node, NULL);
}

void nodes_pump(World *world) {
    for (int i = 0; i < world->node_count; i++)
        node_pump(&world->nodes[i]);
}

static void announce_executors(World *world, void *data) {
    Node *node = data;
    for (guint i = 0; node->engine && i < world->fakes->len; i++) {
        const Fake *fake = world->fakes->pdata[i];
        if (fake->listed)
            engine_executor_up(node->engine, fake->executor, world_clock(world));
    }
    node_pump(node);
}

static void upset(World *world, int64_t for_ms) {
    world->upset_until_ms = MAX(world->upset_until_ms, world->elapsed_ms + for_ms);
}

void node_start(Node *node) {
    World *world = node->world;
    if (node->engine)
        return;
    *node = (Node){
        .world = world,
        .engine = engine_new(g_rand_int(world->random)),
        .life = node->life,
        .frozen_until_ms = INT64_MIN,
        .wake_ms = INT64_MAX,
        .fed = g_ptr_array_new_with_free_func(g_rc_box_release),
    };
    g_autoptr(Definitions) definitions = definitions_for_new_node(world);
    engine_define(node->engine, definitions, world_clock(world));
    world_after(world, world->is_rough ? world_between(world, 0, 500) : 0, announce_executors, node,
                NULL);
    world_after(world, 0, nodes_take_orphans, NULL, NULL);
}

void node_crash(Node *node) {
    if (!node->engine)
        return;
    g_clear_pointer(&node->engine, engine_free);
    g_ptr_array_unref(node->fed);
    node->life++;
    node->owned = 0;
    upset(node->world, LEASE_MS);
    world_after(node->world, LEASE_MS, nodes_take_orphans, NULL, NULL);
}

void node_freeze(Node *node, int64_t for_ms) {
    World *world = node->world;
    node->frozen_until_ms = MAX(node->frozen_until_ms, world->elapsed_ms + for_ms);
    world_after(world, for_ms, nodes_take_orphans, NULL, NULL);
    if (for_ms > LEASE_MS)
        world_after(world, LEASE_MS, nodes_take_orphans, NULL, NULL);
}

void node_hand_over(Node *node, PartitionSet partitions) {
    if (!is_awake(node))
        return;
    upset(node->world, 0);
    node->leaving |= node->owned & partitions;
    update_hold(node);
    node_pump(node);
}

static Node *any_awake(World *world) {
    int first = (int)world_between(world, 0, world->node_count - 1);
    for (int i = 0; i < world->node_count; i++)
        if (is_awake(&world->nodes[(first + i) % world->node_count]))
            return &world->nodes[(first + i) % world->node_count];
    return NULL;
}

static Node *owner_of(World *world, int partition) {
    for (Node *node = world->nodes; node < world->nodes + world->node_count; node++)
        if (is_awake(node) && partition_in(node->owned, partition) && has_lease(node, partition))
            return node;
    return NULL;
}

void nodes_take_orphans(World *world, void *unused G_GNUC_UNUSED) {
    PartitionSet shares[NODES_MAX] = { 0 };
    bool some_remain = false;
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
        Node *taker = any_awake(world);
        if (!taker || owner_of(world, partition))
            continue;
        if (world->store_is_down || partition_in(taker->owned, partition)) {
            some_remain = true;
            continue;
        }
        taker->epochs[partition] = ++world->epochs[partition];
        shares[taker - world->nodes] |= partition_bit(partition);
    }
    for (int i = 0; i < world->node_count; i++) {
        if (!shares[i])
            continue;
        g_autoptr(Takeover) takeover = store_takeover(world, shares[i]);
        engine_take_over(world->nodes[i].engine, takeover, world_clock(world));
        world->nodes[i].owned |= shares[i];
        upset(world, 0);
    }
    if (some_remain)
        world_after(world, STORE_RETRY_MS, nodes_take_orphans, NULL, NULL);
    nodes_pump(world);
}

static void arrive(World *world, void *data) {
    Delivery *delivery = data;
    if (delivery->via && delivery->via->life != delivery->via_life)
        return;
    Node *node = delivery->via ? delivery->via : any_awake(world);
    if (!node)
        return;
    if (!is_awake(node)) {
        world_after(world, node->frozen_until_ms - world->elapsed_ms, arrive,
                    g_rc_box_acquire(delivery), g_rc_box_release);
        return;
    }
    bool is_owner = serves(node, run_id_partition(delivery->event.run_id));
    bool is_stored = !is_owner && !world->store_is_down;
    if (delivery->start && (is_stored || world->flaw == FLAW_EARLY_ACK))
        delivery->start->acknowledged = true;
    if (is_owner)
        feed(node, delivery);
    else if (is_stored)
        g_queue_push_tail(&world->deliveries, g_rc_box_acquire(delivery));
    else
        world_after(world, SECOND_MS, arrive, g_rc_box_acquire(delivery), g_rc_box_release);
    nodes_pump(world);
}

void nodes_deliver(World *world, Node *via, const Event *event, Start *start) {
    for (int copies = world_chance(world, 0.02) ? 2 : 1; copies > 0; copies--) {
        Delivery *delivery = g_rc_box_new(Delivery);
        *delivery = (Delivery){ *event, start, via, .via_life = via ? via->life : 0 };
        world_after(world, world_latency(world), arrive, delivery, g_rc_box_release);
    }
}

const Effect *nodes_command(World *world, Command command) {
    command.partition = command.run_id ? run_id_partition(command.run_id)
                                       : job_by_id(world, command.job_id)->partition;
    Node *node = owner_of(world, command.partition);
    if (!node || !serves(node, command.partition))
        return NULL;
    uint64_t ticket = ++world->agenda_serial;
    guint first = world->replies->len;
    engine_command(node->engine, &command, ticket, world_clock(world));
    node_pump(node);
    for (int waited_ms = 0; waited_ms < SECOND_MS; waited_ms++) {
        world_run(world, 1);
        for (guint i = first; i < world->replies->len; i++)
            if (g_array_index(world->replies, Effect, i).ticket == ticket)
                return &g_array_index(world->replies, Effect, i);
    }
    return NULL;
}
