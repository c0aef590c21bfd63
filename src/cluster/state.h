/* state.h: the owner's insides. They belong to the loop's thread, except where noted. */
#pragma once
#include "cluster/messages.h"
#include "cluster/owner_loop.h"
#include "cluster/pulse.h"
#include "cluster/writer.h"

/* The next mail to the owner of another partition. */
typedef struct {
    GArray *events; /* NULL while there are none. */
    size_t bytes;
} Bundle;

/* What waits for a commit. See post.c. */
typedef struct {
    Bundle bundles[PARTITION_COUNT];
    size_t event_count;
    GArray *mail;         /* Of Mail, to post. */
    GArray *applied_mail; /* Of int64_t. */
    GQueue parcels;       /* Those for the next batch. */
    GQueue committing;    /* Those that the batch in flight settles. */
    size_t held_results, held_bytes;
    GHashTable *in_hand; /* Keys of mail that is taken in but not yet deleted. */
    GHashTable *askers;  /* The key of a command's mail to its Asker. */
} Post;

/* See handover.c. */
typedef struct {
    PartitionSet wanted;   /* To be given away, by the latest plan. */
    PartitionSet heirless; /* Those of them that no node is left to take. */
    PartitionTable plan;
    PartitionSet leaving; /* Held, and on their way out. */
    int64_t since_us;
    bool is_closed; /* Their events already go to the mailbox. */
} Handover;

/* What other threads wait on. See desk.c. */
typedef struct {
    GMutex lock;
    GCond changed;
    GHashTable *requests; /* A number to the Request on its caller's stack. */
    int64_t last_number;
    int64_t revision;
    char *not_ready; /* Why; else NULL. */
    bool is_away, is_closed;
    ClockStep clock_step;
    int64_t clock_stepped_us;
} Desk;

struct Owner {
    OwnerHost host;
    bool is_shared, is_closed;
    Engine *engine;
    Dispatcher *dispatcher;
    Writer *writer;
    Pulse *pulse;

    LoopTimer *timer;
    bool is_woken;
    int64_t turned_us;

    Cycle *cycle; /* In flight, with its effects; else NULL. */
    GArray *effects;
    /* caught_up_us, as it was before those effects were made; and the same for the next batch. */
    int64_t effects_informed_us, engine_informed_us;
    int64_t look_at_us;
    int64_t revision;
    Fence fence;

    PartitionSet owned;
    PartitionSet taken;  /* From us, as the pulse has seen before the writer. */
    PartitionSet behind; /* Newly owned, with mail still to read. */
    PartitionSet held;
    int64_t lease_until_us;
    int64_t caught_up_us; /* When the mailbox was last read to its end. */
    int64_t shared_us;    /* When heartbeats were last exchanged with the store. */
    GPtrArray *dead;      /* Of Executor: those that the engine hears of once their mail is read. */
    int64_t died_us;      /* The last of them. */
    char *writer_trouble, *pulse_trouble;
    bool has_joined, does_chores;

    int64_t stopping_since_us; /* 0 until owner_stop. */
    LoopFunc stopped;
    void *stopped_data;
    bool has_handed_over; /* Then a second owner_stop waits for the last results. */

    Post post;
    Handover handover;
    Desk desk;
};

/* owner.c */
void owner_wake(Owner *owner);
void owner_look_within(Owner *owner, int64_t delay_ms);
bool owner_is_in_touch(const Owner *owner, int64_t now_us);
void owner_define(Owner *owner, Definitions *definitions);
void owner_reset(Owner *owner);
void owner_publish(Owner *owner);

/* presence.c */
void presence_listen(Owner *owner);
void presence_catch_up(Owner *owner, int64_t looked_us);

/* cycle.c */
bool cycle_is_wanted(const Owner *owner, int64_t now_us);
void cycle_begin(Owner *owner, int64_t now_us);
void cycle_on_committed(void *data);
void cycle_on_finished(void *data);
void cycle_on_troubled(void *data, const GError *error);

/* post.c */
void post_init(Post *post);
void post_close(Post *post);
void post_send(Owner *owner, MailKind kind, int partition, const char *to, char *body);
bool post_has_work(const Post *post);
bool post_concerns(const Post *post, PartitionSet partitions);
void post_fill(Owner *owner, Batch *batch);
void post_committed(Owner *owner, const Batch *batch);
void post_start_over(Owner *owner);
void post_take_in(Owner *owner, const Mail *mail);
void post_reply(Owner *owner, const Effect *effect);

/* handover.c */
void handover_replan(Owner *owner, PulseReport *report);
void handover_step(Owner *owner, int64_t now_us);
bool handover_is_ready(const Owner *owner);
void handover_complete(Owner *owner, Cycle *cycle);
bool handover_has_left_nothing(const Owner *owner, int64_t now_us);

/* desk.c */
void desk_init(Desk *desk);
void desk_close(Desk *desk);
void desk_clear(Desk *desk);
void desk_answer(Desk *desk, const Reply *reply);
void desk_note_clock_step(Desk *desk, ClockStep step);
void desk_publish(Desk *desk, int64_t revision, const char *not_ready, bool is_away);

/* The partitions whose events go straight to the engine. */
static inline PartitionSet owner_open_partitions(const Owner *owner) {
    return owner->owned & ~(owner->handover.is_closed ? owner->handover.leaving : 0);
}
