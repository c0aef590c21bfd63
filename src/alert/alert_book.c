/* An alert is announced when it opens, and again only if it gets worse; it is repeated at the job's
 * interval; and its recovery is told. Two things keep that quiet:
 *
 * - Alerts of one app with one cause outside the jobs make a group. A job that joins a group just
 *   announced adds no message, and the members' reminders and recoveries go out together.
 * - A job that keeps failing and recovering is not called recovered until it has stayed well.
 *
 * People can add to that. An acknowledgement stops reminders. A silence also withholds the
 * announcement until it ends, and a recovery is not told if its trouble never was. */
#include "alert/alert_book.h"

#include "schedule/duration.h"

/* After this a group is announced again when it grows, so that an old alert hides no new outage. */
#define JOIN_MS (15 * MINUTE_MS)
#define STRAGGLER_MS                                                                               \
    (5 * MINUTE_MS)             /* How long a group's recoveries wait for its other members.       \
                                 */
#define CALM_MS (5 * MINUTE_MS) /* How long a job must stay well for its past to be forgotten. */

enum {
    FLAPPING_EPISODES = 3
};

typedef enum {
    SHARED_NONE,
    SHARED_EXECUTORS,
    SHARED_NODE,
    SHARED_CUT_OFF,
} SharedCause;

typedef enum {
    LEVEL_WARNING = 1 << 0,
    LEVEL_SHARED = 1 << 1,
    LEVEL_FAILURE = 1 << 2,
    LEVEL_UNHEARD = 1 << 3,
    LEVEL_MOOT = 1 << 4, /* No reminder is due any more, but the recovery is still to be told. */
    LEVEL_WITHHELD = 1 << 5, /* A silence has kept back the announcement. */
} Level;

typedef struct {
    int64_t told_ms, remind_ms;
    int64_t first_recovered_ms; /* Among recoveries that are yet to be told. */
    bool has_failing;
} Group;

struct AlertBook {
    PolicyFinder find;
    void *data;
    GHashTable *jobs;   /* Subject to a GPtrArray of Alert, one for each channel. */
    GHashTable *groups; /* Key to Group; made afresh at each step. */
    GPtrArray *changed; /* Of Alert. It owns those that were removed. */
    int64_t wake_ms;    /* Time alone changes nothing before this. */
    unsigned open_count;
    bool withholds, must_review;
    int64_t now_ms; /* This and the next: of the step in hand. */
    GArray *news;
};

static SharedCause cause_of(const Notice *notice) {
    if (notice->kind == NOTICE_UNHEARD)
        return SHARED_CUT_OFF;
    switch (notice->reason) {
    case REASON_NO_EXECUTOR:
    case REASON_UNREACHABLE:
    case REASON_ABSENT:
    case REASON_EXECUTOR_GONE:
        return SHARED_EXECUTORS;
    case REASON_LATE:
    case REASON_NODE_GONE:
        return SHARED_NODE;
    default:
        return SHARED_NONE;
    }
}

static Level level_of(const Notice *notice) {
    if (notice->kind == NOTICE_UNHEARD)
        return LEVEL_UNHEARD;
    if (cause_of(notice) == SHARED_EXECUTORS)
        return LEVEL_SHARED;
    bool is_warning = notice->kind == NOTICE_MISSED || notice->kind == NOTICE_STALLED ||
                      notice->kind == NOTICE_SLOW;
    return is_warning ? LEVEL_WARNING : LEVEL_FAILURE;
}

/* The alert's group, or NULL if the cause lies in the job itself. */
static Group *group_of(AlertBook *book, const Alert *alert) {
    SharedCause cause = cause_of(&alert->notice);
    if (cause == SHARED_NONE)
        return NULL;
    g_autofree char *key = g_strdup_printf("%d %d %s", alert->notice.app_id, cause, alert->channel);
    Group *group = g_hash_table_lookup(book->groups, key);
    if (!group) {
        group = g_new0(Group, 1);
        g_hash_table_insert(book->groups, g_steal_pointer(&key), group);
    }
    return group;
}

