/* world.h: a cluster in simulated time. The engines are real; the store, the network, the executors
 * and all that a node does around its engine are played here, from one seed. */
#pragma once
#include "engine/engine.h"
#include "schedule/duration.h"

#define WORLD_START_MS INT64_C(1798761600000) /* 2027-01-01T00:00:00Z, a Friday */
#define NODES_MAX 3

typedef struct World World;

/* Ways in which the world can be made to break each promise, to show that the checks notice. */
typedef enum {
    FLAW_NONE,
    FLAW_NO_FENCE,          /* 1: a node that has lost a partition still commits. */
    FLAW_RESEND_IN_DOUBT,   /* 2: a send that timed out is reported as never having left. */
    FLAW_BUSY_READ_AS_IDLE, /* 3 */
    FLAW_EARLY_ACK,         /* 4: a result is acknowledged before its commit. */
    FLAW_BLOCKING_SEND,     /* 5: a node waits for a hanging executor. */
} Flaw;

typedef enum {
    FAKE_JAVA, /* Resends results; reports a killed run as failed. */
    FAKE_GO, /* Refuses a second run of a job; sends a result once; calls a killed run a success. */
    FAKE_LINKED,
} FakeKind;

typedef enum {
    HEALTH_WELL,
    HEALTH_DOWN,    /* No process. */
    HEALTH_HANGING, /* It works on, but nothing gets through either way. */
} Health;

typedef struct {
    World *world;
    FakeKind kind;
    Executor *executor; /* As it was last announced. */
    Health health;
    bool listed;
    bool is_near;       /* Nothing on the way to it is lost or late. */
    int life;           /* Rises when its process ends. */
    int spell;          /* Rises when its health changes. */
    GPtrArray *working; /* Of Start. */
    GHashTable *offers; /* Linked: run id to the highest offer refused, or -1 once taken. */
    bool refuses_scripts;
    int kills, reshards, probes;
} Fake;

/* A run as an executor saw it. Times are the world's `elapsed_ms`. */
typedef struct {
    Run run;
    Fake *fake;
    struct Node *caller;          /* Of an `http` job, in place of a report from the fake. */
    int life;                     /* Of the caller, or else of the fake. */
    int64_t started_ms, ended_ms; /* The latter is 0 while it works. */
    RunState truth, reported;
    bool acknowledged;
    bool continues;   /* When its executor is cut off. */
    bool was_cut_off; /* Its executor could not be heard at some time since it started. */
} Start;

/* How a job's runs go. */
typedef struct {
    int64_t takes_ms;
    int failures, lost_results; /* The first so many. */
    int failing_shard;          /* From 1: only that shard uses up `failures`. */
    const char *outputs; /* Of a success: a JSON object, in which placeholders are expanded. */
} Behaviour;

typedef struct Node {
    World *world;
    Engine *engine; /* NULL while it is down. */
    int life;
    PartitionSet owned, leaving;
    int64_t epochs[PARTITION_COUNT];
    int64_t frozen_until_ms, wake_ms;
    bool store_is_away;
    GPtrArray *fed; /* Of Delivery: given to the engine, and not yet in a batch. */
    bool committing;
} Node;

typedef struct {
    Run run;
    RunPlace place;
} Row;

struct World {
    GRand *random;
    int64_t elapsed_ms, stepped_ms;
    GSequence *agenda;
    uint64_t agenda_serial;
    Flaw flaw;
    bool is_rough;          /* Messages are lost, late and doubled, and runs go as they please. */
    int64_t upset_until_ms; /* Nodes or the store may have been in trouble until then. */
    GPtrArray *violations;  /* Of char *. */

    Node nodes[NODES_MAX];
    int node_count;
    GPtrArray *fakes;
    GPtrArray *starts;      /* In order. */
    GHashTable *start_ids;  /* Run id to Start. */
    GHashTable *behaviours; /* By job id. */
    GArray *replies;        /* Of Effect. */

