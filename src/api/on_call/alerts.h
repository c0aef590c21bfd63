/* alerts.h: open alerts, as replies show them. */
#pragma once
#include "api/call/call.h"
#include "store/alerts/on_call.h"

/* An array, which the caller owns. */
json_t *view_alerts(const Call *call, const AlertQuery *query, GError **error);
