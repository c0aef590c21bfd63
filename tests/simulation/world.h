/* world.h: nodes and executors in virtual time, from one seed.
 *
 * Every decision is made by shipped code: the cluster's core with its engine, the roster's members,
 * the send queues, the inboxes, and the SDK's end of the link. Only what surrounds them is played
 * here: threads, the database, the network, and XXL-JOB's executors. */
#pragma once
#include <inttypes.h>

#include "cluster/core/core.h"
#include "dispatch/link/inboxes.h"
#include "dispatch/stock/send_queues.h"
#include "schedule/duration.h"

#define WORLD_START_MS INT64_C(1798761600000) /* 2027-01-01T00:00:00Z */
#define NEVER_MS INT64_MAX

enum {
    NODES_MAX = 3,
    LEASE_MS = 1500,
    LOST_AFTER_MS = 12000, /* Of every app. */
    STOCK_EXPIRY_MS = 30000,
};

typedef struct World World;
typedef struct Node Node;
typedef struct Worker Worker;
typedef struct Attempt Attempt;
typedef struct Database Database;

/* Times that end in _at are virtual milliseconds, and are also every process's monotonic clock. */

/* One machine's place in the cluster. Its faults outlast its processes. */
typedef struct {
    Node *node;                 /* NULL while no process runs. */
    int64_t store_cut_until_at; /* It cannot reach the database. */
    bool is_store_cut_silent;   /* Its statements then hang, instead of being refused. */
} Machine;

/* One `belfry serve` process. It stays allocated after its end. */
struct Node {
    World *world;
    int machine;
    char *id;
    bool is_dead, is_acting, is_stopping, is_port_closed;
    int64_t frozen_until_at;
    Clock clock;
    Core *core;
    Members *members;
    Inboxes *inboxes;
    SendQueues *queues;
    int64_t turn_at, inboxes_at, queues_at; /* When each is next woken. */

    Cycle *cycle;
    NodeLease lease;
    int64_t round_at; /* NEVER_MS during a round. */
    bool is_hurried;
    GError *cycle_error, *lease_error;
    struct {
        int step;
        RosterTime began;
    } share;

    GPtrArray *requests; /* Of Request: those that it has not answered. */
    GPtrArray *calls;    /* Of Attempt: its calls of `http` jobs. */
    /* When it sent each run with a timeout, by id, of those that it has made since a takeover. */
    GHashTable *sent_at;
    int64_t first_run_id;
    GHashTable *delivered;      /* The keys of mail that it has given to polls since then. */
    unsigned unanswered_starts; /* To stock executors. */
};

typedef enum {
    WORKER_JAVA, /* Resends results; reports a killed run as failed. */
    WORKER_GO,   /* Refuses a second run of a job; sends a result once; a killed run "succeeds". */
    WORKER_LINKED,
} WorkerKind;

/* An executor, over all of its processes. */
struct Worker {
    World *world;
    WorkerKind kind;
    const char *name;
    const App *app;
    int capacity;
    int home;             /* The machine that it calls first. */
    bool knows_only_home; /* As the agent of `serve --agent`. */
    bool is_up;
    int life;               /* Rises when its process ends. */
    uint64_t drained_lives; /* Bit n, modulo 64: it was told to stop in life n. */

    /* The network between it and each machine. */
    int64_t mute_until_at[NODES_MAX]; /* What it sends is lost. */
    int64_t deaf_until_at[NODES_MAX]; /* What is sent to it is lost. */
    int64_t slow_until_at;            /* Its answers take 100 ms. */
    size_t body_limit;                /* Its proxy answers a larger request with 413; 0 for none. */
    bool is_near;                     /* No message is lost or late by chance. */
    int64_t last_trouble_at;          /* The end of its last fault. */

    GHashTable *working; /* Of Attempt, by run id. */
    void *process;       /* For linked.c. */
};

/* What really became of a run on an executor. */
struct Attempt {
    int64_t id, firing;
    int32_t job_id, shard;
    Worker *worker; /* NULL for the call of an `http` job, which `caller` makes. */
    Node *caller;
    int life;
    int64_t began_at, ended_at; /* The latter is 0 while it works. */
    RunState reported;
    bool is_acknowledged; /* A node has answered its result with a success. */
    void (*finished)(Attempt *attempt);
};

/* What is known of a job beside its definition. */
typedef struct {
    int64_t takes_ms;
    GPtrArray *working; /* Of Attempt. */
    int64_t last_run_id;
    int64_t last_scheduled_at; /* When a run of its schedule last began. */
    int64_t last_ended_at;
} JobFacts;

struct World {
    uint32_t seed;
    GRand *random;
    int64_t now_at;
    int64_t stepped_ms; /* How far the database's clock is off. */
    bool has_leapt;
    GArray *agenda;
    uint64_t agenda_serial;
    GArray *owned;
    bool is_rough;           /* Messages are lost and late by chance, and runs fail. */
    int64_t last_trouble_at; /* The end of the last fault of a node, the store or the clock. */
    GPtrArray *history;      /* Of char *. */
    GPtrArray *violations;   /* Of char *. */
    int64_t violating_run;   /* The run that the first violation names; else 0. */
    guint violated_in;       /* The length of the history then. */

