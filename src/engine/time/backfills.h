/* backfills.h: instants that somebody asked to have run, drawn one at a time while the job is free.
 * Those that wait are in the job's detail "backfill": see model/batch/job_state.h. Those that were
 * drawn and have not failed are in "backfilled", for as long as history may not show them to
 * another backfill, or a resume may make them due again. */
#pragma once
#include "engine/state/detail.h"

bool backfills_add(Engine *engine, LiveJob *job, const Command *command, int64_t *out_left_out,
                   GError **error);
void backfills_draw(Engine *engine, LiveJob *job); /* Fires the first that waits, if any. */
void backfills_firing_ended(Engine *engine, const Firing *firing);

/* Drops the instants that wait in that range, and returns how many they were. */
int64_t backfills_cancel(Engine *engine, LiveJob *job, int64_t from_ms, int64_t until_ms);

/* Whether a backfill of the instant waits, is open or has succeeded. */
bool backfills_cover(const LiveJob *job, int64_t instant_ms);

void backfills_forget_old(Engine *engine, LiveJob *job);
int64_t backfills_forget_time(const Engine *engine, const LiveJob *job); /* Or NEVER. */
void backfills_forget_drawn(LiveJob *job); /* For a change of schedule. */

static inline bool backfills_are_waiting(const LiveJob *job) {
    return detail_get(&job->detail, "backfill") != NULL && !job->activity->unreadable;
}
