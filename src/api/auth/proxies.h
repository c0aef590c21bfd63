/* proxies.h: whose request it is, when it comes through proxies that are trusted. */
#pragma once
#include "net/client/guard.h"

/* A guard that allows just these ranges. */
Guard *proxies_new(const char *const *ranges, GError **error);

/* The last address, of those in X-Forwarded-For (which may be NULL) and then the peer's, that is no
 * trusted proxy's: anything before it is only that client's own word. The caller owns it. */
char *proxies_find_client(const Guard *proxies, const char *peer, const char *forwarded_for);
