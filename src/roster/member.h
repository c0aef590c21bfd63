/* member.h: the roster's insides. The loop's thread alone changes them, holding the lock; other
 * threads read them holding it, and roster_share notes in them what the store has. */
#pragma once
#include "roster/roster_loop.h"
#include "store/cluster/executors.h"

/* What a node needs to renew a linked executor's lease safely. Times are monotonic. */
typedef struct {
    int64_t heard_ms;     /* Its last poll here. */
    int64_t collected_ms; /* The poll that is being written to the store. */
    int64_t shared_ms;    /* Its last poll, at any node, that the store is known to have. */
    int64_t length_ms;    /* Its app's lost_after. */
    int64_t regained_ms;  /* Since when no node can have given it up, after a lapse. */
    GArray *ended;        /* Ids of runs that were stopped unheard, to cancel; may be NULL. */
    bool turned_away;
    /* The rest is for one that does not heed when_cut_off, whose runs the node must stop itself. */
    GHashTable *stoppable; /* Run id to when it was noted; may be NULL. */
    bool has_strayed;      /* To a node that may have given it runs unknown here. */
} Lease;

/* One executor, as each source describes it. It is there while any of them does. */
typedef struct {
    char *key;
    Executor *fixed, *discovered;
    Heartbeat beat;     /* The latest, heard here or elsewhere; its executor may be NULL. */
    int64_t expires_ms; /* Of the heartbeat; once it has departed, when to forget it. */
    int64_t sequence;
    bool unshared; /* roster_share clears it. */
    Lease lease;

    Executor *shown;     /* The sources merged; NULL if it is not there. */
    Executor *announced; /* As the listener knows it. */
    bool quiet, call_failed;
    int64_t answered_ms;
} Member;

typedef struct {
    int32_t app_id;
    GHashTable *members; /* Key to Member. */
    char *staleness;
} Team;

struct Roster {
    Loop *loop;
    const Clock *clock;
    char *node;
    bool is_shared;
    int64_t expiry_ms;
    RosterListener listener;
    LoopTimer *sweep;
    Apps *apps;

    GMutex lock;
    GHashTable *teams;  /* App id to Team. */
    GHashTable *drains; /* A set of drain_key. */
    int64_t shared_ms;  /* When the last share that succeeded began. Monotonic. */

    GMutex sharing;  /* Keeps what is read from the store in order. It guards the rest. */
    int64_t read_ms; /* When heartbeats were last read; 0 if never. */
    GHashTable *read_drains;
    int64_t read_stoppable_ms; /* Monotonic. */
    GArray *unwritten;         /* Of Heartbeat. */
};

/* An incarnation, or an address less any trailing slash. The caller owns the result. */
char *member_key(const Executor *executor);
char *drain_key(int32_t app_id, const char *name);

/* These need the lock held. The first two give NULL for an unknown app, as roster_enrol does
 * for a full one. */
Member *roster_member(const Roster *roster, const Executor *executor);
Member *roster_enrol(Roster *roster, const Executor *executor);
/* Tells the listener, if anything that it knows of the member has changed. */
void roster_settle(Roster *roster, Member *member);
typedef void (*Visit)(Roster *roster, Member *member);
void roster_visit(Roster *roster, Visit visit);
GPtrArray *roster_members(const Roster *roster); /* App by app. The caller frees the array. */

void roster_sweep(void *data); /* Of the Roster: expires heartbeats, and forgets departures. */
/* Takes in a heartbeat that was read from the store, if it is news. */
void roster_merge(Roster *roster, const Heartbeat *beat);
/* Takes over a set of drain_key. */
void roster_set_drains(Roster *roster, GHashTable *drains);

/* These three need the lock held: a poll has come here, the store shows one that came elsewhere, or
 * it has taken the one that was collected. */
void lease_note_poll(const Roster *roster, Member *member, const Executor *executor);
void lease_note_stored(const Roster *roster, Member *member, const Heartbeat *beat);
void lease_note_written(Roster *roster, Member *member);
/* For roster_share: learns which runs the executors hold that cannot stop them by themselves. */
bool roster_read_stoppable(Roster *roster, Store *store, GError **error);

static inline Member *roster_linked(const Roster *roster, int32_t app_id, const char *incarnation) {
    return roster_member(roster, &(Executor){ .app_id = app_id,
                                              .kind = EXECUTOR_LINKED,
                                              .incarnation = (char *)incarnation });
}

Member *member_new(const char *key);
void member_free(Member *member);
bool member_is_quiet(const Member *member, int64_t now_ms);
/* Works out what the sources add up to. Returns what the listener should know, which the caller
 * owns, or NULL if the executor is not there. */
Executor *member_settle(Member *member, bool drained, int64_t now_ms);

/* Of two descriptions of one member. Either may be NULL. */
bool executor_is_same(const Executor *a, const Executor *b);
