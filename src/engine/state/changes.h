/* changes.h: gathers what goes into the next batch, and its effects. A run or job that changes
 * several times before the batch is taken is written once. */
#pragma once
#include "engine/state/state.h"

void changes_store_run(Engine *engine, LiveRun *run);
void changes_store_job(Engine *engine, LiveJob *job); /* Its state, not its definition. */
void changes_add_notice(Engine *engine, const LiveJob *job, const Notice *notice);
void changes_add_effect(Engine *engine, EffectKind kind, LiveRun *run, int64_t serial);

/* Takes the reply's error. `run` may be NULL. */
void changes_add_reply(Engine *engine, int partition, LiveRun *run, Effect reply);

/* Takes the reference to `body`. */
void changes_add_mail(Engine *engine, int from_partition, int to_partition, json_t *body);
void changes_delete_mail(Engine *engine, int partition, int64_t key);

/* These ask the store for a run's firing, and for the records that lie ahead of the clock. */
void changes_recall(Engine *engine, int64_t run_id);
void changes_recall_records(Engine *engine, int partition);

/* Frees the firing when the batch is taken, unless it has reopened by then. */
void changes_retire(Engine *engine, Firing *firing);

bool changes_exist(const Engine *engine);

/* Whether work that can wait should wait for the batch to be taken. */
bool changes_are_full(const Engine *engine);
