#include "agent/files/tool.h"

#include "agent/files/tree.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUTPUT_MAX = 4 * 1024 * 1024,
    COMPLAINT_MAX = 1024,
    FIRST_PAUSE_US = 1000,
    LONGEST_PAUSE_US = 20 * 1000,
};

static GStrv environment_for(const Tool *tool) {
    GStrv environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "BELFRY_"))
            environment = g_environ_unsetenv(environment, *name);
    return tool->ca_file ? g_environ_setenv(environment, "SSL_CERT_FILE", tool->ca_file, true)
                         : environment;
}

/* Ctrl-C is for the agent, which gives its runs their grace. */
static void prepare_child(void *data G_GNUC_UNUSED) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Up to `limit` bytes from the end of the file. */
static GBytes *read_end(int fd, off_t limit) {
    off_t size = lseek(fd, 0, SEEK_END), kept = CLAMP(size, 0, limit);
    char *bytes = g_malloc(kept + 1);
    ssize_t got = pread(fd, bytes, kept, size - kept);
    return g_bytes_new_take(bytes, MAX(got, 0));
}

static char *last_complaint(int fd) {
    g_autoptr(GBytes) end = read_end(fd, COMPLAINT_MAX);
    size_t size;
    const char *bytes = g_bytes_get_data(end, &size);
    g_autofree char *text = g_strchomp(g_utf8_make_valid(size ? bytes : "", (gssize)size));
    const char *newline = strrchr(text, '\n');
    const char *line = newline ? newline + 1 : text;
    const char *message = strstr(line, " msg=\""); /* skopeo logs `time=... msg="TEXT"`. */
    if (!message || !g_str_has_suffix(message, "\""))
        return g_strstrip(g_strdup(line));
    text[strlen(text) - 1] = '\0';
    return g_strcompress(strchr(message, '=') + 1 + (message[strlen(" msg=")] != '\0'));
}

static bool wait_for(const Tool *tool, pid_t pid, int *out_status, GError **error) {
    for (gulong pause_us = FIRST_PAUSE_US; waitpid(pid, out_status, WNOHANG) == 0;) {
        if (tool->may_go_on && !tool->may_go_on(tool->data, error)) {
            kill(-pid, SIGKILL);
            waitpid(pid, NULL, 0);
            return false;
        }
        g_usleep(pause_us);
        pause_us = MIN(pause_us * 2, LONGEST_PAUSE_US);
    }
    return true;
}

GBytes *tool_run(const Tool *tool, GError **error) {
    g_auto(Descriptor) output = memfd_create("output", MFD_CLOEXEC);
    g_auto(Descriptor) complaints = memfd_create("complaints", MFD_CLOEXEC);
    if (output < 0 || complaints < 0) {
        fail_with_errno(error, "cannot run %s", tool->arguments[0]);
        return NULL;
    }
    g_auto(GStrv) environment = environment_for(tool);
    GPid pid;
    int status = -1;
    if (!g_spawn_async_with_fds(tool->dir, (char **)tool->arguments, environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                NULL, &pid, -1, output, complaints, error) ||
        !wait_for(tool, pid, &status, error))
        return NULL;
    if (status == 0)
        return read_end(output, OUTPUT_MAX);
    g_autofree char *complaint = last_complaint(complaints);
    g_autofree char *name = g_path_get_basename(tool->arguments[0]);
    error_set(error, BELFRY_ERROR_FAILED, "%s failed%s%s", name, *complaint ? ": " : "", complaint);
    return NULL;
}
