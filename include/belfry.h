/* belfry.h: libbelfry makes a C or C++ program an executor for the Belfry job scheduler, and
 * lets it trigger jobs.
 *
 * Make an executor, set it up, and start it. It works in threads of its own, and takes over no
 * signal and no loop. All text is UTF-8, and is copied. */
#ifndef BELFRY_H
#define BELFRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BELFRY_API __attribute__((visibility("default")))
#define BELFRY_PRINTF(at) __attribute__((format(printf, (at), (at) + 1)))

typedef struct BelfryClient BelfryClient;
typedef struct BelfryExecutor BelfryExecutor;
typedef struct BelfryJob BelfryJob;
typedef struct BelfryRun BelfryRun;
typedef struct BelfryTrigger BelfryTrigger;

BELFRY_API const char *belfry_version(void);

/* ---- Starting and stopping ---- */

/* Never NULL. With a NULL app, $BELFRY_APP names it. */
BELFRY_API BelfryExecutor *belfry_executor_new(const char *app);
/* Returns at once, and connects in the background. False if the set-up is wrong. */
BELFRY_API bool belfry_executor_start(BelfryExecutor *executor);
/* Why it did not start. The executor owns the text. */
BELFRY_API const char *belfry_executor_error(const BelfryExecutor *executor);
/* Asks it to take no more runs, finish what it has within the grace period, report and leave.
 * A second call ends the grace period. Safe in any thread and in a signal handler. */
BELFRY_API void belfry_executor_stop(BelfryExecutor *executor);
/* Blocks until it has stopped and every handler has returned. Not for use in a handler. */
BELFRY_API void belfry_executor_wait(BelfryExecutor *executor);
/* Stops it and waits first. Accepts NULL. */
BELFRY_API void belfry_executor_free(BelfryExecutor *executor);

/* ---- Setting up: before the start, from one thread. The start reports the first mistake. ---- */

/* Comma-separated URLs of nodes. Default: $BELFRY_SERVER, or http://127.0.0.1:8080. */
BELFRY_API void belfry_executor_set_server(BelfryExecutor *executor, const char *urls);
/* Default: $BELFRY_APP_TOKEN, or the content of the file $BELFRY_APP_TOKEN_FILE. */
BELFRY_API void belfry_executor_set_token(BelfryExecutor *executor, const char *token);
/* Default: $BELFRY_NAME, or the host name. */
BELFRY_API void belfry_executor_set_name(BelfryExecutor *executor, const char *name);
BELFRY_API void belfry_executor_set_label(BelfryExecutor *executor, const char *key,
                                          const char *value);
/* How many runs it holds at a time. Default: 16. */
BELFRY_API void belfry_executor_set_capacity(BelfryExecutor *executor, int runs);
/* The most threads that call handlers; further runs wait here. Default: the capacity, up to 1024.
 */
BELFRY_API void belfry_executor_set_threads(BelfryExecutor *executor, int threads);
/* What jobs with `resources` may reserve. The library does not enforce them. */
BELFRY_API void belfry_executor_set_resources(BelfryExecutor *executor, double cores,
                                              int64_t memory_bytes);
/* How long a stop waits before it cancels runs. Default: 30 s. */
BELFRY_API void belfry_executor_set_grace_ms(BelfryExecutor *executor, int64_t grace_ms);
/* A folder of its own, in which unreported results outlast the process. Default: none. */
BELFRY_API void belfry_executor_set_data(BelfryExecutor *executor, const char *folder);
/* PEM certificates to trust in place of the system's. */
BELFRY_API void belfry_executor_set_ca_file(BelfryExecutor *executor, const char *path);
/* Works for a stock XXL-JOB centre, which the server URLs then name. `listen` is "HOST:PORT", and
 * `address` the URL to register, or NULL to derive it. Needs a data folder, for the runs' logs. */
BELFRY_API void belfry_executor_serve_xxl_job(BelfryExecutor *executor, const char *listen,
                                              const char *address);

/* Takes the library's own messages, from any of its threads. Default: standard error. */
typedef void (*BelfryLogger)(bool is_warning, const char *message, void *data);
BELFRY_API void belfry_executor_set_logger(BelfryExecutor *executor, BelfryLogger logger,
                                           void *data);

/* ---- Handlers: called on the library's threads, several at once. No exception may leave one. ----
 */

/* Returns 0 for success. The run lasts until it returns. */
typedef int (*BelfryHandler)(BelfryRun *run, void *data);
BELFRY_API void belfry_executor_add_handler(BelfryExecutor *executor, const char *name,
                                            BelfryHandler handler, void *data);

