/* keeper.h: the process that stands between the agent and one run's program.
 *
 * Orphans of the run become its children, so it can end the whole tree, and it does so at once if
 * the agent dies. It is forked from a threaded process, so it must not allocate or take a lock. */
#pragma once
#include "agent/account.h"
#include "agent/run_mark.h"

enum {
    KEEPER_FIRST_PASSED_FD = 5, /* From here on, the program gets its sandbox's descriptors. */
};

/* What a keeper is to run. Every pointer is borrowed. */
typedef struct {
    const char **arguments;
    char **environment;
    const char *dir;            /* NULL for the agent's own. */
    const Account *account;     /* NULL for the agent's own. */
    const SandboxCall *sandbox; /* NULL outside one. */
    const char *image_root;   /* To mount at SANDBOX_VISITORS_IMAGE for another account, or NULL. */
    int64_t memory_rlimit;    /* 0 for none. */
    const char *cgroup_procs; /* The file by which to join a cgroup, or NULL. */
    const char *run_folder;   /* To remove at the end, once `control_fd` is closed. */
    const RunMark *mark;
    int output_fd;
    int lock_fd; /* The data folder's lock, held until the run's processes are gone. */
    /* A SOCK_SEQPACKET socket that carries KeeperNews out. An int64_t sent in ends the run, and is
     * the milliseconds from SIGTERM to SIGKILL. */
    int control_fd;
} Launch;

typedef enum {
    KEEPER_STARTED, /* The value is the process group. */
    KEEPER_ENDED,   /* The value is a wait status. */
    KEEPER_NO_FORK, /* From here on, the value is an errno. */
    KEEPER_NO_LIMITS,
    KEEPER_NO_IMAGE,
    KEEPER_NO_USER,
    KEEPER_NO_DIR,
    KEEPER_NO_EXEC,
} KeeperEvent;

typedef struct {
    KeeperEvent event;
    int value;
} KeeperNews;

/* The keeper's process id, or -1 and errno. */
pid_t keeper_start(const Launch *launch);
