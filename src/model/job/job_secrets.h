/* job_secrets.h: a job's use of its app's secrets, as {{secret.NAME}}. placeholder.h fills them in.
 * The caller owns each result. */
#pragma once
#include "model/job/job.h"

/* The names that its runs will ask for, each once. */
GStrv job_secret_names(const Job *job);

/* Bounds how far the job's texts can grow together. */
bool job_check_secrets(const Job *job, GError **error);

bool job_mentions_secrets(const Job *job);

/* Of each {{secret.NAME}} that will stay as it is. `app` is NULL if there is none yet. */
GStrv job_secret_warnings(const Job *job, const App *app);
