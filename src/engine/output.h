/* output.h: gathers the next batch and its effects. A run or job that changes several times before
 * the batch is taken is written once. */
#pragma once
#include "engine/live.h"

void output_run(Engine *engine, LiveRun *run);
void output_job(Engine *engine, LiveJob *job);
void output_notice(Engine *engine, const LiveJob *job, const Notice *notice);
void output_effect(Engine *engine, EffectKind kind, LiveRun *run, int64_t serial);
void output_recall(Engine *engine, int64_t run_id);
void output_recall_records(Engine *engine, int partition); /* Those that lie ahead of the clock. */
void output_mail_applied(Engine *engine, int partition, int64_t key);

/* Takes the reference to `body`. */
void output_mail(Engine *engine, int from_partition, int to_partition, json_t *body);

/* Takes the reply's error. `run` may be NULL. */
void output_reply(Engine *engine, int partition, LiveRun *run, Effect reply);

/* Frees the firing when the batch is taken, unless it has reopened by then. */
void output_retire(Engine *engine, Firing *firing);

/* Whether work that can wait should wait for the batch to be taken. */
bool output_is_full(const Engine *engine);
