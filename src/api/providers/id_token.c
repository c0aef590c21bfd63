#include "api/providers/id_token.h"

#include "api/auth/secret.h"
#include "api/providers/libraries.h"
#include "json/json_text.h"

enum {
    CLOCK_SLACK_S = 60
};

/* Only those of public keys: `none` proves nothing, and HMAC is a way to misuse a public key. */
static const char *const algorithms[] = { "RS256", "RS384", "RS512", "PS256", "PS384",
                                          "PS512", "ES256", "ES384", "ES512", NULL };

typedef cjose_jws_t Jws;
static void jws_free(Jws *jws) {
    cjose.jws_release(jws);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Jws, jws_free)

static const char *text_or_empty(const json_t *object, const char *key) {
    const char *text = json_text_at(object, key);
    return text ? text : "";
}

static bool absent_or(const json_t *object, const char *key, const char *value) {
    return !json_object_get(object, key) || g_str_equal(text_or_empty(object, key), value);
}

static bool is_signed_by(Jws *jws, const json_t *header, const json_t *key) {
    if (!absent_or(header, "kid", text_or_empty(key, "kid")) || !absent_or(key, "use", "sig") ||
        !absent_or(key, "alg", text_or_empty(header, "alg")))
        return false;
    g_autofree char *text = json_dumps(key, JSON_COMPACT | JSON_ENCODE_ANY);
    cjose_err failure = { 0 };
    cjose_jwk_t *jwk = cjose.jwk_import(text, strlen(text), &failure);
    if (!jwk)
        return false;
    bool verified = cjose.jws_verify(jws, jwk, &failure);
    cjose.jwk_release(jwk);
    return verified;
}

static bool check_signature(Jws *jws, const json_t *keys, GError **error) {
    const json_t *header = (json_t *)cjose.jws_get_protected(jws);
    if (!g_strv_contains(algorithms, text_or_empty(header, "alg")))
        return error_set(error, BELFRY_ERROR_FORBIDDEN,
                         "the ID token's algorithm is '%.20s', and must be one of RSA or ECDSA",
                         text_or_empty(header, "alg"));
    for (size_t i = 0; i < json_array_size(keys); i++)
        if (is_signed_by(jws, header, json_array_get(keys, i)))
            return true;
    return error_set(error, BELFRY_ERROR_FORBIDDEN,
                     "the ID token is signed by none of the provider's keys");
}

/* A token for several audiences must also say that it was given to this one. */
static bool is_meant_for(const json_t *claims, const char *client_id) {
    const json_t *audience = json_object_get(claims, "aud");
    bool named = g_str_equal(text_or_empty(claims, "aud"), client_id);
    for (size_t i = 0; i < json_array_size(audience); i++)
        named |= g_strcmp0(json_string_value(json_array_get(audience, i)), client_id) == 0;
    return named && absent_or(claims, "azp", client_id) &&
           (json_array_size(audience) <= 1 || json_object_get(claims, "azp"));
}

static const char *fault_of(const json_t *claims, const IdTokenTerms *terms) {
    double now_s = (double)terms->now_ms / 1000;
    if (!g_str_equal(text_or_empty(claims, "iss"), terms->issuer))
        return "is from another issuer";
    if (!is_meant_for(claims, terms->client_id))
        return "is for another audience";
    if (json_number_value(json_object_get(claims, "exp")) + CLOCK_SLACK_S <= now_s)
        return "has expired";
    if (json_number_value(json_object_get(claims, "nbf")) - CLOCK_SLACK_S > now_s)
        return "is not valid yet";
    if (terms->nonce && !secret_equal(text_or_empty(claims, "nonce"), terms->nonce))
        return "has the nonce of another sign-in";
    return *text_or_empty(claims, "sub") ? NULL : "has no subject";
}

json_t *id_token_verify(const char *token, const IdTokenTerms *terms, GError **error) {
    cjose_err failure = { 0 };
    g_autoptr(Jws) jws = cjose.jws_import(token, strlen(token), &failure);
    uint8_t *payload = NULL;
    size_t size = 0;
    if (!jws || !cjose.jws_get_plaintext(jws, &payload, &size, &failure)) {
        error_set(error, BELFRY_ERROR_FORBIDDEN,
                  "the ID token is not a JWT that is signed with RSA or ECDSA");
        return NULL;
    }
    if (!check_signature(jws, terms->keys, error))
        return NULL;
    json_auto_t *claims = json_loadb((const char *)payload, size, JSON_REJECT_DUPLICATES, NULL);
    const char *fault = fault_of(claims, terms);
    if (!fault)
        return json_incref(claims);
    error_set(error, BELFRY_ERROR_FORBIDDEN, "the ID token %s", fault);
    return NULL;
}
