/* retry_choice.h: whether a run that ended badly still needs to be repeated. It does no I/O. */
#pragma once
#include "model/run/run.h"

/* Of two causes to leave a run out, the later one here is told. */
typedef enum {
    CHOICE_REPEAT,
    CHOICE_EARLIER_ATTEMPT, /* A later attempt at its shard stands for it, and is not counted. */
    CHOICE_REPEATED,        /* Another firing has tried the same since, and stands for it. */
    CHOICE_OPEN,
    CHOICE_SUCCEEDED,
    CHOICE_STEP, /* Its workflow has ended, and only a retry of that goes on from it. */
    CHOICE_CANCELLED,
    CHOICE_PAUSED,
    CHOICE_REMOVED,
    CHOICE_RESIDENT,
    CHOICE_TRIMMED, /* Retention may have deleted a success that followed it. */
} RetryChoice;

const char *retry_choice_name(RetryChoice choice); /* NULL for the first two. */

/* `same_due` has all runs of the run's job with its due time, ordered by firing and then by id. */
RetryChoice retry_choose(const Run *run, const Run *same_due, size_t count);
/* The same for an instant that was missed. */
RetryChoice retry_choose_missed(const Run *same_due, size_t count);
