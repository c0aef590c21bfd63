/* A node's writer and renewer: they perform the core's steps on a database that is slow, stalls,
 * goes away, and loses replies. */
#include "database.h"

enum {
    WRITER_DEADLINE_MS = STORE_DEADLINE_MS,
    RENEWER_DEADLINE_MS = 4000,
    REST_MS = 10,
};

enum {
    SHARE_READ,
    SHARE_WRITE,
};

/* Decides what becomes of a statement that arrives now. Returns how long it waits before it arrives
 * again, or with `error` set before it fails; 0 if it runs. */
static int64_t obstacle_ms(Node *node, bool is_commit, int64_t deadline_ms, GError **error) {
    World *world = node->world;
    const Machine *machine = &world->machines[node->machine];
    const Database *database = world->database;
    bool is_cut = machine->store_cut_until_at > world->now_at;
    if (is_cut || database->down_until_at > world->now_at) {
        error_set(error, BELFRY_ERROR_UNAVAILABLE, "the store cannot be reached");
        return is_cut && machine->is_store_cut_silent ? deadline_ms : 1;
    }
    int64_t stall_ms = database->stalled_until_at - world->now_at;
    if (stall_ms <= 0 || (database->stalls_only_commits && !is_commit))
        return 0;
    if (stall_ms > deadline_ms)
        error_set(error, BELFRY_ERROR_UNAVAILABLE, "the store does not answer");
    return MIN(stall_ms, deadline_ms);
}

static int64_t reply_ms(World *world, bool has_written, GError **error) {
    if (has_written && world->is_shared && !*error && world_chance(world, 0.0005))
        error_set(error, BELFRY_ERROR_UNAVAILABLE, "the connection to the store was lost");
    return has_written ? world_between(world, 1, world->is_rough ? 6 : 2) : world->is_shared;
}

/* The writer. */

static void perform_cycle_step(Database *database, Cycle *cycle, GError **error) {
    if (cycle->step == CYCLE_COMMIT)
        database_commit(database, cycle->batch, &cycle->fence, error);
    else if (cycle->step == CYCLE_RECALL)
        cycle->recalled = database_recall(database, cycle->batch);
    else if (cycle->step == CYCLE_GIVE)
        database_give(database, cycle->giving, cycle->fence.epochs, cycle->heirs.owners);
    else if (cycle->step == CYCLE_READ_PARTITIONS)
        database_read_partitions(database, &cycle->table);
    else if (cycle->step == CYCLE_READ_TAKEOVER)
        cycle->takeover = database_read_takeover(database, cycle->gained);
    else if (cycle->step == CYCLE_READ_MAIL)
        cycle->mail = database_read_mail(database, cycle->owned, cycle->addressees);
    else if (cycle->step == CYCLE_READ_KEYS)
        database_look_up_keys(database, cycle->keys);
    else
        cycle->definitions = database_read_definitions(database, cycle->revision, cycle->owned);
}

static void send_cycle_step(World *world, void *data);

static void end_cycle_step(World *world G_GNUC_UNUSED, void *data) {
    Node *node = data;
    g_autoptr(GError) error = g_steal_pointer(&node->cycle_error);
    int64_t wait_us = cycle_step(node->cycle, error, node_now_us(node));
    if (!wait_us) {
        send_cycle_step(node->world, node);
        return;
    }
    node_after(node, wait_us / 1000, send_cycle_step, node);
    core_cycle_failed(node->core, error);
    node_act(node);
}

/* A statement that has left still arrives if its node dies. */
static void arrive_cycle_step(World *world, void *data) {
    Node *node = data;
    CycleStep step = node->cycle->step;
    int64_t wait_ms =
        obstacle_ms(node, step == CYCLE_COMMIT, WRITER_DEADLINE_MS, &node->cycle_error);
    if (wait_ms && !node->cycle_error) {
        /* A file's lock goes with the process that waited for it. */
        if (world->is_shared)
            world_after(world, wait_ms, arrive_cycle_step, node);
        else
            node_after(node, wait_ms, arrive_cycle_step, node);
        return;
    }
    if (!wait_ms) {
        perform_cycle_step(world->database, node->cycle, &node->cycle_error);
        wait_ms = reply_ms(world, step == CYCLE_COMMIT || step == CYCLE_GIVE, &node->cycle_error);
    }
    node_after(node, wait_ms, end_cycle_step, node);
}

static void send_cycle_step(World *world, void *data) {
    Node *node = data;
    Cycle *cycle = node->cycle;
    if (cycle->step == CYCLE_DONE) {
        if (cycle->takeover || cycle->is_fenced) {
            g_hash_table_remove_all(node->sent_at);
            g_hash_table_remove_all(node->delivered);
            node->first_run_id = (world->database->high_tick + 1) * PARTITION_COUNT;
        }
        core_cycle_done(node->core, node_now_us(node));
        node_act(node);
    } else if (cycle->step == CYCLE_TELL_COMMITTED) {
        core_committed(node->core, node_now_us(node));
        node_act(node);
        end_cycle_step(world, node);
    } else if (cycle->step == CYCLE_RECALL && !cycle->batch->recalls->len &&
               !cycle->batch->records_of &&
               !cycle->batch->draws->len) { /* That takes no statement. */
        cycle->recalled = run_array_new();
        end_cycle_step(world, node);
    } else if (cycle->step == CYCLE_COMMIT) {
        world_after(world, world->is_shared, arrive_cycle_step, node);
    } else {
        arrive_cycle_step(world, node);
    }
}

