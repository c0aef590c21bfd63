/* The life of an executor: its thread, its start and its orderly stop. */
#include "sdk/executor.h"

#include "sdk/declared.h"
#include "sdk/handlers.h"
#include "sdk/reporter.h"
#include "sdk/runner.h"

#include <errno.h>
#include <event2/event.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

G_DEFINE_QUARK(belfry_sdk_error, sdk_error)

enum {
    DEFAULT_CAPACITY = 16,
    DEFAULT_GRACE_MS = 30000,
    FAREWELL_MS = 3000,
    FIRST_BACKOFF_MS = 100,
    LAST_BACKOFF_MS = 2000,
};

const char *belfry_version(void) {
    return BELFRY_VERSION;
}

void executor_log(const BelfryExecutor *executor, GLogLevelFlags level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (executor->logger)
        executor->logger(level == G_LOG_LEVEL_WARNING, message, executor->logger_data);
    else
        fprintf(stderr, "belfry: %s\n", message);
}

/* Not by the cause's text, which may hold a time or a port that differs with each try. */
void executor_warn_once(BelfryExecutor *executor, unsigned server, int status, const char *cause) {
    if (g_hash_table_add(executor->troubles, g_strdup_printf("%u %d", server, status)))
        executor_log(executor, G_LOG_LEVEL_WARNING, "%s: %s; trying again",
                     executor->servers[server], cause);
}

void executor_call_failed(BelfryExecutor *executor, unsigned server, int status,
                          const char *cause) {
    executor_warn_once(executor, server, status, cause);
    executor->is_failing = true;
    if (server == executor->server)
        executor->server = executor->servers[server + 1] ? server + 1 : 0;
}

void executor_call_succeeded(BelfryExecutor *executor) {
    if (!executor->is_failing)
        return;
    executor_log(executor, G_LOG_LEVEL_MESSAGE, "%s answers", executor->servers[executor->server]);
    executor->is_failing = false;
    g_hash_table_remove_all(executor->troubles);
}

int64_t executor_backoff_ms(unsigned failures) {
    int64_t limit_ms = MIN(FIRST_BACKOFF_MS << MIN(failures, 8), LAST_BACKOFF_MS);
    return limit_ms / 2 + arc4random_uniform((uint32_t)limit_ms / 2);
}

void executor_wake(BelfryExecutor *executor) {
    eventfd_write(executor->wake_fd, 1);
}

void executor_advance(BelfryExecutor *executor) {
    if (executor->phase == PHASE_DRAINING && runner_count(executor->runner) == 0) {
        executor->phase = PHASE_REPORTING;
        /* Results that cannot be left in a folder are worth a longer wait. */
        loop_timer_start(executor->deadline,
                         executor->folder ? FAREWELL_MS : MAX(FAREWELL_MS, executor->grace_ms));
    }
    /* Nobody waits for one that is only finishing, so it goes on while its reports are taken. */
    if (executor->phase == PHASE_REPORTING && executor->folder && executor->stop_requests == 0)
        loop_timer_start(executor->deadline, FAREWELL_MS);
    if (executor->phase == PHASE_REPORTING && reporter_is_idle(executor->reporter)) {
        executor->phase = PHASE_LEAVING;
        loop_timer_start(executor->deadline, FAREWELL_MS);
        executor->wire->leave(executor->peer);
    }
}

static void on_deadline(void *data) {
    BelfryExecutor *executor = data;
    if (executor->phase == PHASE_DRAINING)
        runner_cancel_all(executor->runner, LINK_LOST, "the executor stopped before the run ended");
    else
        loop_stop(executor->loop);
}

static void heed_stop_requests(BelfryExecutor *executor) {
    int requests = atomic_load(&executor->stop_requests);
    if ((requests > 0 || executor->is_finishing) && executor->phase == PHASE_WORKING) {
        executor_log(executor, G_LOG_LEVEL_MESSAGE, "stopping; runs to finish first: %u",
                     runner_count(executor->runner));
        executor->phase = PHASE_DRAINING;
        executor->wire->drain(executor->peer);
    }
    if (requests > 0 && executor->phase == PHASE_DRAINING && !executor->grace_has_begun) {
        executor->grace_has_begun = true;
        loop_timer_start(executor->deadline, executor->grace_ms);
    }
    if (requests > 1 && executor->phase == PHASE_DRAINING)
        on_deadline(executor);
}

static void on_wake(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data) {
    BelfryExecutor *executor = data;
    eventfd_t count;
    eventfd_read(fd, &count);
    runner_collect(executor->runner);
    reporter_nudge(executor->reporter);
    heed_stop_requests(executor);
    executor_advance(executor);
}

