/* declared.h: jobs that are declared from code. */
#pragma once
#include "sdk/executor.h"

GPtrArray *declared_new(void);
void declared_check(BelfryExecutor *executor);

/* Jobs that go to the node in one call, which stores all of them or none. */
typedef struct {
    bool overwrite;
    json_t *jobs;
} Declaration;

void declaration_free(void *declaration);

/* Of Declaration, which the caller owns: the jobs that overwrite, and then the others. */
GQueue declared_calls(const BelfryExecutor *executor);

/* Replaces the first call by its two halves. False if it has only one job. */
bool declared_halve_first(GQueue *calls);