void writer_perform(Node *node, Cycle *cycle) {
    node->cycle = cycle;
    node_after(node, 0, send_cycle_step, node);
}

/* The renewer. */

/* Returns whether the share is complete. */
static bool share_roster(Node *node) {
    Database *database = node->world->database;
    RosterTime now = node_time(node);
    if (node->share.step == SHARE_WRITE) {
        database_write_heartbeats(database, node, members_collect(node->members));
        members_note_written(node->members, node->share.began, now);
        return true;
    }
    node->share.step = SHARE_WRITE;
    int64_t since_ms;
    if (members_wants_heartbeats(node->members, node->share.began, &since_ms)) {
        g_autoptr(GArray) beats = database_read_heartbeats(database, node, since_ms);
        members_merge(node->members, beats, node->share.began, now);
        node_act(node);
    }
    return false;
}

/* Returns whether the step is complete. No row is ever lost here, so there is nothing to mend. */
static bool perform_lease_step(Node *node) {
    Database *database = node->world->database;
    NodeLease *lease = &node->lease;
    switch (lease->step) {
    case LEASE_READ_CLOCK:
        lease->store_ms = world_clock(node->world);
        break;
    case LEASE_WRITE_NODE:
        lease->record.stopping = node->is_stopping;
        database_write_node(database, &lease->record);
        break;
    case LEASE_SHARE_ROSTER:
        return share_roster(node);
    case LEASE_READ_NODES:
        g_clear_pointer(&lease->nodes, g_array_unref);
        lease->nodes = database_read_nodes(database);
        break;
    case LEASE_REMOVE_NODE:
        world_note(node->world, "%s finds %s dead", node->id, lease->dead->id);
        database_remove_node(database, lease->dead->id, lease->dead->pulses);
        break;
    case LEASE_MEND:
        lease->partitions = 0;
        break;
    case LEASE_READ_PARTITIONS:
        database_read_partitions(database, &lease->report.table);
        break;
    case LEASE_TAKE:
        database_take(database, lease->partitions, lease->report.table.epochs, node->id);
        break;
    default:
        break;
    }
    return true;
}

static void begin_round(World *world, void *data);
static void send_lease_step(World *world, void *data);

static void plan_round(Node *node, int64_t at) {
    node->round_at = at;
    node_after(node, at - node->world->now_at, begin_round, node);
}

static void end_lease_step(World *world, void *data) {
    Node *node = data;
    node_lease_step(&node->lease, g_steal_pointer(&node->lease_error), node_now_us(node));
    node->share.step = SHARE_READ;
    node->share.began = node_time(node);
    if (node->lease.step != LEASE_DONE) {
        send_lease_step(world, node);
        return;
    }
    LeaseReport report;
    int64_t next_at = node_lease_end(&node->lease, &report) / 1000;
    plan_round(node, MAX(node->is_hurried ? 0 : next_at, world->now_at + REST_MS));
    core_lease_report(node->core, &report, node_now_us(node));
    lease_report_clear(&report);
    node_act(node);
}

static void send_lease_step(World *world, void *data) {
    Node *node = data;
    LeaseStep step = node->lease.step;
    int64_t deadline_ms = world->is_shared ? RENEWER_DEADLINE_MS : WRITER_DEADLINE_MS;
    int64_t wait_ms = obstacle_ms(node, false, deadline_ms, &node->lease_error);
    bool is_complete = wait_ms ? node->lease_error != NULL : perform_lease_step(node);
    if (!wait_ms)
        wait_ms =
            reply_ms(world, step == LEASE_WRITE_NODE || step == LEASE_TAKE, &node->lease_error);
    node_after(node, wait_ms, is_complete ? end_lease_step : send_lease_step, node);
}

static void begin_round(World *world, void *data) {
    Node *node = data;
    if (node->round_at > world->now_at)
        return;
    node->round_at = NEVER_MS;
    node->is_hurried = false;
    node_lease_begin(&node->lease, node_now_us(node));
    send_lease_step(world, node);
}

void renewer_begin(Node *node) {
    NodeRecord record = { .id = node->id, .name = node->id, .lease_ms = LEASE_MS };
    node_lease_init(&node->lease, &record, node->world->is_shared, node_now_us(node));
    plan_round(node, node->world->now_at);
}

void renewer_hurry(Node *node) {
    node->is_hurried = true;
    if (node->round_at != NEVER_MS && node->round_at > node->world->now_at + REST_MS)
        plan_round(node, node->world->now_at + REST_MS);
}

void renewer_end(Node *node) {
    g_autoptr(GError) error = NULL;
    if (obstacle_ms(node, false, RENEWER_DEADLINE_MS, &error))
        return;
    database_write_heartbeats(node->world->database, node, members_collect(node->members));
    database_remove_node(node->world->database, node->id, INT64_MAX);
}
