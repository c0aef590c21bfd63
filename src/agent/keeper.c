#include "agent/keeper.h"

#include "agent/files/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CONTROL_FD = 3,
    LOCK_FD = 4,
    /* For what a program leaves in its group, such as a `tee` that has yet to flush. */
    LINGER_MS = 1000,
    RECHECK_MS = 20,
    CANNOT_START = 127,
};

typedef struct {
    pid_t leader;
    bool leader_ended;
    int status;
    bool ending; /* The agent asked to end the run, or is gone. */
    int64_t deadline_ms;
} Tree;

static int64_t now_ms(void) {
    return g_get_monotonic_time() / 1000;
}

static void tell(int fd, KeeperEvent event, int value) {
    send(fd, &(KeeperNews){ event, value }, sizeof(KeeperNews), MSG_NOSIGNAL);
}

static _Noreturn void give_up(int fd, KeeperEvent event) {
    tell(fd, event, errno);
    _exit(CANNOT_START);
}

static bool apply_limits(const Launch *launch) {
    /* RLIMIT_AS would count the space that runtimes such as Node and Java reserve and never use. */
    struct rlimit limit = { launch->memory_rlimit, launch->memory_rlimit };
    if (launch->memory_rlimit > 0 && setrlimit(RLIMIT_DATA, &limit) != 0)
        return false;
    return !launch->cgroup_procs ||
           write(open(launch->cgroup_procs, O_WRONLY | O_CLOEXEC), "0", 1) == 1;
}

static bool is_agent(const Account *account) {
    return !account || account->uid == geteuid();
}

static bool mount_image(const Launch *launch) {
    return !launch->image_root || is_agent(launch->account) ||
           (unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
            mount(launch->image_root, SANDBOX_VISITORS_IMAGE, NULL, MS_BIND, NULL) == 0);
}

static bool become(const Account *account) {
    return is_agent(account) || (setgroups(account->group_count, account->groups) == 0 &&
                                 setgid(account->gid) == 0 && setuid(account->uid) == 0);
}

static _Noreturn void execute(const Launch *launch) {
    setpgid(0, 0);
    run_mark_apply(launch->mark);
    if (!apply_limits(launch))
        give_up(CONTROL_FD, KEEPER_NO_LIMITS);
    if (!mount_image(launch))
        give_up(CONTROL_FD, KEEPER_NO_IMAGE);
    if (!become(launch->account))
        give_up(CONTROL_FD, KEEPER_NO_USER);
    if (launch->dir && chdir(launch->dir) != 0)
        give_up(CONTROL_FD, KEEPER_NO_DIR);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* Last, since a change of user clears it. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    environ = launch->environment; /* execvp is to search the job's own PATH. */
    execvp(launch->arguments[0], (char *const *)launch->arguments);
    give_up(CONTROL_FD, KEEPER_NO_EXEC);
}

/* Closes all but an empty input, the output (as 1 and 2), the control socket, the lock and what the
 * sandbox needs. */
static bool arrange_descriptors(const Launch *launch) {
    int sources[KEEPER_FIRST_PASSED_FD + SANDBOX_FDS_MAX] = { open("/dev/null", O_RDONLY),
                                                              launch->output_fd, launch->output_fd,
                                                              launch->control_fd, launch->lock_fd };
    int count = KEEPER_FIRST_PASSED_FD;
    for (int i = 0; launch->sandbox && i < launch->sandbox->fd_count; i++)
        sources[count++] = launch->sandbox->fds[i];
    for (int fd = 0; fd < count; fd++)
        if ((sources[fd] = fcntl(sources[fd], F_DUPFD, count)) < 0)
            return false;
    for (int fd = 0; fd < count; fd++)
        dup3(sources[fd], fd, fd == CONTROL_FD || fd == LOCK_FD ? O_CLOEXEC : 0);
    closefrom(count);
    return true;
}

static pid_t read_number(const char *text) {
    pid_t number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (*text - '0');
    return number;
}

static pid_t parent_of(int proc, const char *pid) {
    char text[256];
    g_strlcpy(text, pid, sizeof text);
    g_strlcat(text, "/stat", sizeof text);
    int fd = openat(proc, text, O_RDONLY);
    if (fd < 0)
        return 0;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[MAX(size, 0)] = '\0';
    const char *name_end = strrchr(text, ')'); /* "PID (NAME) STATE PARENT ..." */
    return name_end && strlen(name_end) > 4 ? read_number(name_end + 4) : 0;
}

