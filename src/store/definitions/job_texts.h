/* job_texts.h: the texts of a job's row. They can be made before an edit gives the job its place:
 * its id, its app's id and its partition. */
#pragma once
#include "store/definitions/definitions.h"

typedef struct {
    Job *job;
    char *unplaced_spec, *tags, *words;
    json_t *to_admit; /* The job's JSON, if edit_admit could refuse it; else NULL. */
} JobTexts;

JobTexts *job_texts_new(Job *job); /* The caller owns the result, which holds a reference. */
void job_texts_free(JobTexts *texts);

/* The job's JSON, with the place that it has now. The caller owns it. */
char *job_texts_spec(const JobTexts *texts);
