/* notice.h: the engine's word that a job's trouble began, changed or ended, or that the clock
 * stepped. Alerts are made of these. A job that goes on failing in the same way adds at most one a
 * minute, and a job with no channel none. */
#pragma once
#include "model/job/job.h"
#include "model/run/run.h"

/* The store keeps these as numbers: add at the end only, with a row in store/alerts/notices.c. */
typedef enum {
    NOTICE_FAILED, /* This and the next two: a firing ended so, after its last retry. */
    NOTICE_TIMED_OUT,
    NOTICE_LOST,
    NOTICE_MISSED,
    NOTICE_STALLED,
    NOTICE_SLOW,       /* warn_after */
    NOTICE_SILENT,     /* expect_success_within */
    NOTICE_RECOVERED,  /* The first success after a job's trouble. */
    NOTICE_UNHEARD,    /* A run may be going on, on an executor that is cut off. */
    NOTICE_MOOT,       /* What a warning spoke of has ended, though with no success. */
    NOTICE_UNREADABLE, /* The job's owner cannot read its stored definition, or its app's. */
    NOTICE_READABLE,
    NOTICE_CLOCK_STEPPED, /* Of no job. The clock went from due_ms to at_ms. */
    NOTICE_KIND_COUNT,
} NoticeKind;

typedef struct {
    NoticeKind kind;
    int32_t job_id, app_id;
    int64_t at_ms;
    int64_t run_id; /* The run to show; 0 where there is none. */
    int64_t due_ms;
    Reason reason;
} Notice;

const char *notice_kind_name(NoticeKind kind);
bool notice_is_wanted(NoticeKind kind, const Job *job); /* By the job's `alert_on`. */

/* Notices of one subject belong to one alert. A job's runs are a subject, whose number is the job's
 * id. Its definition and the clock are others, whose numbers are no job's. */
int32_t notice_subject(const Notice *notice);
