#include "api/providers/oidc.h"

#include <sodium.h>

#include "api/providers/browser.h"
#include "api/providers/id_token.h"
#include "api/providers/libraries.h"
#include "api/providers/oidc_client.h"
#include "model/fields/field.h"
#include "model/text/seal.h"
#include "json/json_text.h"

#define CALLBACK_PATH SIGN_IN_PATH "/oidc" SIGN_IN_CALLBACK

bool oidc_check_settings(const Settings *settings, GError **error) {
    const char *url = settings_text(settings, "url");
    if (!url || !settings_text(settings, "oidc-client-id") ||
        !settings_text(settings, "oidc-client-secret"))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "--oidc-issuer needs --oidc-client-id, BELFRY_OIDC_CLIENT_SECRET and "
                         "--url, to which the provider sends people back");
    if (!url_check(url, error))
        return error_at(error, "--url");
    return oidc_check_url(settings_text(settings, "oidc-issuer"), "--oidc-issuer", error) &&
           cjose_load(error);
}

/* A provider may refuse a scope that it does not know. */
static char *scope_of(const OidcClient *client) {
    GString *scope = g_string_new("openid");
    const char *const *given = settings_list(client->settings, "oidc-scope");
    const char *const *usual = FORM("profile", "email", "groups", "offline_access");
    for (const char *const *name = *given ? given : usual; *name; name++)
        if (*given ? !g_str_equal(*name, "openid") : oidc_offers(client, "scopes_supported", *name))
            g_string_append_printf(scope, " %s", *name);
    return g_string_free(scope, false);
}

static char *challenge_of(const char *verifier) {
    unsigned char digest[crypto_hash_sha256_BYTES];
    char text[2 * sizeof digest];
    crypto_hash_sha256(digest, (const unsigned char *)verifier, strlen(verifier));
    return g_strdup(sodium_bin2base64(text, sizeof text, digest, sizeof digest,
                                      sodium_base64_VARIANT_URLSAFE_NO_PADDING));
}

char *oidc_begin(const Settings *settings, const char *secret, GError **error) {
    g_auto(OidcClient) client = { 0 };
    const char *endpoint = oidc_client_open(&client, settings, error)
                               ? oidc_endpoint(&client, "authorization_endpoint", error)
                               : NULL;
    if (!endpoint)
        return NULL;
    g_autofree char *callback = browser_url(settings, CALLBACK_PATH);
    g_autofree char *scope = scope_of(&client);
    g_autofree char *state = browser_value(secret, "state");
    g_autofree char *nonce = browser_value(secret, "nonce");
    g_autofree char *verifier = browser_value(secret, "verifier");
    g_autofree char *challenge = challenge_of(verifier);
    GString *url = g_string_new(endpoint);
    if (!strchr(endpoint, '?'))
        g_string_append_c(url, '?');
    form_append(url, FORM("client_id", settings_text(settings, "oidc-client-id")));
    form_append(url, FORM("response_type", "code", "redirect_uri", callback, "scope", scope));
    form_append(url, FORM("state", state, "nonce", nonce));
    form_append(url, FORM("code_challenge", challenge, "code_challenge_method", "S256"));
    return g_string_free(url, false);
}

static SealKey proof_key(const Settings *settings) {
    return seal_key_of(settings_text(settings, "oidc-client-secret"));
}

/* A claim's name may hold dots, as a URL does, or lead through objects: "realm_access.roles". */
static json_t *claim_of(json_t *claims, const Settings *settings, const char *setting) {
    const char *name = settings_text(settings, setting);
    if (json_object_get(claims, name))
        return json_object_get(claims, name);
    g_auto(GStrv) keys = g_strsplit(name, ".", -1);
    for (char **key = keys; *key; key++)
        claims = json_object_get(claims, *key);
    return claims;
}

static json_t *read_id_token(const OidcClient *client, const char *token, const char *nonce,
                             int64_t now_ms, GError **error) {
    json_auto_t *key_set = oidc_get(client, "jwks_uri", NULL, error);
    IdTokenTerms terms = {
        .keys = json_object_get(key_set, "keys"),
        .issuer = settings_text(client->settings, "oidc-issuer"),
        .client_id = settings_text(client->settings, "oidc-client-id"),
        .nonce = nonce,
        .now_ms = now_ms,
    };
    return key_set ? id_token_verify(token ? token : "", &terms, error) : NULL;
}

