/* A cluster under every fault at once, from seeds. BELFRY_SEEDS=FIRST-LAST tries others. */
#include <stdio.h>

#include "check.h"
#include "world.h"

#define STORM_MS (5 * MINUTE_MS)
#define CALM_MS (30 * MINUTE_MS)
#define SEED_COUNT 24
#define ENDS "'ends': '2027-01-01T00:05:00Z'"

static const struct {
    const char *name;
    int64_t takes_ms;
    const char *fields;
} cast[] = {
    { "plain", 100, "'every': '2s'" },
    { "cron", 3000, "'cron': '*/7 * * * * ?', 'route': 'consistent-hash', 'jitter': '3s'" },
    { "skips", 6000, "'every': '3s', 'overlap': 'skip', 'route': 'lru', 'misfire': 'none'" },
    { "replaces", 5000, "'every': '6s', 'overlap': 'replace', 'route': 'random'" },
    { "allows", 6000, "'every': '5s', 'overlap': 'allow', 'route': 'least-load'" },
    { "catches-up", 200, "'every': '4s', 'misfire': 'all', 'route': 'failover'" },
    { "delayed", 1000, "'fixed_delay': '3s', 'route': 'busy-over', 'retries': 1" },
    { "times-out", 4000, "'every': '15s', 'timeout': '5s', 'retries': 2, 'retry_delay': '1s'" },
    { "long", 100000, "'every': '2m', 'route': 'first', 'warn_after': '1m'" },
    { "everywhere", 3000, "'every': '10s', 'route': 'broadcast', 'queue_limit': 2" },
    { "local-replace", 9000,
      "'every': '8s', 'overlap': 'replace', 'overlap_scope': 'executor', 'route': 'last'" },
    { "sharded", 2000,
      "'every': '20s', 'shards': {'count': 7, 'strategy': 'sticky', 'reassign': true}, "
      "'retries': 1, 'retry_delay': '2s', 'then': ['app/sequel']" },
    { "shards-overlap", 9000, "'every': '15s', 'shards': {'count': 3}, 'overlap': 'allow'" },
    { "leads", 500, "'every': '9s', 'retries': 1, 'route': 'lfu', 'then': ['app/sequel']" },
    { "calls", 500, "'every': '11s', 'http': {'url': 'http://service/tick'}" },
    { "backs-up", 40000, "'every': '1m', 'when_cut_off': 'continue', 'retries': 1" },
    { "sequel", 100, "'queue_limit': 1" },
    { "step", 1500, "'retries': 1, 'retry_delay': '1s'" },
    { "flow", 0,
      "'every': '25s', 'then': ['app/sequel'], 'timeout': '2m', 'steps': ["
      "{'name': 'a', 'job': 'app/step'}, {'name': 'b', 'job': 'app/plain', 'needs': ['a']},"
      "{'name': 'c', 'job': 'app/step', 'needs': ['a']},"
      "{'name': 'join', 'job': 'app/step', 'needs': ['b', 'c']},"
      "{'name': 'tidy', 'job': 'app/step', 'needs': ['join'], 'when': 'always'}]" },
};

static void put_member(World *world, size_t index) {
    int32_t id = put_job(world, cast[index].name, "{%s, " ENDS "}", cast[index].fields);
    behaviour_of(world, id)->takes_ms = cast[index].takes_ms;
}

static void populate(World *world) {
    put_app(world, "app",
            world_chance(world, 0.3) ? "{'alert': ['ops'], 'exclusive': 'handler'}"
                                     : "{'alert': ['ops']}");
    fake_add(world, FAKE_JAVA, "http://java:9999/");
    fake_add(world, FAKE_GO, "http://go:9999");
    for (int i = 0; i < 2; i++) {
        Fake *linked = fake_new(world, FAKE_LINKED, i ? "linked-b" : "linked-a");
        linked->executor->capacity = i ? 3 : 20;
        fake_announce(linked);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(cast); i++)
        put_member(world, i);
    behaviour_of(world, put_job(world, "doomed", "{'every': '1s'}"))->takes_ms = 3000;

    Fake *canary = fake_new(world, FAKE_LINKED, "canary");
    canary->executor->app_id = put_app(world, "canary", "{}");
    canary->is_near = true;
    fake_announce(canary);
    put_job(world, "sings", "{'app': 'canary', 'every': '3s', 'overlap': 'allow', " ENDS "}");
}

