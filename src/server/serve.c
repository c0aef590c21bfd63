#include "server/serve.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/resource.h>

#include "api/providers/methods.h"
#include "engine/plugins.h"
#include "server/log.h"
#include "server/node.h"
#include "server/outlet.h"
#include "server/store_settings.h"

const Setting serve_settings[] = {
    { "listen", SETTING_TEXT, "127.0.0.1:8080", "HOST:PORT", "Where to listen" },
    STORE_SETTINGS,
    { "agent", SETTING_SWITCH, NULL, NULL, "Also start an agent, for the app 'local'" },
    { "zone", SETTING_TEXT, NULL, "ZONE", "For new jobs that name none (default: this machine's)" },
    { "url", SETTING_TEXT, NULL, "URL", "Where people reach the console, for alerts and sign-in" },
    { "node-name", SETTING_TEXT, NULL, "NAME", "Its name in a cluster (default: the host's)" },
    { "node-lease", SETTING_DURATION, "1500ms", "TIME",
      "How long this node may be silent before others take its jobs" },
    { "keep-runs", SETTING_DURATION, "30d", "TIME", "How long to keep a run; 0 for ever" },
    { "keep-runs-max", SETTING_NUMBER, "0", "N", "The most runs to keep; 0 for no limit" },
    { "keep-output", SETTING_SIZE, "2GB", "SIZE", "The most output to keep, of all runs" },
    { "keep-audit", SETTING_DURATION, "400d", "TIME",
      "How long to keep an audit entry; 0 for ever" },
    { "allow-net", SETTING_LIST, NULL, "CIDR", "Let http jobs and webhooks reach this range" },
    { "deny-net", SETTING_LIST, NULL, "CIDR", "Keep http jobs and webhooks from this range" },
    { "tls-cert", SETTING_TEXT, NULL, "FILE", "Serve HTTPS with this PEM certificate chain" },
    { "tls-key", SETTING_TEXT, NULL, "FILE", "The certificate's PEM key" },
    { "ca-file", SETTING_TEXT, NULL, "FILE", "Trust these certificates in outbound calls" },
    { "executor-expiry", SETTING_DURATION, "90s", "TIME",
      "How long a stock executor stays listed with no heartbeat" },
    { "xxl-job-upstream", SETTING_TEXT, NULL, "URL",
      "Relay heartbeats and unknown results to this XXL-JOB centre" },
    { "plugin", SETTING_LIST, NULL, "FILE", "Load routes and shard strategies from FILE" },
    DISCOVERY_SETTINGS,
    SIGN_IN_SETTINGS,
    { "log-level", SETTING_TEXT, "info", "LEVEL", "debug, info, warning or error" },
    { "admin-token", SETTING_SECRET, NULL, NULL, "An admin API token, for provisioning" },
    { "admin-password", SETTING_SECRET, NULL, NULL, "The first password of the user admin" },
    { "shared-token", SETTING_SECRET, NULL, NULL, "The one token of an existing XXL-JOB fleet" },
    { 0 },
};

static bool load_plugin(const char *file, GError **error) {
    g_autofree char *path = g_canonicalize_filename(file, NULL); /* Or dlopen would search. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const BelfryPlugin *plugin = library ? dlsym(library, BELFRY_PLUGIN_SYMBOL) : NULL;
    if (!plugin)
        return error_set(error, BELFRY_ERROR_INVALID, "--plugin: %s", dlerror());
    if (plugins_add(plugin, error))
        return true;
    g_prefix_error(error, "--plugin %s: ", file);
    return false;
}

/* Each executor takes some descriptors, and the usual soft limit is 1,024. */
static void raise_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = MAX(limit.rlim_cur, MIN(limit.rlim_max, 65536));
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool serve(const Settings *settings, GError **error) {
    if (!log_set_level(settings_text(settings, "log-level"), error))
        return false;
    for (const char *const *file = settings_list(settings, "plugin"); *file; file++)
        if (!load_plugin(*file, error))
            return false;
    raise_descriptor_limit();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* A file that may not grow is a full disk, not the end. */
    g_autoptr(Node) node = node_new(settings, serve_settings, error);
    if (node)
        node_run(node);
    return node;
}

static int serve_main(const Settings *settings) {
    outlets_open();
    g_autoptr(GError) error = NULL;
    if (!serve(settings, &error)) {
        g_printerr("belfry serve: %s\n", error->message);
        return 1;
    }
    g_message("stopped");
    return 0;
}

const Program serve_program = {
    .name = "serve",
    .summary = "Run a node",
    .settings = serve_settings,
    .main = serve_main,
    .examples = "serve --agent\n"
                "serve --config /etc/belfry/belfry.yaml\n"
                "serve --listen 0.0.0.0:8443 --tls-cert cert.pem --tls-key key.pem\n"
                "serve --store postgres://belfry@db.internal/belfry  # one node of a cluster",
};
