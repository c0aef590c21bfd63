#include "api/people/rechecks.h"

#include "api/auth/groups.h"
#include "api/call/audit.h"
#include "api/call/service.h"
#include "schedule/duration.h"
#include "store/definitions/definitions.h"
#include "store/people/memberships.h"

enum {
    CHECKS_PER_EXPIRY = 3,
    /* Longer than any check: a provider may take a refresh token's second use for theft. */
    CLAIM_MS = 6 * PROVIDER_TIMEOUT_MS,
    RETRY_MS = 30000,
    POLL_MS = 500,
};

struct Rechecks {
    Api *api;
    GPtrArray *threads;
    GMutex lock;
    GCond stopped;
    bool stopping;
};

typedef struct {
    Rechecks *rechecks;
    const SignInMethod *method;
    int64_t warned_us; /* An outage is logged once a minute, and not for each person. */
} Checker;

static int64_t expiry_ms(const ApiHost *host) {
    return settings_number(host->settings, "group-expiry");
}

/* The groups are dated from before the provider was asked. */
static void renew(const Call *call, Membership *membership) {
    membership->checked_ms = call->now_ms;
    membership->until_ms = call->now_ms + expiry_ms(call->host);
    membership->due_ms = call->now_ms + expiry_ms(call->host) / CHECKS_PER_EXPIRY;
}

bool rechecks_enrol(const Call *call, const SignInMethod *method, const char *user,
                    const Identity *identity, GError **error) {
    Membership membership = { (char *)user, (char *)method->name, identity->groups,
                              .proof = identity->proof };
    renew(call, &membership);
    /* Some providers give a refresh token only at the first sign-in. */
    bool keeps_proof = false;
    if (!identity->proof && !store_renew_membership(call->store, &membership, &keeps_proof, error))
        return false;
    return keeps_proof || store_put_membership(call->store, &membership, error);
}

/* Ends the user's sessions and personal tokens. With no cause, they have ended already. */
static bool sign_out(const Call *call, const Membership *claimed, const char *cause,
                     GError **error) {
    g_autoptr(Edit) edit = store_edit(call->store, call->caller->by, call->now_ms, error);
    bool ours = false;
    if (!edit || !store_update_membership(call->store, claimed, claimed->due_ms, &ours, error))
        return false;
    if (!ours)
        return true;
    if (cause) {
        json_auto_t *text = json_string(cause);
        json_t *fields = json_pack("[o]", audit_field("cause", NULL, text));
        if (!audit_write(call, (Act){ "sign-out", "user", claimed->user, NULL, fields }, error))
            return false;
    }
    return store_remove_sessions(call->store, claimed->user, NULL, error) &&
           store_remove_membership(call->store, claimed->user, error) &&
           edit_commit(edit, NULL, error);
}

static bool note_groups(const Call *call, const Membership *before, const Identity *after,
                        GError **error) {
    if (json_equal(before->groups, after->groups))
        return true;
    json_auto_t *had = roles_of_groups(call->store, before->groups, error);
    json_auto_t *has = had ? roles_of_groups(call->store, after->groups, error) : NULL;
    if (has && !json_equal(had, has))
        audit_note(call, (Act){ "update", "user", before->user, NULL,
                                json_pack("[o]", audit_field("roles", had, has)) });
    return has != NULL;
}

static bool ask_provider(const Call *call, const SignInMethod *method, const Membership *claimed,
                         Identity *out, GError **error) {
    if (!method->recheck(call->host->settings, claimed->proof, call->now_ms, out, error))
        return false;
    g_autofree char *hash = provider_user_hash(method->name, out->subject);
    g_autoptr(Principal) user =
        store_find_principal(call->store, PRINCIPAL_USER, claimed->user, error);
    return user && (g_str_equal(user->hash, hash) ||
                    error_set(error, BELFRY_ERROR_UNAUTHORIZED,
                              "the provider answered about another person"));
}

