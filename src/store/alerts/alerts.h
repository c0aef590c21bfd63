/* alerts.h: alerts, and the outbox of what channels are yet to be told. */
#pragma once
#include "model/batch/notice.h"
#include "store/store.h"

/* One job's trouble, as one channel knows it. */
typedef struct {
    GRefString *channel;
    GRefString *job;       /* APP/NAME */
    Notice notice;         /* The latest notice of trouble. */
    int64_t since_ms;      /* When the trouble began. */
    int64_t told_ms;       /* When it was announced, alone or as the first of its cause; or 0. */
    int64_t remind_ms;     /* When the next reminder is due. */
    int64_t recovered_ms;  /* 0 while the trouble lasts. */
    int32_t told_levels;   /* Bits of the levels of trouble announced; 0 once the recovery is. */
    int32_t episodes;      /* How often the trouble has begun, with no long calm between. */
    bool changed, removed; /* Since it was stored. */
} Alert;

void alert_free(Alert *alert);

/* Of Alert. The caller owns the array, and each item apart. */
GPtrArray *store_read_alerts(Store *store, GError **error);

/* The store keeps these as numbers: add at the end only. */
typedef enum {
    NEWS_FIRING,
    NEWS_REMINDER,
    NEWS_RECOVERED
} NewsStatus;

/* An item of the outbox. A queue has at most one for each subject and status, which bounds it. */
typedef struct {
    GRefString *channel; /* The queue's name: see alert/delivery.h. */
    GRefString *job;
    NewsStatus status;
    Notice notice;
    int64_t since_ms;
    int64_t at_ms;    /* When the alert reached this status. */
    int64_t position; /* Set when it is read; later items have higher ones. */
    bool rides_along; /* Not stored. The item is sent only in a message with other news. */
} News;

GArray *news_array_new(void); /* Of News; it clears them. */

/* One transaction: deletes the notices (of StoredNotice), stores or deletes the alerts, and adds
 * the news. BELFRY_ERROR_STALE if another node took a notice first. */
bool store_commit_alerts(Store *store, const GArray *notices, const GPtrArray *alerts,
                         const GArray *news, GError **error);

/* Channel name to GUINT_TO_POINTER(items waiting), for those that have any. The caller owns it. */
GHashTable *store_count_outbox(Store *store, GError **error);
/* Of News, oldest first. The caller owns it. */
GArray *store_read_outbox(Store *store, const char *channel, int limit, GError **error);
/* One transaction: takes news that was read from one queue out of it, and adds it to each of the
 * others that are named, up to a NULL. */
bool store_pass_news_on(Store *store, const GArray *news, const char *const *queues,
                        GError **error);
bool store_trim_outbox(Store *store, const char *channel, int64_t through_position, GError **error);
