#include "agent/host.h"

#include "agent/files/image.h"

G_DEFINE_QUARK(agent_error, agent_error)

static char *absolute(const char *path) {
    return path ? g_canonicalize_filename(path, NULL) : NULL;
}

static void add_paths(GStrvBuilder *list, const char *const *paths) {
    for (; *paths; paths++) {
        g_autofree char *path = absolute(*paths);
        g_strv_builder_add(list, path);
    }
}

/* With the usual places of a node and of other agents on this machine. */
static GStrv list_secrets(const Settings *settings, const char *const *data_folders) {
    g_autofree char *state = g_build_filename(g_get_user_state_dir(), "belfry", NULL);
    g_autofree char *data = g_build_filename(g_get_user_data_dir(), "belfry", NULL);
    g_autofree char *logins = g_build_filename(g_get_user_config_dir(), "belfry", NULL);
    g_auto(GStrv) files = settings_files(settings);
    g_autoptr(GStrvBuilder) secrets = g_strv_builder_new();
    add_paths(secrets,
              (const char *[]){ "/etc/belfry", "/var/lib/belfry", state, data, logins, NULL });
    add_paths(secrets, (const char *[]){ g_getenv("REGISTRY_AUTH_FILE"), NULL });
    add_paths(secrets, settings_list(settings, "registry-auth"));
    add_paths(secrets, settings_list(settings, "hide"));
    add_paths(secrets, (const char *const *)files);
    add_paths(secrets, data_folders);
    return g_strv_builder_end(secrets);
}

/* Such a path may be made later, but a mistyped one hides nothing. */
static void warn_of_absent(const char *const *hidden) {
    for (; *hidden; hidden++)
        if (!g_file_test(*hidden, G_FILE_TEST_EXISTS))
            g_warning("--hide '%s' does not exist", *hidden);
}

static bool check_paths(const Host *host, GError **error) {
    for (const char *const *folder = host->sandbox.writable; *folder; folder++)
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return error_set(error, BELFRY_ERROR_INVALID, "--allow-write '%s' is no folder",
                             *folder);
    return !host->registry_auth || g_file_test(host->registry_auth, G_FILE_TEST_IS_REGULAR) ||
           error_set(error, BELFRY_ERROR_INVALID, "--registry-auth '%s' is no file",
                     host->registry_auth);
}

static bool find_abilities(Host *host, GPtrArray *abilities, GError **error) {
    g_autoptr(GError) lack = NULL;
    g_ptr_array_add(abilities, "artifact");
    host->sandbox.program = sandbox_probe(&lack);
    if (lack && host->sandbox.is_required)
        return error_set(error, BELFRY_ERROR_FAILED, "--require-sandbox: cannot make a sandbox: %s",
                         lack->message);
    if (lack) {
        g_message("cannot make a sandbox, so takes no job with `sandbox` or `image`: %s",
                  lack->message);
        return true;
    }
    g_ptr_array_add(abilities, "sandbox");
    if (host->sandbox.is_required)
        g_ptr_array_add(abilities, "sandbox-only");
    if (image_tools_are_installed(&lack))
        g_ptr_array_add(abilities, "image");
    else
        g_message("takes no job with `image`: %s", lack->message);
    return true;
}

bool host_equip(Host *host, const Settings *settings, const char *const *data_folders,
                BelfryExecutor *executor, GError **error) {
    g_autofree char *cache = g_build_filename(executor->data, "cache", NULL);
    host->registry_auth = absolute(settings_text(settings, "registry-auth"));
    host->ca_file = absolute(settings_text(settings, "ca-file"));
    host->fetcher.cache = cache_new(cache, settings_number(settings, "cache-size"));
    host->fetcher.ca_file = host->ca_file;
    host->fetcher.registry_auth = host->registry_auth;
    host->fetcher.insecure_registries = settings_list(settings, "insecure-registry");
    host->sandbox.secrets = list_secrets(settings, data_folders);
    host->sandbox.writable = settings_list(settings, "allow-write");
    host->sandbox.is_required = settings_switch(settings, "require-sandbox");
    warn_of_absent(settings_list(settings, "hide"));
    return check_paths(host, error) && find_abilities(host, executor->abilities, error);
}

void host_clear(Host *host) {
    g_clear_pointer(&host->fetcher.cache, cache_free);
    g_free(host->sandbox.program);
    g_strfreev(host->sandbox.secrets);
    g_free(host->registry_auth);
    g_free(host->ca_file);
}