static void upset(World *world, int64_t for_ms) {
    world->upset_until_ms = MAX(world->upset_until_ms, world->elapsed_ms + for_ms);
}

static Node *some_node(World *world) {
    return &world->nodes[world_between(world, 0, world->node_count - 1)];
}

static int32_t some_job(World *world) {
    return (int32_t)world_between(world, 1, G_N_ELEMENTS(cast));
}

static void restart_node(World *world, void *node) {
    node_start(node);
}

static void crash_node(World *world) {
    Node *node = some_node(world);
    int64_t down_ms = world_between(world, 0, 25 * SECOND_MS);
    /* Most of the time a node is idle, and then there is little to get wrong. */
    for (int waited_ms = 0; waited_ms < SECOND_MS && !node->committing; waited_ms++)
        world_run(world, 1);
    world_run(world, world_between(world, 0, 3));
    node_crash(node);
    upset(world, down_ms);
    world_after(world, down_ms, restart_node, node, NULL);
}

static void freeze_node(World *world) {
    int64_t for_ms = world_between(world, 100, 12 * SECOND_MS);
    upset(world, for_ms);
    node_freeze(some_node(world), for_ms);
}

static void hand_over(World *world) {
    node_hand_over(some_node(world),
                   (uint64_t)g_rand_int(world->random) << 32 | g_rand_int(world->random));
}

static void end_outage(World *world, void *unused) {
    world->store_is_down = false;
    nodes_pump(world);
}

static void stop_store(World *world) {
    int64_t for_ms = world_between(world, 50, 30 * SECOND_MS);
    upset(world, for_ms);
    world->store_is_down = true;
    world_after(world, for_ms, end_outage, NULL, NULL);
}

static void stall_store(World *world) {
    int64_t for_ms = world_between(world, 50, 20 * SECOND_MS);
    upset(world, for_ms);
    world->stalled_until_ms = world->elapsed_ms + for_ms;
}

static void step_clock(World *world) {
    int64_t by_ms = world_between(world, -45 * SECOND_MS, 45 * SECOND_MS);
    upset(world, ABS(by_ms));
    world_step_clock(world, by_ms);
}

static void recover(World *world, void *fake) {
    fake_recover(fake);
}

static void harm_executor(World *world) {
    Fake *fake = world->fakes->pdata[world_between(world, 0, 3)];
    if (fake->health != HEALTH_WELL)
        return;
    if (world_chance(world, 0.2))
        fake_drain(fake);
    if (fake->executor->draining || world_chance(world, 0.5))
        fake_kill(fake);
    else
        fake_hang(fake);
    world_after(world, world_between(world, 100, 2 * MINUTE_MS), recover, fake, NULL);
}

static void edit_job(World *world) {
    int32_t id = some_job(world);
    if (world->store_is_down)
        return;
    if (job_by_id(world, id)->paused)
        resume_job(world, id, world_clock(world) - world_between(world, 0, 30 * SECOND_MS));
    else if (world_chance(world, 0.4))
        pause_job(world, id, 0);
    else
        put_member(world, (size_t)id - 1);
}

static void give_command(World *world) {
    Command command = { .kind = (CommandKind)world_between(world, COMMAND_TRIGGER, COMMAND_RETRY) };
    int64_t instants[] = { 1000, 2000, 5000 };
    if (command.kind == COMMAND_TRIGGER || command.kind == COMMAND_BACKFILL) {
        command.job_id = some_job(world);
        command.instants = instants;
        command.instant_count = G_N_ELEMENTS(instants);
    } else {
        g_autoptr(GPtrArray) runs = stored_runs(world, some_job(world));
        if (!runs->len)
            return;
        guint back = (guint)world_between(world, 1, MIN(runs->len, 6));
        command.run_id = ((const Run *)runs->pdata[runs->len - back])->id;
    }
    nodes_command(world, command);
}

static void (*const cluster_faults[])(World *) = { crash_node, crash_node,  freeze_node, hand_over,
                                                   stop_store, stall_store, step_clock };
