#include "model/batch/notice.h"

const char *notice_kind_name(NoticeKind kind) {
    static const char *const names[] = {
        "failed",    "timed-out", "lost", "missed",     "stalled",  "slow",          "silent",
        "recovered", "unheard",   "moot", "unreadable", "readable", "clock-stepped",
    };
    G_STATIC_ASSERT(G_N_ELEMENTS(names) == NOTICE_KIND_COUNT);
    return names[kind];
}

bool notice_is_wanted(NoticeKind kind, const Job *job) {
    /* What `alert_on` must hold. The other kinds are asked for by fields of their own. */
    static const AlertOn required[NOTICE_KIND_COUNT] = {
        [NOTICE_FAILED] = ALERT_ON_FAILED,   [NOTICE_TIMED_OUT] = ALERT_ON_TIMED_OUT,
        [NOTICE_LOST] = ALERT_ON_LOST,       [NOTICE_MISSED] = ALERT_ON_MISSED,
        [NOTICE_STALLED] = ALERT_ON_STALLED, [NOTICE_UNHEARD] = ALERT_ON_LOST,
    };
    return !required[kind] || (job->spec->alert_on & required[kind]);
}

int32_t notice_subject(const Notice *notice) {
    switch (notice->kind) {
    case NOTICE_UNREADABLE:
    case NOTICE_READABLE:
        return -notice->job_id;
    case NOTICE_CLOCK_STEPPED: /* A step back must not replace the untold step that it undoes. */
        return notice->at_ms > notice->due_ms ? INT32_MIN : INT32_MIN + 1;
    default:
        return notice->job_id;
    }
}
