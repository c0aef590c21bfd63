#include "api/people/personal_tokens.h"

#include "api/auth/authenticate.h"
#include "api/auth/secret.h"
#include "api/call/audit.h"
#include "api/call/service.h"
#include "api/people/operations.h"
#include "schedule/duration.h"
#include "schedule/instant.h"
#include "store/people/memberships.h"
#include "store/people/personal_tokens.h"

#define CODE_LIFE_MS (5 * MINUTE_MS)
#define USUAL_LIFE_MS (30 * DAY_MS)
#define LONGEST_LIFE_DAYS 366

enum {
    NAME_DIGITS = 12 /* A token is named by the start of its hash. */
};

/* A code waits among the sessions, under a key that no cookie's hash can equal. */
static char *code_key(const char *code, const char *challenge) {
    g_autofree char *both = g_strconcat(code, " ", challenge, NULL);
    g_autofree char *hash = secret_hash_token(both);
    return g_strconcat("code:", hash, NULL);
}

char *login_code_issue(const Call *call, const Admission *admission, const char *challenge,
                       GError **error) {
    g_autofree char *code = secret_new_password();
    g_autofree char *key = code_key(code, challenge);
    bool stored = store_add_session(call->store, key, admission->caller->name, call->now_ms,
                                    call->now_ms + CODE_LIFE_MS, error) &&
                  admission_commit(call, admission, "sign-in", error);
    return stored ? g_steal_pointer(&code) : NULL;
}

static Principal *find_code_user(const Call *call, const char *key, GError **error) {
    g_autoptr(GError) failure = NULL;
    Principal *user = store_find_session_user(call->store, key, call->now_ms, &failure);
    if (!user && failure->code == BELFRY_ERROR_NOT_FOUND)
        error_set(error, BELFRY_ERROR_UNAUTHORIZED, "the code is wrong, used or too old");
    else if (!user)
        g_propagate_error(error, g_steal_pointer(&failure));
    return user;
}

/* A stranger must not hold the edit, so the code is found before it, and again in it. */
static bool admit_by_code(const Call *call, Admission *out, GError **error) {
    g_autofree char *challenge = secret_hash_token(call_text(call, "verifier"));
    g_autofree char *key = code_key(call_text(call, "code"), challenge);
    g_autoptr(Principal) found = find_code_user(call, key, error);
    out->edit = found ? store_edit(call->store, found->name, call->now_ms, error) : NULL;
    g_autoptr(Principal) user = out->edit ? find_code_user(call, key, error) : NULL;
    out->caller = user ? caller_of_user(&call->api->auth, call->store, user, error) : NULL;
    return out->caller && store_remove_session(call->store, key, error);
}

static bool admit(Call *call, Admission *out, GError **error) {
    const char *name = call_text(call, "name"), *password = call_text(call, "password");
    if (name && password)
        return admit_by_password(call, name, password, out, error);
    if (call_text(call, "code") && call_text(call, "verifier"))
        return admit_by_code(call, out, error);
    return error_set(error, BELFRY_ERROR_INVALID,
                     "give `name` and `password`, or `code` and `verifier`");
}

static json_t *view_token(const PersonalToken *token) {
    return json_pack("{ss% ss ss* so so}", "name", token->hash, (size_t)NAME_DIGITS, "user",
                     token->user, "label", token->label, "created", json_time(token->created_ms),
                     "expires", json_time(token->expires_ms));
}

/* With no proof the provider cannot be asked again, so the owner's groups lapse. */
static bool warn_of_lapse(Call *call, const PersonalToken *token, GError **error) {
    g_autoptr(Membership) membership = NULL;
    if (!store_find_membership(call->store, token->user, &membership, error))
        return false;
    char until[INSTANT_TEXT_SIZE];
    if (membership && !membership->proof && membership->until_ms < token->expires_ms)
        call_warn(call,
                  "the provider gave no refresh token, so this login works only until %s, and "
                  "then needs a new sign-in; an admin can let Belfry's client have refresh tokens",
                  instant_format_in(membership->until_ms / SECOND_MS * SECOND_MS, call->host->zone,
                                    until));
    return true;
}

json_t *personal_token_create(Call *call, GError **error) {
    int64_t expires_ms = call->now_ms + USUAL_LIFE_MS;
    if (!call_time(call, "expires", NULL, &expires_ms, error))
        return NULL;
    if (expires_ms <= call->now_ms || expires_ms > call->now_ms + LONGEST_LIFE_DAYS * DAY_MS) {
        error_set_at(error, "expires", "must be in the next %d days", LONGEST_LIFE_DAYS);
        return NULL;
    }
    g_auto(Admission) admission = { 0 };
    if (!admit(call, &admission, error))
        return NULL;
    g_autofree char *secret = secret_new_token(PERSONAL_TOKEN_PREFIX);
    g_autofree char *hash = secret_hash_token(secret);
    PersonalToken token = { hash, admission.caller->name, (char *)call_text(call, "label"),
                            call->now_ms, expires_ms };
    if (!store_add_personal_token(call->store, &token, error) ||
        !warn_of_lapse(call, &token, error) || !admission_commit(call, &admission, "login", error))
        return NULL;
    json_t *view = view_token(&token);
    json_object_set_new(view, "token", json_string(secret));
    return view;
}

static GArray *own_tokens(const Call *call, GError **error) {
    if (call->caller->kind == CALLER_USER)
        return store_list_personal_tokens(call->store, call->caller->name, call->now_ms, error);
    error_set(error, BELFRY_ERROR_CONFLICT, "only a user has personal tokens");
    return NULL;
}

json_t *personal_tokens_list(Call *call, GError **error) {
    g_autoptr(GArray) tokens = own_tokens(call, error);
    if (!tokens)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < tokens->len; i++) {
        const PersonalToken *token = &g_array_index(tokens, PersonalToken, i);
        json_t *view = view_token(token);
        if (g_strcmp0(token->hash, call->caller->personal_token) == 0)
            json_object_set_new(view, "current", json_true());
        json_array_append_new(items, view);
    }
    return json_pack("{so}", "items", items);
}

bool personal_token_revoke(const Call *call, const char *hash, GError **error) {
    if (!store_remove_personal_token(call->store, hash, error))
        return false;
    json_auto_t *name = json_stringn(hash, NAME_DIGITS);
    json_t *fields = json_pack("[o]", audit_field("token", name, NULL));
    audit_note(call, (Act){ "logout", "user", call->caller->name, NULL, fields });
    return true;
}

json_t *personal_token_delete(Call *call, GError **error) {
    g_autoptr(GArray) tokens = own_tokens(call, error);
    if (!tokens)
        return NULL;
    for (guint i = 0; i < tokens->len; i++) {
        const char *hash = g_array_index(tokens, PersonalToken, i).hash;
        if (strlen(call->name) == NAME_DIGITS && g_str_has_prefix(hash, call->name))
            return personal_token_revoke(call, hash, error) ? json_object() : NULL;
    }
    error_set(error, BELFRY_ERROR_NOT_FOUND, "you have no personal token '%s'", call->name);
    return NULL;
}
