#include "agent/sandbox/options.h"

#include "agent/files/tree.h"

#include <string.h>

void options_add(GString *options, ...) {
    va_list words;
    va_start(words, options);
    for (const char *word; (word = va_arg(words, const char *));)
        g_string_append_len(options, word, (gssize)strlen(word) + 1);
    va_end(words);
}

typedef struct {
    GString *options;
    const char *root, *source;
    const GPtrArray *points;
} Walk;

static bool add_entry(const Walk *walk, const char *path, GError **error);

static bool add_entries(const Walk *walk, const char *path, const char *real, GError **error) {
    g_autoptr(GDir) dir = g_dir_open(real, 0, error);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (!add_entry(walk, inner, error))
            return false;
    }
    return dir != NULL;
}

/* No mount point can be made in a read-only folder, so one that needs any is put together from its
 * entries. Links are made anew, since bubblewrap would follow them on the machine. */
static bool add_entry(const Walk *walk, const char *path, GError **error) {
    const char *point = NULL;
    for (unsigned i = 0; i < walk->points->len; i++) {
        if (g_str_equal(path, walk->points->pdata[i]))
            return true;
        if (tree_contains(path, walk->points->pdata[i]))
            point = walk->points->pdata[i];
    }
    g_autofree char *real = g_build_filename(walk->root, path, NULL);
    g_autofree char *source = g_build_filename(walk->source, path, NULL);
    g_autofree char *target = g_file_read_link(real, NULL);
    if (point && (target || !g_file_test(real, G_FILE_TEST_IS_DIR)))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "cannot mount %s, since the image's %s is a link or a file", point, path);
    if (point)
        return add_entries(walk, path, real, error);
    if (target)
        options_add(walk->options, "--symlink", target, path, NULL);
    else
        options_add(walk->options, "--ro-bind", source, path, NULL);
    return true;
}

bool options_add_image(GString *options, const char *root, const char *source,
                       const GPtrArray *points, GError **error) {
    return add_entries(&(Walk){ options, root, source, points }, "/", root, error);
}
