/* personal_tokens.h: the tokens of `belfry login`, which act as their owner. */
#pragma once
#include "api/people/admission.h"

/* Commits the admission of a browser that the CLI has sent, and gives a code, which the caller
 * owns. The code buys one token, together with the verifier of which `challenge` is the hash. */
char *login_code_issue(const Call *call, const Admission *admission, const char *challenge,
                       GError **error);

/* Ends a token of the caller's own, and records that. */
bool personal_token_revoke(const Call *call, const char *hash, GError **error);
