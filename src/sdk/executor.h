/* executor.h: the inside of an executor, for the library's own files and for the agent.
 *
 * The set-up is fixed at the start, so any thread may read it. The rest belongs to the loop's
 * thread. Locks are pthread's, because a host's ThreadSanitizer cannot see GLib's. */
#pragma once
#include "belfry.h"
#include "net/client/client.h"
#include "protocol/link.h"
#include "sdk/folder.h"

#include <pthread.h>
#include <stdatomic.h>

#define SDK_ERROR (sdk_error_quark())
GQuark sdk_error_quark(void);

enum {
    EXECUTOR_MAX_THREADS = 1024
};

typedef struct Reporter Reporter;
typedef struct Runner Runner;

/* How an executor talks to whoever gives it work: the link, or XXL-JOB's protocol. */
typedef struct {
    bool (*open)(BelfryExecutor *executor, GError **error); /* sets `peer` */
    /* On a handler's thread. False if the text had to be dropped. */
    bool (*write)(BelfryExecutor *executor, const BelfryRun *run, int64_t offset, const char *text,
                  size_t size);
    void (*deliver)(void *peer, const char *report); /* ends as reporter.h says */
    void (*ended)(void *peer, const BelfryRun *run);
    void (*drain)(void *peer);
    void (*leave)(void *peer); /* ends with loop_stop */
    void (*close)(void *peer);
} Wire;

extern const Wire link_wire;
extern const Wire xxl_wire;

typedef enum {
    PHASE_WORKING,
    PHASE_DRAINING,  /* its runs are ending */
    PHASE_REPORTING, /* their results are being delivered */
    PHASE_LEAVING,
} Phase;

struct BelfryExecutor {
    char *app, *name, *token, *data, *ca_file;
    char **servers;
    char *listen, *address; /* for XXL-JOB */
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
    void (*take_over)(const char *data); /* from a dead predecessor, before the node is told */

    char *incarnation;
    LinkSender sender;
    sigset_t host_signal_mask;
    pthread_t thread;
    bool started, joinable;
    int wake_fd;
    atomic_int stop_requests;
    atomic_bool is_finishing; /* as after a request to stop, but its runs may take their time */
    _Atomic int64_t lease_ms; /* as the node last gave it; 0 before that */

    Folder *folder; /* NULL without a data folder */
    Loop *loop;
    HttpClient *client;
    Runner *runner;
    Reporter *reporter;
    const Wire *wire;
    void *peer;
    struct event *wake_event;
    Phase phase;
    LoopTimer *deadline; /* of the phase */
    bool grace_has_begun;
    unsigned server; /* the one in use */
    bool is_failing;
    GHashTable *troubles; /* those that were logged since calls last began to succeed */
};

/* Keeps the first mistake of the set-up, for the start to report. */
void executor_refuse(BelfryExecutor *executor, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool executor_check_name(BelfryExecutor *executor, const char *what, const char *name);
/* Fills in the defaults, and refuses what is missing. */
void executor_complete_setup(BelfryExecutor *executor);

/* Any thread. */
void executor_log(const BelfryExecutor *executor, GLogLevelFlags level, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Any thread: has the loop collect ended runs and new output. */
void executor_wake(BelfryExecutor *executor);
/* Any thread, or a signal handler: takes no more runs, and stops once they have ended. */
void executor_finish(BelfryExecutor *executor);
/* Goes on with an orderly stop, if what its phase waits for has happened. */
void executor_advance(BelfryExecutor *executor);

/* A call to `server` failed, with that HTTP status or 0. Logs each kind of failure once for each
 * server, and turns to the next server. */
void executor_call_failed(BelfryExecutor *executor, unsigned server, int status, const char *cause);
/* Logs it likewise, but stays with the server. */
void executor_warn_once(BelfryExecutor *executor, unsigned server, int status, const char *cause);
void executor_call_succeeded(BelfryExecutor *executor);
/* The pause after so many failures in a row, with jitter so that a fleet does not return at once.
 */
int64_t executor_backoff_ms(unsigned failures);

static inline int64_t wall_ms(void) {
    return g_get_real_time() / 1000;
}
