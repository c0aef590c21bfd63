/* on_call_schemas.h: the queries, bodies and replies of status, alerts, silences and retries. */
#pragma once
#include "api/routes/schema.h"

extern const Schema alerts_query, acknowledge_body, silence_body, chosen_jobs_body, retry_runs_body;
extern const Schema alert_reply, silence_reply, marked_reply, retry_runs_reply, status_reply;
