#include "agent/run_folder.h"

#include "agent/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "belfry-run-"
#define ONLY_ROOT "only an agent that is root can run as another user"

enum {
    OUTPUTS_FILE_MAX = 1024 * 1024,
};

RunFolder *run_folder_new(const Account *account, GError **error) {
    g_autofree char *path = g_dir_make_tmp(PREFIX "XXXXXX", error);
    if (!path)
        return NULL;
    bool is_other = account && account->uid != geteuid();
    RunFolder *folder = g_new(RunFolder, 1);
    *folder = (RunFolder){
        .path = g_canonicalize_filename(path, NULL),
        .owner = { is_other ? account->uid : (uid_t)-1, is_other ? account->gid : (gid_t)-1 },
    };
    folder->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->fd >= 0)
        return folder;
    fail_with_errno(error, "cannot open %s", path);
    run_folder_free(folder);
    return NULL;
}

void run_folder_free(RunFolder *folder) {
    if (folder->fd >= 0)
        close(folder->fd);
    tree_remove(folder->path);
    g_free(folder->path);
    g_free(folder);
}

bool run_folder_write(const RunFolder *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
           (chown(path, folder->owner.uid, folder->owner.gid) == 0 ||
            fail_with_errno(error, ONLY_ROOT));
}

bool run_folder_hand_over(const RunFolder *folder, GError **error) {
    return fchown(folder->fd, folder->owner.uid, folder->owner.gid) == 0 ||
           fail_with_errno(error, ONLY_ROOT);
}

/* The run may have put anything in the file's place, such as a link to what only the agent reads.
 */
static json_t *read_outputs(const RunFolder *folder, GError **error) {
    g_auto(Descriptor) fd =
        openat(folder->fd, RUN_FOLDER_OUTPUTS, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return json_object();
    struct stat status;
    uid_t uid = folder->owner.uid;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        (uid != (uid_t)-1 && status.st_uid != uid)) {
        error_set(error, BELFRY_ERROR_INVALID, "must stay a plain file of the run's own");
        return NULL;
    }
    if (status.st_size > OUTPUTS_FILE_MAX) {
        error_set(error, BELFRY_ERROR_INVALID, "is larger than 1 MiB");
        return NULL;
    }
    g_autofree char *text = g_malloc(status.st_size + 1);
    ssize_t size = TEMP_FAILURE_RETRY(read(fd, text, status.st_size));
    if (size >= 0)
        return outputs_file_parse(text, size, error);
    fail_with_errno(error, "cannot be read");
    return NULL;
}

bool run_folder_read_outputs(const RunFolder *folder, BelfryRun *run, GError **error) {
    json_auto_t *outputs = read_outputs(folder, error);
    g_prefix_error(error, "$BELFRY_RUN_OUTPUTS: ");
    const char *name;
    json_t *value;
    json_object_foreach(outputs, name, value)
        if (!belfry_run_set_output(run, name, json_string_value(value)))
            break; /* The run now fails with the cause. */
    return outputs != NULL;
}

void run_folder_remove_around(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(folder);
    if (g_str_has_prefix(name, PREFIX))
        tree_remove(folder);
}
