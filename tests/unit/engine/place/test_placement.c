/* Where runs go: routes, what an executor can run, room, resources, and executors that fail. */
#include "engine/place/routes.h"
#include "engine/scene.h"

static void add_three(World *world, FakeKind kind) {
    fake_add(world, kind, "b");
    fake_add(world, kind, "c");
    fake_add(world, kind, "a");
}

static Fake *fake_at(const World *world, guint index) {
    return world->fakes->pdata[index];
}

static void fire(World *world, int32_t job, int times) {
    for (int i = 0; i < times; i++) {
        trigger(world, job);
        world_run(world, 100);
    }
}

static int32_t put_routed(World *world, const char *route) {
    return put_job(world, route, "{'route': '%s'}", route);
}

static guint starts_on(const World *world, const char *executor) {
    guint count = 0;
    for (guint i = 0; i < world->starts->len; i++)
        count += g_str_equal(((const Start *)world->starts->pdata[i])->run.executor, executor);
    return count;
}

static void first_and_last_go_by_name_after_fixed_addresses(void **state) {
    World *world = *state;
    add_three(world, FAKE_JAVA);
    int32_t first = put_routed(world, "first");
    int32_t last = put_routed(world, "last");
    fire(world, first, 2);
    Fake *fixed = fake_new(world, FAKE_JAVA, "z");
    fixed->executor->position = 1;
    fake_announce(fixed);
    fire(world, first, 1);
    fire(world, last, 2);
    assert_described(executors, world, first, "a a z");
    assert_described(executors, world, last, "c c");
}

static void round_robin_goes_round(void **state) {
    World *world = *state;
    add_three(world, FAKE_JAVA);
    int32_t job = put_routed(world, "round-robin");
    fire(world, job, 6);
    g_autofree char *order = describe_executors(world, job);
    assert_contains("a b c a b c a b", order);
}

static void round_robin_and_random_follow_weights(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "light");
    Fake *heavy = fake_new(world, FAKE_JAVA, "heavy");
    heavy->executor->weight = 3;
    fake_announce(heavy);
    fire(world, put_routed(world, "round-robin"), 100);
    assert_in_range(starts_on(world, "heavy"), 73, 77);
    fire(world, put_routed(world, "random"), 400);
    assert_in_range(starts_on(world, "heavy"), 340, 410);
}

static void a_newcomer_joins_lru_last_and_lfu_level(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "b");
    fake_add(world, FAKE_JAVA, "c");
    int32_t lru = put_routed(world, "lru");
    int32_t lfu = put_routed(world, "lfu");
    fire(world, lru, 3);
    fire(world, lfu, 4);
    fake_add(world, FAKE_JAVA, "a");
    fire(world, lru, 4);
    fire(world, lfu, 6);
    assert_described(executors, world, lru, "b c b c b a c");
    assert_described(executors, world, lfu, "b c b c b a c a b c");
}

static void consistent_hash_gives_the_vectors_of_xxl_job(void **state) {
    World *world = *state;
    assert_int_equal(routes_hash("1"), 943901380);
    assert_int_equal(routes_hash("SHARD-http://10.0.0.1:9999/-NODE-0"), 3725898238);
    for (int host = 1; host <= 3; host++) {
        g_autofree char *address = g_strdup_printf("http://10.0.0.%d:9999/", host);
        fake_add(world, FAKE_JAVA, address);
    }
    char hosts[13] = "";
    for (int id = 1; id <= 12; id++) {
        g_autofree char *name = g_strdup_printf("j%d", id);
        fire(world, put_job(world, name, "{'route': 'consistent-hash'}"), 1);
        hosts[id - 1] = run_at(world, id, 0)->executor[strlen("http://10.0.0.")];
    }
    assert_string_equal(hosts, "331313221111");
}

static void failover_takes_the_first_that_answers(void **state) {
    World *world = *state;
    add_three(world, FAKE_JAVA);
    int32_t job = put_routed(world, "failover");
    fire(world, job, 1);
    fake_hang(fake_at(world, 2));
    fake_kill(fake_at(world, 0));
    fire(world, job, 1);
    world_run(world, 10 * SECOND_MS);
    fake_recover(fake_at(world, 2));
    fire(world, job, 1);
    assert_described(executors, world, job, "a c a");
    assert_described(runs, world, job, "succeeded succeeded succeeded");
}

