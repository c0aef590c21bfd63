/* executor.h: the inside of an executor, for the library's own files and for the agent.
 *
 * The set-up is fixed at the start, so any thread may read it. The rest belongs to the loop's
 * thread. Locks are pthread's, because a host's ThreadSanitizer cannot see GLib's. */
#pragma once
#include "belfry.h"
#include "net/client/client.h"
#include "sdk/access.h"
#include "sdk/core/core.h"
#include "sdk/folder.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    EXECUTOR_MAX_THREADS = 1024
};

typedef struct Runner Runner;

/* How an executor talks to whoever gives it work: the link, or XXL-JOB's protocol. */
typedef struct {
    bool (*open)(BelfryExecutor *executor, GError **error); /* Sets `peer`. */
    void (*close)(BelfryExecutor *executor);
    /* On a handler's thread. False if the text had to be dropped. */
    bool (*write)(BelfryExecutor *executor, const BelfryRun *run, int64_t offset, const char *text,
                  size_t size);
    /* As in SdkHost, with the executor as `data`. */
    void (*poll)(void *data, unsigned server, const LinkPoll *poll, int64_t timeout_ms);
    void (*report)(void *data, unsigned server, const char *text, int64_t timeout_ms);
    /* Either may be NULL. */
    void (*note_ended)(BelfryExecutor *executor, const BelfryRun *run);
    void (*note_phase)(BelfryExecutor *executor);
} Wire;

extern const Wire link_wire;
extern const Wire xxl_wire;

struct BelfryExecutor {
    char *app, *name, *token, *data, *ca_file;
    char **servers;
    char *listen, *address; /* Set only to serve XXL-JOB. */
    json_t *labels;
    int capacity, threads;
    double cpu;
    int64_t memory;
    int64_t grace_ms;
    BelfryLogger logger;
    void *logger_data;
    GHashTable *handlers;
    GArray *hooks;
    GPtrArray *declared;
    GError *error;

    /* Only the agent sets these. `processes` is the handler of script and command jobs. */
    BelfryHandler processes;
    void *processes_data;
    const char *limits;
    GPtrArray *abilities; /* Static words. The agent adds to those of every executor. */
    void (*take_over)(
        const char *data); /* Clears up after a dead predecessor, before a node is told. */

    char *incarnation;
    LinkSender sender;
    sigset_t host_signal_mask;
    pthread_t thread;
    bool started, joinable;
    int wake_fd;
    atomic_int stop_requests;
    atomic_bool is_finishing; /* As after a request to stop, but the runs may take their time. */
    _Atomic int64_t lease_ms; /* As a node last gave it; 0 before that. */

    Folder *folder; /* NULL without a data folder. */
    Loop *loop;
    HttpClient *client;
    Runner *runner;
    const Wire *wire;
    void *peer;
    struct event *wake_event;
    GPtrArray *handler_names, *type_names;
    SdkCore *core;
    SdkParts *parts;
    LoopTimer *tick_timer;
    SdkPhase phase; /* The last that the wire was told of. */
};

/* Keeps the first mistake of the set-up, for the start to report. */
void executor_refuse(BelfryExecutor *executor, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool executor_check_name(BelfryExecutor *executor, const char *what, const char *name);
/* Fills in the defaults, and refuses what is missing. */
void executor_complete_setup(BelfryExecutor *executor);

/* Any thread. */
void executor_log(const BelfryExecutor *executor, GLogLevelFlags level, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Any thread, or a signal handler: has the loop collect ended runs, output and requests to stop. */
void executor_wake(BelfryExecutor *executor);
/* Any thread, or a signal handler: takes no more runs, and stops once they have ended. */
void executor_finish(BelfryExecutor *executor);
/* After any call into the core: sets the timer for its next tick, and acts on a new phase. */
void executor_follow_core(BelfryExecutor *executor);

static inline int64_t wall_ms(void) {
    return g_get_real_time() / 1000;
}

static inline SdkTime sdk_now(void) {
    return (SdkTime){ loop_monotonic_ms(), wall_ms() };
}
