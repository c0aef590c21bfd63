/* command.h: what a person asks of a job's owner. */
#pragma once
#include "model/error.h"
#include "model/run/run.h"

/* Mail keeps these as numbers: add at the end only. */
typedef enum {
    COMMAND_TRIGGER,
    COMMAND_BACKFILL,
    COMMAND_KILL,  /* One run; for a workflow's run, its steps too. */
    COMMAND_RETRY, /* A new attempt at a run that ended badly; for a workflow, its failed steps. */
    /* It carries no instants, since a release that does not know it would backfill them. */
    COMMAND_CANCEL_BACKFILL,
    COMMAND_CANCEL, /* Ends the firing that holds `key`, unless it has started. */
    COMMAND_SKIP,   /* Lets a workflow's run go on without its failed `step`. */
} CommandKind;

/* The engine borrows it for the call. Absent parts are NULL or 0. */
typedef struct {
    CommandKind kind;
    int32_t job_id, partition;
    int64_t run_id;
    const char *by;
    const char *params, *executor; /* Of a trigger. */
    int64_t due_ms;                /* Of a trigger; 0 for now. */
    const int64_t *instants;       /* Of a backfill, ascending. They are drawn one by one. */
    size_t instant_count;
    bool force; /* Of a backfill: also the instants that wait, are open or just ran. */
    int64_t from_ms, until_ms; /* Of its cancellation: which instants, with both ends. */
    const char *step;          /* Of a workflow's retry: from this step on, even if it succeeded. */

    /* The rest are a trigger's. */
    const char *inputs; /* A JSON object of texts, checked by job_check_given_inputs. */
    const char *body;   /* Of a hook, as UTF-8. `params` are then taken as they are. */
    int64_t at_ms;      /* When it is due, if it is to wait in the store until then. */
    const char *key;
    int64_t digest; /* Of params, inputs and body, which a repeat of `key` must match. */
    const struct FiringKey *holder; /* What the store has under `key`, or NULL. */
} Command;

static inline bool command_names_run(CommandKind kind) {
    return kind == COMMAND_KILL || kind == COMMAND_RETRY || kind == COMMAND_SKIP;
}

#define BACKFILL_INSTANTS_MAX 10000
#define MANUAL_QUEUE_MAX 10000 /* Manual triggers that may wait, for each job. */