static void close_parts(BelfryExecutor *executor) {
    g_clear_pointer(&executor->runner, runner_free);
    if (executor->peer)
        executor->wire->close(g_steal_pointer(&executor->peer));
    g_clear_pointer(&executor->client, http_client_free);
    g_clear_pointer(&executor->reporter, reporter_free);
    g_clear_pointer(&executor->deadline, loop_timer_free);
    g_clear_pointer(&executor->wake_event, event_free);
    g_clear_pointer(&executor->loop, loop_free);
    g_clear_pointer(&executor->folder, folder_close);
}

/* A proxy from the environment is meant for other machines, and could not reach this one. */
static bool is_local(const char *url) {
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *host = g_uri_get_host(uri);
    return g_str_has_prefix(host, "127.") || g_str_equal(host, "::1") ||
           g_ascii_strcasecmp(host, "localhost") == 0;
}

static bool open_parts(BelfryExecutor *executor, GError **error) {
    if (executor->data) {
        executor->folder = folder_open(executor->data, &executor->sender, error);
        if (!executor->folder)
            return false;
        if (executor->take_over && folder_predecessor(executor->folder))
            executor->take_over(executor->data);
    }
    executor->loop = loop_new();
    executor->client = http_client_new(
        executor->loop,
        &(HttpClientOptions){ .ca_file = executor->ca_file,
                              .proxy_from_environment = !is_local(executor->servers[0]) });
    executor->deadline = loop_timer_new(executor->loop, on_deadline, executor);
    executor->wake_event = event_new(loop_base(executor->loop), executor->wake_fd,
                                     EV_READ | EV_PERSIST, on_wake, executor);
    event_add(executor->wake_event, NULL);
    executor->runner = runner_new(executor);
    executor->reporter = reporter_new(executor);
    executor->wire = executor->listen ? &xxl_wire : &link_wire;
    return executor->wire->open(executor, error);
}

static void *turn_loop(void *data) {
    BelfryExecutor *executor = data;
    pthread_setname_np(pthread_self(), "belfry");
    loop_run(executor->loop);
    close_parts(executor);
    return NULL;
}

/* The thread blocks every signal, so that the host's reach the host and SIGPIPE harms no one. */
static bool start_thread(BelfryExecutor *executor, GError **error) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &executor->host_signal_mask);
    int failure = pthread_create(&executor->thread, NULL, turn_loop, executor);
    pthread_sigmask(SIG_SETMASK, &executor->host_signal_mask, NULL);
    if (failure)
        g_set_error(error, SDK_ERROR, 0, "cannot start a thread: %s", g_strerror(failure));
    executor->joinable = !failure;
    return !failure;
}

BelfryExecutor *belfry_executor_new(const char *app) {
    BelfryExecutor *executor = g_new0(BelfryExecutor, 1);
    executor->app = g_strdup(app ? app : g_getenv("BELFRY_APP"));
    executor->labels = json_object();
    executor->capacity = DEFAULT_CAPACITY;
    executor->grace_ms = DEFAULT_GRACE_MS;
    executor->handlers = handlers_new();
    executor->hooks = hooks_new();
    executor->troubles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    executor->declared = declared_new();
    executor->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (executor->wake_fd < 0)
        executor_refuse(executor, "cannot make an eventfd: %s", g_strerror(errno));
    return executor;
}

bool belfry_executor_start(BelfryExecutor *executor) {
    if (executor->started) {
        executor_refuse(executor, "an executor starts only once");
        return false;
    }
    executor->started = true;
    executor_complete_setup(executor);
    if (executor->error)
        return false;
    if (open_parts(executor, &executor->error) && start_thread(executor, &executor->error))
        return true;
    close_parts(executor);
    return false;
}

const char *belfry_executor_error(const BelfryExecutor *executor) {
    return executor->error ? executor->error->message : "";
}

void belfry_executor_stop(BelfryExecutor *executor) {
    int saved = errno;
    atomic_fetch_add(&executor->stop_requests, 1);
    executor_wake(executor);
    errno = saved;
}

void executor_finish(BelfryExecutor *executor) {
    int saved = errno;
    executor->is_finishing = true;
    executor_wake(executor);
    errno = saved;
}

void belfry_executor_wait(BelfryExecutor *executor) {
    if (executor->joinable)
        pthread_join(executor->thread, NULL);
    executor->joinable = false;
}

void belfry_executor_free(BelfryExecutor *executor) {
    if (!executor)
        return;
    if (atomic_load(&executor->stop_requests) == 0)
        belfry_executor_stop(executor);
    belfry_executor_wait(executor);
    char *texts[] = {
        executor->app,     executor->name,   executor->token,   executor->data,
        executor->ca_file, executor->listen, executor->address, executor->incarnation
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(executor->servers);
    g_hash_table_unref(executor->troubles);
    json_decref(executor->labels);
    g_hash_table_unref(executor->handlers);
    g_array_unref(executor->hooks);
    g_ptr_array_unref(executor->declared);
    g_clear_error(&executor->error);
    if (executor->wake_fd >= 0)
        close(executor->wake_fd);
    g_free(executor);
}
