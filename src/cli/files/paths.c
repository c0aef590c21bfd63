#include "cli/files/paths.h"

#include <sys/stat.h>

enum {
    FILES_MAX = 10000
};

typedef struct {
    GPtrArray *paths;
    GHashTable *seen; /* Files and folders, by device and inode: links may lead in a circle. */
    size_t found;     /* Job files, also those that were seen before. */
} Walk;

static bool is_new(Walk *walk, const struct stat *info) {
    return g_hash_table_add(
        walk->seen, g_strdup_printf("%ju:%ju", (uintmax_t)info->st_dev, (uintmax_t)info->st_ino));
}

static bool is_job_file_name(const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_str_has_suffix(lower, ".yaml") || g_str_has_suffix(lower, ".yml") ||
           (g_str_has_suffix(lower, ".json") && !g_str_has_suffix(lower, ".schema.json"));
}

/* What cannot be found is listed too, and its reader says why. */
static bool add_file(Walk *walk, const char *path, GError **error) {
    struct stat info;
    walk->found++;
    if (stat(path, &info) != 0 || is_new(walk, &info))
        g_ptr_array_add(walk->paths, g_strdup(path));
    return walk->paths->len <= FILES_MAX ||
           error_set(error, BELFRY_ERROR_LIMIT,
                     "%s: is one more than the %d files that may be given", path, FILES_MAX);
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool add_folder(Walk *walk, const char *folder, GError **error) {
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    if (!dir)
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(dir));)
        if (name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_name);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        struct stat info;
        bool exists = stat(path, &info) == 0;
        if (exists && S_ISDIR(info.st_mode)) {
            if (is_new(walk, &info) && !add_folder(walk, path, error))
                return false;
        } else if (is_job_file_name(path) && (!exists || S_ISREG(info.st_mode)) &&
                   !add_file(walk, path, error)) {
            return false;
        }
    }
    return true;
}

/* A folder with no file is more likely the wrong one than a wish to apply nothing. */
static bool add_argument(Walk *walk, const char *path, GError **error) {
    struct stat info;
    if (g_str_equal(path, "-") || stat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        return add_file(walk, path, error);
    size_t before = walk->found;
    return !is_new(walk, &info) ||
           (add_folder(walk, path, error) &&
            (walk->found > before || error_set(error, BELFRY_ERROR_NOT_FOUND,
                                               "%s: has no .yaml, .yml or .json file", path)));
}

GStrv job_file_paths(const Cli *cli, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = { .paths = paths, .seen = seen };
    for (size_t i = 0; cli_argument(cli, i); i++)
        if (!add_argument(&walk, cli_argument(cli, i), error))
            return NULL;
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_steal(paths, NULL);
}
