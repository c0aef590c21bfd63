/* writer.h: the thread that performs the core's cycles on the store, one at a time. */
#pragma once
#include "cluster/core/core.h"
#include "net/loop.h"

typedef struct Writer Writer;

/* Each function is called on the loop, with `data`. */
typedef struct {
    Loop *loop;
    StorePool *stores;
    void (*committed)(void *data);                   /* The commit's outcome may be read. */
    void (*done)(void *data);                        /* The cycle is the core's again. */
    void (*failed)(void *data, const GError *error); /* After each try that failed. */
    void *data;
} WriterHost;

Writer *writer_start(const WriterHost *host);
void writer_submit(Writer *writer, Cycle *cycle);
/* Gives up on a cycle that is failing. Calls to the host may still be posted. */
void writer_stop(Writer *writer);
