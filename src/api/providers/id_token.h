/* id_token.h: checks an OpenID provider's ID token. It does no I/O, and needs cjose_load. */
#pragma once
#include <jansson.h>

#include "model/error.h"

typedef struct {
    const json_t *keys; /* The provider's list of JWKs. */
    const char *issuer, *client_id;
    const char *nonce; /* NULL for a token that a refresh gave. */
    int64_t now_ms;
} IdTokenTerms;

/* The caller owns the claims, which have a `sub`. A refusal is BELFRY_ERROR_FORBIDDEN. */
json_t *id_token_verify(const char *token, const IdTokenTerms *terms, GError **error);
