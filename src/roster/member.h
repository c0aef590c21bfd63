/* member.h: the insides of Members, for the pure files of this folder. */
#pragma once
#include "roster/members.h"

/* What a node needs to renew a linked executor's lease safely. Times are monotonic. */
typedef struct {
    int64_t heard_ms;     /* The executor's last poll here. */
    int64_t collected_ms; /* The poll that is being written to the store. */
    int64_t shared_ms;    /* The last poll, at any node, that the store is known to have. */
    int64_t length_ms;    /* The app's lost_after. */
    int64_t regained_ms;  /* Since when no node can have given the executor up, after a lapse. */
    GArray *ended;        /* Ids of runs that were stopped unheard, to cancel; may be NULL. */
    bool turned_away;
    /* The rest is for an executor that does not heed when_cut_off. */
    GHashTable *stoppable; /* Run id to when it was noted; may be NULL. */
    bool has_strayed;      /* Another node may have given it runs that `stoppable` lacks. */
} Lease;

/* One executor, as each source describes it. It is there while any of them does. */
typedef struct {
    char *key;
    Executor *fixed, *discovered;
    Heartbeat beat;     /* The latest, heard here or elsewhere; its executor may be NULL. */
    int64_t expires_ms; /* When the heartbeat expires, or a departure is forgotten. */
    int64_t sequence;
    bool unshared; /* `beat` is yet to be written to the store. */
    Lease lease;
    /* Orders of heartbeats: the one being written, the highest stored, and see stamps.c. */
    int64_t collected_order, stored_order, doubted_order;

    Executor *shown;     /* The sources merged; NULL if the executor is not there. */
    Executor *announced; /* As the last news described it. */
    bool quiet, call_failed;
    int64_t answered_ms;
} Member;

typedef struct {
    int32_t app_id;
    GHashTable *by_key; /* Of Member. */
    char *staleness;
} AppMembers;

struct Members {
    bool is_shared;
    int64_t expiry_ms;
    Apps *apps;
    GHashTable *by_app; /* App id to AppMembers. */
    GHashTable *drains; /* A set of drain_key. */
    GQueue news;        /* Of MemberNews. */

    int64_t shared_ms;         /* When the last share that succeeded began. Monotonic. */
    RosterTime read_at;        /* When heartbeats were last read; zeroed if never. */
    int64_t read_stoppable_ms; /* Monotonic. */
    GArray *unwritten;         /* Of Heartbeat. */
};

/* member.c */

/* An incarnation, or an address less any trailing slash. The caller owns the result. */
char *member_key(const Executor *executor);
Member *member_new(const char *key);
void member_free(Member *member);
bool member_is_quiet(const Member *member, int64_t now_ms);
/* Works out what the sources add up to. Returns the executor as the engine should know it, which
 * the caller owns, or NULL if it is not there. */
Executor *member_settle(Member *member, bool drained, int64_t now_ms);
/* Of two descriptions of one member. Either may be NULL. */
bool executor_is_same(const Executor *a, const Executor *b);

/* members.c */

Member *members_find(const Members *members, const Executor *executor);
Member *members_find_linked(const Members *members, int32_t app_id, const char *incarnation);
/* Finds or adds. NULL for an app that is unknown or full. */
Member *members_enrol(Members *members, const Executor *executor);
/* Of Member, app by app; app_id 0 for all. The caller frees the array. */
GPtrArray *members_of(const Members *members, int32_t app_id);
/* Makes news, if the member has changed since the last. */
void members_settle(Members *members, Member *member, RosterTime now);
void members_tell(Members *members, MemberNews news); /* Takes a reference of its own. */

/* lease.c: a poll has come here; the store shows one that came elsewhere; a share has succeeded. */

void lease_note_poll(const Members *members, Member *member, const Executor *executor,
                     RosterTime now);
void lease_note_stored(const Members *members, Member *member, const Heartbeat *beat,
                       RosterTime now);
void lease_note_written(const Members *members, Member *member, RosterTime now);

/* stamps.c: the heartbeats of that read have been merged. */

void stamps_note_read(Members *members, RosterTime read_at);
