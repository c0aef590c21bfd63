/* One seed's story: jobs and executors of every kind, minutes of faults, and then calm. */
#include "database.h"

enum {
    STORM_MS = 150 * 1000,
    FAULT_MAX_MS = 40 * 1000,
    SETTLING_MS = FAULT_MAX_MS + 50 * 1000, /* Also for a clock that ends up behind. */
    WATCHED_MS = 35 * 1000,
    WINDING_DOWN_MAX_MS = 5 * 60 * 1000,
    BURST_JOBS = 900,
    DELAY_MAX_MS = 20 * 1000,
    DELAYED_BURST = 300, /* More than are drawn at once. */
    HARMED_WORKERS = 5,  /* The first so many. */
};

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
    { "times-out", 4000,
      "'every': '2s', 'overlap': 'allow', 'timeout': '5s', 'retries': 1, 'retry_delay': '1s'" },
    { "long", 20000, "'every': '30s', 'route': 'first', 'warn_after': '20s'" },
    { "retried", 25000, "'every': '5s', 'overlap': 'allow', 'retries': 1, 'retry_delay': '100ms'" },
    { "everywhere", 3000, "'every': '10s', 'route': 'broadcast', 'queue_limit': 2" },
    { "local-replace", 9000,
      "'every': '8s', 'overlap': 'replace', 'overlap_scope': 'executor', 'route': 'last'" },
    { "sharded", 8000,
      "'every': '20s', 'shards': {'count': 7, 'strategy': 'sticky', 'reassign': true}, "
      "'retries': 1, 'retry_delay': '2s', 'then': ['app/sequel']" },
    { "shards-overlap", 9000, "'every': '15s', 'shards': {'count': 3}, 'overlap': 'allow'" },
    { "leads", 500, "'every': '9s', 'retries': 1, 'route': 'lfu', 'then': ['app/sequel']" },
    { "calls", 500, "'every': '11s', 'http': {'url': 'http://service/tick'}" },
    { "backs-up", 15000, "'every': '30s', 'when_cut_off': 'continue', 'retries': 1" },
    { "flow", 1,
      "'every': '25s', 'then': ['app/sequel'], 'timeout': '1m', 'steps': ["
      "{'name': 'a', 'job': 'app/step'}, {'name': 'b', 'job': 'app/sequel', 'needs': ['a']},"
      "{'name': 'c', 'job': 'app/step', 'needs': ['a']},"
      "{'name': 'join', 'job': 'app/step', 'needs': ['b', 'c']},"
      "{'name': 'tidy', 'job': 'app/step', 'needs': ['join'], 'when': 'always'}]" },
    { "fans", 1,
      "'every': '15s', 'overlap': 'allow', 'names_values': true, 'steps': ["
      "{'name': 'split', 'job': 'app/sequel'},"
      "{'name': 'map', 'job': 'app/item', 'needs': ['split'], 'for_each': 'split.items',"
      " 'max_parallel': " G_STRINGIFY(
          FAN_OUT_MAX_PARALLEL) "},"
                                "{'name': 'reduce', 'job': 'app/sequel', 'needs': ['map'],"
                                " 'params': '{{outputs.map.echo}}'}]" },
    { "item", 6000, "'overlap': 'allow'" },
    { "resides", 50000, "'resident': true, 'retry_delay': '500ms', 'retry_backoff': 1" },
    { "consumes", 70000,
      "'resident': true, 'shards': {'count': 4}, 'retry_delay': '500ms', 'retry_backoff': 1" },
    { "expires", 20, "'queue_limit': 1" },
    { "sequel", 100, "'queue_limit': 1" },
    { "step", 1500, "'retries': 1, 'retry_delay': '1s'" },
};

static void add_job(World *world, const App *app, const char *name, int64_t takes_ms,
                    const char *fields) {
    database_add_job(world->database, app, name, fields);
    JobFacts *facts = WORLD_NEW(world, JobFacts);
    facts->takes_ms = takes_ms;
    facts->working = world_own(world, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(world->facts, facts);
}

static void add_jobs(World *world, const App *app, int count, const char *fields) {
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("%s-%d", app->name, i);
        add_job(world, app, name, 20, fields);
    }
}