static int64_t earliest(int64_t a_ms, int64_t b_ms) {
    return a_ms && b_ms ? MIN(a_ms, b_ms) : MAX(a_ms, b_ms); /* 0 stands for none. */
}

static void touch(AlertBook *book, Alert *alert) {
    if (!alert->changed)
        g_ptr_array_add(book->changed, alert);
    alert->changed = true;
}

static News *tell(AlertBook *book, Alert *alert, NewsStatus status) {
    News news = {
        .channel = g_ref_string_acquire(alert->channel),
        .job = g_ref_string_acquire(alert->job),
        .status = status,
        .notice = alert->notice,
        .since_ms = alert->since_ms,
        .at_ms = status == NEWS_RECOVERED ? alert->recovered_ms : book->now_ms,
    };
    touch(book, alert);
    g_array_append_val(book->news, news);
    return &g_array_index(book->news, News, book->news->len - 1);
}

static void each_alert(AlertBook *book, void (*visit)(AlertBook *book, Alert *alert)) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, book->jobs);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        GPtrArray *alerts = value;
        for (guint i = alerts->len; i-- > 0;) {
            visit(book, alerts->pdata[i]);
            if (((Alert *)alerts->pdata[i])->removed)
                g_ptr_array_steal_index_fast(alerts, i);
        }
        if (alerts->len == 0)
            g_hash_table_iter_remove(&iterator);
    }
}

static void add_to_group(AlertBook *book, Alert *alert) {
    Group *group = group_of(book, alert);
    if (!group || !alert->told_levels || alert->told_levels & LEVEL_WITHHELD)
        return;
    if (alert->recovered_ms) {
        group->first_recovered_ms = earliest(group->first_recovered_ms, alert->recovered_ms);
        return;
    }
    if (alert->told_levels & LEVEL_MOOT)
        return;
    group->has_failing = true;
    group->told_ms = MAX(group->told_ms, alert->told_ms);
    group->remind_ms = earliest(group->remind_ms, alert->remind_ms);
}

static void survey_groups(AlertBook *book) {
    g_hash_table_remove_all(book->groups);
    each_alert(book, add_to_group);
}

static GPtrArray *alerts_of(AlertBook *book, const Notice *notice) {
    void *subject = GINT_TO_POINTER(notice_subject(notice));
    GPtrArray *alerts = g_hash_table_lookup(book->jobs, subject);
    if (!alerts) {
        alerts = g_ptr_array_new_with_free_func((GDestroyNotify)alert_free);
        g_hash_table_insert(book->jobs, subject, alerts);
    }
    return alerts;
}

static Alert *find_or_add(GPtrArray *alerts, const char *channel, const char *job) {
    for (guint i = 0; i < alerts->len; i++)
        if (g_str_equal(((Alert *)alerts->pdata[i])->channel, channel))
            return alerts->pdata[i];
    Alert *alert = g_new(Alert, 1);
    *alert = (Alert){ .channel = g_ref_string_new_intern(channel), .job = g_ref_string_new(job) };
    g_ptr_array_add(alerts, alert);
    return alert;
}

/* An alert with no reminders is still looked at, in case its job has been removed. */
static void schedule_reminder(const AlertBook *book, Alert *alert, const AlertPolicy *policy) {
    alert->remind_ms = book->now_ms + (policy->remind_every_ms ? policy->remind_every_ms : DAY_MS);
}

static void announce(AlertBook *book, Alert *alert, const AlertPolicy *policy) {
    schedule_reminder(book, alert, policy);
    if (policy->silenced) {
        alert->told_levels |= LEVEL_WITHHELD;
        return;
    }
    alert->told_levels &= ~LEVEL_WITHHELD;
    const Group *group = group_of(book, alert);
    bool joins = group && group->has_failing && book->now_ms - group->told_ms < JOIN_MS;
    alert->told_ms = joins ? group->told_ms : book->now_ms;
    if (joins)
        alert->remind_ms = earliest(alert->remind_ms, group->remind_ms);
    tell(book, alert, NEWS_FIRING)->rides_along = joins;
}

