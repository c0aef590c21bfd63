/* Whether a node would start with these settings, and be safe. */
#include <errno.h>
#include <openssl/pem.h>
#include <sys/stat.h>
#include <unistd.h>

#include "discovery/discovery.h"
#include "model/fields/field.h"
#include "net/client/client.h"
#include "net/server/server.h"
#include "schedule/zone.h"
#include "server/doctor/doctor.h"
#include "server/log.h"
#include "server/node.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)

enum {
    RENEW_DAYS = 14,
    READY_TIMEOUT_MS = 5000,
};

static const char *text(const Doctor *doctor, const char *setting) {
    return settings_text(doctor->settings, setting);
}

static X509 *first_certificate(const char *path) {
    g_autoptr(BIO) file = BIO_new_file(path, "r");
    return file ? PEM_read_bio_X509(file, NULL, NULL, "") : NULL;
}

static bool zone_is_known(const Doctor *doctor, GError **error) {
    if (!text(doctor, "zone") || zone_find(text(doctor, "zone"), error))
        return true;
    g_prefix_error(error, "--zone: ");
    return false;
}

static bool level_is_known(const Doctor *doctor, GError **error) {
    return log_set_level(text(doctor, "log-level"), error);
}

static bool ranges_parse(const Doctor *doctor, GError **error) {
    g_autoptr(Guard) guard = guard_new(settings_list(doctor->settings, "allow-net"),
                                       settings_list(doctor->settings, "deny-net"), error);
    return guard;
}

static bool urls_parse(const Doctor *doctor, GError **error) {
    for (const char *const *name = (const char *[]){ "url", "xxl-job-upstream", NULL }; *name;
         name++) {
        if (text(doctor, *name) && !url_check(text(doctor, *name), error)) {
            g_prefix_error(error, "--%s: ", *name);
            return false;
        }
    }
    return true;
}

static bool discovery_starts(const Doctor *doctor, GError **error) {
    g_autoptr(Discovery) discovery =
        discovery_new(doctor->loop, doctor->settings, NULL, NULL, NULL, error);
    return discovery;
}

/* Plugins are only looked for, since loading one would run its code. */
static bool plugins_exist(const Doctor *doctor, GError **error) {
    for (const char *const *file = settings_list(doctor->settings, "plugin"); *file; file++)
        if (access(*file, R_OK) != 0)
            return error_set(error, BELFRY_ERROR_INVALID, "--plugin %s: %s", *file,
                             g_strerror(errno));
    return true;
}

static bool authorities_parse(const Doctor *doctor, GError **error) {
    const char *path = text(doctor, "ca-file");
    g_autoptr(X509) first = path ? first_certificate(path) : NULL;
    return !path || first ||
           error_set(error, BELFRY_ERROR_INVALID, "--ca-file %s: %s", path,
                     access(path, R_OK) != 0 ? g_strerror(errno) : "it holds no PEM certificate");
}

static void check_config_mode(Doctor *doctor) {
    const char *path = text(doctor, "config");
    g_autofree char *content = NULL;
    struct stat status;
    if (path && stat(path, &status) == 0 && (status.st_mode & S_IROTH) &&
        g_file_get_contents(path, &content, NULL, NULL) &&
        g_regex_match_simple("^\\w+_(password|token) *:", content, G_REGEX_MULTILINE, 0))
        doctor_warn(doctor, "Run chmod o-r on it.", "%s holds a secret, and anybody can read it",
                    path);
}

void doctor_check_settings(Doctor *doctor) {
    static bool (*const tests[])(const Doctor *, GError **) = {
        zone_is_known,    level_is_known, ranges_parse,      urls_parse,
        discovery_starts, plugins_exist,  authorities_parse,
    };
    unsigned before = doctor->findings[VERDICT_PROBLEM];
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        g_autoptr(GError) error = NULL;
        if (!tests[i](doctor, &error))
            doctor_object(doctor, "Correct the setting; `belfry serve --help` describes it.", "%s",
                          error->message);
    }
    if (doctor->findings[VERDICT_PROBLEM] == before)
        doctor_approve(doctor, "all are valid");
    check_config_mode(doctor);
}

