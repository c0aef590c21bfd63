/* libarchive only reads here. Its writer changes the umask of the whole process for a moment, which
 * a run that starts just then would inherit. */
#include "agent/files/unpack.h"

#include "agent/files/libarchive.h"
#include "agent/files/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 64 * 1024,
};

#define REFUSE(error, ...) error_set(error, BELFRY_ERROR_INVALID, __VA_ARGS__)

typedef struct {
    const Unpacking *order;
    struct archive *reader;
    int64_t size;
    int entries;
} Progress;

/* Where an entry goes: a name in an open folder. An empty path, such as "./", has no name. */
typedef struct {
    int folder;
    char *name;
} Place;

static void place_clear(Place *place) {
    if (place->folder >= 0)
        close(place->folder);
    g_free(place->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

static bool fail_to_read(const Progress *progress, GError **error) {
    const char *cause = libarchive.error_string(progress->reader);
    return REFUSE(error, "the archive cannot be read: %s", cause ? cause : "it is damaged");
}

static bool count(Progress *progress, int entries, int64_t size, GError **error) {
    const Unpacking *order = progress->order;
    progress->entries += entries;
    progress->size += size;
    if (progress->entries > order->entry_limit)
        return REFUSE(error, "the archive has more than %d entries", order->entry_limit);
    if (progress->size > order->size_limit) {
        g_autofree char *limit = g_format_size_full(order->size_limit, G_FORMAT_SIZE_IEC_UNITS);
        return REFUSE(error, "the archive unpacks to more than %s", limit);
    }
    return !order->may_go_on || order->may_go_on(order->data, error);
}

/* Makes the place's name a folder, and moves the place into it. */
static bool descend(Progress *progress, Place *place, GError **error) {
    g_autofree char *name = g_steal_pointer(&place->name);
    if (mkdirat(place->folder, name, 0755) == 0
            ? !count(progress, 1, 0, error)
            : errno != EEXIST && !fail_with_errno(error, "%s", name))
        return false;
    g_auto(Descriptor) outer = place->folder;
    place->folder = openat(outer, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (place->folder < 0 && (errno == ENOTDIR || errno == ELOOP))
        return REFUSE(error, "its path leads through '%s', which is a link or a file", name);
    return place->folder >= 0 || fail_with_errno(error, "%s", name);
}

static bool find_place(Progress *progress, const char *path, Place *place, GError **error) {
    g_auto(GStrv) parts = g_strsplit(path, "/", UNPACK_DEPTH_MAX + 1);
    if (*path == '/' || g_strv_contains((const char *const *)parts, ".."))
        return REFUSE(error, "it leads outside the artifact's folder");
    if (g_strv_length(parts) > UNPACK_DEPTH_MAX)
        return REFUSE(error, "its path has more than %d parts", UNPACK_DEPTH_MAX);
    place->folder = fcntl(progress->order->folder, F_DUPFD_CLOEXEC, 0);
    for (char **part = parts; *part; part++) {
        if (!**part || g_str_equal(*part, "."))
            continue;
        if (place->name && !descend(progress, place, error))
            return false;
        place->name = g_strdup(*part);
    }
    return true;
}

static bool write_all(int fd, const char *bytes, ssize_t size) {
    for (ssize_t written; size > 0; bytes += written, size -= written)
        if ((written = TEMP_FAILURE_RETRY(write(fd, bytes, size))) < 0)
            return false;
    return true;
}

static bool put_file(Progress *progress, struct archive_entry *entry, const Place *place,
                     GError **error) {
    g_auto(Descriptor) fd =
        openat(place->folder, place->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_with_errno(error, "cannot be written");
    char piece[PIECE_SIZE];
    for (ssize_t size; (size = libarchive.read_data(progress->reader, piece, sizeof piece));) {
        if (size < 0)
            return fail_to_read(progress, error);
        if (!count(progress, 0, size, error))
            return false;
        if (!write_all(fd, piece, size))
            return fail_with_errno(error, "cannot be written");
    }
    struct timespec time = { .tv_sec = libarchive.entry_mtime(entry) };
    futimens(fd, (struct timespec[]){ time, time });
    fchmod(fd, (libarchive.entry_mode(entry) & 0755) | S_IRUSR);
    return true;
}

/* A run's copy has a file for each name, so each counts with its size. */
static bool put_hard_link(Progress *progress, const char *target, const Place *place,
                          GError **error) {
    g_auto(Place) from = { .folder = -1 };
    struct stat status;
    if (!find_place(progress, target, &from, error))
        return false;
    const char *name = from.name ? from.name : ".";
    if (fstatat(from.folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        linkat(from.folder, name, place->folder, place->name, 0) != 0)
        return fail_with_errno(error, "cannot be linked to '%.200s'", target);
    return count(progress, 0, status.st_size, error);
}

static bool put_entry(Progress *progress, struct archive_entry *entry, const char *path,
                      GError **error) {
    g_auto(Place) place = { .folder = -1 };
    if (!find_place(progress, path, &place, error))
        return false;
    mode_t mode = libarchive.entry_mode(entry);
    const char *hard_link = libarchive.entry_hardlink(entry);
    const char *target = libarchive.entry_symlink(entry);
    if (!place.name)
        return count(progress, 1, 0, error);
    if (S_ISDIR(mode)) {
        int before = progress->entries;
        return descend(progress, &place, error) &&
               count(progress, progress->entries == before, 0, error);
    }
    if (!count(progress, 1, 0, error))
        return false;
    /* A later entry replaces an earlier one, as with tar. */
    if (!hard_link || !g_str_equal(hard_link, path))
        unlinkat(place.folder, place.name, 0);
    if (hard_link)
        return g_str_equal(hard_link, path) || put_hard_link(progress, hard_link, &place, error);
    if (S_ISLNK(mode) && target)
        return symlinkat(target, place.folder, place.name) == 0 ||
               fail_with_errno(error, "cannot be written");
    return S_ISREG(mode) ? put_file(progress, entry, &place, error)
                         : REFUSE(error, "it is neither a file, a folder nor a link");
}

static bool put_entries(Progress *progress, GError **error) {
    bool is_open = libarchive.read_open_fd(progress->reader, progress->order->archive,
                                           PIECE_SIZE) == ARCHIVE_OK;
    struct archive_entry *entry;
    int status = is_open ? libarchive.read_next_header(progress->reader, &entry) : ARCHIVE_FATAL;
    /* A file that starts with zeros reads as an empty tar. */
    if (!is_open || status == ARCHIVE_EOF) {
        const char *cause = is_open ? "it has no entry" : libarchive.error_string(progress->reader);
        return error_set(error, BELFRY_ERROR_NOT_FOUND, "it cannot be read as a tar or zip: %s",
                         cause ? cause : "it is empty");
    }
    for (; status != ARCHIVE_EOF; status = libarchive.read_next_header(progress->reader, &entry)) {
        const char *path = status >= ARCHIVE_WARN ? libarchive.entry_pathname(entry) : NULL;
        if (!path)
            return fail_to_read(progress, error);
        if (!put_entry(progress, entry, path, error)) {
            g_prefix_error(error, "entry '%.200s': ", path);
            return false;
        }
    }
    return true;
}

/* libarchive would also take a program that has a zip appended. */
static bool starts_as_zip(int fd) {
    char start[2];
    return pread(fd, start, sizeof start, 0) == sizeof start && memcmp(start, "PK", 2) == 0;
}

bool unpack(const Unpacking *unpacking, GError **error) {
    if (!libarchive_load(error))
        return false;
    /* Names are converted to the locale's character set, and the agent's own is ASCII. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    Progress progress = { unpacking, .reader = libarchive.read_new() };
    libarchive.read_support_filter_gzip(progress.reader);
    libarchive.read_support_filter_bzip2(progress.reader);
    libarchive.read_support_filter_xz(progress.reader);
    libarchive.read_support_filter_zstd(progress.reader);
    libarchive.read_support_format_tar(progress.reader);
    if (starts_as_zip(unpacking->archive))
        libarchive.read_support_format_zip(progress.reader);
    lseek(unpacking->archive, 0, SEEK_SET);
    bool is_done = put_entries(&progress, error);
    libarchive.read_free(progress.reader);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return is_done;
}
