/* state.h: what the engine keeps in memory. Only the engine's own files include it.
 *
 * A LiveRun, LiveJob, LiveApp or LiveExecutor is the model's value plus what the engine knows about
 * it. Whatever waits stands in a line that its cause wakes, so no event searches through the rest.
 * Nothing is freed before the next batch is taken, so a pointer stays good throughout a call.
 *
 * Fields named *_ms are spans or wall-clock times. Those named *_at are in steady time, which clock
 * steps do not move; NEVER means unset. */
#pragma once
#include "engine/engine.h"
#include "engine/state/timers.h"
#include "schedule/duration.h"

/* After a takeover or a hold, news of executors and results may take this long to come in. */
#define SETTLE_MS (5 * SECOND_MS)

typedef struct Firing Firing;
typedef struct LiveRun LiveRun;
typedef struct Slot Slot;
typedef struct NoticeState NoticeState;
typedef struct Residence Residence;
typedef struct LiveApp LiveApp;

/* What a Span lives in. entry/engine.c says what each does when it comes due. */
typedef enum {
    SPAN_RUN,
    SPAN_EXECUTOR_REST,
    SPAN_WINDOW_WIDENING,
    SPAN_JOB_SILENCE,
    SPAN_RESIDENCE,
} SpanKind;

/* A timer in steady time. */
typedef struct {
    Timer timer;
    SpanKind kind;
} Span;

/* A JSON object that is stored as text, and written out only when that text is wanted. */
typedef struct {
    json_t *json; /* NULL while it is empty. */
    bool changed;
} Detail;

typedef enum {
    EXECUTOR_LISTED,   /* The roster has the executor, so it may be given runs. */
    EXECUTOR_UNLISTED, /* The executor left, or only a stored run has named it so far. */
    EXECUTOR_GONE,     /* Its heartbeats expired, or it is dead. */
} Listing;

/* How much may be sent to an executor before it answers. See place/windows.h. */
typedef struct {
    int32_t starts, calls; /* Unanswered. */
    int32_t size;          /* Bounds the starts. */
    int32_t answers[2];    /* In the tick `answered_in`, and in the one before. */
    int64_t answered_in;
    int32_t ration; /* Bounds starts and calls together while descriptors are short, */
    Span widening;  /* which is for as long as this is set. */
} Window;

typedef struct {
    LiveApp *app;
    GRefString *key;
    Executor *executor; /* NULL for a caller, which stands for this node in calls to one host. */
    Listing presence;
    bool is_dead;         /* Its process is known to have ended. */
    bool refuses_scripts; /* A stock executor has refused one since it last started. */
    GHashTable *handlers; /* Those it announced, as a set. */
    uint32_t *points;     /* On the hash ring, once a route has wanted them. */

    GQueue runs;      /* Of LiveRun: bound to it, whether sent or not. */
    GPtrArray *pools; /* Of Pool: those that it belongs to. */
    int32_t running;
    Window window;
    int64_t cpu_millis, memory_bytes; /* Reserved by running runs. */

    bool failing;        /* Our last call to it failed. */
    GRefString *failure; /* That call's error. */
    Span rest;           /* While it is set, the executor gets nothing new. */
    int64_t rest_ms;
    bool freed; /* It is in the engine's `freed`. */
} LiveExecutor;

/* Deferred jobs wait in one line for each rank. Rank 0 is served first: see time/overload.c. */
#define RANK_COUNT 7

/* Executors that some jobs can run on, and the runs that wait for room on any of them. */
typedef struct {
    GBytes *key;
    GPtrArray *executors; /* In the order of the routes. */
    int64_t cpu_millis, memory_bytes;
    bool is_for_calls;
    uint64_t signature; /* Differs whenever the set of executors does. */
    GQueue line;        /* Of LiveRun. */

    GQueue deferred[RANK_COUNT]; /* Of LiveJob: see backlog.h. */
    GList deferring_link; /* In the engine's `deferring`. Its data is NULL while no job is deferred.
                           */
    bool is_overloaded;   /* Lasts until no job is deferred. */
} Pool;

struct LiveApp {
    int32_t id;
    App *app;              /* NULL until it is defined. */
    GHashTable *executors; /* By key; the unlisted ones too. */
    GPtrArray *listed;     /* In the order of the routes. */
    GPtrArray *pools;      /* Dropped whenever the executors change. */
    GHashTable *pools_by_key;
    uint32_t generation; /* Rises when the pools are dropped. */
    int32_t backlog;     /* Its part of the engine's. */
    bool has_jobs;       /* Now or earlier. */
    bool may_reshard;    /* It is in the engine's `resharding`. */
};

/* What a job needs only around its firings, or while something about it is unusual. Most of a
 * million jobs just wait for their next instant, and share one that is empty: see activity.h. */
