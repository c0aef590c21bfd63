/* live.h: what the engine keeps in memory. Only the engine's own files include it.
 *
 * A firing waits for its job's turn (firings.c). Each of its runs is then bound to an executor,
 * takes that executor's slots and waits for room there (placement.c), is sent and watched
 * (running.c), and ends (runs.c). Whatever waits stands in a line that its cause wakes, so no event
 * looks through the rest. Nothing is freed before the next batch is taken (output.c), so a pointer
 * stays good throughout a call.
 *
 * Fields named *_at are in steady time, which clock steps do not move; NEVER means unset. */
#pragma once
#include "engine/engine.h"
#include "engine/timers.h"
#include "schedule/duration.h"

/* After a takeover or a hold, news of executors and results may take this long to come in. */
#define SETTLE_MS (5 * SECOND_MS)

typedef struct Firing Firing;
typedef struct LiveRun LiveRun;
typedef struct Slot Slot;
typedef struct Watch Watch;
typedef struct LiveApp LiveApp;

/* A JSON object that is stored as text, and written out only when that text is wanted. */
typedef struct {
    json_t *json; /* NULL while it is empty. */
    bool changed;
} Detail;

typedef enum {
    PRESENCE_LISTED,
    PRESENCE_UNLISTED, /* It left, or only a run has named it so far. */
    PRESENCE_GONE,
} Presence;

/* How much may be sent to an executor before it answers. See windows.h. */
typedef struct {
    int32_t starts, calls; /* Unanswered. */
    int32_t size;          /* Bounds the starts. */
    int32_t answers[2];    /* In the tick `answered_in`, and in the one before. */
    int64_t answered_in;
    int32_t ration; /* Bounds both, while `widening` is set. */
    Timer widening;
} Window;

typedef struct {
    LiveApp *app;
    GRefString *key;
    Executor *executor; /* NULL for a caller, which stands for this node in calls to one host. */
    Presence presence;
    bool is_dead;         /* Its process is known to have ended. */
    bool refuses_scripts; /* A stock one has said so, since it last started. */
    GHashTable *handlers; /* Those it announced, as a set. */
    uint32_t *points;     /* On the hash ring, once a route has wanted them. */

    GQueue runs;      /* Bound to it, or sent and not yet over. */
    GPtrArray *pools; /* That it belongs to. */
    int32_t running;
    Window window;
    int64_t cpu_millis, memory_bytes; /* Reserved by running runs. */

    bool failing;        /* Our last call to it failed. */
    GRefString *failure; /* How. */
    Timer rest;          /* While it is set, the executor gets nothing new. */
    int64_t rest_ms;
    bool freed; /* It is in the engine's `freed`. */
} LiveExecutor;

/* Executors that some jobs can run on, and the runs that wait for room on any of them. */
typedef struct {
    GBytes *key;
    GPtrArray *executors; /* In the order of the routes. */
    int64_t cpu_millis, memory_bytes;
    bool is_for_calls;
    uint64_t signature; /* Of its executors. */
    GQueue line;
} Pool;

struct LiveApp {
    int32_t id;
    App *app;              /* NULL until it is defined. */
    GHashTable *executors; /* By key; the unlisted ones too. */
    GPtrArray *listed;     /* In the order of the routes. */
    GPtrArray *pools;      /* Dropped whenever the executors change. */
    GHashTable *pools_by_key;
    uint32_t generation; /* Of the pools. */
    bool has_jobs;       /* Or has had. */
    bool may_reshard;    /* It is in the engine's `resharding`. */
};

typedef struct {
    Job *job;               /* NULL once it is removed; this stays until its firings have ended. */
    GRefString *unreadable; /* Why it must not run, or NULL: see readable.h. */
    LiveApp *app;
    JobState state;
    Detail detail;
    Timer timer;
    GQueue active, queue; /* Of Firing: those with a turn, and those that wait for one. */
    int32_t firings;      /* In memory. */
    int32_t waiting_scheduled, waiting_other; /* Firings of which no run has started. */
    Firing *stretch;                          /* The skipped or missed record that can grow. */
    Pool *pool;                               /* Good while its generation is the app's. */
    uint32_t generation;
    uint32_t rotation; /* Round robin's. */
    GHashTable *uses;  /* LFU's or LRU's. */
    Watch *watch;
    int64_t unreachable_at; /* Since when no call to its URL has got through, or NEVER. */
    int64_t backfilled_at;  /* When a backfill's firing last ended. */
    bool changed;
    bool replanned;   /* Its next instant is not the stored one. */
    bool catching_up; /* On late instants, one at a time. */
    bool is_ahead;    /* Of the clock, and waits for its records to be recalled. */
} LiveJob;

struct Firing {
    LiveJob *job;
    LiveRun *first, *last;
    GList link;
    GQueue *list; /* The job's `active` or `queue`, or NULL. */
    int32_t open; /* Runs that are not over. */
    int32_t busy; /* Those of them that keep the job from its next firing. */
    int64_t created_ms, created_at;
    uint64_t signature; /* Of the pool that it was spread over; 0 if that is not known. */
    RunState outcome;   /* With which it last ended; pending if it never has. */
    bool waiting;       /* Counted in the job's waiting_*. */
    bool spread;        /* It has a run for each shard. */
    bool slow;
    bool ended, retiring; /* It belongs in history; it is in the engine's `retiring`. */
};

