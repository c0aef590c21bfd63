/* on_call.h: the jobs that are in trouble, and what people have said of their alerts: that they
 * know, or that they want silence. The caller owns every result. */
#pragma once
#include "model/batch/notice.h"
#include "store/store.h"

/* An acknowledgement or a silence. All is 0 where there is none. */
typedef struct {
    int64_t at_ms;
    int64_t until_ms; /* Of a silence. */
    uint32_t kinds;   /* Of an acknowledgement: bit n stands for NoticeKind n. */
    char *by, *reason;
} Mark;

typedef enum {
    MARK_ACKNOWLEDGEMENT, /* It lasts until its job next succeeds. */
    MARK_SILENCE,
    MARK_KINDS,
} MarkKind;

typedef struct {
    int32_t job_id;
    char *job; /* APP/NAME */
    bool paused;
    int64_t last_success_ms;
    bool in_trouble;
    Notice notice;     /* Of the trouble: as channels know it, or else as the job's state has it. */
    NoticeKind latest; /* Of the trouble: this may be a warning that followed a failure. */
    int64_t since_ms;  /* 0 unless a channel has the alert. */
    GPtrArray *channels; /* Of their names. */
    Mark marks[MARK_KINDS];
} JobAlert;

/* Absent parts are NULL or 0. */
typedef struct {
    const GArray *app_ids; /* Of int32_t. NULL: every app. Empty: none. */
    const GArray *job_ids; /* Likewise. */
    bool only_in_trouble, only_silenced, only_unpaused;
    int64_t now_ms;
    const char *after_name;
    int limit;
} AlertQuery;

/* Of JobAlert, by name: one for each job that matches. */
GArray *store_query_alerts(Store *store, const AlertQuery *query, GError **error);
bool store_count_alerts(Store *store, const AlertQuery *query, int64_t *out, GError **error);

/* One transaction: stores that mark of each of the jobs (of JobAlert), or removes it where it is
 * empty, and adds the trail (of AuditEntry). */
bool store_put_marks(Store *store, const GArray *jobs, MarkKind kind, int64_t now_ms,
                     const GArray *trail, GError **error);

/* For the alerter: the kinds of notice that are acknowledged, and whether a silence lasts. */
bool store_read_marks(Store *store, int32_t job_id, int64_t now_ms, uint32_t *out_acknowledged,
                      bool *out_silenced, GError **error);
/* A number that changes when a silence begins, is ended or runs out. */
bool store_sum_silences(Store *store, int64_t now_ms, int64_t *out, GError **error);

/* The queues of the outbox that have news from before that time. */
GStrv store_overdue_queues(Store *store, int64_t before_ms, GError **error);
