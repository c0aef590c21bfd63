/* handover.h: stops jobs in Elastic-Job, and starts them again, by their shards' `disabled` nodes.
 * An instance looks for those at each firing, and a restart leaves them, whereas it enables a
 * disabled server again. */
#pragma once
#include "import/elastic/namespace.h"

typedef struct {
    const ElasticNamespace *namespace;
    bool starts;
    GPtrArray *nodes;   /* The paths to create, or with `starts` to delete. */
    GPtrArray *parents; /* Those that the shards of a job that has not yet fired lack. */
    size_t bytes;
} Handover;

/* Borrows the namespace. */
Handover handover_new(const ElasticNamespace *namespace, bool starts);
void handover_clear(Handover *handover);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Handover, handover_clear)

/* Shards that a person has disabled stay so. Fails if one transaction cannot hold all of it. */
bool handover_add(Handover *handover, const ElasticJob *job, GError **error);
/* Makes the parents, which changes nothing for the jobs. */
bool handover_prepare(const Handover *handover, GError **error);
/* After handover_prepare. All or nothing. */
bool handover_commit(const Handover *handover, GError **error);
