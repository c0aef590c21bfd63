/* core.h: all that a node decides around its engine: what it owns and holds back, when it commits,
 * where each event goes, and how it hands partitions over.
 *
 * It does no I/O and reads no clock. Its host gives it an input with the monotonic time, carries
 * out the actions that follow, and then has core_turn called soon. One thread uses it. Arguments
 * are borrowed unless they say otherwise. */
#pragma once
#include "cluster/core/cycle.h"
#include "cluster/core/mail_bodies.h"
#include "cluster/core/node_lease.h"
#include "engine/engine.h"
#include "net/clock.h"

typedef struct Core Core;
typedef void (*Stored)(bool stored, void *data);

/* Each names the fields of Action that it uses. */
typedef enum {
    ACTION_CYCLE,   /* Perform `cycle`'s steps. If it reads, add the waiting polls' addresses. */
    ACTION_PERFORM, /* `effects`, on executors, at once. */
    ACTION_ACKNOWLEDGE,    /* Call `done`: the results of a core_report are `stored`, or not. */
    ACTION_ANSWER,         /* Give `reply` to whoever waits for this node's command. */
    ACTION_DELIVER,        /* `mail`, to a waiting poll. If one took it, call core_delivered. */
    ACTION_DEFINE,         /* Give `definitions` to the roster. See `is_first`. */
    ACTION_RESTART_EXPIRY, /* Heartbeats may have gone unheard, or the clock has stepped. */
    ACTION_CLOCK_STEPPED,  /* Show `step` to users. */
    ACTION_PUBLISH,        /* core_status may have changed. */
    ACTION_STOPPED,        /* See core_stop. */
    ACTION_LOG,            /* `text`, at `level`. */
} ActionKind;

typedef struct {
    ActionKind kind;
    Cycle *cycle;    /* Lent until core_cycle_done. */
    GArray *effects; /* Of Effect, which the host may empty. */
    Stored done;
    void *data;
    bool stored;
    Reply reply;
    Mail mail;
    Definitions *definitions; /* Lent until the next turn. */
    bool is_first; /* These are all the apps, for a new engine: tell it of every executor, too. */
    ClockStep step;
    GLogLevelFlags level;
    char *text;
} Action;

/* Gives the oldest action, which the caller must clear. Inputs may be given while one is done. */
bool core_next_action(Core *core, Action *out);
void action_clear(Action *action);

/* The node's id and its clock must outlast the core, which sets the clock by the store's. The
 * definitions are those of no partition. */
Core *core_new(const char *node, bool is_shared, Clock *clock, const ClockReading *reading,
               Definitions *definitions, uint32_t seed);
void core_close(Core *core); /* Refuses the results that wait. Only actions may follow. */
void core_free(Core *core);

/* The partitions for which the host is still at work, and which a hand-over waits for. */
typedef struct {
    PartitionSet starting; /* Starts that are unanswered, or have not left. */
    PartitionSet calling;  /* Calls of `http` jobs. */
} Outbound;

/* Holds what must wait, advances the engine and begins a cycle. Returns the milliseconds until the
 * next turn, if no input comes. */
int64_t core_turn(Core *core, Outbound outbound, int64_t now_us);

/* From the lease's rounds. It may take the report's contents. */
void core_lease_report(Core *core, LeaseReport *report, int64_t now_us);

/* From the cycle. */
void core_committed(Core *core, int64_t now_us);
void core_cycle_failed(Core *core, const GError *error); /* After each try that failed. */
void core_cycle_done(Core *core, int64_t now_us);

/* From the roster. */
void core_executor_up(Core *core, Executor *executor, int64_t now_us);
void core_executor_down(Core *core, const Executor *executor, Departure why, int64_t now_us);

/* An answer to an effect. The engine asks again if it goes astray. */
void core_tell(Core *core, const Event *event, int64_t now_us);
/* Results are held until they are stored, here or in the mailbox of their owner, and are then
 * acknowledged. With too many held they are refused. */
void core_report(Core *core, const Event *results, size_t count, Stored done, void *data,
                 int64_t now_us);

/* Takes over the body. Mail is for a partition, or with -1 for the node or executor `to`. */
void core_mail(Core *core, MailKind kind, int partition, const char *to, char *body);
void core_delivered(Core *core, int64_t mail_key);
void core_read_by(Core *core, int64_t at_us); /* There may be mail or definitions to read. */

/* Hands every partition over, once the node's record says `stopping`, and then gives
 * ACTION_STOPPED. A second call also waits until the last results are stored. */
void core_stop(Core *core, int64_t now_us);

/* Asked just before each send: does this node still hold the lease of that run's partition? */
bool core_may_send(const Core *core, int64_t run_id, int64_t now_us);
/* Whether the other nodes have long heard nothing of the executors that call this one. */
bool core_is_cut_off(const Core *core, int64_t now_us);
/* False while heartbeats may be going unheard, so that silence proves nothing. */
bool core_can_hear(const Core *core, int64_t now_us);

typedef struct {
    int64_t revision;
    const char *not_ready; /* Why; else NULL. Lent until the next input. */
    bool is_store_away;
    bool does_chores; /* One node of a cluster does its background work. */
    PartitionSet owned;
    size_t held_results;
    const Engine *engine;
} CoreStatus;
CoreStatus core_status(const Core *core);