static bool add_user_info(const OidcClient *client, const json_t *tokens, json_t *claims,
                          GError **error) {
    json_auto_t *info =
        oidc_get(client, "userinfo_endpoint", json_text_at(tokens, "access_token"), error);
    if (!info)
        return false;
    const char *subject = json_text_at(info, "sub");
    json_object_update_missing(claims, info);
    return (subject && g_str_equal(subject, json_text_at(claims, "sub"))) ||
           error_set(error, BELFRY_ERROR_FORBIDDEN, "the provider's user info is another person's");
}

/* Without a nonce the tokens are of a refresh, which need not give an ID token. */
static json_t *read_claims(const OidcClient *client, const json_t *tokens, const char *nonce,
                           int64_t now_ms, GError **error) {
    const char *token = json_text_at(tokens, "id_token");
    json_auto_t *claims =
        token || nonce ? read_id_token(client, token, nonce, now_ms, error) : json_object();
    if (!claims)
        return NULL;
    bool suffice = claim_of(claims, client->settings, "oidc-groups-claim") &&
                   claim_of(claims, client->settings, "oidc-name-claim");
    bool is_all = token && !json_object_get(client->metadata, "userinfo_endpoint");
    return suffice || is_all || add_user_info(client, tokens, claims, error) ? json_incref(claims)
                                                                             : NULL;
}

static json_t *groups_of(json_t *claim) {
    if (json_is_string(claim))
        return json_pack("[O]", claim);
    json_t *groups = json_array();
    for (size_t i = 0; i < json_array_size(claim); i++)
        if (json_is_string(json_array_get(claim, i)))
            json_array_append(groups, json_array_get(claim, i));
    return groups;
}

static bool identify(const Settings *settings, const char *const *grant, const char *nonce,
                     int64_t now_ms, Identity *out, GError **error) {
    g_auto(OidcClient) client = { 0 };
    json_auto_t *tokens =
        oidc_client_open(&client, settings, error) ? oidc_trade(&client, grant, error) : NULL;
    if (!tokens)
        return false;
    SealKey key = proof_key(settings);
    if (json_text_at(tokens, "refresh_token"))
        out->proof = seal(&key, json_text_at(tokens, "refresh_token"));
    json_auto_t *claims = read_claims(&client, tokens, nonce, now_ms, error);
    if (!claims)
        return false;
    const char *name = json_string_value(claim_of(claims, settings, "oidc-name-claim"));
    out->name = name ? g_utf8_strdown(name, -1) : NULL;
    out->subject =
        g_strconcat(settings_text(settings, "oidc-issuer"), " ", json_text_at(claims, "sub"), NULL);
    out->groups = groups_of(claim_of(claims, settings, "oidc-groups-claim"));
    return true;
}

bool oidc_finish(const Settings *settings, const char *secret, const char *code, int64_t now_ms,
                 Identity *out, GError **error) {
    g_autofree char *callback = browser_url(settings, CALLBACK_PATH);
    g_autofree char *nonce = browser_value(secret, "nonce");
    g_autofree char *verifier = browser_value(secret, "verifier");
    const char *const *grant = FORM("grant_type", "authorization_code", "code", code,
                                    "redirect_uri", callback, "code_verifier", verifier);
    if (!identify(settings, grant, nonce, now_ms, out, error))
        return false;
    return out->name || error_set(error, BELFRY_ERROR_FORBIDDEN,
                                  "the provider gives no claim '%s'; see --oidc-name-claim",
                                  settings_text(settings, "oidc-name-claim"));
}

bool oidc_recheck(const Settings *settings, const char *proof, int64_t now_ms, Identity *out,
                  GError **error) {
    SealKey key = proof_key(settings);
    g_autofree char *token = unseal(&key, proof);
    if (!token)
        return error_set(error, BELFRY_ERROR_UNAVAILABLE,
                         "the person signed in under another BELFRY_OIDC_CLIENT_SECRET");
    return identify(settings, FORM("grant_type", "refresh_token", "refresh_token", token), NULL,
                    now_ms, out, error);
}
