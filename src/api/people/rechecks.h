/* rechecks.h: asks the providers again about the people who are signed in, three times in each
 * --group-expiry. No request waits for that: it only finds the groups fresh, or not. */
#pragma once
#include "api/call/call.h"
#include "api/providers/methods.h"

typedef struct Rechecks Rechecks;

/* Starts a thread for each provider that is on. The nodes of a cluster share the work. */
Rechecks *rechecks_start(Api *api);
void rechecks_stop(Rechecks *rechecks); /* Waits for the checks in hand, and frees. Accepts NULL. */

/* Stores what the provider has just said of the user, as part of the open edit. */
bool rechecks_enrol(const Call *call, const SignInMethod *method, const char *user,
                    const Identity *identity, GError **error);