void doctor_check_tls(Doctor *doctor) {
    static const char renew[] = "Renew it, then send the node SIGHUP: systemctl reload belfry";
    HttpServerOptions options = { .listen = "127.0.0.1:0",
                                  .tls_certificate = text(doctor, "tls-cert"),
                                  .tls_key = text(doctor, "tls-key") };
    if (!options.tls_certificate && !options.tls_key)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(HttpServer) trial = http_server_new(doctor->loop, &options, NULL, NULL, &error);
    if (!trial) {
        doctor_object(doctor, "Give --tls-cert and --tls-key as PEM files that the node can read.",
                      "%s", error->message);
        return;
    }
    g_autoptr(X509) certificate = first_certificate(options.tls_certificate);
    int days = 0, seconds = 0;
    if (certificate)
        ASN1_TIME_diff(&days, &seconds, NULL, X509_get0_notAfter(certificate));
    if (days <= 0 && seconds <= 0)
        doctor_object(doctor, renew, "the certificate has expired");
    else if (days < RENEW_DAYS)
        doctor_warn(doctor, renew, "the certificate expires within %d days", RENEW_DAYS);
    else
        doctor_approve(doctor, "the certificate is good for %d more days", days);
}

static void ask_running_node(Doctor *doctor) {
    const char *listen = text(doctor, "listen"), *certificate = text(doctor, "tls-cert");
    int port = (int)g_ascii_strtoll(strrchr(listen, ':') + 1, NULL, 10);
    g_autofree char *base = node_url(doctor->settings, "127.0.0.1", port);
    g_autofree char *url = g_strconcat(base, "/readyz", NULL);
    g_autoptr(HttpSession) session =
        http_session_new(&(HttpClientOptions){ .ca_file = certificate });
    const HttpReply *reply =
        http_session_send(session, &(HttpRequest){ .url = url, .timeout_ms = READY_TIMEOUT_MS });
    g_autofree char *answer = http_reply_describe(reply);
    if (reply->status == 200)
        doctor_approve(doctor, "a node is running on %s, and is ready", listen);
    else if (reply->status == 503)
        doctor_object(doctor, "Read the node's log: journalctl -u belfry",
                      "the node on %s is not ready: %s", listen, answer);
    else if (certificate && reply->outcome == HTTP_NOT_SENT && !reply->timed_out)
        doctor_warn(doctor, "Ask /readyz yourself, under a name that the certificate bears.",
                    "%s is in use, and could not be asked: %s", listen, answer);
    else
        doctor_object(doctor, "Stop that program, or choose another --listen.",
                      "%s is in use, but no node answers there: %s", listen, answer);
}

void doctor_check_port(Doctor *doctor) {
    const char *listen = text(doctor, "listen");
    g_autoptr(GError) error = NULL;
    g_autoptr(HttpServer) trial =
        http_server_new(doctor->loop, &(HttpServerOptions){ .listen = listen }, NULL, NULL, &error);
    if (trial) {
        doctor_approve(doctor, "no node is running on %s, which is free", listen);
    } else if (g_str_has_suffix(error->message, g_strerror(EADDRINUSE))) {
        ask_running_node(doctor);
    } else {
        doctor_object(doctor, "Give --listen an address of this machine, and a port above 1023.",
                      "%s", error->message);
        return;
    }
    bool is_loopback = g_regex_match_simple("^(127\\.|\\[::1]|localhost:)", listen, 0, 0);
    if (!is_loopback && !text(doctor, "tls-cert"))
        doctor_warn(doctor, "Set --tls-cert and --tls-key, unless a proxy in front adds TLS.",
                    "%s is beyond loopback, and tokens and passwords travel in the clear", listen);
}
