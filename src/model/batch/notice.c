#include "model/batch/notice.h"

const char *notice_kind_name(NoticeKind kind) {
    static const char *const names[] = {
        "failed",    "timed-out", "lost", "missed",     "stalled",  "slow",          "silent",
        "recovered", "unheard",   "moot", "unreadable", "readable", "clock-stepped",
    };
    G_STATIC_ASSERT(G_N_ELEMENTS(names) == NOTICE_KIND_COUNT);
    return names[kind];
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