static void busy_over_takes_the_first_idle_one_or_fails(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    fake_add(world, FAKE_LINKED, "b");
    int32_t job = put_job(world, "j", "{'route': 'busy-over', 'overlap_scope': 'executor'}");
    behaviour_of(world, job)->takes_ms = MINUTE_MS;
    fire(world, job, 3);
    assert_described(executors, world, job, "a b");
    assert_described(runs, world, job, "running running failed:busy");
}

static Fake *new_agent(World *world, const char *name, int32_t capacity) {
    Fake *agent = fake_new(world, FAKE_LINKED, name);
    agent->executor->capacity = capacity;
    agent->executor->runs_scripts = agent->executor->runs_commands = true;
    return agent;
}

static void least_load_counts_open_runs_over_capacity(void **state) {
    World *world = *state;
    fake_announce(new_agent(world, "small", 10));
    fake_announce(new_agent(world, "large", 30));
    int32_t job = put_job(world, "j", "{'route': 'least-load', 'overlap': 'allow'}");
    behaviour_of(world, job)->takes_ms = HOUR_MS;
    fire(world, job, 20);
    assert_int_equal(starts_on(world, "large"), 15);
}

static void a_broadcast_fails_for_each_absent_executor(void **state) {
    World *world = *state;
    put_app(world, "app", "{'expect_executors': ['a', 'd']}");
    add_three(world, FAKE_LINKED);
    int32_t job = put_routed(world, "broadcast");
    fire(world, job, 1);
    assert_described(holders, world, job, "a b c -");
    assert_described(runs, world, job, "succeeded succeeded succeeded failed:absent");
    assert_string_equal(run_at(world, job, 3)->executor, "d");
}

static void the_retry_of_a_broadcast_stays_on_its_executor(void **state) {
    World *world = *state;
    add_three(world, FAKE_JAVA);
    int32_t job = put_job(world, "j", "{'route': 'broadcast', 'retries': 1}");
    *behaviour_of(world, job) = (Behaviour){ 10, .failures = 1, .failing_shard = 2 };
    fire(world, job, 1);
    restart_node(world, SECOND_MS);
    world_run(world, MINUTE_MS);
    assert_described(executors, world, job, "a b c b");
}

static void labels_and_names_narrow_the_choice(void **state) {
    World *world = *state;
    add_three(world, FAKE_LINKED);
    Fake *eastern = fake_new(world, FAKE_LINKED, "e");
    eastern->executor->labels = g_strsplit("disk,ssd,zone,east", ",", -1);
    fake_announce(eastern);
    int32_t labelled = put_job(world, "labelled", "{'labels': {'zone': 'east'}}");
    fire(world, labelled, 2);
    assert_described(executors, world, labelled, "e e");

    int32_t job = put_job(world, "j", "{'route': 'first', 'retries': 1}");
    behaviour_of(world, job)->failures = 1;
    nodes_command(world, (Command){ .kind = COMMAND_TRIGGER, .job_id = job, .executor = "c" });
    world_run(world, MINUTE_MS);
    assert_described(executors, world, job, "c c");
}

static void a_failure_says_why_no_executor_fits(void **state) {
    World *world = *state;
    static const char *const cases[][2] = {
        { "'handler': 'typo', 'executor': 'sdk'", "can run handler 'typo': sdk does not announce" },
        { "'command': ['true']", "java runs no commands, which need an agent" },
        { "'script': {'language': 'perl', 'source': '1'}", "java cannot run perl" },
        { "'script': {'language': 'groovy', 'source': '1'}, 'executor': 'sdk'",
          "sdk cannot run groovy" },
        { "'script': {'source': 'true'}, 'user': 'backup'",
          "cannot set user, dir or env; sdk runs no scripts" },
        { "'labels': {'gpu': 'yes'}", "java lacks the job's labels" },
        { "'resources': {'cpu': 2}", "sdk declares less CPU or memory" },
        { "'executor': 'web-9'", "app 'app' has no executor named 'web-9'" },
    };
    fake_add(world, FAKE_JAVA, "java");
    fake_add(world, FAKE_LINKED, "sdk");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int32_t job = put_job(world, "j", "{%s, 'start_within': '0s'}", cases[i][0]);
        fire(world, job, 1);
        assert_int_equal(run_at(world, job, -1)->reason, REASON_NO_EXECUTOR);
        assert_contains(run_at(world, job, -1)->message, cases[i][1]);
    }
}

