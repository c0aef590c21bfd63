/* run.h: one attempt at one shard of a firing, or one record of instants that did not run. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* The store keeps these three as numbers: add at the end only. */
typedef enum {
    RUN_PENDING,
    RUN_RUNNING,
    RUN_SUCCEEDED,
    RUN_FAILED,
    RUN_TIMED_OUT,
    RUN_KILLED,
    RUN_LOST,
    RUN_SKIPPED,
    RUN_MISSED,
    RUN_STATE_COUNT,
} RunState;

typedef enum {
    CAUSE_SCHEDULE,
    CAUSE_MANUAL,
    CAUSE_BACKFILL,
    CAUSE_THEN,
    CAUSE_WORKFLOW,
    CAUSE_RESIDENT,
    CAUSE_COUNT,
} Cause;

typedef enum {
    REASON_NONE,
    REASON_PAUSED,
    REASON_CALENDAR,
    REASON_OVERLAP,
    REASON_QUEUE_FULL,
    REASON_LATE,
    REASON_NO_EXECUTOR,
    REASON_UNREACHABLE,
    REASON_REFUSED, /* The executor said no. */
    REASON_BUSY,    /* busy-over found every executor busy. */
    REASON_ABSENT,  /* An executor of expect_executors was not there. */
    REASON_TIMEOUT,
    REASON_REQUESTED, /* Somebody killed it. */
    REASON_REPLACED,
    REASON_EXECUTOR_GONE,
    REASON_NO_RESULT,   /* The executor is idle, and never reported. */
    REASON_NODE_GONE,   /* The node that was making the HTTP call ended. */
    REASON_LATE_RESULT, /* A retry that a late success made needless. */
    REASON_JOB_REMOVED,
    REASON_SHARD_DISABLED,
    REASON_STEP_FAILED,
    REASON_STRATEGY, /* A plugin is missing, or its answer was refused. */
    REASON_RESTORED, /* It was open when the backup was taken. */
    REASON_COUNT,
} Reason;

/* What a pending run waits for, apart from a retry's delay. It is stored as the run's reason. */
typedef enum {
    WAIT_TURN = REASON_OVERLAP,
    WAIT_EXECUTOR = REASON_NO_EXECUTOR,
    WAIT_ROOM = REASON_BUSY,
    WAIT_TIME = REASON_LATE, /* Its `at` lies ahead, so it is in the store alone. */
} Wait;

static inline Reason wait_as_reason(Wait wait) {
    return (Reason)wait;
}

#define RUN_MESSAGE_MAX 15000      /* Bytes; a longer message is cut. */
#define DELAYED_COUNTED_MAX 100000 /* A job's delayed firings are counted no further. */

/* A value. Its texts are GRefStrings or NULL, so copies are cheap and may cross threads. */
typedef struct Run {
    int64_t id;
    int64_t firing; /* The id of the firing's first run. */
    int64_t parent; /* The workflow's run, or the firing whose `then` caused this; else 0. */
    int32_t job_id, app_id, job_version;
    int32_t shard, shard_count, attempt;
    RunState state;
    Cause cause;
    Reason reason;
    int64_t due_ms;
    int64_t due_until_ms, count; /* Of a record that covers instants: the last, and how many. */
    int64_t not_before_ms;       /* Of a retry. */
    int64_t started_ms, ended_ms;
    GRefString *executor, *incarnation;
    GRefString *message;
    GRefString *params; /* In place of the job's. */
    GRefString *step;
    GRefString *by; /* Who triggered it. */
    /* A JSON object for what few runs have. engine/state/detail.h lists its keys. */
    GRefString *detail;
} Run;

Run run_copy(const Run *run);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)
GArray *run_array_new(void); /* Of Run; it clears them. */

static inline bool run_state_is_final(RunState state) {
    return state != RUN_PENDING && state != RUN_RUNNING;
}

const char *run_state_name(RunState state);
bool run_state_parse(const char *name, RunState *out, GError **error);
const char *cause_name(Cause cause);
const char *reason_name(Reason reason);

/* The record that users see; `job` is APP/NAME. The caller owns it. */
json_t *run_to_json(const Run *run, const char *job);

/* Pending or running while any run is; then the worst of the shards that were not skipped. A shard
 * has succeeded if any attempt has, and else is as its last attempt. */
RunState firing_outcome(const Run *runs, size_t count);