static Worker *add_worker(World *world, WorkerKind kind, const char *name, const App *app,
                          int capacity) {
    Worker *worker = WORLD_NEW(world, Worker);
    *worker = (Worker){ world, kind,     name,
                        app,   capacity, .home = (int)world->workers->len % world->machine_count };
    worker->working =
        world_own(world, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    g_ptr_array_add(world->workers, worker);
    return worker;
}

static void start_worker(World *world, void *data) {
    Worker *worker = data;
    if (worker->is_up) {
        world_after(world, SECOND_MS, start_worker, worker); /* It is still stopping. */
        return;
    }
    worker->last_trouble_at = MAX(worker->last_trouble_at, world->now_at);
    (worker->kind == WORKER_LINKED ? linked_start : stock_start)(worker);
}

static void populate(World *world, int extra_jobs) {
    Database *database = world->database;
    const App *app =
        database_add_app(database, "app", world_chance(world, 0.2) ? "'exclusive': 'handler'" : "");
    add_worker(world, WORKER_JAVA, "http://java:9999/", app, 0);
    add_worker(world, WORKER_GO, "http://go:9999/", app, 0);
    Worker *wide = add_worker(world, WORKER_LINKED, "wide", app, 30);
    wide->body_limit = (size_t)8 * 1024;
    wide->knows_only_home = world_chance(world, 0.5);
    add_worker(world, WORKER_LINKED, "narrow", app, 6)->knows_only_home = world_chance(world, 0.5);
    for (size_t i = 0; i < G_N_ELEMENTS(cast); i++)
        add_job(world, app, cast[i].name, cast[i].takes_ms, cast[i].fields);

    /* A fifth worker takes bursts in some stories, and a steady load if that is asked for. */
    const App *bulk = database_add_app(database, "bulk", "");
    bool has_bursts = world->seed % 5 == 0;
    add_worker(world, has_bursts ? WORKER_JAVA : WORKER_LINKED,
               has_bursts ? "http://bulk:9999/" : "bulk", bulk, 5000);
    if (has_bursts)
        add_jobs(world, bulk, BURST_JOBS, "'cron': '*/20 * * * * ?'");
    else
        add_jobs(world, bulk, extra_jobs, "'every': '250ms', 'overlap': 'allow'");

    const App *canary = database_add_app(database, "canary", "");
    add_worker(world, WORKER_LINKED, "canary", canary, 100)->is_near = true;
    add_job(world, canary, "sings", 10, "'every': '3s', 'overlap': 'allow'");

    for (int i = 0; i < world->machine_count; i++)
        node_start(world, i);
    for (guint i = 0; i < world->workers->len; i++)
        start_worker(world, world->workers->pdata[i]);
    world->last_trouble_at = world->now_at;
}

/* Faults. Each returns how long it lasts. */

static int64_t some_span(World *world) {
    return world_between(world, 50, world_chance(world, 0.4) ? 3 * SECOND_MS : FAULT_MAX_MS);
}

static int some_machine(World *world) {
    return (int)world_between(world, 0, world->machine_count - 1);
}

static Node *some_node(World *world) {
    return world->machines[some_machine(world)].node;
}

static void restart_node(World *world, void *data) {
    const Node *node = data;
    world->last_trouble_at = MAX(world->last_trouble_at, world->now_at);
    if (node->is_dead)
        node_start(world, node->machine);
    else
        world_after(world, SECOND_MS, restart_node, data);
}

static int64_t end_node(World *world) {
    /* Most of the time a node is idle, and then there is little to get wrong. */
    int64_t writes = world->database->firing_count;
    for (int waited_ms = 0; waited_ms < SECOND_MS && writes == world->database->firing_count;
         waited_ms++)
        world_run(world, 1);
    world_run(world, world_between(world, 0, 8));
    Node *node = some_node(world);
    if (!node)
        return 0;
    int64_t for_ms = some_span(world) / 2;
    bool is_killed = world_chance(world, 0.6);
    world_note(world, "%s is %s", node->id, is_killed ? "killed" : "told to stop");
    (is_killed ? node_kill : node_stop)(node);
    world_after(world, for_ms, restart_node, node);
    return for_ms;
}

static int64_t freeze_node(World *world) {
    Node *node = some_node(world);
    int64_t for_ms = some_span(world) / 2;
    if (!node)
        return 0;
    world_note(world, "%s freezes for %" PRId64 " ms", node->id, for_ms);
    node->frozen_until_at = MAX(node->frozen_until_at, world->now_at + for_ms);
    return for_ms;
}

static int64_t lose_store(World *world) {
    int index = some_machine(world);
    Machine *machine = &world->machines[index];
    int64_t for_ms = some_span(world);
    world_note(world, "machine %c loses the store for %" PRId64 " ms", 'a' + index, for_ms);
    machine->store_cut_until_at = world->now_at + for_ms;
    machine->is_store_cut_silent = world->is_shared && world_chance(world, 0.5);
    return for_ms + (machine->is_store_cut_silent ? STORE_DEADLINE_MS : 0);
}

/* A machine loses the store, and its executors reach no other. */
static int64_t isolate_site(World *world) {
    int site = some_machine(world);
    int64_t for_ms = world_between(world, LOST_AFTER_MS, FAULT_MAX_MS);
    world_note(world, "machine %c and its executors are alone for %" PRId64 " ms", 'a' + site,
               for_ms);
    world->machines[site].store_cut_until_at = world->now_at + for_ms;
    for (guint i = 0; i < world->workers->len; i++) {
        Worker *worker = world->workers->pdata[i];
        for (int other = 0; worker->home == site && other < world->machine_count; other++)
            if (other != site)
                worker->mute_until_at[other] = worker->deaf_until_at[other] =
                    world->now_at + for_ms;
    }
    return for_ms + STORE_DEADLINE_MS;
}

static int64_t stop_store(World *world) {
    int64_t for_ms = some_span(world) / 2;
    world_note(world, "the store is down for %" PRId64 " ms", for_ms);
    world->database->down_until_at = world->now_at + for_ms;
    return for_ms;
}

static int64_t stall_store(World *world) {
    Database *database = world->database;
    int64_t for_ms = some_span(world) / 2;
    database->stalled_until_at = world->now_at + for_ms;
    database->stalls_only_commits = world_chance(world, 0.5);
    world_note(world, "%s for %" PRId64 " ms",
               database->stalls_only_commits ? "commits stall" : "the store stalls", for_ms);
    return for_ms;
}

/* The clock never strays further than 45 s, apart from leaps. */
static int64_t step_clock(World *world) {
    int64_t by_ms = world_between(world, -45 * SECOND_MS, 45 * SECOND_MS) - world->stepped_ms;
    world_note(world, "the clock steps by %" PRId64 " ms", by_ms);
    world->stepped_ms += by_ms;
    return ABS(by_ms);
}

static int64_t leap_clock(World *world) {
    world_note(world, "the clock is 40 days ahead for 4 s");
    world->has_leapt = true;
    world->last_trouble_at = MAX(world->last_trouble_at, world->now_at + 4 * SECOND_MS);
    world->stepped_ms += 40 * DAY_MS;
    world_run(world, 4 * SECOND_MS);
    world->stepped_ms -= 40 * DAY_MS;
    return 0;
}

/* As with `serve --agent`: the agent stops and then its node, while a start waits for its commit.
 */
static int64_t stop_with_agent(World *world) {
    Worker *agent = world->workers->pdata[HARMED_WORKERS];
    Node *node = world->machines[0].node;
    if (world->machine_count > 1 || world->last_trouble_at + 5 * SECOND_MS > world->now_at)
        return end_node(world);
    world_note(world, "commits stall, and %s is told to stop with its agent", node->id);
    world->database->stalls_only_commits = true;
    world->database->stalled_until_at = world->now_at + 4500;
    world->last_trouble_at = world->now_at + FAULT_MAX_MS;
    g_autofree char *incarnation = g_strdup_printf("%s-%d", agent->name, agent->life);
    world_run(world, 3200);
    for (linked_stop(agent); agent->is_up;)
        world_run(world, 10);
    for (node_stop(node); !node->is_dead;)
        world_run(world, 10);
    promises_check_stop(world, incarnation);
    node_start(world, 0);
    start_worker(world, agent);
    return 0;
}

static int64_t (*const cluster_faults[])(World *) = {
    end_node,   stop_with_agent, stop_with_agent, freeze_node, lose_store, isolate_site,
    stop_store, stall_store,     stall_store,     step_clock,  leap_clock,
};

static void cut_worker(World *world, Worker *worker, int64_t for_ms) {
    int only = world_chance(world, 0.5) ? some_machine(world) : -1;
    int64_t ways = world_between(world, 1, 3);
    world_note(world, "%s is %s towards machine %c for %" PRId64 " ms", worker->name,
               ways == 1   ? "mute"
               : ways == 2 ? "deaf"
                           : "mute and deaf",
               only < 0 ? '*' : 'a' + only, for_ms);
    for (int i = 0; i < NODES_MAX; i++) {
        if ((only < 0 || i == only) && ways & 1)
            worker->mute_until_at[i] = world->now_at + for_ms;
        if ((only < 0 || i == only) && ways & 2)
            worker->deaf_until_at[i] = world->now_at + for_ms;
    }
}

static void harm_worker(World *world) {
    Worker *worker = world->workers->pdata[world_between(world, 0, HARMED_WORKERS - 1)];
    if (worker->last_trouble_at >= world->now_at || !worker->is_up)
        return;
    int64_t for_ms = some_span(world);
    worker->last_trouble_at = world->now_at + for_ms;
    if (worker->kind != WORKER_LINKED && world_chance(world, 0.4)) {
        world_note(world, "%s is slow for %" PRId64 " ms", worker->name, for_ms);
        worker->slow_until_at = world->now_at + for_ms;
    } else if (world_chance(world, 0.5)) {
        cut_worker(world, worker, for_ms);
    } else {
        bool is_killed = worker->kind != WORKER_LINKED || world_chance(world, 0.4);
        world_note(world, "%s is %s", worker->name, is_killed ? "killed" : "told to stop");
        if (worker->kind == WORKER_LINKED)
            (is_killed ? linked_kill : linked_stop)(worker);
        else
            worker_end_process(worker);
        world_after(world, for_ms, start_worker, worker);
    }
}

/* What people do meanwhile. */

static const Job *some_job(World *world) {
    return database_job(world->database, (int32_t)world_between(world, 1, G_N_ELEMENTS(cast)));
}

static void edit_job(World *world) {
    const Job *job = some_job(world);
    if (job->paused || world_chance(world, 0.4)) {
        world_note(world, "%s is %s", job->name, job->paused ? "resumed" : "paused");
        database_pause_job(world->database, job->id, !job->paused);
    } else {
        database_touch_job(world->database, job->id);
    }
    for (int i = 0; i < world->machine_count; i++)
        if (world->machines[i].node)
            core_read_by(world->machines[i].node->core, 0);
}

static void give(World *world, Command command) {
    Node *node = some_node(world);
    if (node)
        node_command(node, &command);
}

static void trigger(World *world) {
    const Job *job = some_job(world);
    give(world, (Command){ COMMAND_TRIGGER, .job_id = job->id, .partition = job->partition });
}

static const Job *job_named(const World *world, const char *name) {
    int32_t id = 1;
    while (!g_str_equal(database_job(world->database, id)->name, name))
        id++;
    return database_job(world->database, id);
}

/* Applications use a few keys over and over, at any node, and often at the same moment. */
static void trigger_and_cancel_by_key(World *world) {
    const Job *job = world_chance(world, 0.7) ? job_named(world, "expires") : some_job(world);
    for (int i = 0; i < 5; i++) {
        char key[] = { (char)world_between(world, 'a', 'b'),
                       (char)('0' + world->now_at / 20000 % 10), 0 };
        Command command = { COMMAND_TRIGGER, job->id, job->partition, .key = key };
        if (world_chance(world, 0.3))
            command.kind = COMMAND_CANCEL;
        else if (world_chance(world, 0.8))
            command.at_ms = world_clock(world) + world_between(world, -SECOND_MS, DELAY_MAX_MS);
        give(world, command);
        world_run(world, world_chance(world, 0.5) ? 0 : world_between(world, 1, 30));
    }
}

static void delay_many(World *world) {
    const Job *job = job_named(world, "expires");
    int64_t at_ms = world_clock(world) + world_between(world, 0, DELAY_MAX_MS);
    for (int left = world_chance(world, 0.1) ? DELAYED_BURST : 5; left > 0; left--)
        give(world,
             (Command){ COMMAND_TRIGGER, job->id, job->partition, .at_ms = at_ms + left % 3 * 5 });
}

/* Somebody asks twice, at once, for instants that have never run. */
static void backfill_twice(World *world) {
    const Job *job = some_job(world);
    int64_t instants[] = { world->now_at * 3, world->now_at * 3 + 1, world->now_at * 3 + 2 };
    Node *node = some_node(world);
    for (int i = 0; node && i < 2; i++)
        node_command(node,
                     &(Command){ COMMAND_BACKFILL, job->id, job->partition, .instants = instants,
                                 .instant_count = G_N_ELEMENTS(instants) });
}

static void kill_or_retry(World *world) {
    int64_t run_id = job_facts(world, some_job(world)->id)->last_run_id;
    const Run *run = database_run(world->database, run_id);
    if (!run)
        return;
    bool is_retry = run_state_is_final(run->state);
    world_note(world, "somebody %s run %" PRId64, is_retry ? "retries" : "kills", run_id);
    if (is_retry)
        g_hash_table_add(world->retried, id_key(run->firing));
    give(world, (Command){ is_retry ? COMMAND_RETRY : COMMAND_KILL, run->job_id,
                           run_id_partition(run_id), .run_id = run_id });
}

static void mend_workflows(World *world) {
    fan_out_mend(world, job_named(world, "fans"), some_node(world));
}

static void (*const daily_life[])(World *) = { harm_worker,    harm_worker,
                                               edit_job,       trigger,
                                               backfill_twice, kill_or_retry,
                                               kill_or_retry,  trigger_and_cancel_by_key,
                                               delay_many,     mend_workflows };

static void pause_all(World *world, bool paused) {
    for (guint i = 0; i < world->database->jobs->len; i++)
        database_pause_job(world->database, (int32_t)i + 1, paused);
    for (int i = 0; i < world->machine_count; i++)
        if (world->machines[i].node)
            core_read_by(world->machines[i].node->core, 0);
}

static bool is_at_rest(const World *world) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, world->database->open_rows);
    for (void *row; g_hash_table_iter_next(&iterator, NULL, &row);)
        if (!((const Row *)row)->run.count)
            return false;
    return true;
}

