/* loading.h: brings stored state into memory, and lets go of it. */
#pragma once
#include "engine/state/state.h"

void loading_take_over(Engine *engine, const Takeover *takeover);

/* Firings from history. They are forgotten with the next batch, unless something reopens them. */
void loading_recalled(Engine *engine, const GArray *runs);

void loading_forget_firing(Engine *engine, Firing *firing);
void loading_drop(Engine *engine, PartitionSet partitions);

/* Brings a delayed firing that is due into its job's queue, or ends it if the job is removed. */
void loading_delayed(Engine *engine, const Run *stored);
/* Brings one into memory before its time. The caller must end its run. */
LiveRun *loading_delayed_to_end(Engine *engine, const Run *stored);
