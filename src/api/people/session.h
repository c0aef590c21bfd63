/* session.h: signing in, for a cookie. The caller owns the results. */
#pragma once
#include "api/people/admission.h"
#include "schedule/duration.h"

#define SESSION_COOKIE "belfry_session"
#define SESSION_LIFE_MS (7 * DAY_MS)

/* Commits the admission. The result's `session` is the cookie's secret, which lasts for life_ms or
 * until the password changes. */
Caller *session_open(const Call *call, Admission *admission, int64_t life_ms, GError **error);

/* admit_local, and then session_open. */
Caller *session_begin(const Call *call, const char *name, const char *password, int64_t life_ms,
                      GError **error);
