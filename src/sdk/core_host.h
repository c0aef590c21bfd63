/* core_host.h: gives an executor its core, and does what the core asks of runs, folder and log. */
#pragma once
#include "sdk/executor.h"

/* Needs the wire, the runner and the folder. The core starts with the folder's reports. */
void core_host_open(BelfryExecutor *executor);
void core_host_close(BelfryExecutor *executor); /* Leaves what is undelivered in the folder. */
