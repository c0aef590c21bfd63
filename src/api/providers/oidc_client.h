/* oidc_client.h: the calls to an OpenID provider. They block, and the caller owns the results. */
#pragma once
#include "api/providers/methods.h"
#include "net/client/client.h"

/* It lasts for one sign-in or recheck. Nothing is kept longer, so new keys count at once. */
typedef struct {
    const Settings *settings;
    HttpSession *session;
    json_t *metadata; /* The provider's description of itself. */
} OidcClient;

bool oidc_client_open(OidcClient *client, const Settings *settings, GError **error);
void oidc_client_clear(OidcClient *client);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OidcClient, oidc_client_clear)

/* Requires HTTPS, unless the host is this machine. */
bool oidc_check_url(const char *url, const char *what, GError **error);

/* `endpoint` and `list` are keys of the metadata. The URL is borrowed. */
const char *oidc_endpoint(const OidcClient *client, const char *endpoint, GError **error);
bool oidc_offers(const OidcClient *client, const char *list, const char *item);
json_t *oidc_get(const OidcClient *client, const char *endpoint, const char *access_token,
                 GError **error);

/* Trades a grant for tokens. One that is no good is BELFRY_ERROR_UNAUTHORIZED. */
json_t *oidc_trade(const OidcClient *client, const char *const *grant, GError **error);

/* Adds name, value, ..., NULL to a query or a form. */
void form_append(GString *form, const char *const *pairs);
#define FORM(...) ((const char *const[]){ __VA_ARGS__, NULL })