typedef struct {
    GQueue active, queue; /* Of Firing: those with the turn, and those that wait for it. */
    int32_t firings;      /* How many are in memory. */
    int32_t waiting_scheduled, waiting_other; /* Firings of which no run has started. */
    uint32_t generation;
    bool pool_lacks_quiet; /* An executor is left out of `pool` only because it is quiet. */
    Pool *pool;            /* Valid while `generation` equals the app's. */
    Firing *open_record;   /* The `skipped` or `missed` record that can still grow. */
    GList *deferred;       /* Its link in one of its pool's `deferred`, or NULL. */
    uint8_t rank, deferred_instants, backlog; /* See backlog.h. */
    int64_t queued_again; /* The id of the firing that a retry last put into `queue`. */
    GHashTable *uses;     /* Executor's key to its mark, for lfu and lru. */
    NoticeState *notices;
    Residence *residence;   /* Of a resident job. */
    GRefString *unreadable; /* Why the job must not run, or NULL: see entry/jobs.c. */
    int64_t unreachable_at; /* Since when no call to its URL has got through, or NEVER. */
    int64_t backfilled_at;  /* When a backfill's firing last ended. */
} JobActivity;

typedef struct {
    Job *job; /* NULL once it is removed; the LiveJob stays until its firings have ended. */
    LiveApp *app;
    const JobActivity *activity; /* Never NULL. To change it, use activity_of. */
    JobState state;
    Detail detail;
    Timer timer;       /* In the engine's `instants`. */
    uint32_t rotation; /* Counts the picks of round-robin and least-load. */
    bool changed;      /* It is in the engine's `changed_jobs`. */
    bool replanned;    /* Its next instant is not the stored one. */
    bool catching_up;  /* `misfire: all` is running its late instants, one at a time. */
    bool is_ahead;     /* Its cursor is ahead of the clock: see time/rewind.h. */
} LiveJob;

struct Firing {
    LiveJob *job;
    LiveRun *first, *last;
    GList link;
    GQueue *list;    /* The job's `active` or `queue`, or NULL. */
    int32_t open;    /* Runs that are not over. */
    int32_t busy;    /* Those of them that keep the job from its next firing. */
    int32_t seated;  /* Runs that count towards `max_parallel`: see place/seats.h. */
    GQueue unseated; /* Of LiveRun: those that wait for a seat. */
    int64_t created_ms, created_at;
    uint64_t signature; /* Of the pool that it was spread over; 0 if that is not known. */
    RunState outcome;   /* With which it last ended; pending if it never has. */
    bool waiting;       /* No run of it has started, so it counts in the job's waiting_*. */
    bool spread;        /* It has a run for each shard. */
    bool slow;          /* A run of it has passed `warn_after`, or is unheard. */
    bool ended;         /* It belongs in history. */
    bool retiring;      /* It is in the engine's `retiring`. */
};

/* Finer than the RunState that users see. run/lifecycle.c has every move between them. */
typedef enum {
    PHASE_NEW,      /* Just made or loaded. It leaves this phase within the same call. */
    PHASE_QUEUED,   /* pending: its firing waits for the job's turn. */
    PHASE_DELAYED,  /* pending: it waits until act_at, and for the attempt before it to be over. */
    PHASE_PLACING,  /* pending: it needs an executor, that one's slots, and room there. */
    PHASE_STARTING, /* running: its start waits for the commit. */
    PHASE_RUNNING,  /* running: its start has left. */
    PHASE_IDLE,     /* running: its executor has stopped working on it, but a result may come. */
    PHASE_STOPPING, /* killed or timed-out, but its executor may not know yet. */
    PHASE_OVER,     /* Any final state. It holds nothing. */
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
    Phase phase;               /* Only run/lifecycle.c sets this, and `run.state`. */

    GList line_link;
    GQueue *line; /* The one that it waits in, or NULL. */
    Pool *pool;   /* Whose line that is, if it is a pool's. */
    GList executor_link;
    LiveExecutor *executor;
    GRefString *preferred; /* The key of the executor that its shard was given to. */
    Slot *slots[SLOT_KIND_COUNT];
    int64_t cpu_millis, memory_bytes; /* Reserved on its executor. */

    Span timer;     /* Set for the earliest of the next four. */
    int64_t act_at; /* When to look again, or to send a probe, an offer or a kill. */
    int64_t lost_at, timeout_at, slow_at;
    int64_t started_at;
    int64_t starved_at; /* Since when no executor could be had. */
    int64_t probe;      /* The serial of the probe that is out, or 0. */
    guint asked;        /* How many of the pool's executors its route has tried. */

    bool found_busy; /* One of those was busy. */
    bool is_call;    /* Of an `http` job. */
    bool occupies;   /* Counted in its executor's `running`. */
    bool unanswered; /* Counted in its executor's window. */
    bool has_seat;   /* Counted in its firing's `seated`. */

    bool stops_when_cut_off; /* Every offer of it told the linked executor to do so. */
    bool may_live_on;        /* It has ended here, but perhaps not on its executor. */
    bool accepted, offered_again, kill_sent, told_to_reshard;

    bool changed;       /* It is in the engine's `changed_runs`. */
    RunPlace was_place; /* These four are as last stored. */
    RunState was_state;
    int64_t was_count, was_ended_ms;
};

