/* instants.h: a job's due instants, and the times at which a pause or its calendar closes it. */
#pragma once
#include "engine/time/ranges.h"

/* The instant that follows one which did not run, or 0. */
int64_t instants_after(const Job *job, int64_t instant_ms);

/* How many instants there are from the instant first_ms up to until_ms, and the last of them. */
int64_t instants_count(const Job *job, int64_t first_ms, int64_t until_ms, int64_t *out_last_ms);

/* A fixed delay's instant, kept within `starts` and `ends`; 0 if it is past them. */
int64_t instants_bound(const Job *job, int64_t instant_ms);

/* Why a job may not run: REASON_PAUSED, REASON_CALENDAR, or REASON_NONE if it may. That stays so at
 * least up to `until_ms`. */
typedef struct {
    Reason reason;
    int64_t until_ms;
} Closure;

Closure instants_closure(const Engine *engine, const Job *job, int64_t instant_ms);

/* Whether any instant in (after_ms, until_ms] may run. */
bool instants_any_open(const Engine *engine, const Job *job, int64_t after_ms, int64_t until_ms);

/* From first_ms up to the instant that follows last_ms, so that neighbours' ranges touch. */
Range instants_range(const Job *job, int64_t first_ms, int64_t last_ms);

/* How long after each of its instants the job comes due. */
int64_t instants_jitter_ms(const Job *job);
