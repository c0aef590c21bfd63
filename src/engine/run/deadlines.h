/* deadlines.h: sets the deadlines of a run that has started. timeouts.c acts on them. */
#pragma once
#include "engine/state/state.h"

#define REPEAT_MS (2 * SECOND_MS)  /* Between two offers or kills of one run. */
#define ANSWER_WITHIN_MS MINUTE_MS /* After this, the answer to a call is taken to be lost. */

/* The run's start leaves now, so `timeout` and `warn_after` count from here. */
void deadlines_begin(Engine *engine, LiveRun *run);

/* For a run that another node started: they count from its stored `started`. */
void deadlines_take_over(const Engine *engine, LiveRun *run);

/* After a takeover or a hold, in which nothing could be heard, leaves time for news to come in. */
void deadlines_restart(Engine *engine, LiveRun *run);

/* The app's `lost_after`, but at least 30 s for a run that is running on a linked executor. */
int64_t deadlines_lost_after_ms(const LiveRun *run);
/* How long a retry waits after so many failures. */
int64_t deadlines_retry_delay_ms(const Job *job, int64_t failures);
/* The same, with `first_ms` in place of the job's `retry_delay`. */
int64_t deadlines_back_off_ms(const Job *job, int64_t first_ms, int64_t failures);

/* The run is given up unless there is news of it within that time. */
void deadlines_expect_news(Engine *engine, LiveRun *run);
