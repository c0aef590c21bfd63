/* translation.h: one job of Elastic-Job on its way into a job file. Private to this folder. */
#pragma once
#include "import/draft.h"
#include "import/elastic/namespace.h"

typedef struct {
    Draft *draft;
    const ElasticJob *from;
    json_t *job;
    const char *place; /* Begins each warning. */
} Translation;

/* Gives the job its handler, command or call. Fails if it has none that could run. */
bool translate_work(const Translation *translation, GError **error);
/* Puts a mask in place of each secret property, which a job must not have until it is checked. */
void mask_properties(const Translation *translation);

void translate_shards(const Translation *translation);
