/* loading.h: brings stored state into memory, and lets go of it. */
#pragma once
#include "engine/state/state.h"

void loading_take_over(Engine *engine, const Takeover *takeover);

/* Firings from history. They are forgotten with the next batch, unless something reopens them. */
void loading_recalled(Engine *engine, const GArray *runs);

void loading_forget_firing(Engine *engine, Firing *firing);
void loading_drop(Engine *engine, PartitionSet partitions);
