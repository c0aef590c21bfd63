#include "agent/sandbox/hidden.h"

#include "agent/files/tree.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool may_enter(const Visitor *visitor, const char *folder) {
    struct stat status;
    if (!visitor || stat(folder, &status) != 0)
        return true;
    if (status.st_uid == visitor->uid)
        return status.st_mode & S_IXUSR;
    for (int i = 0; i < visitor->group_count; i++)
        if (status.st_gid == visitor->groups[i])
            return status.st_mode & S_IXGRP;
    return status.st_mode & S_IXOTH;
}

/* bubblewrap works as the visitor, so it can cover only what the visitor can reach. */
static void add(GPtrArray *paths, const char *path, const Visitor *visitor) {
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return;
    for (char *slash = real; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (!may_enter(visitor, real))
            break;
    }
    for (unsigned i = paths->len; i-- > 0;) {
        if (tree_contains(paths->pdata[i], real))
            return;
        if (tree_contains(real, paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    }
    g_ptr_array_add(paths, g_steal_pointer(&real));
}

/* A service's account may have a folder of the system for its home. */
static bool has_own_home(void) {
    struct stat home, root;
    return stat(g_get_home_dir(), &home) == 0 && stat("/", &root) == 0 &&
           home.st_uid == geteuid() && (home.st_ino != root.st_ino || home.st_dev != root.st_dev);
}

GPtrArray *hidden_list(const char *const *secrets, const Visitor *visitor) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    /* A read-only socket can still be called, and /run holds those of the machine's services. */
    const char *shared[] = { "/tmp", "/var/tmp", "/run", "/var/run", g_get_tmp_dir() };
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        add(paths, shared[i], visitor);
    if (has_own_home())
        add(paths, g_get_home_dir(), visitor);
    for (; *secrets; secrets++)
        add(paths, *secrets, visitor);
    return paths;
}

/* A run could rename a folder around a secret, and so uncover it for the next. */
bool hidden_check_writable(const char *const *secrets, const char *folder, GError **error) {
    g_autofree char *temporary = realpath(g_get_tmp_dir(), NULL);
    g_autofree char *runs = temporary ? g_build_filename(temporary, "belfry-run-", NULL) : NULL;
    if (runs && (tree_contains(folder, temporary) || g_str_has_prefix(folder, runs)))
        return error_set(error, BELFRY_ERROR_FORBIDDEN, "it holds the files of other runs");
    for (; *secrets; secrets++) {
        g_autofree char *real = realpath(*secrets, NULL);
        if (tree_contains(folder, *secrets) ||
            (real && (tree_contains(folder, real) || tree_contains(real, folder))))
            return error_set(error, BELFRY_ERROR_FORBIDDEN, "it overlaps %s, which is hidden",
                             *secrets);
    }
    return true;
}
