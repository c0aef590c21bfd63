#include "agent/files/image.h"

#include "agent/files/registry.h"
#include "agent/files/tree.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROOT "root"
#define CONFIG "config.json"

enum {
    MEASURE_EVERY_US = 2 * G_USEC_PER_SEC,
};

#define PULL_TIME_US G_TIME_SPAN_HOUR

typedef struct {
    const Fetcher *fetcher;
    BelfryRun *run;
    const ImageName *name;
    const char *growing; /* The folder that a tool fills, or NULL. */
    int64_t started_us, measured_us;
} Order;

bool image_tools_are_installed(GError **error) {
    for (const char *const *name = (const char *[]){ "skopeo", "umoci", NULL }; *name; name++) {
        g_autofree char *path = g_find_program_in_path(*name);
        if (!path)
            return error_set(error, BELFRY_ERROR_NOT_FOUND, "%s is not installed", *name);
    }
    return true;
}

/* The tools know no limit on size, so what they have written is measured as they go. */
static bool may_go_on(void *data, GError **error) {
    Order *order = data;
    if (g_get_monotonic_time() - order->started_us > PULL_TIME_US)
        return error_set(error, BELFRY_ERROR_FAILED, "it was not fetched within an hour");
    if (order->growing && g_get_monotonic_time() - order->measured_us > MEASURE_EVERY_US) {
        if (tree_size(order->growing) > cache_size_limit(order->fetcher->cache))
            return error_set(error, BELFRY_ERROR_LIMIT,
                             "it is larger than the agent's --cache-size");
        order->measured_us = g_get_monotonic_time();
    }
    return cache_may_go_on(order->run, error);
}

/* The sandbox lays the machine's own files over these, and cannot make them in a read-only root. */
static void make_mount_points(const char *root) {
    g_autofree char *etc = g_build_filename(root, "etc", NULL);
    g_auto(Descriptor) folder = open(etc, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    for (const char *const *name = (const char *[]){ "hosts", "resolv.conf", NULL }; *name;
         name++) {
        unlinkat(folder, *name, 0);
        mknodat(folder, *name, S_IFREG | 0644, 0);
    }
}

static bool fill(const char *folder, void *data, GError **error) {
    Order *order = data;
    g_autofree char *layers = g_build_filename(folder, "layers", NULL);
    g_autofree char *root = g_build_filename(folder, ROOT, NULL);
    g_autofree char *config_path = g_build_filename(folder, CONFIG, NULL);
    Tool tool = { .dir = folder, .may_go_on = may_go_on, .data = order };
    order->growing = layers;
    /* The tools get relative paths, since they would split the data folder's at a colon. */
    if (!registry_pull(order->fetcher, order->name, "layers:image", tool, error))
        return false;
    order->growing = root;
    tool.arguments = (const char *[]){ "umoci",   "raw",          "unpack", "--rootless",
                                       "--image", "layers:image", ROOT,     NULL };
    g_autoptr(GBytes) said = tool_run(&tool, error);
    tool.arguments = (const char *[]){ "skopeo", "inspect", "--config", "oci:layers:image", NULL };
    g_autoptr(GBytes) config = said ? tool_run(&tool, error) : NULL;
    if (!config)
        return false;
    tree_remove(layers);
    chmod(root, 0755);
    make_mount_points(root);
    return g_file_set_contents_full(config_path, g_bytes_get_data(config, NULL),
                                    (gssize)g_bytes_get_size(config), G_FILE_SET_CONTENTS_NONE,
                                    0600, error);
}

static CacheEntry *find_entry(const Fetcher *fetcher, const char *text, BelfryRun *run,
                              GError **error) {
    g_auto(ImageName) name = { 0 };
    int64_t now_us = g_get_monotonic_time();
    Order order = { fetcher, run, &name, .started_us = now_us, .measured_us = now_us };
    Tool watch = { .may_go_on = may_go_on, .data = &order };
    if (!image_name_parse(text, &name, error) ||
        (!name.digest && !registry_resolve(fetcher, &name, run, watch, error)))
        return NULL;
    g_autofree char *content = g_strconcat("image-", name.digest, NULL);
    return cache_acquire(fetcher->cache,
                         &(CacheWish){ content, name.repository, run, fill, &order }, error);
}

Image *image_acquire(const Fetcher *fetcher, const char *text, BelfryRun *run, GError **error) {
    g_autoptr(CacheEntry) entry = find_entry(fetcher, text, run, error);
    g_autofree char *path =
        entry ? g_build_filename(cache_entry_folder(entry), CONFIG, NULL) : NULL;
    json_error_t problem;
    json_auto_t *description = entry ? json_load_file(path, 0, &problem) : NULL;
    if (!description) {
        if (entry)
            error_set(error, BELFRY_ERROR_FAILED, "its configuration: %s", problem.text);
        g_prefix_error(error, "image %s: ", text);
        return NULL;
    }
    Image *image = g_new(Image, 1);
    image->root = g_build_filename(cache_entry_folder(entry), ROOT, NULL);
    image->config = json_incref(json_object_get(description, "config"));
    image->entry = g_steal_pointer(&entry);
    return image;
}

void image_free(Image *image) {
    cache_release(image->entry);
    json_decref(image->config);
    g_free(image->root);
    g_free(image);
}

bool image_has_program(const Image *image, const char *name) {
    const char *search = IMAGE_USUAL_PATH;
    size_t i;
    json_t *variable;
    json_array_foreach(json_object_get(image->config, "Env"), i, variable)
        if (json_is_string(variable) && g_str_has_prefix(json_string_value(variable), "PATH="))
            search = json_string_value(variable) + strlen("PATH=");
    g_auto(GStrv) folders = g_strsplit(search, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(image->root, *folder, name, NULL);
        struct stat status;
        if (lstat(path, &status) == 0)
            return true;
    }
    return false;
}
