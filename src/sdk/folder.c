#include "sdk/folder.h"

#include "sdk/executor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    /* A killed agent's runs hold the lock for the moment that they take to end. */
    LOCK_TRIES = 100,
    LOCK_PAUSE_US = 20000,
    RESERVE_MAX = 96 * 1024 * 1024,
};

#define LOCK_FILE "executor.lock"
#define INCARNATION_FILE "incarnation"
#define REPORTS "reports"

struct Folder {
    char *reports;
    char *predecessor;
    int lock_fd;
    int64_t last_report;
};

static bool take_lock(Folder *folder, const char *path, GError **error) {
    g_autofree char *lock_path = g_build_filename(path, LOCK_FILE, NULL);
    if (g_mkdir_with_parents(folder->reports, 0700) == 0)
        folder->lock_fd = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    for (int i = 0; folder->lock_fd >= 0 && i < LOCK_TRIES; i++) {
        if (flock(folder->lock_fd, LOCK_EX | LOCK_NB) == 0)
            return true;
        if (errno != EWOULDBLOCK)
            break;
        g_usleep(LOCK_PAUSE_US);
    }
    g_set_error(error, SDK_ERROR, 0, "the data folder '%s' cannot be used: %s", path,
                errno == EWOULDBLOCK ? "it is in use by another executor" : g_strerror(errno));
    return false;
}

static bool write_file(const char *path, const char *text, GError **error) {
    return g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

/* The last incarnation counts as dead only under the same app and name, since the folder may be a
 * copy of a live executor's. */
static bool replace_incarnation(Folder *folder, const char *path, const LinkSender *sender,
                                GError **error) {
    g_autofree char *file = g_build_filename(path, INCARNATION_FILE, NULL);
    g_autofree char *names = g_strdup_printf("%s/%s ", sender->app, sender->executor);
    g_autofree char *last = NULL;
    if (g_file_get_contents(file, &last, NULL, NULL) && g_str_has_prefix(last, names) &&
        g_str_is_ascii(last + strlen(names)))
        folder->predecessor = g_strstrip(g_strndup(last + strlen(names), LINK_MAX_NAME));
    g_autofree char *own = g_strconcat(names, sender->incarnation, "\n", NULL);
    return write_file(file, own, error);
}

Folder *folder_open(const char *path, const LinkSender *sender, GError **error) {
    g_autoptr(Folder) folder = g_new0(Folder, 1);
    folder->lock_fd = -1;
    folder->reports = g_build_filename(path, REPORTS, NULL);
    if (!take_lock(folder, path, error) || !replace_incarnation(folder, path, sender, error))
        return NULL;
    g_autoptr(GPtrArray) reports = folder_list_reports(folder);
    if (reports->len > 0)
        folder->last_report =
            g_ascii_strtoll(strrchr(reports->pdata[reports->len - 1], '/') + 1, NULL, 10);
    return g_steal_pointer(&folder);
}

void folder_close(Folder *folder) {
    if (folder->lock_fd >= 0)
        close(folder->lock_fd);
    g_free(folder->reports);
    g_free(folder->predecessor);
    g_free(folder);
}

/* The lock's descriptor, or -1 and errno. */
static int try_lock(const char *path) {
    g_autofree char *lock_path = g_build_filename(path, LOCK_FILE, NULL);
    int fd = open(lock_path, O_RDWR | O_CLOEXEC);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
    close(fd);
    errno = EWOULDBLOCK;
    return -1;
}

bool folder_is_in_use(const char *path) {
    int fd = try_lock(path);
    if (fd < 0)
        return errno == EWOULDBLOCK;
    close(fd);
    return false;
}

void folder_retire(const char *path) {
    g_autoptr(Folder) folder = g_new0(Folder, 1);
    folder->lock_fd = try_lock(path);
    folder->reports = g_build_filename(path, REPORTS, NULL);
    g_autoptr(GPtrArray) reports = folder_list_reports(folder);
    g_autofree char *file = g_build_filename(path, INCARNATION_FILE, NULL);
    if (folder->lock_fd >= 0 && reports->len == 0)
        unlink(file);
}

bool folder_is_retired(const char *path) {
    g_autofree char *file = g_build_filename(path, INCARNATION_FILE, NULL);
    return !g_file_test(file, G_FILE_TEST_EXISTS);
}

const char *folder_predecessor(const Folder *folder) {
    return folder->predecessor;
}

int folder_lock_fd(const Folder *folder) {
    return folder->lock_fd;
}

bool folder_has_room_for_output(const Folder *folder, size_t size) {
    struct statvfs disk;
    if (statvfs(folder->reports, &disk) != 0 || disk.f_blocks == 0)
        return true;
    uint64_t reserve = MIN(disk.f_blocks * disk.f_frsize * 3 / 8, RESERVE_MAX);
    return disk.f_bavail * disk.f_frsize >= reserve + size;
}

char *folder_save_report(Folder *folder, const char *text, GError **error) {
    g_autofree char *path =
        g_strdup_printf("%s/%012" G_GINT64_FORMAT ".json", folder->reports, ++folder->last_report);
    return write_file(path, text, error) ? g_steal_pointer(&path) : NULL;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *folder_list_reports(const Folder *folder) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder->reports, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (g_ascii_isdigit(*name) && g_str_has_suffix(name, ".json"))
            g_ptr_array_add(paths, g_build_filename(folder->reports, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}
