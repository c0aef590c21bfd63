/* session.h: signing in with a password. */
#pragma once
#include "api/call/call.h"
#include "schedule/duration.h"

#define SESSION_LIFE_MS (7 * DAY_MS)

/* Checks a password under the throttle (BELFRY_ERROR_LIMIT), so run it on LANE_PASSWORD, with the
 * call's peer set. The result's `session` is the cookie's secret, which lasts for life_ms or until
 * the password changes. */
Caller *session_begin(const Call *call, const char *name, const char *password, int64_t life_ms,
                      GError **error);
