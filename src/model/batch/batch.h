/* batch.h: what passes between the engine and the store. A Batch is one transaction. */
#pragma once
#include "model/app/app.h"
#include "model/batch/firing_key.h"
#include "model/batch/job_state.h"
#include "model/batch/notice.h"
#include "model/job/job.h"
#include "model/partition.h"
#include "model/run/run.h"
#include "schedule/calendar.h"

/* A run is kept among the open ones until its whole firing has ended, so that loading a partition
 * gives whole firings. A retry by hand or a late result can bring a firing back from history. */
typedef enum {
    PLACE_NOWHERE,
    PLACE_OPEN,
    PLACE_HISTORY,
    PLACE_DELAYED, /* Its firing waits for its time, and is in no node's memory. */
} RunPlace;

static inline bool run_is_delayed(const Run *run) {
    return run->state == RUN_PENDING && run->reason == wait_as_reason(WAIT_TIME);
}

/* When a job's first delayed firing is due. */
typedef struct {
    int32_t job_id, partition;
    int64_t due_ms;
} Delay;

/* Asks for up to `limit` of a job's delayed runs that are due by `until_ms`, soonest first, and for
 * the one that follows them. */
typedef struct {
    int32_t job_id, partition;
    int64_t until_ms;
    int32_t limit;
} DelayedDraw;

typedef struct {
    Run run; /* Whole, as it is to be stored. */
    RunPlace place;
    /* As last stored, so that counts can be corrected. `place` is PLACE_NOWHERE to delete it. */
    RunPlace was_place;
    RunState was_state;
    int64_t was_count, was_ended_ms;
} RunChange;

/* The store keeps these as numbers: add at the end only. */
typedef enum {
    MAIL_ENGINE, /* Between partitions: `then`, workflow steps. */
    MAIL_EVENTS,
    MAIL_COMMAND,
    MAIL_REPLY,
    MAIL_LINK,
} MailKind;

/* Written in the transaction of its cause and deleted in that of its effect: applied once. */
typedef struct {
    int64_t key; /* Given by the store. */
    MailKind kind;
    int32_t partition; /* The addressee, or -1 and then `to`: a node or an incarnation. */
    char *to;
    char *body; /* JSON */
} Mail;

GArray *mail_array_new(void); /* Of Mail; it clears them. */

typedef struct {
    PartitionSet partitions; /* Those that it writes for, and so must still be ours. */
    int64_t high_tick;       /* Their new high-water mark. */
    GArray *runs;            /* Of RunChange; a run appears once. */
    GArray *states;          /* Of JobState; a job appears once. */
    GArray *notices;         /* Of Notice. */
    GArray *mail;            /* Of Mail, to post. */
    GArray *applied_mail;    /* Of int64_t: keys to delete. */
    GArray *recalls;         /* Of int64_t: runs whose firings the engine wants from history. */
    /* It also wants these partitions' records and backfilled runs of instants after that time. */
    PartitionSet records_of;
    int64_t records_after_ms;
    GArray *draws; /* Of DelayedDraw. */

    GArray *new_keys;        /* Of FiringKey. */
    GArray *ended_keys;      /* Of int64_t: firings whose keys begin to expire, */
    int64_t keys_ended_ms;   /* from then. */
    GArray *freed_keys;      /* Of int64_t: firings that give up their keys. */
    GHashTable *key_places;  /* A name to its last index in `new_keys`. */
    GHashTable *freed_index; /* The items of `freed_keys`, as a set. */
} Batch;

Batch *batch_new(void);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)
bool batch_has_writes(const Batch *batch);

void batch_add_key(Batch *batch, const FiringKey *key); /* Copies it. */
void batch_free_key(Batch *batch, int64_t firing);
/* What the batch makes of a stored key: that key, a new one of its name, or NULL if it is freed.
 * The result is borrowed until the next key is added. */
const FiringKey *batch_key_now(const Batch *batch, const FiringKey *stored);

/* A job that another may name. The engine needs these for jobs that it does not own. */
typedef struct {
    char *name; /* APP/NAME */
    int32_t id, partition;
} JobRef;

/* What has changed since some revision. The arrays own their items. */
typedef struct {
    int64_t revision;
    int64_t tick_floor;    /* Raised by an import or a restore. */
    GPtrArray *apps;       /* Of App. */
    GArray *removed_apps;  /* Of int32_t. */
    GHashTable *calendars; /* Name to Calendar: all of them, or NULL if none has changed. */
    GPtrArray *jobs;       /* Of Job, of the partitions asked for. */
    GArray *removed_jobs;  /* Of int32_t. */
    GHashTable *targets;   /* Name to JobRef: every job that a `then` or a step names, or NULL if
                              nothing has changed. */
} Definitions;

Definitions *definitions_new(void);
void definitions_free(Definitions *definitions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Definitions, definitions_free)

/* All that a new owner needs of some partitions. */
typedef struct {
    PartitionSet partitions;
    int64_t high_tick;
    GPtrArray *jobs; /* Of Job. */
    GArray *states;  /* Of JobState; a job that has never fired may have none. */
    GArray *runs;    /* Of Run: the open ones, by id. Some may be of removed jobs. */
    GArray *delays;  /* Of Delay, likewise. */
} Takeover;

Takeover *takeover_new(void);
void takeover_free(Takeover *takeover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Takeover, takeover_free)
