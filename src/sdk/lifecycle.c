/* The life of an executor: its thread, its start and its orderly stop. */
#include "sdk/executor.h"

#include "sdk/core_host.h"
#include "sdk/declared.h"
#include "sdk/handlers.h"
#include "sdk/runner.h"

#include <errno.h>
#include <event2/event.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    DEFAULT_CAPACITY = 16,
    DEFAULT_GRACE_MS = 30000,
};

const char *belfry_version(void) {
    return BELFRY_VERSION;
}

static SdkStop stop_requested(const BelfryExecutor *executor) {
    int requests = atomic_load(&executor->stop_requests);
    if (requests > 0)
        return requests > 1 ? SDK_STOP_NOW : SDK_STOP_IN_GRACE;
    return executor->is_finishing ? SDK_STOP_WHEN_DONE : SDK_STOP_NEVER;
}

static void on_tick(void *data) {
    BelfryExecutor *executor = data;
    sdk_core_tick(executor->core, sdk_now());
    executor_follow_core(executor);
}

static void on_wake(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data) {
    BelfryExecutor *executor = data;
    eventfd_t count;
    eventfd_read(fd, &count);
    SdkTime now = sdk_now();
    GQueue ended = runner_take_ended(executor->runner);
    while (ended.length > 0) {
        BelfryRun *run = g_queue_pop_head_link(&ended)->data;
        LinkResult result = run_result(run);
        sdk_core_run_ended(executor->core, &result, now);
        if (executor->wire->note_ended)
            executor->wire->note_ended(executor, run);
        run_free(run);
    }
    sdk_core_note_output(executor->core);
    sdk_core_stop(executor->core, stop_requested(executor), now);
    executor_follow_core(executor);
}

static void close_parts(BelfryExecutor *executor) {
    g_clear_pointer(&executor->runner, runner_free);
    if (executor->peer)
        executor->wire->close(executor);
    g_clear_pointer(&executor->client, http_client_free);
    if (executor->core)
        core_host_close(executor);
    g_clear_pointer(&executor->tick_timer, loop_timer_free);
    g_clear_pointer(&executor->wake_event, event_free);
    g_clear_pointer(&executor->loop, loop_free);
    g_clear_pointer(&executor->folder, folder_close);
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
                              .proxy_from_environment = !url_is_local(executor->servers[0]) });
    executor->tick_timer = loop_timer_new(executor->loop, on_tick, executor);
    executor->wake_event = event_new(loop_base(executor->loop), executor->wake_fd,
                                     EV_READ | EV_PERSIST, on_wake, executor);
    event_add(executor->wake_event, NULL);
    executor->runner = runner_new(executor);
    executor->wire = executor->listen ? &xxl_wire : &link_wire;
    core_host_open(executor);
    executor_follow_core(executor);
    return executor->wire->open(executor, error);
}

static void *turn_loop(void *data) {
    BelfryExecutor *executor = data;
    pthread_setname_np(pthread_self(), "belfry");
    loop_run(executor->loop);
    close_parts(executor);
    return NULL;
}

/* The thread blocks every signal, so that the host's own threads get them, and SIGPIPE is harmless.
 */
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
    executor->abilities = g_ptr_array_new();
    g_ptr_array_add(executor->abilities, "inputs");
    g_ptr_array_add(executor->abilities, "body");
    g_ptr_array_add(executor->abilities, "outputs");
    executor->handlers = handlers_new();
    executor->hooks = hooks_new();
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
    atomic_fetch_add(&executor->stop_requests, 1);
    executor_wake(executor);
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
    json_decref(executor->labels);
    g_ptr_array_unref(executor->abilities);
    g_hash_table_unref(executor->handlers);
    g_array_unref(executor->hooks);
    g_ptr_array_unref(executor->declared);
    g_clear_error(&executor->error);
    if (executor->wake_fd >= 0)
        close(executor->wake_fd);
    g_free(executor);
}
