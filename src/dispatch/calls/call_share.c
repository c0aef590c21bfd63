/* A call is admitted only while it leaves enough descriptors free. The less reason there is to
 * expect an answer, and the more its host and its app already hold, the more it must leave. */
#include "dispatch/calls/call_share.h"

#include <glib.h>

enum {
    LIVELY_MS = 200,            /* For this long after an answer, a host is taken to keep up. */
    REMEMBERED_MS = 10 * 60000, /* How long a host with no open call is remembered. */
    APP_WEIGHT = 8,             /* An app leaves one descriptor free for this many that it holds. */
};

typedef enum {
    LAST_NONE,
    LAST_ANSWERED,
    LAST_UNANSWERED,
} LastOutcome;

struct Callee {
    GList link; /* In the share's `resting`, while it has no open call. */
    int32_t app_id;
    char *host;
    unsigned open;
    LastOutcome last; /* How its last call ended. */
    int64_t ended_ms; /* When that was. */
};

struct CallShare {
    unsigned size, open;
    GHashTable *callees;  /* A set. */
    GHashTable *app_open; /* App id to its number of open calls, unless that is 0. */
    GQueue resting;       /* Of Callee, the longest idle first. */
};

static guint callee_hash(const void *data) {
    const Callee *callee = data;
    return g_str_hash(callee->host) + (guint)callee->app_id;
}

static gboolean callee_equal(const void *left_data, const void *right_data) {
    const Callee *left = left_data, *right = right_data;
    return left->app_id == right->app_id && g_str_equal(left->host, right->host);
}

static void callee_free(void *callee) {
    g_free(((Callee *)callee)->host);
    g_free(callee);
}

CallShare *call_share_new(unsigned descriptors) {
    CallShare *share = g_new(CallShare, 1);
    *share = (CallShare){
        .size = descriptors,
        .callees = g_hash_table_new_full(callee_hash, callee_equal, callee_free, NULL),
        .app_open = g_hash_table_new(NULL, NULL),
    };
    return share;
}

void call_share_free(CallShare *share) {
    g_hash_table_unref(share->callees);
    g_hash_table_unref(share->app_open);
    g_free(share);
}

static unsigned app_open(const CallShare *share, int32_t app_id) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(share->app_open, GINT_TO_POINTER(app_id)));
}

static void count_open(CallShare *share, Callee *callee, int change) {
    unsigned of_app = app_open(share, callee->app_id) + change;
    if (of_app)
        g_hash_table_insert(share->app_open, GINT_TO_POINTER(callee->app_id),
                            GUINT_TO_POINTER(of_app));
    else
        g_hash_table_remove(share->app_open, GINT_TO_POINTER(callee->app_id));
    callee->open += change;
    share->open += change;
}

/* The descriptors that a call must leave free, for calls that are more likely to be answered. */
static unsigned kept_for_others(const CallShare *share, const Callee *callee, int64_t now_ms) {
    if (callee->last == LAST_ANSWERED &&
        (callee->open == 0 || now_ms - callee->ended_ms < LIVELY_MS))
        return 0;
    if (callee->open > 0)
        return share->size / 2;
    return callee->last == LAST_NONE ? share->size / 8 : share->size / 4;
}

static bool admits(const CallShare *share, const Callee *callee, int64_t now_ms) {
    return share->size - share->open > kept_for_others(share, callee, now_ms) + callee->open +
                                           app_open(share, callee->app_id) / APP_WEIGHT;
}

static void forget_old(CallShare *share, int64_t now_ms) {
    for (Callee *oldest; (oldest = g_queue_peek_head(&share->resting)) &&
                         now_ms - oldest->ended_ms >= REMEMBERED_MS;) {
        g_queue_unlink(&share->resting, &oldest->link);
        g_hash_table_remove(share->callees, oldest);
    }
}

Callee *call_share_take(CallShare *share, int32_t app_id, const char *host, int64_t now_ms) {
    forget_old(share, now_ms);
    Callee stranger = { .app_id = app_id, .host = (char *)host };
    Callee *callee = g_hash_table_lookup(share->callees, &stranger);
    if (!admits(share, callee ? callee : &stranger, now_ms))
        return NULL;
    if (!callee) {
        callee = g_new(Callee, 1);
        *callee = (Callee){ .link.data = callee, .app_id = app_id, .host = g_strdup(host) };
        g_hash_table_add(share->callees, callee);
    } else if (callee->open == 0) {
        g_queue_unlink(&share->resting, &callee->link);
    }
    count_open(share, callee, 1);
    return callee;
}

void call_share_give_back(CallShare *share, Callee *callee, bool was_answered, int64_t now_ms) {
    count_open(share, callee, -1);
    callee->last = was_answered ? LAST_ANSWERED : LAST_UNANSWERED;
    callee->ended_ms = now_ms;
    if (callee->open == 0)
        g_queue_push_tail_link(&share->resting, &callee->link);
}
