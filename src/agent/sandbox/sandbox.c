#include "agent/sandbox/sandbox.h"

#include "agent/files/tool.h"
#include "agent/files/tree.h"
#include "agent/sandbox/options.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without --new-session and --die-with-parent, the keeper's signals reach the run as they do
 * outside, and it gets its time to end. The keeper's session has no terminal to abuse. */
#define ISOLATION "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"

char *sandbox_probe(GError **error) {
    g_autofree char *found = g_find_program_in_path("bwrap");
    if (!found) {
        error_set(error, BELFRY_ERROR_NOT_FOUND, "bubblewrap is not installed");
        return NULL;
    }
    const char *arguments[] = { found,    ISOLATION,    "--ro-bind", "/",         "/",
                                "--proc", "/proc",      "--dev",     "/dev",      "--ro-bind-fd",
                                "0",      "/dev/probe", found,       "--version", NULL };
    g_autoptr(GBytes) said = tool_run(&(Tool){ .arguments = arguments }, error);
    return said ? g_canonicalize_filename(found, NULL) : NULL;
}

void sandbox_call_free(SandboxCall *call) {
    for (int i = 0; i < call->fd_count; i++)
        close(call->fds[i]);
    g_strfreev(call->arguments);
    g_free(call);
}

typedef struct {
    const SandboxRules *rules;
    const SandboxOrder *order;
    SandboxCall *call;
    GString *options;
    GPtrArray *writes; /* Where each of the first descriptors is mounted. */
    GPtrArray *covers; /* The paths over which something empty lies. */
} Builder;

static bool lies_in_any(const GPtrArray *folders, const char *path) {
    for (unsigned i = 0; i < folders->len; i++)
        if (tree_contains(folders->pdata[i], path))
            return true;
    return false;
}

static bool is_allowed(const SandboxRules *rules, const char *real) {
    for (const char *const *folder = rules->writable; *folder; folder++) {
        g_autofree char *allowed = realpath(*folder, NULL);
        if (allowed && tree_contains(allowed, real))
            return true;
    }
    return false;
}

/* The open folder is judged and mounted, since another run could swap a link into its path. */
static bool open_write(Builder *builder, const char *path, GError **error) {
    SandboxCall *call = builder->call;
    if (*path != '/')
        return error_set(error, BELFRY_ERROR_INVALID, "it must be an absolute path");
    if (call->fd_count == SANDBOX_WRITE_MAX)
        return error_set(error, BELFRY_ERROR_LIMIT, "there are over %d", SANDBOX_WRITE_MAX);
    int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return fail_with_errno(error, "it cannot be opened");
    call->fds[call->fd_count++] = fd;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autofree char *real = g_file_read_link(link, error);
    if (!real)
        return false;
    if (!is_allowed(builder->rules, real))
        return error_set(error, BELFRY_ERROR_FORBIDDEN,
                         "this agent's --allow-write does not cover it");
    g_ptr_array_add(builder->writes,
                    g_canonicalize_filename(builder->order->image_root ? path : real, NULL));
    return hidden_check_writable((const char *const *)builder->rules->secrets, real, error);
}

static bool open_writes(Builder *builder, GError **error) {
    size_t i;
    json_t *entry;
    json_array_foreach(json_object_get(builder->order->wishes, "write"), i, entry) {
        const char *path = json_is_string(entry) ? json_string_value(entry) : "";
        if (!open_write(builder, path, error)) {
            g_prefix_error(error, "cannot write to '%s': ", path);
            return false;
        }
    }
    return true;
}

static void show_machine(Builder *builder) {
    options_add(builder->options, "--ro-bind", "/", "/", NULL);
    builder->covers =
        hidden_list((const char *const *)builder->rules->secrets, builder->order->visitor);
}

typedef enum {
    IMAGE_DIR_ABSENT,
    IMAGE_DIR_EMPTY,
    IMAGE_DIR_FILLED,
    IMAGE_DIR_OTHER, /* Its path holds a file, or a link, which must not be followed out here. */
} ImageDir;

