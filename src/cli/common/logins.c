#include "cli/common/logins.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "model/text/text_file.h"

static char *path_for(const char *server) {
    g_autofree char *name = g_uri_escape_string(server, NULL, false);
    return g_build_filename(g_get_user_state_dir(), "belfry", "logins", name, NULL);
}

char *login_read(const char *server) {
    g_autofree char *path = path_for(server);
    return secret_file_read(path, NULL);
}

void login_remove(const char *server) {
    g_autofree char *path = path_for(server);
    (void)g_unlink(path);
}

bool login_write(const char *server, const char *token, GError **error) {
    g_autofree char *path = path_for(server);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return error_set(error, BELFRY_ERROR_FAILED, "%s: %s", folder, g_strerror(errno));
    login_remove(server); /* An existing file would keep its mode. */
    return g_file_set_contents_full(path, token, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}