static void start_within_counts_only_the_want_of_an_executor(void **state) {
    World *world = *state;
    int32_t job = put_job(world, "j", "{'overlap': 'allow'}");
    behaviour_of(world, job)->takes_ms = 10 * MINUTE_MS;
    fire(world, job, 1);
    world_run(world, 30 * SECOND_MS);
    fire(world, job, 2);
    world_run(world, 40 * SECOND_MS);
    fake_announce(new_agent(world, "a", 1));
    world_run(world, 21 * MINUTE_MS);
    assert_described(runs, world, job, "failed:no-executor succeeded succeeded");
    assert_string_equal(run_at(world, job, 0)->message, "app 'app' has no executor");
}

static void a_send_that_never_left_costs_no_attempt(void **state) {
    World *world = *state;
    add_three(world, FAKE_JAVA);
    fake_kill(fake_at(world, 2));
    int32_t job = put_routed(world, "first");
    fire(world, job, 1);
    assert_described(executors, world, job, "b");
    assert_described(runs, world, job, "succeeded");

    fake_kill(fake_at(world, 0));
    fake_kill(fake_at(world, 1));
    fire(world, job, 1);
    world_run(world, 70 * SECOND_MS);
    assert_described(runs, world, job, "succeeded failed:unreachable");
    assert_contains(run_at(world, job, 1)->message, "a: connection refused");
}

static void rolling_three_executors_fails_no_run(void **state) {
    World *world = *state;
    fake_add(world, FAKE_JAVA, "a");
    fake_add(world, FAKE_GO, "b");
    fake_add(world, FAKE_LINKED, "c");
    for (const Route *route = routes; route->name; route++)
        put_job(world, route->name, "{'every': '1s', 'route': '%s'}", route->name);
    put_job(world, "sharded", "{'every': '1s', 'shards': {'count': 5}}");
    for (guint i = 0; i < 3; i++) {
        world_run(world, 10 * SECOND_MS + 500);
        if (i == 2)
            fake_drain(fake_at(world, i));
        fake_kill(fake_at(world, i)); /* The node learns of it only by calling. */
        world_run(world, 20 * SECOND_MS - 500);
        fake_recover(fake_at(world, i));
    }
    world_run(world, MINUTE_MS);
    assert_true(instants_in(world, 0, RUN_SUCCEEDED) > 12 * 149);
    assert_int_equal(instants_in(world, 0, RUN_FAILED) + instants_in(world, 0, RUN_LOST), 0);
}

static void a_hanging_executor_gets_little_and_delays_nobody(void **state) {
    World *world = *state;
    fake_hang(fake_add(world, FAKE_JAVA, "hangs"));
    fake_add(world, FAKE_JAVA, "well");
    for (int i = 0; i < 1000; i++) {
        g_autofree char *name = g_strdup_printf("j%d", i);
        put_job(world, name, "{'cron': '5/10 * * * * ?'}");
    }
    world_run(world, 6 * SECOND_MS);
    assert_int_equal(instants_in(world, 0, RUN_RUNNING), 32);
    assert_int_equal(starts_on(world, "well"), 1000 - 32);
    world_run(world, 30 * SECOND_MS);
    assert_in_range(instants_in(world, 0, RUN_RUNNING), 32, 32 + 3);
}

static void a_full_executor_costs_no_attempt(void **state) {
    World *world = *state;
    Fake *agent = new_agent(world, "a", 2);
    fake_announce(agent);
    g_autoptr(Executor) announced = agent->executor;
    agent->executor = executor_copy(announced);
    agent->executor->capacity = 1; /* As if another node had taken a place. */
    int32_t job = put_job(world, "j", "{'overlap': 'allow'}");
    behaviour_of(world, job)->takes_ms = 10 * SECOND_MS;
    fire(world, job, 2);
    world_run(world, 30 * SECOND_MS);
    assert_described(times, world, job, "0 10");
    assert_described(runs, world, job, "succeeded succeeded");
    assert_in_range(world->run_writes, 4, 40);
}

static void a_run_waits_until_its_resources_fit(void **state) {
    World *world = *state;
    Fake *agent = new_agent(world, "a", 10);
    agent->executor->cpu_millis = 4000;
    agent->executor->memory_bytes = INT64_C(1) << 30;
    fake_announce(agent);
    int32_t wide = put_job(world, "wide", "{'resources': {'cpu': 3}, 'overlap': 'allow'}");
    int32_t deep = put_job(world, "deep",
                           "{'resources': {'cpu': 0.5, 'memory': '600MB'}, 'overlap': 'allow'}");
    behaviour_of(world, wide)->takes_ms = 5 * MINUTE_MS;
    behaviour_of(world, deep)->takes_ms = MINUTE_MS;
    fire(world, wide, 2);
    fire(world, deep, 2);
    restart_node(world, SECOND_MS);
    world_run(world, 10 * MINUTE_MS);
    assert_described(times, world, wide, "0 300");
    assert_described(times, world, deep, "0 60");
}