static ImageDir find_image_dir(const SandboxOrder *order) {
    g_autoptr(GString) path = g_string_new(order->image_root);
    g_auto(GStrv) parts = g_strsplit(order->image_dir, "/", -1);
    for (char **part = parts; *part; part++) {
        struct stat status;
        g_string_append_printf(path, "/%s", *part);
        if (lstat(path->str, &status) != 0)
            return IMAGE_DIR_ABSENT;
        if (!S_ISDIR(status.st_mode))
            return IMAGE_DIR_OTHER;
    }
    g_autoptr(GDir) dir = g_dir_open(path->str, 0, NULL);
    return dir && g_dir_read_name(dir) ? IMAGE_DIR_FILLED : IMAGE_DIR_EMPTY;
}

static const char *image_source(const SandboxOrder *order) {
    return order->visitor ? SANDBOX_VISITORS_IMAGE : order->image_root;
}

static bool show_image(Builder *builder, GError **error) {
    static const char *const own[] = { "/tmp", "/run", "/proc", "/dev", "/sys" };
    const SandboxOrder *order = builder->order;
    builder->covers = g_ptr_array_new();
    g_ptr_array_add(builder->covers, "/tmp");
    g_ptr_array_add(builder->covers, "/run");
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        g_ptr_array_add(points, (char *)own[i]);
    g_ptr_array_extend(points, builder->writes, NULL, NULL);
    if (order->image_dir && find_image_dir(order) == IMAGE_DIR_ABSENT)
        g_ptr_array_add(points, (char *)order->image_dir);
    g_autofree char *etc = g_build_filename(order->image_root, "etc", NULL);
    if (!options_add_image(builder->options, order->image_root, image_source(order), points, error))
        return false;
    options_add(builder->options, "--ro-bind-try", "/sys", "/sys", NULL);
    if (!g_file_test(etc, G_FILE_TEST_IS_SYMLINK))
        options_add(builder->options, "--ro-bind-try", "/etc/hosts", "/etc/hosts", "--ro-bind-try",
                    "/etc/resolv.conf", "/etc/resolv.conf", NULL);
    return true;
}

static bool stays_writable(const char *cover) {
    return g_str_equal(cover, "/tmp") || g_str_equal(cover, "/var/tmp");
}

static bool is_file(const Builder *builder, const char *cover) {
    return !builder->order->image_root && !g_file_test(cover, G_FILE_TEST_IS_DIR);
}

static void add_temporary(const Builder *builder, const char *path) {
    g_autofree char *size = g_strdup_printf("%" G_GINT64_FORMAT, builder->order->memory);
    if (builder->order->memory > 0)
        options_add(builder->options, "--size", size, NULL);
    options_add(builder->options, "--tmpfs", path, NULL);
}

static void add_covers(const Builder *builder) {
    for (unsigned i = 0; i < builder->covers->len; i++) {
        const char *cover = builder->covers->pdata[i];
        if (is_file(builder, cover))
            options_add(builder->options, "--ro-bind", "/dev/null", cover, NULL);
        else if (stays_writable(cover))
            add_temporary(builder, cover);
        else
            options_add(builder->options, "--tmpfs", cover, NULL);
    }
    /* With systemd-resolved, this is a link into /run. */
    g_autofree char *resolver =
        builder->order->image_root ? NULL : realpath("/etc/resolv.conf", NULL);
    if (resolver && lies_in_any(builder->covers, resolver))
        options_add(builder->options, "--ro-bind", resolver, resolver, NULL);
}

/* An image need not hold its WorkingDir, and one in /tmp or /run has just been covered. */
static void add_image_dir(const Builder *builder) {
    const SandboxOrder *order = builder->order;
    if (!order->image_dir ||
        g_ptr_array_find_with_equal_func(builder->covers, order->image_dir, g_str_equal, NULL))
        return;
    ImageDir found = find_image_dir(order);
    bool is_covered = lies_in_any(builder->covers, order->image_dir);
    g_autofree char *source = g_build_filename(image_source(order), order->image_dir, NULL);
    if (is_covered && found == IMAGE_DIR_FILLED)
        options_add(builder->options, "--ro-bind", source, order->image_dir, NULL);
    else if (is_covered || found == IMAGE_DIR_ABSENT)
        options_add(builder->options, "--dir", order->image_dir, NULL);
}