/* A job type is a handler that many jobs share, each with its own `properties`. A run fails if it
 * lacks one of `required`, a list that ends in NULL or is NULL. */
BELFRY_API void belfry_executor_add_type(BelfryExecutor *executor, const char *name,
                                         const char *const *required, BelfryHandler handler,
                                         void *data);

/* Returns how many items it put in *batch: 0 if there are none, below 0 on failure. */
typedef int (*BelfryFetch)(BelfryRun *run, void **batch, void *data);
/* Called once after each fetch that found items, so it may free the batch. Returns 0 for success.
 */
typedef int (*BelfryProcess)(BelfryRun *run, void *batch, int count, void *data);
typedef enum {
    BELFRY_ONCE,      /* one batch a run */
    BELFRY_STREAMING, /* until a fetch is empty, the run is cancelled or its job wants resharding */
} BelfryFlow;
BELFRY_API void belfry_executor_add_dataflow(BelfryExecutor *executor, const char *name,
                                             BelfryFlow flow, BelfryFetch fetch,
                                             BelfryProcess process, void *data);

/* Hooks surround every handler, on its thread: `before` in the order of adding, `after` in reverse.
 * A `before` that returns other than 0 fails the run, and only the pairs ahead of it get their
 * `after`. `state` is "succeeded", "failed", "timed-out", "killed" or "lost". Either may be NULL.
 */
typedef void (*BelfryAfter)(BelfryRun *run, const char *state, void *data);
BELFRY_API void belfry_executor_add_hooks(BelfryExecutor *executor, BelfryHandler before,
                                          BelfryAfter after, void *data);

/* ---- Jobs declared from code ---- */

/* Creates the job on the node after the start. If it exists, `overwrite` replaces it, and otherwise
 * the stored one stays. The executor owns the result. */
BELFRY_API BelfryJob *belfry_executor_declare(BelfryExecutor *executor, const char *name,
                                              const char *handler, bool overwrite);
/* `field` is named as in a job file, with a dot for a nested one: "cron", "shards.count". */
BELFRY_API void belfry_job_set(BelfryJob *job, const char *field, const char *text);
BELFRY_API void belfry_job_set_number(BelfryJob *job, const char *field, int64_t number);
BELFRY_API void belfry_job_set_json(BelfryJob *job, const char *field, const char *json);

/* ---- A run: for any thread, until its handler returns. The run owns each string. ---- */

BELFRY_API int64_t belfry_run_id(const BelfryRun *run);
BELFRY_API int64_t belfry_run_firing(const BelfryRun *run);  /* shared by its shards and retries */
BELFRY_API int64_t belfry_run_due_ms(const BelfryRun *run);  /* Unix milliseconds */
BELFRY_API const char *belfry_run_job(const BelfryRun *run); /* APP/NAME */
BELFRY_API const char *belfry_run_params(const BelfryRun *run);
BELFRY_API int belfry_run_attempt(const BelfryRun *run); /* from 1 */
BELFRY_API int belfry_run_shard(const BelfryRun *run);   /* from 0 */
BELFRY_API int belfry_run_shard_count(const BelfryRun *run);
BELFRY_API const char *belfry_run_shard_param(const BelfryRun *run); /* or its `for_each` item */
/* One of the job's `properties`, or NULL. */
BELFRY_API const char *belfry_run_property(const BelfryRun *run, const char *name);
/* In a workflow, the result message of a step that this one needs, or NULL. */
BELFRY_API const char *belfry_run_need(const BelfryRun *run, const char *step);
/* One of the firing's `inputs`, or NULL. */
BELFRY_API const char *belfry_run_input(const BelfryRun *run, const char *name);
/* What was posted to the job's hook, or "". */
BELFRY_API const char *belfry_run_body(const BelfryRun *run);

/* Each adds to the run's output: a line, or bytes as they are. They wait while the node is slower
 * than the output. What is not UTF-8 becomes U+FFFD. */
