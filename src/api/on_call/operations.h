/* operations.h: what the routes for the person on call do, by file. Call one through route_invoke,
 * which checks its rule and its input. */
#pragma once
#include "api/call/call.h"

/* status.c */
Operation status_get;
/* alerts.c */
Operation alerts_list, alerts_acknowledge, alerts_unacknowledge;
Operation silences_list, alerts_silence, alerts_unsilence;
/* retry_runs.c */
Operation runs_retry;