static void (*const daily_life[])(World *) = { harm_executor, edit_job, give_command, give_command,
                                               give_command };

static World *weather_storm(uint32_t seed, Flaw flaw) {
    World *world = world_new(seed, 1 + (int)(seed % NODES_MAX));
    world->is_rough = true;
    world->flaw = flaw;
    populate(world);
    double fault_rate = seed % 4 * 0.08; /* Some storms spare the nodes, to try promise 5. */
    int32_t doomed = G_N_ELEMENTS(cast) + 1;
    while (world->elapsed_ms < STORM_MS) {
        world_run(world, world_between(world, 0, 4 * SECOND_MS));
        if (world_chance(world, fault_rate))
            cluster_faults[world_between(world, 0, G_N_ELEMENTS(cluster_faults) - 1)](world);
        else
            daily_life[world_between(world, 0, G_N_ELEMENTS(daily_life) - 1)](world);
        if (world->elapsed_ms > STORM_MS / 2 && job_by_id(world, doomed))
            remove_job(world, doomed);
    }
    world_run(world, 3 * MINUTE_MS);
    world->is_rough = false;
    for (int32_t id = 1; id < doomed; id++)
        behaviour_of(world, id)->takes_ms = 10;
    world_run(world, CALM_MS);
    promises_check_at_rest(world);
    return world;
}

static void keeps_the_promises(void **state) {
    guint64 first = 1;
    guint64 last = SEED_COUNT;
    if (g_getenv("BELFRY_SEEDS")) {
        char *rest = NULL;
        first = g_ascii_strtoull(g_getenv("BELFRY_SEEDS"), &rest, 10);
        last = *rest ? g_ascii_strtoull(rest + 1, NULL, 10) : first;
    }
    guint violations = 0;
    int64_t seen[RUN_STATE_COUNT] = { 0 };
    for (guint64 seed = first; seed <= last; seed++) {
        g_autoptr(World) world = weather_storm((uint32_t)seed, FLAW_NONE);
        for (guint i = 0; i < MIN(world->violations->len, 3); i++)
            printf("seed %u: %s\n", (guint)seed, (const char *)world->violations->pdata[i]);
        violations += world->violations->len;
        g_autoptr(GPtrArray) runs = stored_runs(world, 0);
        for (guint i = 0; i < runs->len; i++)
            seen[((const Run *)runs->pdata[i])->state]++;
    }
    for (RunState final = RUN_SUCCEEDED; final < RUN_STATE_COUNT; final++)
        printf("%s: %" G_GINT64_FORMAT "\n", run_state_name(final), seen[final]);
    assert_int_equal(violations, 0);
    for (RunState final = RUN_SUCCEEDED; final < RUN_STATE_COUNT; final++)
        assert_true(seen[final] > 0); /* Or the storms were too mild to show anything. */
}

static void repeats_itself_from_a_seed(void **state) {
    g_autoptr(World) one = weather_storm(7, FLAW_NONE);
    g_autoptr(World) other = weather_storm(7, FLAW_NONE);
    assert_int_equal(one->starts->len, other->starts->len);
    assert_int_equal(one->run_writes, other->run_writes);
    assert_int_equal(one->high_tick, other->high_tick);
}

static bool is_caught(Flaw flaw) {
    g_autofree char *promise = g_strdup_printf("%d:", flaw);
    for (uint32_t seed = 1; seed <= SEED_COUNT; seed++) {
        g_autoptr(World) world = weather_storm(seed, flaw);
        for (guint i = 0; i < world->violations->len; i++)
            if (g_str_has_prefix(world->violations->pdata[i], promise))
                return true;
    }
    return false;
}

static void notices_each_broken_promise(void **state) {
    assert_true(is_caught(FLAW_NO_FENCE));
    assert_true(is_caught(FLAW_RESEND_IN_DOUBT));
    assert_true(is_caught(FLAW_BUSY_READ_AS_IDLE));
    assert_true(is_caught(FLAW_EARLY_ACK));
    assert_true(is_caught(FLAW_BLOCKING_SEND));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_promises),
        cmocka_unit_test(repeats_itself_from_a_seed),
        cmocka_unit_test(notices_each_broken_promise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
