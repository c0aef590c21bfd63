#include "api/providers/ldap.h"

#include <sys/time.h>

#include "api/providers/libraries.h"

#define USUAL_GROUP_FILTER "(|(member={dn})(uniqueMember={dn})(memberUid={name}))"

static void connection_free(LDAP *connection) {
    libldap.unbind_ext_s(connection, NULL, NULL);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LDAP, connection_free)

static void message_free(LDAPMessage *message) {
    libldap.msgfree(message);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LDAPMessage, message_free)

static const char *setting_or(const Settings *settings, const char *name, const char *fallback) {
    return settings_text(settings, name) ? settings_text(settings, name) : fallback;
}

static bool check_filter(const Settings *settings, const char *name, GError **error) {
    const char *filter = setting_or(settings, name, "()");
    return (filter[0] == '(' && g_str_has_suffix(filter, ")")) ||
           error_set(error, BELFRY_ERROR_INVALID,
                     "--%s: must be in parentheses, as (objectClass=person) is", name);
}

bool directory_check_settings(const Settings *settings, GError **error) {
    const char *url = settings_text(settings, "ldap-url");
    /* libldap would take a list, whose later URLs could be of the other scheme. */
    if ((!g_str_has_prefix(url, "ldaps://") && !g_str_has_prefix(url, "ldap://")) ||
        strpbrk(url, " ,"))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "--ldap-url: must be ldaps://HOST, or ldap://HOST for StartTLS");
    if (!settings_text(settings, "ldap-base"))
        return error_set(error, BELFRY_ERROR_INVALID, "--ldap-url needs --ldap-base");
    if (!settings_text(settings, "ldap-bind-dn") != !settings_text(settings, "ldap-password"))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "BELFRY_LDAP_BIND_DN and BELFRY_LDAP_PASSWORD need each other");
    const char *filter = setting_or(settings, "ldap-group-filter", USUAL_GROUP_FILTER);
    if (!strstr(filter, "{dn}") && !strstr(filter, "{name}"))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "--ldap-group-filter: needs {dn} or {name}, or all have the same groups");
    return check_filter(settings, "ldap-user-filter", error) &&
           check_filter(settings, "ldap-group-filter", error) && libldap_load(error);
}

static bool check(int result, const char *step, GError **error) {
    return result == LDAP_SUCCESS ||
           error_set(error, BELFRY_ERROR_UNAVAILABLE, "%s: %s%s", step, libldap.err2string(result),
                     result == LDAP_SERVER_DOWN || result == LDAP_CONNECT_ERROR
                         ? ", or its certificate is not trusted (see --ca-file)"
                         : "");
}

/* A connection that has a TLS context of its own inherits nothing from ldap.conf. */
static int set_options(LDAP *connection, const Settings *settings) {
    struct timeval timeout = { .tv_sec = PROVIDER_TIMEOUT_MS / 1000 };
    char *system_file = NULL;
    libldap.get_option(NULL, LDAP_OPT_X_TLS_CACERTFILE, (void *)&system_file);
    const char *usual_file = system_file ? system_file : "/etc/ssl/certs/ca-certificates.crt";
    const void *on = &timeout; /* Any pointer will do. LDAP_OPT_ON would have to be linked. */
    const struct {
        int option;
        const void *value;
    } options[] = {
        { LDAP_OPT_PROTOCOL_VERSION, &(int){ LDAP_VERSION3 } },
        { LDAP_OPT_REFERRALS, LDAP_OPT_OFF },
        { LDAP_OPT_RESTART, on },
        { LDAP_OPT_NETWORK_TIMEOUT, &timeout },
        { LDAP_OPT_TIMEOUT, &timeout },
        { LDAP_OPT_CONNECT_ASYNC, on }, /* Or the TLS handshake has no timeout. */
        { LDAP_OPT_X_TLS_REQUIRE_CERT, &(int){ LDAP_OPT_X_TLS_DEMAND } },
        { LDAP_OPT_X_TLS_CACERTFILE, setting_or(settings, "ca-file", usual_file) },
        { LDAP_OPT_X_TLS_NEWCTX, &(int){ 0 } },
    };
    int result = LDAP_SUCCESS;
    for (size_t i = 0; i < G_N_ELEMENTS(options) && result == LDAP_SUCCESS; i++)
        if (libldap.set_option(connection, options[i].option, options[i].value) != LDAP_OPT_SUCCESS)
            result = LDAP_LOCAL_ERROR;
    libldap.memfree(system_file);
    return result;
}

static int bind_as(LDAP *connection, const char *dn, const char *password) {
    struct berval credentials = { strlen(password), (char *)password };
    return libldap.sasl_bind_s(connection, dn, LDAP_SASL_SIMPLE, &credentials, NULL, NULL, NULL);
}

static LDAP *connect_to_directory(const Settings *settings, GError **error) {
    const char *url = settings_text(settings, "ldap-url");
    g_autoptr(LDAP) connection = NULL;
    bool connected =
        check(libldap.initialize(&connection, url), "--ldap-url", error) &&
        check(set_options(connection, settings), "reading the trusted certificates", error) &&
        (g_str_has_prefix(url, "ldaps://") ||
         check(libldap.start_tls_s(connection, NULL, NULL), "StartTLS", error)) &&
        check(bind_as(connection, settings_text(settings, "ldap-bind-dn"),
                      setting_or(settings, "ldap-password", "")),
              "binding as the account that searches", error);
    return connected ? g_steal_pointer(&connection) : NULL;
}

static void append_escaped(GString *filter, const char *value) {
    struct berval plain = { strlen(value), (char *)value }, escaped = { 0 };
    libldap.bv2escaped_filter_value(&plain, &escaped);
    g_string_append_len(filter, escaped.bv_val, (gssize)escaped.bv_len);
    libldap.memfree(escaped.bv_val);
}

