#include "api/providers/methods.h"

#include "api/providers/ldap.h"
#include "api/providers/oidc.h"
#include "schedule/duration.h"

const SignInMethod sign_in_methods[] = {
    { .name = "local", .label = "Password" },
    { "ldap", "LDAP", "ldap-url", directory_check_settings,
      .check_password = directory_check_password, .recheck = directory_recheck },
    { "oidc", "OpenID Connect", "oidc-issuer", oidc_check_settings, .begin = oidc_begin,
      .finish = oidc_finish, .recheck = oidc_recheck },
    { 0 },
};

void identity_clear(Identity *identity) {
    g_free(identity->subject);
    g_free(identity->name);
    json_decref(identity->groups);
    g_free(identity->proof);
}

bool sign_in_method_is_on(const SignInMethod *method, const Settings *settings) {
    return !method->setting || settings_text(settings, method->setting);
}

bool sign_in_check_settings(const Settings *settings, GError **error) {
    int64_t expiry_ms = settings_number(settings, "group-expiry");
    if (expiry_ms < 3 * SECOND_MS || expiry_ms > 7 * DAY_MS)
        return error_set(error, BELFRY_ERROR_INVALID, "--group-expiry: must be from 3s to 7d");
    for (const SignInMethod *method = sign_in_methods; method->name; method++)
        if (method->check_settings && sign_in_method_is_on(method, settings) &&
            !method->check_settings(settings, error))
            return false;
    return true;
}

const SignInMethod *sign_in_directory(const Settings *settings) {
    for (const SignInMethod *method = sign_in_methods; method->name; method++)
        if (method->check_password && sign_in_method_is_on(method, settings))
            return method;
    return NULL;
}