    bool is_shared; /* Otherwise one node has its store to itself. */
    int machine_count;
    Machine machines[NODES_MAX];
    int node_serial;
    Database *database;
    GPtrArray *workers;
    GPtrArray *facts;          /* Of JobFacts, at the job's id - 1. */
    GHashTable *attempts;      /* By run id. */
    GHashTable *retried;       /* The firings that somebody has asked to retry. */
    GHashTable *backfilled;    /* The jobs and instants that backfills have fired. */
    GHashTable *skipped;       /* The workflows' firings of which somebody has skipped a step. */
    GHashTable *settled_items; /* The items of `for_each` that must not run again. */
    GArray *answered;          /* Of int64_t: runs that the reply to a command has named. */
};

/* world.c */

World *world_new(uint32_t seed);
void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

/* Returns `data`, which is released with the world. */
void *world_own(World *world, void *data, GDestroyNotify release);
#define WORLD_NEW(world, Type) ((Type *)world_own(world, g_new0(Type, 1), g_free))

typedef void Happening(World *world, void *data);
void world_after(World *world, int64_t delay_ms, Happening *happen, void *data);
/* On the node's own threads: it waits while the node is frozen, and never happens if it has died.
 */
void node_after(Node *node, int64_t delay_ms, Happening *happen, void *data);
void world_run(World *world, int64_t for_ms);

int64_t world_clock(const World *world);             /* The database's. */
bool world_chance(World *world, double probability); /* Never, once the world is not rough. */
int64_t world_between(World *world, int64_t low, int64_t high);

void world_note(World *world, const char *format, ...) G_GNUC_PRINTF(2, 3); /* For the history. */
/* The text begins with what is broken: a promise's number, "twins", "data", "liveness" or
 * "store". */
void world_violate(World *world, int64_t run_id, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline void *id_key(int64_t id) {
    return GSIZE_TO_POINTER(id); // NOLINT(performance-no-int-to-ptr)
}

static inline JobFacts *job_facts(const World *world, int32_t job_id) {
    return world->facts->pdata[job_id - 1];
}

/* node.c */

void node_start(World *world, int machine); /* Does nothing while one runs there. */
void node_kill(Node *node);
void node_stop(Node *node); /* In order. */
void node_act(Node *node);  /* After any input to the node's cores. */
void node_command(Node *node, const Command *command);

static inline int64_t node_now_us(const Node *node) {
    return node->world->now_at * 1000;
}

static inline RosterTime node_time(const Node *node) {
    return (RosterTime){ (node_now_us(node) + node->clock.offset_us) / 1000, node->world->now_at };
}

/* threads.c: a node's writer and renewer. */

void writer_perform(Node *node, Cycle *cycle);
void renewer_begin(Node *node);
void renewer_hurry(Node *node);
void renewer_end(Node *node);

/* network.c */

typedef struct Request Request;

/* On the executor, unless its process has ended. `status` is 0 if no reply came in time. */
typedef void Answered(Request *request, int status, const char *body);

struct Request {
    /* The sender sets these. */
    void (*serve)(Node *node, Request *request); /* On the node. It leads to one request_reply. */
    Answered *answered;
    char *body; /* Taken over; may be NULL. */
    void *data;
    int64_t timeout_ms;

    Worker *worker;
    int life, machine;
    Node *node;
    bool is_parked;  /* In the node's inboxes, which then hear of a hang-up. */
    GArray *run_ids; /* Of int64_t: the results of a report, until they are stored. */
    bool is_replied, is_over;
    int status;
    char *reply;
};

void request_send(Worker *worker, int machine, Request request);
void request_reply(Request *request, int status, char *body); /* Takes over the body. */
void requests_reset(Node *node);                              /* Its connections have ended. */
/* How long a message takes, or NEVER_MS if it is lost. */
int64_t network_to_node(Worker *worker, int machine);
int64_t network_to_worker(Worker *worker, int machine);

/* attempts.c */

/* `finished` is called when the work ends by itself, with `reported` set. */
Attempt *attempt_begin(World *world, Worker *worker, int64_t run_id, void (*finished)(Attempt *));
void attempt_end(World *world, Attempt *attempt, RunState reported); /* Stops the work. */
void worker_end_process(Worker *worker);                             /* And all its work. */

static inline Attempt *attempt_of(const World *world, int64_t run_id) {
    return g_hash_table_lookup(world->attempts, id_key(run_id));
}

/* stock.c */

void stock_start(Worker *worker);
void stock_call(Node *node, StockCall *call);

/* linked.c */

void linked_start(Worker *worker);
void linked_kill(Worker *worker);
void linked_stop(Worker *worker); /* In order. Clears `is_up` when its process has ended. */

/* promises.c */

void promises_check_change(World *world, const RunChange *change); /* Before it is applied. */
void promises_check_attempt(World *world, const Attempt *attempt);
void promises_check_effect(Node *node, const Effect *effect);
void promises_check_stop(World *world,
                         const char *incarnation); /* It and all nodes have stopped. */
void promises_check_progress(World *world, int64_t since_at);
void promises_check_at_rest(World *world, int64_t until_ms); /* Schedules were paused then. */

/* fan_out.c */

#define FAN_OUT_MAX_PARALLEL 2

json_t *fan_out_outputs(const World *world, const Attempt *attempt); /* The caller's, or NULL. */
void fan_out_check_start(World *world, const Run *run);
/* Retries each of its runs that has failed, or skips its items. `node` may be NULL. */
void fan_out_mend(World *world, const Job *workflow, Node *node);

/* storm.c */

void storm_weather(World *world, int extra_jobs);
