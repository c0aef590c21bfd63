#include "agent/run_mark.h"

#include "agent/run_folder.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    PATIENCE_US = 5 * G_USEC_PER_SEC,
    PAUSE_US = 10000,
};

#define LEAST_MARK (UINT64_C(1) << 62) /* Far above any limit that a person would set. */
#define LIMIT_NAME "Max file locks"

RunMark run_mark_begin(const char *data_folder, const char *run_folder) {
    RunMark mark;
    arc4random_buf(&mark.number, sizeof mark.number);
    mark.number = LEAST_MARK + mark.number % LEAST_MARK;
    g_autofree char *folder = g_build_filename(data_folder, "runs", NULL);
    mark.file = g_strdup_printf("%s/%" PRIu64, folder, mark.number);
    /* The file is not synced, since no process outlasts the machine. A run starts without it. */
    g_mkdir_with_parents(folder, 0700);
    /* It names something in the folder, since the first release named the script. */
    g_autofree char *inside = g_build_filename(run_folder, RUN_FOLDER_OUTPUTS, NULL);
    g_file_set_contents_full(mark.file, inside, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return mark;
}

void run_mark_clear(RunMark *mark) {
    if (mark->file)
        unlink(mark->file);
    g_clear_pointer(&mark->file, g_free);
}

void run_mark_apply(const RunMark *mark) {
    setrlimit(RLIMIT_LOCKS, &(struct rlimit){ mark->number, RLIM_INFINITY });
}

static char *read_proc(const char *pid, const char *name) {
    g_autofree char *path = g_build_filename("/proc", pid, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

typedef struct {
    pid_t pid, parent;
    uint64_t mark;
} Living;

static GArray *list_living(void) {
    GArray *all = g_array_new(false, false, sizeof(Living));
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    for (const char *name; proc && (name = g_dir_read_name(proc));) {
        if (!g_ascii_isdigit(*name))
            continue;
        g_autofree char *stat = read_proc(name, "stat");
        g_autofree char *limits = read_proc(name, "limits");
        const char *name_end = strrchr(stat, ')'); /* "PID (NAME) STATE PARENT ..." */
        const char *limit = strstr(limits, LIMIT_NAME);
        if (!name_end || strlen(name_end) <= 4 || name_end[2] == 'Z')
            continue;
        Living living = { (pid_t)g_ascii_strtoll(name, NULL, 10),
                          (pid_t)g_ascii_strtoll(name_end + 4, NULL, 10),
                          limit ? g_ascii_strtoull(limit + strlen(LIMIT_NAME), NULL, 10) : 0 };
        g_array_append_val(all, living);
    }
    return all;
}

/* A program such as `su` may have reset the limit, so descendants count too. */
static GHashTable *find_family(uint64_t mark) {
    g_autoptr(GArray) all = list_living();
    GHashTable *family = g_hash_table_new(NULL, NULL);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned i = 0; i < all->len; i++) {
            const Living *one = &g_array_index(all, Living, i);
            if (one->mark == mark || g_hash_table_contains(family, GINT_TO_POINTER(one->parent)))
                has_grown |= g_hash_table_add(family, GINT_TO_POINTER(one->pid));
        }
    }
    return family;
}

static void kill_one(void *pid, void *value G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
    kill(GPOINTER_TO_INT(pid), SIGKILL);
}

void run_mark_end_processes(uint64_t mark) {
    for (int64_t until_us = g_get_monotonic_time() + PATIENCE_US;; g_usleep(PAUSE_US)) {
        g_autoptr(GHashTable) family = find_family(mark);
        if (g_hash_table_size(family) == 0)
            return;
        g_hash_table_foreach(family, kill_one, NULL);
        if (g_get_monotonic_time() > until_us) {
            g_warning("processes of a lost run that do not end when killed: %u",
                      g_hash_table_size(family));
            return;
        }
    }
}

void run_mark_end_all(const char *data_folder) {
    g_autofree char *folder = g_build_filename(data_folder, "runs", NULL);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        guint64 mark;
        if (!g_ascii_string_to_unsigned(name, 10, LEAST_MARK, 2 * LEAST_MARK - 1, &mark, NULL))
            continue;
        g_autofree char *file = g_build_filename(folder, name, NULL);
        run_mark_end_processes(mark);
        g_autofree char *inside = NULL;
        if (g_file_get_contents(file, &inside, NULL, NULL))
            run_folder_remove_around(inside);
        unlink(file);
    }
}