BELFRY_API void belfry_run_log(BelfryRun *run, const char *format, ...) BELFRY_PRINTF(2);
BELFRY_API void belfry_run_write(BelfryRun *run, const char *bytes, size_t size);
/* `percent` is 0 to 100, and `message` may be NULL. */
BELFRY_API void belfry_run_set_progress(BelfryRun *run, int percent, const char *message);
/* Sets the result message, of which 16 KiB are kept. */
BELFRY_API void belfry_run_set_message(BelfryRun *run, const char *format, ...) BELFRY_PRINTF(2);
/* The same, and returns 1: `return belfry_run_fail(run, "no such account");` */
BELFRY_API int belfry_run_fail(BelfryRun *run, const char *format, ...) BELFRY_PRINTF(2);
/* Sets a value for later steps of a workflow to read. A name has up to 64 ASCII letters, digits,
 * '_' and '-'. A run has up to 64 outputs, of 256 KiB in all. False if this one breaks a rule: the
 * run then fails with the cause, whatever its handler returns. Also false in an `after` hook. */
BELFRY_API bool belfry_run_set_output(BelfryRun *run, const char *name, const char *value);

/* Whether the handler should return now: the run was killed or timed out, or the executor is cut
 * off or stopping. Once a handler has been told so, its run cannot count as succeeded. */
BELFRY_API bool belfry_run_cancelled(BelfryRun *run);
/* Returns false, early, if the run is cancelled. */
BELFRY_API bool belfry_run_sleep(BelfryRun *run, int64_t duration_ms);
/* For poll(): becomes readable at a cancel. Do not read or close it. -1 and errno on failure. */
BELFRY_API int belfry_run_cancel_fd(BelfryRun *run);
/* Whether the job's shards are to be spread anew, which waits for this run to end. */
BELFRY_API bool belfry_run_reshard_wanted(const BelfryRun *run);

/* ---- Triggering jobs: a client needs no executor, blocks, and serves one thread at a time. ----
 */

BELFRY_API BelfryClient *belfry_client_new(void);         /* Never NULL. */
BELFRY_API void belfry_client_free(BelfryClient *client); /* Accepts NULL. */

/* Set a client up before its first call. Each call then reports the first mistake. */
BELFRY_API void belfry_client_set_server(BelfryClient *client, const char *urls);
/* An API token. Default: $BELFRY_TOKEN, or the content of the file $BELFRY_TOKEN_FILE. */
BELFRY_API void belfry_client_set_token(BelfryClient *client, const char *token);
BELFRY_API void belfry_client_set_ca_file(BelfryClient *client, const char *path);
/* Of each try. Default: 30 s. */
BELFRY_API void belfry_client_set_timeout_ms(BelfryClient *client, int64_t timeout_ms);
/* How long, from its first failure, a call with a key is tried again. Default: 15 s. */
BELFRY_API void belfry_client_set_repeat_ms(BelfryClient *client, int64_t repeat_ms);

/* A request to start the job APP/NAME. Never NULL: belfry_client_trigger reports any mistake. */
BELFRY_API BelfryTrigger *belfry_trigger_new(const char *job);
BELFRY_API void belfry_trigger_free(BelfryTrigger *trigger); /* Accepts NULL. */
/* `field` is one of the REST API's: "params", "key", "executor", or "at" or "due" with a time such
 * as "+30m" or "2027-03-01T09:00:00Z". Only a trigger with a key is ever sent twice. */
BELFRY_API void belfry_trigger_set(BelfryTrigger *trigger, const char *field, const char *text);
BELFRY_API void belfry_trigger_set_input(BelfryTrigger *trigger, const char *name,
                                         const char *value);

/* Returns the id of the firing, or 0 on failure. *existing, unless that is NULL, tells whether an
 * earlier trigger with this key made the firing, or an earlier try of this one. */
BELFRY_API int64_t belfry_client_trigger(BelfryClient *client, const BelfryTrigger *trigger,
                                         bool *existing);
/* Ends the firing that has that key, and frees the key. It fails with the status 409 if the firing
 * has started, and 404 if there is none. */
BELFRY_API bool belfry_client_cancel(BelfryClient *client, const char *job, const char *key);
/* The firing's state once it has ended, retries included, or else after that long: "succeeded",
 * "pending", "running" and so on. NULL on failure. It lasts until the client's next call. */
BELFRY_API const char *belfry_client_wait(BelfryClient *client, int64_t firing, int64_t timeout_ms);

/* Of the last call. The client owns each text until its next. */
BELFRY_API const char *
belfry_client_reply(const BelfryClient *client); /* The node's JSON, or "". */
BELFRY_API const char *belfry_client_error(const BelfryClient *client); /* Why it failed, or "". */
BELFRY_API int belfry_client_status(const BelfryClient *client); /* HTTP's, or 0 with no reply. */
/* Whether a call that failed may have taken effect all the same. */
BELFRY_API bool belfry_client_in_doubt(const BelfryClient *client);

#ifdef __cplusplus
}
#endif
#endif
