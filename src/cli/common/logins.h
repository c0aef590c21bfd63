/* logins.h: the personal tokens that `belfry login` keeps: a file of mode 0600 for each server's
 * URL, so that a token is sent only where it came from. */
#pragma once
#include "model/error.h"

char *login_read(const char *server); /* The caller owns it. NULL if there is none. */
bool login_write(const char *server, const char *token, GError **error);
void login_remove(const char *server);
