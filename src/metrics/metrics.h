/* metrics.h: what this node has done, in Prometheus's text format. Any thread may call these. */
#pragma once
#include "engine/engine.h"
#include "model/batch/batch.h"
#include "roster/roster.h"
#include "store/store.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

typedef struct Metrics Metrics;

typedef struct {
    EngineGauges engine;
    int64_t partitions;   /* That this node owns. */
    int64_t held_results; /* That wait for a commit. */
    int64_t calls;        /* To executors, sent or waiting to be. */
    int64_t connections;  /* To this node's port. */
    bool ready;
} NodeGauges;

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metrics, metrics_free)

/* Learns of new and removed apps, and so of their names. */
void metrics_define(Metrics *metrics, const Definitions *definitions);
void metrics_committed(Metrics *metrics, const Batch *batch, int64_t commit_us);
void metrics_commit_failed(Metrics *metrics);
void metrics_set_gauges(Metrics *metrics, const NodeGauges *gauges); /* About once a second. */

/* Needs no store, so it works through an outage. */
void metrics_write(Metrics *metrics, Roster *roster, GString *out);
