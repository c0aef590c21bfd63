/* plan.h: changes to definitions, worked out in memory, checked as a whole, and then committed in
 * one transaction with their audit entries. Every write of a definition goes this way. */
#pragma once
#include "api/apply/definition.h"
#include "api/call/call.h"

/* How many changes a reply shows with their fields. The audit trail has the fields of all. */
enum {
    DIFFS_MAX = 10000
};

/* What the plan knows of one name. */
typedef struct {
    char *name;
    Definition before;  /* As stored; for a renamed job, under its old name. */
    Definition after;   /* As it will be, if there is an action; empty to remove it. */
    const char *action; /* As the audit trail says it. NULL: no change. */
    json_t *fields;     /* What changes. If the planner leaves it, the difference: see DIFFS_MAX. */
    char *place;        /* In a job file: "jobs[3]". */
    json_t *written;    /* As the request holds it, changed or not. NULL if it does not. */
    bool renamed;       /* Its job has moved to another name. */
    char *not_from;     /* What `renamed_from` named to no effect, since both names are stored. */
} Entry;

typedef struct {
    Call *call;
    ReviseContext context;
    GHashTable *entries[DEFINITION_KINDS]; /* Name to Entry. */
    GPtrArray *written;                    /* Of Entry, in the request's order. */
    GPtrArray *changes;                    /* Of Entry: those that have an action. */
    GPtrArray *users;                      /* Of Principal, to be created. */
    json_t *groups;                        /* Their changes, which groups.c makes and reads. */
    int unchanged_groups;
    bool restores; /* The plan puts back a stored version, so stars in it are no edited mask. */
    int64_t run_ids_above;
    int64_t revision; /* Of the store, once it is committed. */
} Plan;

void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Fills a plan. It is called again, with a new one, if the store changed meanwhile. */
typedef bool (*Planner)(Plan *plan, void *data, GError **error);

/* Plans, checks and commits, unless the input has `dry_run`. The caller owns the result. */
Plan *plan_commit(Call *call, Planner planner, void *data, GError **error);
/* The same, and then waits until this node acts on it. */
Plan *plan_perform(Call *call, Planner planner, void *data, GError **error);

/* For planners. Entries belong to the plan. */

/* Reads a definition when its name is first asked for. A name that is not stored has an entry too.
 */
Entry *plan_entry(Plan *plan, DefinitionKind kind, const char *name, GError **error);
/* The same, but BELFRY_ERROR_NOT_FOUND for a name that is not stored. */
Entry *plan_stored_entry(Plan *plan, DefinitionKind kind, const char *name, GError **error);
bool plan_load_jobs(Plan *plan, const GPtrArray *names, GError **error); /* In few round trips. */
Entry *plan_add_job(Plan *plan, Job *stored); /* For a job that the planner has read itself. */

Definition entry_outcome(const Entry *entry); /* Borrowed: what the name will stand for. */

bool plan_require_sight(const Plan *plan, DefinitionKind kind, const char *name, GError **error);

/* These two check the caller's rights. */
bool plan_put(Plan *plan, Entry *entry, const json_t *written, GError **error);
bool plan_remove(Plan *plan, Entry *entry, GError **error);

/* Takes `after`, which the caller had the right to make. */
void plan_change(Plan *plan, Entry *entry, const char *action, Definition after);

/* Notes a problem with an entry, so that a file's can be told together. False when there are
 * enough, or the error is not of that kind. The first stays in *error. Takes `problem`. */
bool plan_note_problem(Plan *plan, const char *place, GError *problem, GError **error);

/* warnings.c. The first adds what only the request shows, and no view of a definition does;
 * the second adds that and all the rest. */
void warn_of_request(const Plan *plan, json_t *warnings);
void warn_of_plan(const Plan *plan, json_t *warnings);

/* rename.c. The first gives the entry the job that `renamed_from` names. The second makes the
 * `then` and the steps of other jobs follow, where the caller may edit them. */
bool plan_follow_rename(Plan *plan, Entry *entry, const json_t *written, GError **error);
bool plan_carry_renames(Plan *plan, GError **error);

/* own_jobs.c: puts and removes the jobs that the steps of changed workflows define, and refuses any
 * other change to those. */
bool plan_own_jobs(Plan *plan, GError **error);

/* check.c: that every name that is referred to will exist, and that there is no cycle. */
bool plan_check(Plan *plan, GError **error);
