#include "agent/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    CPU_PERIOD_US = 100000,
    LEAST_QUOTA_US = 1000, /* The kernel takes no less. */
};

static bool put(const char *folder, const char *file, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, file, NULL);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool written = fd >= 0 && write(fd, text, strlen(text)) >= 0;
    if (!written)
        g_set_error(error, AGENT_ERROR, 0, "cannot write '%s' to %s: %s", text, path,
                    g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return written;
}

static char *get(const char *folder, const char *file) {
    g_autofree char *path = g_build_filename(folder, file, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static char *own_cgroup(void) {
    g_autofree char *text = get("/proc/self", "cgroup");
    if (!g_str_has_prefix(text, "0::/"))
        return NULL; /* The controllers are on version 1. */
    return g_canonicalize_filename(g_strchomp(text) + strlen("0::/"), "/sys/fs/cgroup");
}

/* Root can write to any cgroup, so for root only systemd's mark shows that one is ours to use. */
static bool is_delegated(const char *folder) {
    struct stat status;
    char mark = 0;
    if (geteuid() != 0)
        return stat(folder, &status) == 0 && status.st_uid == geteuid();
    return getxattr(folder, "trusted.delegate", &mark, 1) == 1 && mark == '1';
}

/* A cgroup that hands controllers down may hold no process, so the agent steps into a leaf. */
static bool enable_controllers(const char *folder, bool agent_is_inside, GError **error) {
    g_autofree char *leaf = g_build_filename(folder, "agent", NULL);
    if (agent_is_inside)
        mkdir(leaf, 0755);
    if ((!agent_is_inside || put(leaf, "cgroup.procs", "0", error)) &&
        put(folder, "cgroup.subtree_control", "+cpu +memory", error))
        return true;
    if (agent_is_inside) {
        put(folder, "cgroup.procs", "0", NULL);
        rmdir(leaf);
    }
    return false;
}

char *cgroup_adopt(const char *folder, GError **error) {
    g_autofree char *own = own_cgroup();
    if (!folder)
        return own && is_delegated(own) && enable_controllers(own, true, NULL) ? g_strdup(own)
                                                                               : NULL;
    g_autofree char *chosen = g_canonicalize_filename(folder, NULL);
    if (enable_controllers(chosen, g_strcmp0(own, chosen) == 0, error))
        return g_steal_pointer(&chosen);
    g_prefix_error(error, "--cgroup: ");
    return NULL;
}

static bool set_limits(const char *folder, double cores, int64_t memory, GError **error) {
    g_autofree char *bytes = g_strdup_printf("%" G_GINT64_FORMAT, memory);
    g_autofree char *quota =
        g_strdup_printf("%.0f %d", MAX(cores * CPU_PERIOD_US, LEAST_QUOTA_US), CPU_PERIOD_US);
    if (memory > 0) {
        put(folder, "memory.swap.max", "0", NULL); /* Absent where swap is not accounted. */
        put(folder, "memory.oom.group", "1", NULL);
    }
    return (memory == 0 || put(folder, "memory.max", bytes, error)) &&
           (cores == 0 || put(folder, "cpu.max", quota, error));
}

char *cgroup_create(const char *parent, int64_t run_id, double cores, int64_t memory,
                    GError **error) {
    g_autofree char *folder = g_strdup_printf("%s/run-%" G_GINT64_FORMAT, parent, run_id);
    if (mkdir(folder, 0755) != 0 && errno != EEXIST) {
        g_set_error(error, AGENT_ERROR, 0, "cannot make %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    if (set_limits(folder, cores, memory, error))
        return g_steal_pointer(&folder);
    rmdir(folder);
    return NULL;
}

bool cgroup_ran_out_of_memory(const char *folder) {
    g_autofree char *events = get(folder, "memory.events");
    const char *line = strstr(events, "\noom_kill ");
    return line && line[strlen("\noom_kill ")] != '0';
}
