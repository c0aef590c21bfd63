/* memberships.h: the groups of the providers' users who are signed in, as a provider last told
 * them. The caller owns every result. */
#pragma once
#include <jansson.h>

#include "store/store.h"

typedef struct {
    char *user, *method;
    json_t *groups;               /* A list of names. */
    char *proof;                  /* What the provider needs for the next check. May be NULL. */
    int64_t checked_ms, until_ms; /* The groups count between these. */
    int64_t due_ms;               /* Of the next check. */
} Membership;

void membership_free(Membership *membership);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Membership, membership_free)

/* Where there is none, *out is NULL and there is no error. */
bool store_find_membership(Store *store, const char *user, Membership **out, GError **error);
bool store_put_membership(Store *store, const Membership *membership, GError **error);
/* Stores only the groups and their dates, and only if the stored membership has a proof. That and
 * `due_ms` stay, so a check that is under way can still store the proof that it gets. */
bool store_renew_membership(Store *store, const Membership *membership, bool *out_renewed,
                            GError **error);
bool store_remove_membership(Store *store, const char *user, GError **error);

/* Of Membership: some that are due, or that a wrong clock has put off beyond latest_ms. */
GPtrArray *store_due_memberships(Store *store, const char *method, int64_t now_ms,
                                 int64_t latest_ms, GError **error);

/* Stores it only if the row still has was_due_ms, which shows that neither another node's check nor
 * a sign-in came between. */
bool store_update_membership(Store *store, const Membership *membership, int64_t was_due_ms,
                             bool *out_updated, GError **error);

/* Whether the user has a session or a personal token that has not expired. */
bool store_is_signed_in(Store *store, const char *user, int64_t now_ms, bool *out, GError **error);
