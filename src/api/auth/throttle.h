/* throttle.h: slows the guessing of passwords. Any thread may use it. Never reads the clock. */
#pragma once
#include <glib.h>
#include <stdint.h>

typedef struct Throttle Throttle;

Throttle *throttle_new(void);
void throttle_free(Throttle *throttle); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Throttle, throttle_free)

/* Counts an attempt on a user from an address, and returns 0. If it is too soon after the last
 * ones, counts nothing, and returns how long to wait. */
int64_t throttle_attempt(Throttle *throttle, const char *user, const char *peer, int64_t now_ms);

/* Forgives that address its attempts on the user. */
void throttle_succeed(Throttle *throttle, const char *user, const char *peer);
