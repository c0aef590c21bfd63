/* process.h: performs a run as a program, as its job asks. */
#pragma once
#include "agent/plan.h"

/* Blocks until the program has ended, and returns as a handler does. */
int process_perform(BelfryRun *run, const Host *host, const Invocation *invocation);