    /* The store. */
    bool store_is_down;
    int64_t stalled_until_ms; /* Commits wait until then, with no error. */
    int64_t revision, high_tick, mail_key;
    int64_t epochs[PARTITION_COUNT];
    GPtrArray *apps, *jobs; /* At id - 1; NULL for a removed job. */
    GHashTable *calendars;
    GHashTable *rows, *open_rows, *states;
    GHashTable *firings; /* Id to a GPtrArray of its rows. */
    GArray *mail, *notices;
    GQueue deliveries; /* Events in the mailbox. */
    int64_t run_writes, state_writes;
};

/* world.c. JSON is written with single quotes. The app "app" has id 1. */
World *world_new(uint32_t seed, int node_count);
void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

int64_t world_clock(const World *world);
void world_run(World *world, int64_t for_ms);
void world_step_clock(World *world, int64_t by_ms);
bool world_chance(World *world, double probability);
int64_t world_between(World *world, int64_t low, int64_t high);
int64_t world_latency(World *world);
void world_violate(World *world, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `release`, which may be NULL, is called for `data` afterwards. */
typedef void Happening(World *world, void *data);
void world_after(World *world, int64_t delay_ms, Happening *happen, void *data,
                 GDestroyNotify release);

/* definitions.c. Putting a name again edits it; a job keeps its schedule's age unless its `every`,
 * `cron` or `fixed_delay` changes. A job is of "app" and has the handler "work" unless it says. */
int32_t put_app(World *world, const char *name, const char *json);
int32_t put_job(World *world, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
int32_t put_jobs(World *world, int count, const char *json); /* crowd-0 and on. The first id. */
void put_calendar(World *world, const char *name, const CalendarSpec *spec);
void remove_job(World *world, int32_t job_id);
void pause_job(World *world, int32_t job_id, int64_t at_ms); /* 0: now. */
void resume_job(World *world, int32_t job_id, int64_t at_ms);
Job *job_by_id(const World *world, int32_t job_id);
Behaviour *behaviour_of(World *world, int32_t job_id);
Definitions *definitions_for_new_node(const World *world);

/* store.c */
void store_open(World *world);
void store_close(World *world);
void store_apply(World *world, const Batch *batch);
GArray *store_recalled(const World *world, const Batch *batch);
Takeover *store_takeover(const World *world, PartitionSet partitions);
const Run *stored_run(const World *world, int64_t run_id);
const JobState *stored_state(const World *world, int32_t job_id);
GPtrArray *stored_runs(const World *world, int32_t job_id); /* Of Run, by id; job 0 for all. */

/* node.c */
void node_start(Node *node);
void node_crash(Node *node);
void node_freeze(Node *node, int64_t for_ms);
void node_hand_over(Node *node, PartitionSet partitions);
void node_pump(Node *node);
void nodes_take_orphans(World *world, void *unused);
void nodes_pump(World *world);

/* Brings an event to its run's owner, by way of `via` or else any node. `start` is told when its
 * result has been acknowledged. */
void nodes_deliver(World *world, Node *via, const Event *event, Start *start);

/* Returns the reply, which the world owns, or NULL if none came within a second. */
const Effect *nodes_command(World *world, Command command);

/* fakes.c */
Fake *fake_add(World *world, FakeKind kind, const char *name);
Fake *fake_new(World *world, FakeKind kind, const char *name); /* To be changed, then announced. */
void fake_free(void *fake);
void fake_announce(Fake *fake);
void fake_depart(Fake *fake, Departure why);
void fake_drain(Fake *fake);
void fake_set_quiet(Fake *fake, bool quiet);
void fake_kill(Fake *fake); /* Its process; it is listed until its heartbeats expire. */
void fake_hang(Fake *fake);
void fake_recover(Fake *fake); /* From either. */
void fakes_perform(Node *node, const Effect *effect);

/* promises.c. Each adds to the world's violations, with the promise's number first. */
void promises_check_change(World *world, const Row *before, const RunChange *change);
void promises_check_start(World *world, const Start *start);
void promises_check_instants(World *world, int32_t job_id);
void promises_check_all_instants(World *world, bool with_misfire_all);
void promises_check_at_rest(World *world);