typedef struct {
    GQueue parked;       /* Of LiveRun: to be placed when the hold ends. */
    GArray *parked_jobs; /* Of int32_t: their timers came during the hold. */
    int64_t settled_at;  /* SETTLE_MS after its takeover, or the end of its last hold. */
} LivePartition;

struct Engine {
    int64_t now_ms;
    /* Steady time is monotonic, in milliseconds. With the steps of the clock it adds up to now_ms.
     */
    int64_t steady, stepped_ms;
    bool has_told_of_step;
    GRand *random;
    int64_t tick, serial; /* Of the last run id; of the last probe or kill. */

    int64_t revision;
    GHashTable *calendars, *targets; /* As in Definitions. */
    GHashTable *apps, *jobs, *runs;  /* By id. */
    GHashTable *slots;               /* See place/slots.h. */
    PartitionSet owned, held;
    LivePartition partitions[PARTITION_COUNT];
    int64_t run_counts[RUN_STATE_COUNT]; /* Of the runs in memory. */

    Timers *instants, *spans; /* Of jobs, by the wall clock; of Span. */
    GQueue ready;             /* Of LiveRun: to be placed. */
    GQueue freed;             /* Of LiveExecutor: it may have room for runs that wait. */
    GQueue replanned;         /* Of job ids: their states are to be stored when there is time. */
    GQueue resharding;        /* Of LiveApp. */
    GQueue deferring;         /* Of Pool: those with deferred jobs, in the order of their turns. */
    int32_t backlog, apps_with_backlog; /* See backlog.h. */
    GArray *follow_ups;                 /* This and the next: see follow_ups.h. */
    GPtrArray *to_review;               /* Of Firing. */
    GPtrArray *candidates;              /* Scratch space for routes. */

    Batch *batch; /* Being filled, but for its runs and states, which come from the next two. */
    GPtrArray *changed_runs, *changed_jobs;
    GArray *effects;
    PartitionSet untaken, uncommitted; /* With changes in this batch; in the one taken. */
    int64_t taken_at;                  /* When the last batch was taken. */
    GPtrArray *retiring;               /* Of Firing. */
    GPtrArray *unlisted;               /* Of LiveExecutor, callers too: forgotten once unused. */

    struct Delays *delays; /* See time/delays.h. */

    GQueue recalling;       /* Of Request, in the order of their recalls. */
    GQueue early_mail;      /* Of Request: it names a job that is not yet defined here. */
    GHashTable *known_mail; /* The keys of mail, from its arrival to its commit. */
};

static inline void span_set(Engine *engine, Span *span, int64_t at) {
    timers_set(engine->spans, &span->timer, at);
}

static inline bool span_is_set(const Span *span) {
    return timer_is_set(&span->timer);
}

static inline int partition_of(const LiveRun *run) {
    return run_id_partition(run->run.id);
}

static inline bool is_held(const Engine *engine, int partition) {
    return partition_in(engine->held, partition);
}

/* The run's job as now defined; NULL if it has been removed. */
static inline Job *job_of(const LiveRun *run) {
    return run->firing->job->job;
}

static inline LiveJob *jobs_find(const Engine *engine, int32_t job_id) {
    return g_hash_table_lookup(engine->jobs, GINT_TO_POINTER(job_id));
}

static inline void jobs_wake_now(Engine *engine, LiveJob *job) {
    timers_set(engine->instants, &job->timer, engine->now_ms);
}

static inline bool job_is_busy(const LiveJob *job) {
    return job->activity->active.head || job->activity->queue.head;
}

/* Whether only one firing of the job may be under way, wherever it runs. */
static inline bool takes_turns(const Job *job) {
    return job->spec->overlap != OVERLAP_ALLOW &&
           job->spec->overlap_scope == OVERLAP_SCOPE_CLUSTER && !job->spec->resident;
}

static inline int64_t settled_at(const Engine *engine, const LiveRun *run) {
    return engine->partitions[partition_of(run)].settled_at;
}

static inline Calendar *calendar_of(const Engine *engine, const Job *job) {
    return job->spec->calendar && engine->calendars
               ? g_hash_table_lookup(engine->calendars, job->spec->calendar)
               : NULL;
}

static inline bool calls_full_url(const Job *job) {
    return job->spec->http && job->spec->http->url[0] != '/';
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
