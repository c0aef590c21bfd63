#include "model/settings/local_token.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

/* The file has two lines: the node's address and the token. The node keeps it locked, so that
 * after a crash the token is not sent to whoever takes the port next. */

static char *path_for(int port) {
    return g_strdup_printf("%s/belfry/token-%d", g_get_user_state_dir(), port);
}

bool local_token_write(const char *host, int port, const char *token, GError **error) {
    g_autofree char *path = path_for(port);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = g_strdup_printf("%s\n%s\n", host, token);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return error_set(error, BELFRY_ERROR_FAILED, "%s: %s", folder, g_strerror(errno));
    (void)g_unlink(path); /* An existing file would keep its mode. */
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error))
        return false;
    int lock = open(path, O_RDONLY | O_CLOEXEC); /* Open for as long as the process lives. */
    return (lock >= 0 && flock(lock, LOCK_EX) == 0) ||
           error_set(error, BELFRY_ERROR_FAILED, "%s: %s", path, g_strerror(errno));
}

void local_token_remove(int port) {
    g_autofree char *path = path_for(port);
    (void)g_unlink(path);
}

static bool is_locked(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(file);
    return locked;
}

static const char *address_of(const char *host) {
    if (g_ascii_strcasecmp(host, "localhost") == 0)
        return "127.0.0.1";
    return g_str_equal(host, "[::1]") ? "::1" : host;
}

static bool reaches(const char *address, const char *listening) {
    struct in_addr v4;
    bool loopback_v4 = inet_pton(AF_INET, address, &v4) == 1 && ntohl(v4.s_addr) >> 24 == 127;
    if (!loopback_v4 && !g_str_equal(address, "::1"))
        return false;
    return g_str_equal(address, listening) || g_str_equal(listening, "::") ||
           g_str_equal(listening, "[::]") || (loopback_v4 && g_str_equal(listening, "0.0.0.0"));
}

char *local_token_read(const char *server_url) {
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port;
    if (!g_uri_split_network(server_url, G_URI_FLAGS_NONE, &scheme, &host, &port, NULL))
        return NULL;
    int usual_port = g_str_equal(scheme, "https") ? 443 : 80;
    g_autofree char *path = path_for(port < 0 ? usual_port : port);
    g_autofree char *text = NULL;
    if (!is_locked(path) || !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 3);
    if (g_strv_length(lines) < 2 || !reaches(address_of(host), address_of(lines[0])))
        return NULL;
    return g_strdup(lines[1]);
}