static void add_mounts(const Builder *builder) {
    GString *options = builder->options;
    add_covers(builder);
    add_image_dir(builder);
    options_add(options, "--proc", "/proc", "--dev", "/dev", NULL);
    add_temporary(builder, "/dev/shm");
    options_add(options, "--bind", builder->order->run_folder, SANDBOX_RUN_FOLDER, NULL);
    for (unsigned i = 0; i < builder->writes->len; i++) {
        g_autofree char *fd = g_strdup_printf("%d", builder->order->first_fd + (int)i);
        options_add(options, "--bind-fd", fd, builder->writes->pdata[i], NULL);
    }
    for (unsigned i = 0; i < builder->covers->len; i++) {
        const char *cover = builder->covers->pdata[i];
        if (!stays_writable(cover) && !is_file(builder, cover) &&
            !lies_in_any(builder->writes, cover) && !tree_contains("/dev", cover))
            options_add(options, "--remount-ro", cover, NULL);
    }
    /* bubblewrap's /dev lies in memory too, and takes no size. Its devices stay writable. */
    if (!lies_in_any(builder->writes, "/dev"))
        options_add(options, "--remount-ro", "/dev", NULL);
    if (builder->order->image_root)
        options_add(options, "--remount-ro", "/", NULL);
}

static bool add_surroundings(const Builder *builder, GError **error) {
    const SandboxOrder *order = builder->order;
    bool is_images = order->image_dir && lies_in_any(builder->covers, order->image_dir);
    if (lies_in_any(builder->covers, order->dir) && !is_images && !stays_writable(order->dir) &&
        !tree_contains(SANDBOX_RUN_FOLDER, order->dir) && !lies_in_any(builder->writes, order->dir))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "cannot enter '%s': it is hidden, unless `write` lists it", order->dir);
    options_add(builder->options, "--chdir", order->dir, NULL);
    if (!json_is_false(json_object_get(order->wishes, "network")))
        options_add(builder->options, "--share-net", NULL);
    for (char *const *variable = order->environment; *variable; variable++) {
        g_auto(GStrv) pair = g_strsplit(*variable, "=", 2);
        options_add(builder->options, "--setenv", pair[0], pair[1], NULL);
    }
    return true;
}

/* The options hold the job's variables, which anybody could read on a command line. */
static bool seal(const Builder *builder, GError **error) {
    SandboxCall *call = builder->call;
    const GString *options = builder->options;
    g_autofree char *number = g_strdup_printf("%d", builder->order->first_fd + call->fd_count);
    int fd = memfd_create("sandbox", MFD_CLOEXEC);
    if (fd >= 0)
        call->fds[call->fd_count++] = fd;
    if (fd < 0 || pwrite(fd, options->str, options->len, 0) != (ssize_t)options->len)
        return fail_with_errno(error, "cannot pass on its options");
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, builder->rules->program, "--args", number, "--", NULL);
    g_strv_builder_addv(arguments, (const char **)builder->order->arguments);
    call->arguments = g_strv_builder_end(arguments);
    return true;
}

static bool build(Builder *builder, GError **error) {
    options_add(builder->options, ISOLATION, NULL);
    if (!open_writes(builder, error))
        return false;
    if (!builder->order->image_root)
        show_machine(builder);
    else if (!show_image(builder, error))
        return false;
    add_mounts(builder);
    return add_surroundings(builder, error) && seal(builder, error);
}

SandboxCall *sandbox_call_new(const SandboxRules *rules, const SandboxOrder *order,
                              GError **error) {
    g_autoptr(SandboxCall) call = g_new0(SandboxCall, 1);
    g_autoptr(GString) options = g_string_new(NULL);
    g_autoptr(GPtrArray) writes = g_ptr_array_new_with_free_func(g_free);
    Builder builder = { rules, order, call, options, writes, NULL };
    bool is_built = build(&builder, error);
    g_clear_pointer(&builder.covers, g_ptr_array_unref);
    g_prefix_error(error, "sandbox: ");
    return is_built ? g_steal_pointer(&call) : NULL;
}
