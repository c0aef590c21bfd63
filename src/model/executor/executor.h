/* executor.h: a process that does an app's work, as it last described itself.
 * Immutable once shared: a change makes a new one. References are thread-safe. */
#pragma once
#include "model/job/job.h"

typedef enum {
    EXECUTOR_STOCK,
    EXECUTOR_LINKED
} ExecutorKind;
typedef enum {
    SOURCE_REGISTERED,
    SOURCE_FIXED,
    SOURCE_DISCOVERED
} ExecutorSource;

typedef struct Executor {
    int32_t app_id;
    ExecutorKind kind;
    ExecutorSource source;
    GRefString *name;        /* For a stock one, its address exactly as it was given. */
    GRefString *incarnation; /* Linked only. Two incarnations may share a name. */
    int32_t position;        /* In the app's `addresses`, from 1; else 0. Routes keep that order. */
    Pairs labels;
    int32_t capacity; /* 0: not stated. */
    double weight;    /* 1, unless discovery says otherwise. */
    int64_t cpu_millis, memory_bytes;
    GStrv handlers; /* As announced; NULL when it announces none. */

    /* A linked executor's abilities, which abilities.c lists. */
    bool runs_scripts, runs_commands;
    bool heeds_cut_off; /* It follows a job's when_cut_off. */
    bool takes_inputs, takes_body, gives_outputs;
    bool fetches_artifacts, makes_sandboxes, runs_images;
    bool requires_sandbox; /* It takes only runs in a sandbox. */

    bool draining;      /* It keeps its runs, and gets no new ones. */
    bool quiet;         /* Its poll is overdue, so it gets no new runs for now. Never stored. */
    bool names_app;     /* It registered as XXL-JOB 3.5 does, so it serves /trigger. */
    int32_t token_mark; /* The app_key_mark of the token that it registered with, or 0. */
} Executor;

Executor *executor_new(void);
Executor *executor_copy(const Executor *executor); /* To change and then share. */
Executor *executor_ref(Executor *executor);
void executor_unref(Executor *executor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executor, executor_unref)

static inline bool executor_takes_runs(const Executor *executor) {
    return !executor->draining && !executor->quiet;
}

/* The JSON never gains a key, since the first release ignores a record with one that it does not
 * know. There, `runs_scripts` stands for commands too. The caller owns the results. */
json_t *executor_to_json(const Executor *executor);
Executor *executor_from_json(const json_t *json, GError **error);

/* The exact abilities, as words, to keep beside the JSON. The caller owns the text. */
char *executor_write_abilities(const Executor *executor);
void executor_read_abilities(Executor *executor, const char *words); /* Ignores unknown ones. */
bool executor_has_same_abilities(const Executor *a, const Executor *b);
void executor_add_ability(Executor *executor, const char *word); /* Ignores an unknown one. */

/* What keeps the executor from understanding all of the job, as static words to follow its name;
 * NULL if nothing does. The kind of work is not judged here. */
const char *executor_lack(const Executor *executor, const Job *job);