/* Returns how many children were signalled. Only the keeper reaps them, so no id is reused. */
static int kill_children(void) {
    int proc = open("/proc", O_RDONLY | O_DIRECTORY);
    int count = 0;
    _Alignas(struct dirent64) char entries[8192];
    for (ssize_t size; (size = getdents64(proc, entries, sizeof entries)) > 0;)
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            pid_t pid = read_number(entry->d_name);
            if (pid > 0 && parent_of(proc, entry->d_name) == getpid())
                count += kill(pid, SIGKILL) == 0;
            at += entry->d_reclen;
        }
    close(proc);
    return count;
}

/* Returns whether any child is left. */
static bool reap(Tree *tree, bool wait_for_one) {
    int status;
    pid_t pid;
    for (; (pid = waitpid(-1, &status, wait_for_one ? 0 : WNOHANG)) > 0; wait_for_one = false)
        if (pid == tree->leader) {
            tree->leader_ended = true;
            tree->status = status;
            if (!tree->ending)
                tree->deadline_ms = now_ms() + LINGER_MS;
        }
    return pid == 0;
}

static void heed_agent(Tree *tree) {
    int64_t grace_ms = 0; /* No grace if the agent is gone. */
    recv(CONTROL_FD, &grace_ms, sizeof grace_ms, 0);
    tree->ending = true;
    tree->deadline_ms = MIN(tree->deadline_ms, now_ms() + grace_ms);
    kill(-tree->leader, SIGTERM);
    kill(-tree->leader, SIGCONT);
}

/* Returns when the process group is empty or its time is up. */
static void watch(Tree *tree, int child_signals) {
    while (reap(tree, false) && now_ms() < tree->deadline_ms &&
           !(tree->leader_ended && kill(-tree->leader, 0) != 0)) {
        struct pollfd fds[] = { { child_signals, POLLIN, 0 }, { CONTROL_FD, POLLIN, 0 } };
        poll(fds, 2, tree->deadline_ms == INT64_MAX ? -1 : RECHECK_MS);
        struct signalfd_siginfo ignored;
        if (fds[0].revents && read(child_signals, &ignored, sizeof ignored) < 0)
            continue;
        if (fds[1].revents)
            heed_agent(tree);
    }
}

static void end_leftovers(Tree *tree, int child_signals, bool even_detached) {
    if (reap(tree, false) && kill(-tree->leader, SIGKILL) == 0) {
        tree->deadline_ms = now_ms() + LINGER_MS;
        watch(tree, child_signals);
    }
    for (bool left = even_detached && reap(tree, false); left && kill_children() > 0;)
        left = reap(tree, true);
    while (!tree->leader_ended && reap(tree, true))
        continue;
}

static _Noreturn void keep(const Launch *launch) {
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    setsid();
    prctl(PR_SET_NAME, "run-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!arrange_descriptors(launch))
        give_up(launch->control_fd, KEEPER_NO_FORK);
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    int child_signals = signalfd(-1, &child, SFD_CLOEXEC);
    Tree tree = { .leader = child_signals < 0 ? -1 : fork(), .deadline_ms = INT64_MAX };
    if (tree.leader < 0)
        give_up(CONTROL_FD, KEEPER_NO_FORK);
    if (tree.leader == 0)
        execute(launch);
    setpgid(tree.leader, tree.leader); /* The child does so too: either may be first. */
    tell(CONTROL_FD, KEEPER_STARTED, tree.leader);

    watch(&tree, child_signals);
    end_leftovers(&tree, child_signals, tree.ending || launch->cgroup_procs || launch->sandbox);
    unlink(launch->mark->file);
    tell(CONTROL_FD, KEEPER_ENDED, tree.status);
    /* The agent reads the run's outputs, and then hangs up. */
    for (int64_t request; recv(CONTROL_FD, &request, sizeof request, 0) > 0;)
        continue;
    tree_remove(launch->run_folder);
    _exit(0);
}

pid_t keeper_start(const Launch *launch) {
    /* The keeper leaves every signal blocked: it answers only to the agent. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = fork();
    if (pid == 0)
        keep(launch);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return pid;
}
