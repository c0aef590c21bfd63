#include "agent/files/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

enum {
    BLOCK_SIZE = 512, /* The unit of st_blocks. */
    COPY_STEP = 1 << 30,
};

bool fail_with_errno(GError **error, const char *format, ...) {
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(error, BELFRY_ERROR_FAILED, "%s: %s", what, cause);
}

void descriptor_close(Descriptor fd) {
    int before = errno;
    close(fd);
    errno = before;
}

bool tree_contains(const char *folder, const char *path) {
    size_t size = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(folder, path, size) == 0 && (path[size] == '/' || !path[size]);
}

/* Reads a folder's names, as readdir does, without allocating. */
typedef struct {
    int fd;
    ssize_t at, size;
    _Alignas(struct dirent64) char entries[1024];
} Listing;

static const char *next_name(Listing *listing) {
    for (;;) {
        if (listing->at >= listing->size) {
            listing->at = 0;
            listing->size = getdents64(listing->fd, listing->entries, sizeof listing->entries);
        }
        if (listing->size <= 0)
            return NULL;
        const struct dirent64 *entry = (const void *)(listing->entries + listing->at);
        listing->at += entry->d_reclen;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    }
}

static void remove_at(int parent, const char *name, dev_t device, int depth) {
    if (unlinkat(parent, name, 0) == 0 || errno != EISDIR || depth > TREE_DEPTH_MAX)
        return;
    Listing listing = { .fd = openat(parent, name, OPEN_FOLDER) };
    if (listing.fd < 0 && errno == EACCES && fchmodat(parent, name, 0700, 0) == 0)
        listing.fd = openat(parent, name, OPEN_FOLDER);
    g_auto(Descriptor) fd = listing.fd;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || (depth > 0 && status.st_dev != device))
        return;
    if ((status.st_mode & S_IRWXU) != S_IRWXU)
        fchmod(fd, 0700);
    for (const char *entry; (entry = next_name(&listing));)
        remove_at(fd, entry, status.st_dev, depth + 1);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void tree_remove(const char *path) {
    remove_at(AT_FDCWD, path, 0, 0);
}

static int64_t size_at(int parent, const char *name, int depth) {
    struct stat status;
    if (depth > TREE_DEPTH_MAX || fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return 0;
    int64_t size = status.st_blocks * BLOCK_SIZE;
    if (!S_ISDIR(status.st_mode))
        return size / (int64_t)MAX(status.st_nlink, 1);
    g_auto(Descriptor) fd = openat(parent, name, OPEN_FOLDER);
    Listing listing = { .fd = fd };
    for (const char *entry; (entry = next_name(&listing));)
        size += size_at(fd, entry, depth + 1);
    return size;
}

int64_t tree_size(const char *path) {
    return size_at(AT_FDCWD, path, 0);
}

/* A name in an open folder. */
typedef struct {
    int folder;
    const char *name;
} Place;

static bool copy_at(Place from, Place to, Owner owner);

static bool copy_link(Place from, Place to, Owner owner) {
    char target[PATH_MAX] = "";
    return readlinkat(from.folder, from.name, target, sizeof target - 1) >= 0 &&
           symlinkat(target, to.folder, to.name) == 0 &&
           fchownat(to.folder, to.name, owner.uid, owner.gid, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool copy_entries(int from, int to, Owner owner) {
    Listing listing = { .fd = from };
    for (const char *name; (name = next_name(&listing));)
        if (!copy_at((Place){ from, name }, (Place){ to, name }, owner))
            return false;
    return listing.size == 0;
}

static bool copy_bytes(int from, int to) {
    ssize_t size;
    do
        size = TEMP_FAILURE_RETRY(sendfile(to, from, NULL, COPY_STEP));
    while (size > 0);
    return size == 0;
}

static bool copy_at(Place from, Place to, Owner owner) {
    g_auto(Descriptor) source = openat(from.folder, from.name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0)
        return errno == ELOOP && copy_link(from, to, owner);
    bool is_folder = S_ISDIR(status.st_mode);
    if (is_folder && mkdirat(to.folder, to.name, 0700) != 0)
        return false;
    g_auto(Descriptor) copy =
        openat(to.folder, to.name,
               is_folder ? OPEN_FOLDER : O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return copy >= 0 &&
           (is_folder ? copy_entries(source, copy, owner) : copy_bytes(source, copy)) &&
           fchmod(copy, status.st_mode & ACCESSPERMS) == 0 &&
           futimens(copy, (struct timespec[]){ status.st_atim, status.st_mtim }) == 0 &&
           fchown(copy, owner.uid, owner.gid) == 0;
}

bool tree_copy(const char *path, int folder, const char *name, Owner owner, GError **error) {
    return copy_at((Place){ AT_FDCWD, path }, (Place){ folder, name }, owner) ||
           fail_with_errno(error, "cannot make the run's copy");
}
