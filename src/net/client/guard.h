/* guard.h: which addresses a URL that a user wrote may lead to. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <sys/socket.h>

typedef struct Guard Guard; /* Immutable, so threads may share one. */

/* Denies loopback, link-local, unspecified and multicast addresses, the clouds' metadata addresses,
 * and the ranges of `denied`, except for the ranges of `allowed`. Each list ends in NULL, or is
 * NULL, and holds CIDR ranges or bare addresses. */
Guard *guard_new(const char *const *allowed, const char *const *denied, GError **error);
void guard_free(Guard *guard); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guard, guard_free)

bool guard_allows(const Guard *guard, const struct sockaddr *address);