static void note_trouble(AlertBook *book, Alert *alert, const Notice *notice,
                         const AlertPolicy *policy) {
    Level level = level_of(notice);
    if (alert->told_levels & LEVEL_MOOT)
        alert->told_levels = 0;
    bool is_open = alert->told_levels != 0;
    bool is_news = level == LEVEL_WARNING ? !is_open : !(alert->told_levels & level);
    if (!is_open) {
        alert->since_ms = notice->at_ms;
        alert->episodes++;
    }
    /* A warning does not displace the failure that reminders should speak of. */
    if (level != LEVEL_WARNING || (alert->told_levels & ~LEVEL_WITHHELD) <= LEVEL_WARNING)
        alert->notice = *notice;
    alert->recovered_ms = 0;
    alert->told_levels |= (int32_t)level;
    touch(book, alert);
    if (is_news || alert->told_levels & LEVEL_WITHHELD)
        announce(book, alert, policy);
}

static void note_recovery(AlertBook *book, const GPtrArray *alerts) {
    for (guint i = 0; i < alerts->len; i++) {
        Alert *alert = alerts->pdata[i];
        if (alert->recovered_ms)
            continue;
        alert->recovered_ms = book->now_ms;
        touch(book, alert);
    }
}

static void note_moot(AlertBook *book, const GPtrArray *alerts) {
    for (guint i = 0; i < alerts->len; i++) {
        Alert *alert = alerts->pdata[i];
        NoticeKind kind = alert->notice.kind;
        if (alert->recovered_ms ||
            (kind != NOTICE_SLOW && kind != NOTICE_UNHEARD && kind != NOTICE_SILENT))
            continue;
        alert->told_levels |= LEVEL_MOOT;
        touch(book, alert);
    }
}

/* The caller owns the array, which borrows the names from the policy. A name may come twice. */
static GPtrArray *channels_for(const Notice *notice, const AlertPolicy *policy) {
    GPtrArray *names = g_ptr_array_new();
    const char *const *lists[] = { policy->channels, notice->kind == NOTICE_UNREADABLE
                                                         ? policy->app_channels
                                                         : NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *name = lists[i]; name && *name; name++)
            g_ptr_array_add(names, (char *)*name);
    return names;
}

static void take_notice(AlertBook *book, const Notice *notice) {
    GPtrArray *alerts = alerts_of(book, notice);
    if (notice->kind == NOTICE_RECOVERED || notice->kind == NOTICE_READABLE) {
        note_recovery(book, alerts);
    } else if (notice->kind == NOTICE_MOOT) {
        note_moot(book, alerts);
    } else {
        AlertPolicy policy = book->find(notice->job_id, book->data);
        g_autoptr(GPtrArray) names = channels_for(notice, &policy);
        for (guint i = 0; i < names->len; i++)
            note_trouble(book, find_or_add(alerts, names->pdata[i], policy.job), notice, &policy);
    }
}

static void remove_alert(AlertBook *book, Alert *alert) {
    alert->removed = true;
    touch(book, alert);
}

static void remind(AlertBook *book, Alert *alert) {
    AlertPolicy policy = book->find(alert->notice.job_id, book->data);
    g_autoptr(GPtrArray) names = channels_for(&alert->notice, &policy);
    if (!g_ptr_array_find_with_equal_func(names, alert->channel, g_str_equal, NULL)) {
        remove_alert(book, alert);
        return;
    }
    g_ref_string_release(alert->job);
    alert->job = g_ref_string_new(policy.job);
    schedule_reminder(book, alert, &policy);
    touch(book, alert);
    if (policy.paused || policy.silenced || policy.unwanted >> alert->notice.kind & 1 ||
        alert->told_levels & LEVEL_MOOT)
        return;
    if (alert->told_levels & LEVEL_WITHHELD)
        announce(book, alert, &policy);
    else if (policy.remind_every_ms && !(policy.acknowledged >> alert->notice.kind & 1))
        tell(book, alert, NEWS_REMINDER);
}

static bool is_withheld(const Alert *alert) {
    return !alert->recovered_ms &&
           (alert->told_levels & (LEVEL_WITHHELD | LEVEL_MOOT)) == LEVEL_WITHHELD;
}

