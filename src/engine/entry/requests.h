/* requests.h: takes in events, commands and mail. One about a run that has gone to history waits
 * until that run's firing has been recalled. */
#pragma once
#include "engine/state/state.h"

void requests_event(Engine *engine, const Event *event);
void requests_command(Engine *engine, const Command *command, uint64_t ticket);
void requests_mail(Engine *engine, const Mail *mail);

/* Applies the requests that waited for this batch's recalls. */
void requests_committed(Engine *engine, const Batch *batch, const GArray *recalled);
void requests_retry_early_mail(Engine *engine);
void requests_drop(Engine *engine, PartitionSet partitions);