typedef enum {
    PHASE_QUEUED,   /* Its firing waits for a turn. */
    PHASE_DELAYED,  /* Until act_at, and until the attempt before it is over. */
    PHASE_PLACING,  /* Ready to be placed, or in line for a slot. */
    PHASE_POOLED,   /* In line for an executor, or for room on one. */
    PHASE_ASKING,   /* Its route is probing an executor. */
    PHASE_RUNNING,  /* Sent. */
    PHASE_IDLE,     /* Its executor no longer works on it, but a result may be on its way. */
    PHASE_STOPPING, /* Killed or timed out, but its executor may not know yet. */
    PHASE_OVER,
} Phase;

typedef enum {
    SLOT_TURN,    /* Overlap on one executor, or of one shard. */
    SLOT_JOB,     /* A stock executor gets one run of a job at a time, */
    SLOT_HANDLER, /* and with `exclusive: handler` one of a handler. */
    SLOT_KIND_COUNT,
} SlotKind;

struct LiveRun {
    Run run;
    Detail detail;
    Firing *firing;
    LiveRun *next;             /* In its firing. */
    LiveRun *previous, *retry; /* Attempts at its shard. */
    Phase phase;

    GList line_link;
    GQueue *line;
    GList executor_link;
    LiveExecutor *executor;
    GRefString *preferred; /* The key of the executor that its shard was given to. */
    Slot *slots[SLOT_KIND_COUNT];
    int64_t cpu_millis, memory_bytes; /* Reserved on its executor. */

    Timer timer;
    int64_t act_at; /* When its phase has something to do. */
    int64_t lost_at, timeout_at, slow_at;
    int64_t started_at;
    int64_t starved_at; /* Since when no executor could be had. */
    int64_t probe;      /* The serial of the probe that is out, or 0. */
    guint asked;        /* How far down the pool its route has probed. */

    bool found_busy;         /* On the way down. */
    bool is_call;            /* Of an `http` job. */
    bool occupies;           /* Counted in its executor's `running`. */
    bool unanswered;         /* Counted in its executor's window. */
    bool unsent;             /* Running, but its start still waits for the commit. */
    bool stops_when_cut_off; /* By every offer of it that a linked executor may have taken. */
    bool may_live_on;        /* It has ended here, but perhaps not on its executor. */
    bool accepted, offered_again, kill_sent, told_to_reshard;

    bool changed;
    RunPlace was_place;
    RunState was_state;
    int64_t was_count, was_ended_ms;
};

typedef struct {
    GQueue parked;       /* Of LiveRun: to be placed when the hold ends. */
    GArray *parked_jobs; /* Of int32_t: their timers came during the hold. */
    int64_t settled_at;
} LivePartition;

struct Engine {
    int64_t now_ms;
    int64_t steady, stepped_ms; /* now_ms is their sum. */
    bool has_told_of_step;
    GRand *random;
    int64_t tick, serial;

    int64_t revision;
    GHashTable *calendars, *targets; /* As in Definitions. */
    GHashTable *apps, *jobs, *runs;  /* By id. */
    GHashTable *slots;
    PartitionSet owned, held;
    LivePartition partitions[PARTITION_COUNT];
    int64_t run_counts[RUN_STATE_COUNT]; /* Of those in memory. */

    Timers *instants, *spans; /* By the wall clock; in steady time. */
    GQueue ready;             /* Of LiveRun: to be placed. */
    GQueue freed;             /* Of LiveExecutor: it may have room for runs that wait. */
    GQueue resharding;        /* Of LiveApp. */
    GPtrArray *candidates;    /* Scratch space for routes. */

    Batch *batch; /* Being filled, but for its runs and states, which come from the next two. */
    GPtrArray *changed_runs, *changed_jobs;
    GArray *effects;
    PartitionSet untaken, uncommitted; /* With output in this batch; in the one that is out. */
    int64_t taken_at;                  /* When that one was taken. */
    GPtrArray *retiring;               /* Of Firing. */
    GPtrArray *unlisted;               /* Of LiveExecutor, callers too: forgotten once unused. */

    GQueue recalling;       /* Of Request, in the order of their recalls. */
    GQueue early_mail;      /* Of Request: it names a job that is not yet defined here. */
    GHashTable *known_mail; /* Keys, from arrival to commit. */
};

static inline int partition_of(const LiveRun *run) {
    return run_id_partition(run->run.id);
}

static inline bool is_held(const Engine *engine, int partition) {
    return partition_in(engine->held, partition);
}

/* As now defined; NULL if it has been removed. */
static inline Job *job_of(const LiveRun *run) {
    return run->firing->job->job;
}

static inline Calendar *calendar_of(const Engine *engine, const Job *job) {
    return job->calendar && engine->calendars
               ? g_hash_table_lookup(engine->calendars, job->calendar)
               : NULL;
}

static inline bool calls_full_url(const Job *job) {
    return job->http && job->http->url[0] != '/';
}

static inline bool is_linked(const LiveExecutor *executor) {
    return executor && executor->executor && executor->executor->kind == EXECUTOR_LINKED;
}

/* Takes the reference to `text`, which may be NULL. */
static inline void text_replace(GRefString **field, GRefString *text) {
    if (*field)
        g_ref_string_release(*field);
    *field = text;
}

static inline GRefString *text_share(GRefString *text) {
    return text ? g_ref_string_acquire(text) : NULL;
}

static inline GRefString *text_new(const char *text) {
    return text ? g_ref_string_new(text) : NULL;
}
