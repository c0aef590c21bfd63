/* delays.h: firings that wait for their time. They live in the store, and the engine knows only
 * when each job's next one is due. It then draws a few at a time, as the job's queue moves. */
#pragma once
#include "engine/state/state.h"

typedef struct Delays Delays;

Delays *delays_new(void);
void delays_free(Delays *delays); /* After every partition has been dropped. */

void delays_take_over(Engine *engine, const Takeover *takeover);
void delays_drop(Engine *engine, PartitionSet partitions);

/* Whether a firing that is due may go straight to the job's queue. */
bool delays_can_skip(const Engine *engine, const LiveJob *job, int64_t due_ms);

/* Puts a firing that has just been made into the store, and frees it. */
void delays_put(Engine *engine, Firing *firing);

/* What held up these draws may be over. */
void delays_wake_job(Engine *engine, const LiveJob *job);
void delays_wake_partitions(Engine *engine, PartitionSet partitions);

/* Asks the store for one job's due firings. False if no job has any. */
bool delays_step(Engine *engine);
int64_t delays_next_ms(const Engine *engine);

/* Of the runs that were read after the batch, returns those that must now be loaded, in order. The
 * array is the caller's, and borrows them. */
GPtrArray *delays_take_drawn(Engine *engine, const Batch *batch, const GArray *recalled);
