#include "agent/process.h"

#include "agent/cgroup.h"
#include "agent/keeper.h"
#include "sdk/run.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
    TAIL_SIZE = 4096, /* Bytes of output that are kept, to find its last line. */
};

typedef struct {
    BelfryRun *run;
    const Host *host;
    Plan plan;
    char *cgroup, *cgroup_procs;
    int output_fd, control_fd;
    pid_t keeper, group;
    bool ended;
    int status;
    KeeperNews failure; /* Its value is 0 if the program started. */
    GString *tail;
} Process;

static void process_clear(Process *process) {
    if (process->output_fd >= 0)
        close(process->output_fd);
    if (process->control_fd >= 0)
        close(process->control_fd);
    if (process->keeper > 0)
        waitpid(process->keeper, NULL, 0);
    plan_clear(&process->plan);
    if (process->cgroup)
        rmdir(process->cgroup);
    g_free(process->cgroup);
    g_free(process->cgroup_procs);
    g_string_free(process->tail, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Process, process_clear)

static bool make_cgroup(Process *process, GError **error) {
    const BelfryRun *run = process->run;
    if (!process->host->cgroup || (run->cpu == 0 && run->memory == 0))
        return true;
    process->cgroup =
        cgroup_create(process->host->cgroup, run->offer.id, run->cpu, run->memory, error);
    if (process->cgroup)
        process->cgroup_procs = g_build_filename(process->cgroup, "cgroup.procs", NULL);
    return process->cgroup != NULL;
}

static Launch describe_launch(const Process *process) {
    static char *no_variables[] = { NULL };
    const Plan *plan = &process->plan;
    const SandboxCall *sandbox = plan->sandbox;
    return (Launch){
        .arguments = (const char **)(sandbox ? sandbox->arguments : plan->arguments),
        .environment = sandbox ? no_variables : plan->environment,
        .dir = sandbox ? "/" : plan->dir,
        .account = plan->account,
        .sandbox = sandbox,
        .image_root = plan->image ? plan->image->root : NULL,
        .memory_rlimit = process->cgroup ? 0 : process->run->memory,
        .cgroup_procs = process->cgroup_procs,
        .run_folder = plan->folder->path,
        .mark = &plan->mark,
        .lock_fd = folder_lock_fd(process->run->executor->folder),
    };
}

static bool launch(Process *process, GError **error) {
    int output[2], control[2];
    if (belfry_run_cancelled(process->run)) /* Fetching and copying take time. */
        return error_set(error, BELFRY_ERROR_FAILED, "not started");
    if (belfry_run_cancel_fd(process->run) < 0 || pipe2(output, O_CLOEXEC) != 0)
        return fail_with_errno(error, "cannot make a pipe");
    process->output_fd = output[0];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, control) != 0) {
        close(output[1]);
        return fail_with_errno(error, "cannot make a socket");
    }
    process->control_fd = control[0];
    Launch order = describe_launch(process);
    order.output_fd = output[1];
    order.control_fd = control[1];
    process->keeper = keeper_start(&order);
    close(output[1]);
    close(control[1]);
    return process->keeper > 0 || fail_with_errno(error, "cannot start a process");
}

static ssize_t relay_output(Process *process) {
    char bytes[READ_SIZE];
    ssize_t size = TEMP_FAILURE_RETRY(read(process->output_fd, bytes, sizeof bytes));
    if (size <= 0)
        return 0;
    belfry_run_write(process->run, bytes, size);
    g_string_append_len(process->tail, bytes + MAX(size - TAIL_SIZE, 0), MIN(size, TAIL_SIZE));
    if (process->tail->len > TAIL_SIZE)
        g_string_erase(process->tail, 0, (gssize)process->tail->len - TAIL_SIZE);
    return size;
}

/* False once the keeper has no more to say. */
static bool hear_keeper(Process *process) {
    KeeperNews news;
    ssize_t size = TEMP_FAILURE_RETRY(recv(process->control_fd, &news, sizeof news, 0));
    if (size < 0 && errno == ECONNRESET)
        return true; /* The keeper left a request unread; its news is still to come. */
    if (size != sizeof news)
        return false;
    if (news.event == KEEPER_STARTED) {
        process->group = news.value;
    } else if (news.event == KEEPER_ENDED) {
        process->ended = true;
        process->status = news.value;
    } else {
        process->failure = news;
    }
    return !process->ended;
}

