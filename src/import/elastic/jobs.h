/* jobs.h: turns Elastic-Job's jobs into a job file, as the importers of import.h do. */
#pragma once
#include "import/elastic/namespace.h"
#include "schedule/zone.h"

typedef struct {
    const GPtrArray *jobs; /* Of ElasticJob. */
    const char *app;
    const Zone *zone;     /* The instances', for the jobs that name none. */
    bool is_zone_assumed; /* Nobody has said that it is theirs. */
    int64_t now_ms;
} ElasticImport;

json_t *import_elastic_job(const ElasticImport *options, GPtrArray *warnings, GError **error);

/* What the import calls the job. The caller owns it. */
char *elastic_job_imported_name(const ElasticJob *job);
