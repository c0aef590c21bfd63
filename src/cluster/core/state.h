/* state.h: the core's insides. core.c uses commits.c, which uses handover.c, which uses mailbox.c.
 * All of them give actions through actions.c. */
#pragma once
#include "cluster/core/core.h"

/* The next mail to the owner of another partition. */
typedef struct {
    GArray *events; /* NULL while there are none. */
    size_t bytes;
} Outgoing;

typedef struct {
    Outgoing outgoing[PARTITION_COUNT];
    size_t outgoing_count; /* Of events. */
    GArray *unsent;        /* Of Mail. */
    GArray *applied;       /* Of int64_t: the keys of mail to delete. */
    GQueue waiting;        /* Of Receipt: for the next batch. */
    GQueue committing;     /* Of Receipt: for the batch in flight. */
    size_t held_results, held_bytes;
    GHashTable *taken_in; /* The keys of mail that is applied, but not yet deleted. */
    GHashTable *askers;   /* The key of a command's mail to its Asker. */
} Mailbox;

typedef struct {
    PartitionSet wanted;   /* To be given away, by the latest plan. */
    PartitionSet heirless; /* Those of them that no node is left to take. */
    PartitionTable plan;
    PartitionSet leaving; /* Held, and on their way out. */
    int64_t since_us;
    bool is_closed; /* Events for the leaving partitions already go to the mailbox. */
} Handover;

struct Core {
    const char *node;
    bool is_shared;
    Clock *clock;
    uint32_t seed;
    Engine *engine;
    GArray *actions; /* Of Action; those before next_action have been taken. */
    unsigned next_action;
    int64_t turned_us;

    Cycle *cycle;    /* In flight; else NULL. */
    GArray *effects; /* Of its batch, until that is committed. */
    bool is_cycle_done;
    /* caught_up_us, as it was before those effects were made; and the same for the next batch. */
    int64_t effects_informed_us, engine_informed_us;
    int64_t rests_until_us; /* No cycle begins before then. */
    int64_t read_at_us;     /* When a cycle is next to read. */
    int64_t revision;       /* Of the engine's definitions; -1 while it has none. */
    Fence fence;

    PartitionSet owned;
    PartitionSet taken;  /* By other nodes, as the lease's round has seen before the cycle. */
    PartitionSet behind; /* Newly owned, with mail still to read. */
    PartitionSet held;
    int64_t lease_until_us;
    int64_t caught_up_us; /* When the mailbox was last read to its end. */
    int64_t shared_us;    /* When heartbeats were last exchanged with the store. */
    GPtrArray *dead;      /* Of Executor: the engine hears of them once their mail is read. */
    int64_t died_us;      /* When the last of them died. */
    char *cycle_trouble, *lease_trouble;
    bool has_joined;

    int64_t stopping_since_us; /* 0 until core_stop. */
    bool owes_stopped, has_handed_over;

    Mailbox mailbox;
    Handover handover;
};

/* actions.c */
void actions_add(Core *core, Action action); /* Takes over what it points to. */
void actions_log(Core *core, GLogLevelFlags level, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* mailbox.c */
void mailbox_init(Mailbox *mailbox);
void mailbox_clear(Mailbox *mailbox);
bool mailbox_has_work(const Mailbox *mailbox);
bool mailbox_concerns(const Mailbox *mailbox, PartitionSet partitions);
void mailbox_fill(Core *core, Batch *batch);
void mailbox_committed(Core *core, const Batch *batch);
void mailbox_start_over(Core *core, int64_t now_us);
/* `order` is what the mail says, if it is a command. */
void mailbox_take_in(Core *core, const Mail *mail, const Order *order, int64_t now_us);
void mailbox_reply(Core *core, const Effect *effect);

/* handover.c */
void handover_replan(Core *core, LeaseReport *report);
void handover_step(Core *core, Outbound outbound, int64_t now_us);
bool handover_is_ready(const Core *core);
void handover_complete(Core *core, Cycle *cycle);
bool handover_has_left_nothing(const Core *core, Outbound outbound, int64_t now_us);

/* commits.c */
void commits_define(Core *core, Definitions *definitions, int64_t now_us);
int64_t commits_next_cycle_us(const Core *core); /* INT64_MAX while one is in flight. */
void commits_begin_cycle(Core *core, int64_t now_us);
void commits_end_cycle(Core *core, int64_t now_us); /* With a takeover, it takes two calls. */

static inline int64_t core_wall_ms(const Core *core, int64_t now_us) {
    return (now_us + core->clock->offset_us) / 1000;
}