static void ask_to_end(const Process *process) {
    int64_t grace_ms = process->host->kill_after_ms;
    int64_t lease_ms = process->run->executor->lease_ms;
    /* When cut off, a third of the lease is left before the node may start the work elsewhere. */
    if (belfry_run_cancelled(process->run) && process->run->cancel_state == LINK_LOST &&
        lease_ms > 0)
        grace_ms = MIN(grace_ms, lease_ms / 6);
    send(process->control_fd, &grace_ms, sizeof grace_ms, MSG_NOSIGNAL);
}

static void supervise(Process *process) {
    enum {
        OUTPUT,
        CANCEL,
        KEEPER
    };
    struct pollfd fds[] = {
        [OUTPUT] = { process->output_fd, POLLIN, 0 },
        [CANCEL] = { belfry_run_cancel_fd(process->run), POLLIN, 0 },
        [KEEPER] = { process->control_fd, POLLIN, 0 },
    };
    do {
        TEMP_FAILURE_RETRY(poll(fds, G_N_ELEMENTS(fds), -1));
        if (fds[OUTPUT].revents && relay_output(process) == 0)
            fds[OUTPUT].fd = -1;
        if (fds[CANCEL].revents) {
            ask_to_end(process);
            fds[CANCEL].fd = -1;
        }
    } while (!fds[KEEPER].revents || hear_keeper(process));
    if (!process->ended && process->group > 0)
        kill(-process->group, SIGKILL);
    if (!process->ended)
        run_mark_end_processes(process->plan.mark.number);

    /* Only what the pipe holds now is read, since a detached process may keep it open. */
    int left = 0;
    ioctl(process->output_fd, FIONREAD, &left);
    for (ssize_t size = 1; left > 0 && size > 0; left -= (int)size)
        size = relay_output(process);
}

static char *last_line(const GString *tail) {
    g_autofree char *text = g_strchomp(g_utf8_make_valid(tail->str, (gssize)tail->len));
    const char *newline = strrchr(text, '\n');
    return g_strdup(newline ? newline + 1 : text);
}

static char *describe_failure(const Process *process) {
    const char *cause = g_strerror(process->failure.value);
    switch (process->failure.event) {
    case KEEPER_NO_LIMITS:
        return g_strdup_printf("cannot apply the job's resources: %s", cause);
    case KEEPER_NO_IMAGE:
        return g_strdup_printf("cannot mount the image for another user: %s", cause);
    case KEEPER_NO_USER:
        return g_strdup_printf("cannot run as '%s': %s", process->plan.account->name, cause);
    case KEEPER_NO_DIR:
        return g_strdup_printf("cannot enter '%s': %s", process->plan.dir, cause);
    default:
        return g_strdup_printf(
            "cannot run '%s': %s%s", process->plan.arguments[0], cause,
            process->failure.value == E2BIG
                ? " (Linux allows 128 KiB for each argument and variable, such as all inputs)"
                : "");
    }
}

/* Why the run failed, or NULL if it succeeded. */
static char *describe_end(const Process *process) {
    if (process->failure.value != 0)
        return describe_failure(process);
    if (!process->ended)
        return g_strdup("the run's keeper process was killed");
    if (process->status == 0)
        return NULL;
    if (process->cgroup && cgroup_ran_out_of_memory(process->cgroup))
        return g_strdup_printf("out of memory: the job's limit is %" G_GINT64_FORMAT " bytes",
                               process->run->memory);
    if (WIFSIGNALED(process->status))
        return g_strdup_printf("ended by signal %d (%s)", WTERMSIG(process->status),
                               g_strsignal(WTERMSIG(process->status)));
    return g_strdup_printf("exit status %d", WEXITSTATUS(process->status));
}

int process_perform(BelfryRun *run, const Host *host, const Invocation *invocation) {
    g_auto(Process) process = {
        .run = run, .host = host, .output_fd = -1, .control_fd = -1, .tail = g_string_new(NULL)
    };
    g_autoptr(GError) error = NULL;
    if (!plan_make(&process.plan, run, host, invocation, &error) ||
        !make_cgroup(&process, &error) || !launch(&process, &error))
        return belfry_run_fail(run, "%s", error->message);
    supervise(&process);

    g_autofree char *failure = describe_end(&process);
    g_autofree char *line = last_line(process.tail);
    if (!run_folder_read_outputs(process.plan.folder, run, &error) && !failure)
        return belfry_run_fail(run, "%s", error->message);
    if (failure)
        return belfry_run_fail(run, "%s%s%s", failure, *line ? ": " : "", line);
    belfry_run_set_message(run, "%s", line);
    return 0;
}