/* When time alone next moves the alert on. */
static int64_t next_step_ms(AlertBook *book, const Alert *alert) {
    if (!alert->recovered_ms)
        return alert->remind_ms;
    if (!alert->told_levels || alert->episodes >= FLAPPING_EPISODES)
        return alert->recovered_ms + CALM_MS;
    const Group *group = group_of(book, alert);
    return group && group->has_failing ? group->first_recovered_ms + STRAGGLER_MS
                                       : alert->recovered_ms;
}

static void advance(AlertBook *book, Alert *alert) {
    int64_t due_ms = next_step_ms(book, alert);
    if (due_ms <= book->now_ms || (book->must_review && is_withheld(alert))) {
        if (!alert->recovered_ms) {
            remind(book, alert);
        } else if (alert->told_levels) {
            if (alert->told_ms)
                tell(book, alert, NEWS_RECOVERED);
            alert->told_levels = 0;
            alert->told_ms = 0;
            touch(book, alert);
        } else {
            remove_alert(book, alert);
        }
    }
    if (alert->removed)
        return;
    book->wake_ms = earliest(book->wake_ms, next_step_ms(book, alert));
    book->withholds |= is_withheld(alert);
    book->open_count += !alert->recovered_ms && !(alert->told_levels & LEVEL_MOOT);
}

/* Times from a clock that ran ahead would put off reminders and recoveries until that date. */
static void follow_clock_back(AlertBook *book, Alert *alert) {
    int64_t *past[] = { &alert->since_ms, &alert->told_ms, &alert->recovered_ms };
    for (size_t i = 0; i < G_N_ELEMENTS(past); i++) {
        if (*past[i] > book->now_ms) {
            *past[i] = book->now_ms;
            touch(book, alert);
        }
    }
    if (alert->recovered_ms)
        return;
    int64_t planned_ms = alert->remind_ms;
    AlertPolicy policy = book->find(alert->notice.job_id, book->data);
    schedule_reminder(book, alert, &policy);
    if (alert->remind_ms < planned_ms)
        touch(book, alert);
    else
        alert->remind_ms = planned_ms;
}

static void forget_changes(AlertBook *book) {
    for (guint i = 0; i < book->changed->len; i++) {
        Alert *alert = book->changed->pdata[i];
        alert->changed = false;
        if (alert->removed)
            alert_free(alert);
    }
    g_ptr_array_set_size(book->changed, 0);
}

const GPtrArray *alert_book_step(AlertBook *book, const Notice *notices, size_t count,
                                 int64_t now_ms, GArray *news) {
    forget_changes(book);
    bool went_back = now_ms < book->now_ms;
    book->now_ms = now_ms;
    if (count == 0 && !went_back && !book->must_review &&
        (!book->wake_ms || now_ms < book->wake_ms))
        return book->changed;
    book->news = news;
    if (went_back)
        each_alert(book, follow_clock_back);
    survey_groups(book);
    for (size_t i = 0; i < count; i++)
        take_notice(book, &notices[i]);
    survey_groups(book);
    book->wake_ms = 0;
    book->open_count = 0;
    book->withholds = false;
    each_alert(book, advance);
    book->must_review = false;
    return book->changed;
}

AlertBook *alert_book_new(const GPtrArray *stored, PolicyFinder find, void *data) {
    AlertBook *book = g_new(AlertBook, 1);
    *book = (AlertBook){
        .find = find,
        .data = data,
        .jobs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .changed = g_ptr_array_new(),
        .now_ms = INT64_MAX, /* The clock may have gone back while no book was kept. */
    };
    for (guint i = 0; stored && i < stored->len; i++) {
        Alert *alert = stored->pdata[i];
        g_ptr_array_add(alerts_of(book, &alert->notice), alert);
    }
    return book;
}

void alert_book_free(AlertBook *book) {
    if (!book)
        return;
    forget_changes(book);
    g_ptr_array_unref(book->changed);
    g_hash_table_unref(book->groups);
    g_hash_table_unref(book->jobs);
    g_free(book);
}

bool alert_book_withholds(const AlertBook *book) {
    return book->withholds;
}

void alert_book_review(AlertBook *book) {
    book->must_review = true;
}

unsigned alert_book_open_count(const AlertBook *book) {
    return book->open_count;
}