static void add_four_cores(World *world) {
    Fake *agent = new_agent(world, "a", 10);
    agent->executor->cpu_millis = 4000;
    fake_announce(agent);
}

static int32_t put_sized(World *world, const char *name, int cores, int64_t takes_ms) {
    int32_t job = put_job(world, name, "{'resources': {'cpu': %d}, 'overlap': 'allow'}", cores);
    behaviour_of(world, job)->takes_ms = takes_ms;
    return job;
}

static void a_stream_of_small_runs_does_not_starve_a_large_one(void **state) {
    World *world = *state;
    add_four_cores(world);
    int32_t small = put_sized(world, "small", 1, 12 * SECOND_MS);
    int32_t large = put_sized(world, "large", 4, SECOND_MS);
    for (int i = 0; i < 8; i++) {
        fire(world, small, 1);
        fire(world, large, i == 0);
        world_run(world, 4900);
    }
    assert_described(times, world, large, "22");
    assert_described(times, world, small, "0 5 10 23 23 25 30 35");
}

static void room_is_not_kept_for_a_run_that_was_killed(void **state) {
    World *world = *state;
    add_four_cores(world);
    int32_t brief = put_sized(world, "brief", 1, SECOND_MS);
    int32_t large = put_sized(world, "large", 4, SECOND_MS);
    fire(world, brief, 1);
    fire(world, large, 1);
    fire(world, put_sized(world, "long", 1, HOUR_MS), 1);
    world_run(world, 5 * SECOND_MS);
    fire(world, brief, 1);
    world_run(world, MINUTE_MS);
    assert_described(runs, world, brief, "succeeded pending");
    assert_null(command_run(world, COMMAND_KILL, run_at(world, large, 0)->id));
    world_run(world, 20 * SECOND_MS);
    assert_described(runs, world, brief, "succeeded succeeded");
}

static void a_path_is_routed_over_addresses_without_slots_or_probes(void **state) {
    World *world = *state;
    Fake *service = fake_add(world, FAKE_GO, "http://service");
    fake_add(world, FAKE_LINKED, "agent");
    int32_t job =
        put_job(world, "j", "{'http': {'url': '/tick'}, 'overlap': 'allow', 'route': 'failover'}");
    behaviour_of(world, job)->takes_ms = 2 * MINUTE_MS;
    fire(world, job, 2);
    assert_described(executors, world, job, "http://service http://service");
    world_run(world, 3 * MINUTE_MS);
    assert_described(runs, world, job, "succeeded succeeded");
    assert_int_equal(service->probes, 0);
}

static void open_calls_are_bounded(void **state) {
    World *world = *state;
    int32_t job = put_job(world, "j", "{'http': {'url': 'http://slow/'}, 'overlap': 'allow'}");
    behaviour_of(world, job)->takes_ms = MINUTE_MS;
    fire(world, job, 300);
    assert_int_equal(instants_in(world, job, RUN_RUNNING), 256);
    world_run(world, 2 * MINUTE_MS);
    assert_int_equal(instants_in(world, job, RUN_SUCCEEDED), 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(first_and_last_go_by_name_after_fixed_addresses),
        scene(round_robin_goes_round),
        scene(round_robin_and_random_follow_weights),
        scene(a_newcomer_joins_lru_last_and_lfu_level),
        scene(consistent_hash_gives_the_vectors_of_xxl_job),
        scene(failover_takes_the_first_that_answers),
        scene(busy_over_takes_the_first_idle_one_or_fails),
        scene(least_load_counts_open_runs_over_capacity),
        scene(a_broadcast_fails_for_each_absent_executor),
        scene(the_retry_of_a_broadcast_stays_on_its_executor),
        scene(labels_and_names_narrow_the_choice),
        scene(a_failure_says_why_no_executor_fits),
        scene(start_within_counts_only_the_want_of_an_executor),
        scene(a_send_that_never_left_costs_no_attempt),
        scene(rolling_three_executors_fails_no_run),
        scene(a_hanging_executor_gets_little_and_delays_nobody),
        scene(a_full_executor_costs_no_attempt),
        scene(a_run_waits_until_its_resources_fit),
        scene(a_stream_of_small_runs_does_not_starve_a_large_one),
        scene(room_is_not_kept_for_a_run_that_was_killed),
        scene(a_path_is_routed_over_addresses_without_slots_or_probes),
        scene(open_calls_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
