/* retry_after.h: how long a reply asks its caller to wait. */
#pragma once
#include "net/client/client.h"

/* From `Retry-After`, in seconds or as a date; 0 if it asks for no wait. A date counts from the
 * reply's own `Date` if it has one, since the server's clock may differ from `now_ms`. */
int64_t http_reply_retry_after_ms(const HttpReply *reply, int64_t now_ms);
