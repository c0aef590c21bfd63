/* methods.h: the ways to sign in, each described once. A provider is the company's server that
 * knows its people: an OpenID provider, or a directory.
 *
 * A method keeps no state, and its functions block. BELFRY_ERROR_UNAUTHORIZED means that the
 * provider does not accept the person; any other error, that it gave no answer which can be used.
 */
#pragma once
#include <jansson.h>

#include "model/error.h"
#include "model/settings/settings.h"

// clang-format off
#define SIGN_IN_SETTINGS \
    { "oidc-issuer", SETTING_TEXT, NULL, "URL", "Let people sign in at this OpenID provider" }, \
    { "oidc-client-id", SETTING_TEXT, NULL, "ID", "Belfry's name there" }, \
    { "oidc-client-secret", SETTING_SECRET, NULL, NULL, "Belfry's secret there" }, \
    { "oidc-scope", SETTING_LIST, NULL, "SCOPE", "Ask for this, in place of the usual scopes" }, \
    { "oidc-name-claim", SETTING_TEXT, "preferred_username", "CLAIM", "A person's name" }, \
    { "oidc-groups-claim", SETTING_TEXT, "groups", "CLAIM", "A person's groups" }, \
    { "ldap-url", SETTING_TEXT, NULL, "URL", "Let people sign in with this directory's passwords" }, \
    { "ldap-base", SETTING_TEXT, NULL, "DN", "Where to look for people" }, \
    { "ldap-bind-dn", SETTING_TEXT, NULL, "DN", "The account that looks (default: anonymous)" }, \
    { "ldap-password", SETTING_SECRET, NULL, NULL, "The password of --ldap-bind-dn" }, \
    { "ldap-name-attribute", SETTING_TEXT, "uid", "NAME", "What holds a person's name" }, \
    { "ldap-user-filter", SETTING_TEXT, "(objectClass=*)", "FILTER", "Who may sign in" }, \
    { "ldap-group-base", SETTING_TEXT, NULL, "DN", "Where groups are (default: --ldap-base)" }, \
    { "ldap-group-filter", SETTING_TEXT, NULL, "FILTER", "Finds the groups of {dn} or {name}" }, \
    { "group-expiry", SETTING_DURATION, "15m", "TIME", \
      "How long a person may keep the roles of a group that they have left" }, \
    { "trusted-proxy", SETTING_LIST, NULL, "CIDR", "Believe X-Forwarded-For from this range" }
// clang-format on

#define SIGN_IN_PATH "/sign-in" /* Where a browser begins, before "/" and a method's name. */
#define SIGN_IN_CALLBACK "/callback"
#define WRONG_PASSWORD "the name or the password is wrong"

enum {
    PROVIDER_TIMEOUT_MS = 10000, /* For each of its answers. */
};

/* What a provider says of a person. It owns its members. */
typedef struct {
    char *subject;  /* Tells the person from all others of the method, for good. */
    char *name;     /* In lower case. A recheck may leave it NULL. */
    json_t *groups; /* A list of names. */
    char *proof;    /* What the next recheck needs; NULL if there can be none. */
} Identity;

void identity_clear(Identity *identity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Identity, identity_clear)

typedef struct {
    const char *name, *label;
    const char *setting; /* The one that turns it on. NULL: it is always on. */
    bool (*check_settings)(const Settings *settings, GError **error);

    /* A provider either takes a password, */
    bool (*check_password)(const Settings *settings, const char *name, const char *password,
                           Identity *out, GError **error);
    /* or has the browser come to the URL that `begin` gives, and sends it back with a code.
     * Only that browser knows `secret`. */
    char *(*begin)(const Settings *settings, const char *secret, GError **error);
    bool (*finish)(const Settings *settings, const char *secret, const char *code, int64_t now_ms,
                   Identity *out, GError **error);

    /* Asks again, without the person. Even a failure may leave a new proof in `out`. */
    bool (*recheck)(const Settings *settings, const char *proof, int64_t now_ms, Identity *out,
                    GError **error);
} SignInMethod;

extern const SignInMethod sign_in_methods[]; /* Ends with a NULL name. */

bool sign_in_check_settings(const Settings *settings, GError **error);
bool sign_in_method_is_on(const SignInMethod *method, const Settings *settings);
/* The provider that is on and takes passwords, or NULL. */
const SignInMethod *sign_in_directory(const Settings *settings);
