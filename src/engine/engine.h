/* engine.h: every scheduling decision, for the partitions that one node owns.
 *
 * It does no I/O and reads no clock. Its caller feeds it, takes a batch with its effects, commits
 * the batch, and only then performs the effects. One batch is out at a time, and the engine goes on
 * meanwhile. A batch that fails is tried again as it is; if it can never commit, the caller frees
 * the engine and starts anew from the store. One thread uses it. */
#pragma once
#include "engine/clock_step.h"
#include "engine/command.h"
#include "engine/effect.h"
#include "engine/event.h"
#include "model/batch/batch.h"

typedef struct Engine Engine;

Engine *engine_new(uint32_t seed);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

/* Arguments are borrowed throughout; the engine takes its own references. */

/* The first call brings every app. A job no newer than the one known is ignored. */
void engine_define(Engine *engine, const Definitions *definitions, int64_t now_ms);

/* Comes after definitions at least as new. Runs that were sent are in doubt, and are probed.
 * Returns how far the jobs are ahead of the clock, if that is news worth telling; else 0. */
int64_t engine_take_over(Engine *engine, const Takeover *takeover, int64_t now_ms);

/* In the held partitions (this replaces the set) nothing fires, starts, times out or is given up,
 * though events are still applied. For a store outage, a doubtful lease and a hand-over. When a
 * hold ends, the timers that declare runs lost start again. Feed a partition's mail before that, or
 * an offer may be repeated to an executor that has already reported the run and forgotten it. */
void engine_hold(Engine *engine, PartitionSet held, int64_t now_ms);

/* Forgets held partitions, of which nothing may be left to commit. */
void engine_drop(Engine *engine, PartitionSet partitions);
bool engine_has_uncommitted(const Engine *engine, PartitionSet partitions); /* Recalls count. */

/* The wall clock jumped. Due instants follow it; timeouts and other spans do not. */
void engine_clock_stepped(Engine *engine, int64_t by_ms, int64_t now_ms);

/* An executor is known by app, name and incarnation. `up` also brings changes. */
typedef enum {
    DEPARTURE_LEFT,    /* Deregistered or unlisted: it may still finish and report its runs. */
    DEPARTURE_EXPIRED, /* Silent for too long. A linked one has cancelled its runs by now. */
    DEPARTURE_DEAD,    /* A linked one whose process is known to have ended. */
} Departure;
void engine_executor_up(Engine *engine, Executor *executor, int64_t now_ms);
void engine_executor_down(Engine *engine, const Executor *executor, Departure why, int64_t now_ms);

/* What these three change is in the next batch, unless engine_is_recalling. */
void engine_event(Engine *engine, const Event *event, int64_t now_ms);
void engine_command(Engine *engine, const Command *command, uint64_t ticket, int64_t now_ms);
void engine_mail(Engine *engine, const Mail *mail, int64_t now_ms); /* Marks it applied. */

/* Whether an event, command or mail waits for a firing to come back from history. */
bool engine_is_recalling(const Engine *engine);

/* Does what is due, or a bounded part of it. Returns when to call again: at most now_ms if work is
 * left, INT64_MAX if nothing is planned. It pauses while the next batch is large. Call it after
 * feeding the engine and after taking a batch, too. */
int64_t engine_advance(Engine *engine, int64_t now_ms);

/* The caller owns both. Either may be empty. A probe or kill that is due comes only this way. */
bool engine_has_output(const Engine *engine);
Batch *engine_take_batch(Engine *engine, GArray **out_effects);

/* The batch is stored. `recalled` has, as read after it, every run of each firing in its `recalls`,
 * and the records that it asks for, by id; an unknown run gives none. Starts that a stall has
 * made wrong are removed from the batch's `effects`; perform the rest at once. */
void engine_committed(Engine *engine, const Batch *batch, GArray *effects, const GArray *recalled,
                      int64_t now_ms);

typedef struct {
    int64_t jobs, pending, running;
    int64_t behind_ms; /* How long the oldest due instant has waited to be drawn. */
} EngineGauges;
EngineGauges engine_gauges(const Engine *engine, int64_t now_ms);
