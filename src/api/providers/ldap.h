/* ldap.h: a directory, always over TLS. See SignInMethod. */
#pragma once
#include "api/providers/methods.h"

bool directory_check_settings(const Settings *settings, GError **error);
bool directory_check_password(const Settings *settings, const char *name, const char *password,
                              Identity *out, GError **error);
/* The proof is the person's name. */
bool directory_recheck(const Settings *settings, const char *proof, int64_t now_ms, Identity *out,
                       GError **error);