static bool check_claimed(const Call *call, const SignInMethod *method, const Membership *claimed,
                          GError **error) {
    bool signed_in = false;
    if (!store_is_signed_in(call->store, claimed->user, call->now_ms, &signed_in, error))
        return false;
    if (!signed_in)
        return sign_out(call, claimed, NULL, error);

    g_auto(Identity) identity = { 0 };
    g_autoptr(GError) failure = NULL;
    bool answered = claimed->proof && ask_provider(call, method, claimed, &identity, &failure);
    if (g_error_matches(failure, BELFRY_ERROR, BELFRY_ERROR_UNAUTHORIZED))
        return sign_out(call, claimed, failure->message, error);

    Membership next = *claimed;
    next.proof = identity.proof ? identity.proof : claimed->proof;
    next.due_ms =
        owner_now_ms(call->host->owner) + MIN(RETRY_MS, expiry_ms(call->host) / CHECKS_PER_EXPIRY);
    if (answered) {
        next.groups = identity.groups;
        renew(call, &next);
    }
    bool ours = false;
    if (!store_update_membership(call->store, &next, claimed->due_ms, &ours, error))
        return false;
    if (!failure)
        return !answered || !ours || note_groups(call, claimed, &identity, error);
    g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", claimed->user);
    return false;
}

static bool check(const Checker *checker, Store *store, Membership *due, GError **error) {
    g_autoptr(Caller) node = caller_new(CALLER_NODE, checker->method->name, NULL);
    g_auto(Call) call = call_begin(checker->rechecks->api, store, node);
    int64_t was_due_ms = due->due_ms;
    due->due_ms = call.now_ms + CLAIM_MS;
    bool ours = false;
    return store_update_membership(store, due, was_due_ms, &ours, error) &&
           (!ours || check_claimed(&call, checker->method, due, error));
}

static void warn_of(Checker *checker, const GError *failure) {
    int64_t now_us = g_get_monotonic_time();
    if (checker->warned_us && now_us - checker->warned_us < G_TIME_SPAN_MINUTE)
        return;
    checker->warned_us = now_us;
    g_warning("%s: groups could not be checked, and lapse after --group-expiry: %s",
              checker->method->label, failure->message);
}

/* False once the node stops. */
static bool rest(Rechecks *rechecks, int64_t duration_ms) {
    int64_t until_us = g_get_monotonic_time() + duration_ms * G_TIME_SPAN_MILLISECOND;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rechecks->lock);
    if (!rechecks->stopping)
        g_cond_wait_until(&rechecks->stopped, &rechecks->lock, until_us);
    return !rechecks->stopping;
}

static void check_all_due(Checker *checker) {
    const ApiHost *host = &checker->rechecks->api->host;
    g_autoptr(Store) store = store_take(host->stores);
    int64_t now_ms = owner_now_ms(host->owner);
    /* A store that is away is reported by others. */
    g_autoptr(GPtrArray) due = store_due_memberships(
        store, checker->method->name, now_ms, now_ms + expiry_ms(host) + 2L * CLAIM_MS, NULL);
    for (guint i = 0; due && i < due->len && rest(checker->rechecks, 0); i++) {
        g_autoptr(GError) failure = NULL;
        if (!check(checker, store, due->pdata[i], &failure))
            warn_of(checker, failure);
    }
}

static void *run_checker(void *data) {
    g_autofree Checker *checker = data;
    while (rest(checker->rechecks, POLL_MS))
        check_all_due(checker);
    return NULL;
}

Rechecks *rechecks_start(Api *api) {
    Rechecks *rechecks = g_new0(Rechecks, 1);
    rechecks->api = api;
    rechecks->threads = g_ptr_array_new();
    g_mutex_init(&rechecks->lock);
    g_cond_init(&rechecks->stopped);
    for (const SignInMethod *method = sign_in_methods; method->name; method++) {
        if (!method->recheck || !sign_in_method_is_on(method, api->host.settings))
            continue;
        Checker *checker = g_new(Checker, 1);
        *checker = (Checker){ .rechecks = rechecks, .method = method };
        g_ptr_array_add(rechecks->threads, g_thread_new("recheck", run_checker, checker));
    }
    return rechecks;
}

void rechecks_stop(Rechecks *rechecks) {
    if (!rechecks)
        return;
    g_mutex_lock(&rechecks->lock);
    rechecks->stopping = true;
    g_cond_broadcast(&rechecks->stopped);
    g_mutex_unlock(&rechecks->lock);
    for (guint i = 0; i < rechecks->threads->len; i++)
        g_thread_join(rechecks->threads->pdata[i]);
    g_ptr_array_unref(rechecks->threads);
    g_mutex_clear(&rechecks->lock);
    g_cond_clear(&rechecks->stopped);
    g_free(rechecks);
}
