/* oidc.h: OpenID Connect, by the code flow with PKCE. See SignInMethod. */
#pragma once
#include "api/providers/methods.h"

bool oidc_check_settings(const Settings *settings, GError **error);
char *oidc_begin(const Settings *settings, const char *secret, GError **error);
bool oidc_finish(const Settings *settings, const char *secret, const char *code, int64_t now_ms,
                 Identity *out, GError **error);
/* The proof is the refresh token, encrypted with the client's secret, which the store lacks. */
bool oidc_recheck(const Settings *settings, const char *proof, int64_t now_ms, Identity *out,
                  GError **error);
