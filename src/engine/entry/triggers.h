/* triggers.h: firings that somebody asks for, with their keys, and their cancellation. */
#pragma once
#include "engine/state/state.h"

/* Makes the firing, or finds the one that has the command's key. Fills in the reply. */
void triggers_fire(Engine *engine, LiveJob *job, const Command *command, Effect *reply);

/* The firing that has the command's key now, or 0. */
int64_t triggers_keyed_firing(const Engine *engine, const Command *command);

/* `first` is the first run of that firing, or NULL if there is none. */
void triggers_cancel(Engine *engine, const Command *command, LiveRun *first, Effect *reply);

/* For a run that goes to history: its firing's key begins to expire. */
void triggers_note_end(const Engine *engine, Batch *batch, const LiveRun *run);
