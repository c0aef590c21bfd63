/* access.h: the settings that say how to reach a node, for an executor and a client alike. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#define SDK_ERROR (sdk_error_quark())
GQuark sdk_error_quark(void);

/* An environment variable, of which an empty one counts as unset. */
const char *variable_or(const char *name, const char *fallback);

/* `what` names the URL in the error. */
bool access_check_url(const char *what, const char *url, GError **error);
/* A proxy from the environment is meant for other machines, and could not reach such a URL. */
bool url_is_local(const char *url);

/* The caller owns each result, which is NULL after an error. */
char **access_parse_servers(const char *urls, GError **error); /* Separated by commas. */
char **access_default_servers(GError **error);
char *access_parse_token(const char *token, GError **error);
/* From the variable, or else from the file that VARIABLE_FILE names. "" if neither is set. */
char *access_default_token(const char *variable, GError **error);

bool access_check_ca_file(const char *path, GError **error); /* Accepts NULL. */