void storm_weather(World *world, int extra_jobs) {
    world->machine_count = 1 + (int)(world->seed % NODES_MAX);
    world->is_shared = world->machine_count > 1 || world->seed % 2;
    world->is_rough = true;
    populate(world, extra_jobs);
    double fault_rate = world->seed % 4 * 0.07; /* Some storms spare the nodes, to try promise 5. */
    for (int64_t until_at = world->now_at + STORM_MS; world->now_at < until_at;) {
        world_run(world, world_between(world, 0, 4 * SECOND_MS));
        if (world_chance(world, fault_rate)) {
            int64_t for_ms =
                cluster_faults[world_between(world, 0, G_N_ELEMENTS(cluster_faults) - 1)](world);
            world->last_trouble_at = MAX(world->last_trouble_at, world->now_at + for_ms);
        } else {
            daily_life[world_between(world, 0, G_N_ELEMENTS(daily_life) - 1)](world);
        }
    }
    world_note(world, "the faults stop");
    world->is_rough = false;
    pause_all(world, false);
    world_run(world, SETTLING_MS);
    int64_t settled_at = world->now_at;
    world_run(world, WATCHED_MS);
    promises_check_progress(world, settled_at);

    int64_t paused_ms = world_clock(world);
    pause_all(world, true);
    int64_t until_at = world->now_at + WINDING_DOWN_MAX_MS;
    for (int quiet_s = 0; quiet_s < 3 && world->now_at < until_at; world_run(world, SECOND_MS))
        quiet_s = is_at_rest(world) ? quiet_s + 1 : 0;
    promises_check_at_rest(world, paused_ms);
}