static LDAPMessage *search(LDAP *connection, const char *base, const GString *filter,
                           const char *attribute, const char *step, GError **error) {
    char *attributes[] = { (char *)attribute, NULL };
    struct timeval timeout = { .tv_sec = PROVIDER_TIMEOUT_MS / 1000 };
    g_autoptr(LDAPMessage) found = NULL;
    int result = libldap.search_ext_s(connection, base, LDAP_SCOPE_SUBTREE, filter->str, attributes,
                                      0, NULL, NULL, &timeout, LDAP_NO_LIMIT, &found);
    return check(result, step, error) ? g_steal_pointer(&found) : NULL;
}

/* Adds those of the attribute's values that are text. */
static void add_values(json_t *list, LDAP *connection, LDAPMessage *entry, const char *attribute) {
    struct berval **values = libldap.get_values_len(connection, entry, attribute);
    for (struct berval **value = values; value && *value; value++)
        if (g_utf8_validate_len((*value)->bv_val, (*value)->bv_len, NULL))
            json_array_append_new(list, json_stringn((*value)->bv_val, (*value)->bv_len));
    libldap.value_free_len(values);
}

/* The name in the entry's own letter case. NULL if it differs in more than that: a directory
 * ignores spaces and forms of letters, which would give one person many names. */
static char *spelling_of(LDAP *connection, LDAPMessage *entry, const char *attribute,
                         const char *name) {
    json_auto_t *names = json_array();
    add_values(names, connection, entry, attribute);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *spelling = json_string_value(json_array_get(names, i));
        g_autofree char *lower = g_utf8_strdown(spelling, -1);
        if (g_str_equal(lower, name))
            return g_strdup(spelling);
    }
    return NULL;
}

/* Gives the DN. A name that several entries have is nobody's. */
static char *find_person(LDAP *connection, const Settings *settings, const char *name,
                         char **out_spelling, GError **error) {
    const char *attribute = settings_text(settings, "ldap-name-attribute");
    g_autoptr(GString) filter = g_string_new(NULL);
    g_string_printf(filter, "(&%s(%s=", settings_text(settings, "ldap-user-filter"), attribute);
    append_escaped(filter, name);
    g_string_append(filter, "))");
    g_autoptr(LDAPMessage) found = search(connection, settings_text(settings, "ldap-base"), filter,
                                          attribute, "searching for the person", error);
    if (!found)
        return NULL;
    LDAPMessage *entry = libldap.first_entry(connection, found);
    if (libldap.count_entries(connection, found) == 1)
        *out_spelling = spelling_of(connection, entry, attribute, name);
    char *dn = *out_spelling ? libldap.get_dn(connection, entry) : NULL;
    char *copy = g_strdup(dn);
    libldap.memfree(dn);
    if (!copy)
        error_set(error, BELFRY_ERROR_UNAUTHORIZED, "the directory has no such person");
    return copy;
}

static GString *group_filter(const Settings *settings, const char *dn, const char *name) {
    GString *filter = g_string_new(NULL);
    for (const char *at = setting_or(settings, "ldap-group-filter", USUAL_GROUP_FILTER); *at;
         at++) {
        bool is_dn = g_str_has_prefix(at, "{dn}");
        if (is_dn || g_str_has_prefix(at, "{name}")) {
            append_escaped(filter, is_dn ? dn : name);
            at = strchr(at, '}');
        } else {
            g_string_append_c(filter, *at);
        }
    }
    return filter;
}

/* Gives the person's DN. */
static char *identify(LDAP *connection, const Settings *settings, const char *name, Identity *out,
                      GError **error) {
    g_autofree char *spelling = NULL; /* In memberUid, letter case counts. */
    g_autofree char *dn = find_person(connection, settings, name, &spelling, error);
    if (!dn)
        return NULL;
    const char *base =
        setting_or(settings, "ldap-group-base", settings_text(settings, "ldap-base"));
    g_autoptr(GString) filter = group_filter(settings, dn, spelling);
    g_autoptr(LDAPMessage) found =
        search(connection, base, filter, "cn", "searching for groups", error);
    if (!found)
        return NULL;
    *out = (Identity){ g_strdup(name), g_strdup(name), json_array(), g_strdup(name) };
    for (LDAPMessage *entry = libldap.first_entry(connection, found); entry;
         entry = libldap.next_entry(connection, entry))
        add_values(out->groups, connection, entry, "cn");
    return g_steal_pointer(&dn);
}

bool directory_check_password(const Settings *settings, const char *name, const char *password,
                              Identity *out, GError **error) {
    /* A bind with no password is anonymous, and many directories let it succeed. */
    if (!*password || !*name)
        return error_set(error, BELFRY_ERROR_UNAUTHORIZED, WRONG_PASSWORD);
    g_autoptr(LDAP) connection = connect_to_directory(settings, error);
    g_autofree char *dn = connection ? identify(connection, settings, name, out, error) : NULL;
    if (!dn)
        return false;
    /* Directories refuse a locked account with many codes. Those of libldap itself are negative. */
    int result = bind_as(connection, dn, password);
    if (result > LDAP_SUCCESS && result != LDAP_BUSY && result != LDAP_UNAVAILABLE)
        return error_set(error, BELFRY_ERROR_UNAUTHORIZED, WRONG_PASSWORD);
    return check(result, "binding as the person", error);
}

bool directory_recheck(const Settings *settings, const char *proof, int64_t now_ms G_GNUC_UNUSED,
                       Identity *out, GError **error) {
    g_autoptr(LDAP) connection = connect_to_directory(settings, error);
    g_autofree char *dn = connection ? identify(connection, settings, proof, out, error) : NULL;
    return dn != NULL;
}
