#include "sdk/core_host.h"

#include "sdk/handlers.h"
#include "sdk/runner.h"

#include <unistd.h>

static void *start(void *data, const LinkOffer *offer) {
    BelfryExecutor *executor = data;
    BelfryRun *run = run_new(executor, offer);
    runner_start(executor->runner, run);
    return run;
}

static void cancel(void *data G_GNUC_UNUSED, void *run, LinkState state, const char *cause) {
    run_cancel(run, state, cause);
}

static void reshard(void *data G_GNUC_UNUSED, void *run) {
    atomic_store(&((BelfryRun *)run)->reshard_wanted, true);
}

static bool has_room_for_output(void *executor, size_t size) {
    return folder_has_room_for_output(((BelfryExecutor *)executor)->folder, size);
}

static char *save(void *executor, const char *text, GError **error) {
    return folder_save_report(((BelfryExecutor *)executor)->folder, text, error);
}

static void forget(void *data G_GNUC_UNUSED, const char *path) {
    unlink(path);
}

static void write_log(void *executor, bool is_warning, const char *message) {
    executor_log(executor, is_warning ? G_LOG_LEVEL_WARNING : G_LOG_LEVEL_MESSAGE, "%s", message);
}

static void wake(void *executor) {
    executor_wake(executor);
}

static void inherit(BelfryExecutor *executor, const char *path) {
    g_autofree char *text = NULL;
    size_t size;
    g_auto(LinkReport) report = { 0 };
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, &size, &error) ||
        !link_report_decode(text, size, &report, &error))
        executor_log(executor, G_LOG_LEVEL_WARNING, "ignoring %s: %s", path, error->message);
    else if (g_str_equal(report.sender.app, executor->app))
        reporter_inherit(executor->parts->reporter, text, path);
}

static LinkPoll describe(const BelfryExecutor *executor) {
    return (LinkPoll){
        .sender = executor->sender,
        .version = BELFRY_VERSION,
        .replaces = executor->folder ? folder_predecessor(executor->folder) : NULL,
        .labels = executor->labels,
        .capacity = executor->capacity,
        .cpu = executor->cpu,
        .memory = executor->memory,
        .limits = executor->limits,
        .handlers = (const char **)executor->handler_names->pdata,
        .handler_count = executor->handler_names->len,
        .types = (const char **)executor->type_names->pdata,
        .type_count = executor->type_names->len,
        .scripts = executor->processes != NULL,
        .commands = executor->processes != NULL,
        .abilities = (const char **)executor->abilities->pdata,
        .ability_count = executor->abilities->len,
    };
}

void core_host_open(BelfryExecutor *executor) {
    executor->handler_names = handlers_names(executor, false);
    executor->type_names = handlers_names(executor, true);
    SdkSetup setup = {
        .description = describe(executor),
        .servers = (const char *const *)executor->servers,
        .grace_ms = executor->grace_ms,
        .serves_xxl_job = executor->listen != NULL,
        .seed = arc4random(),
    };
    SdkHost host = {
        .poll = executor->wire->poll,
        .report = executor->wire->report,
        .start = start,
        .cancel = cancel,
        .reshard = reshard,
        .has_room_for_output = executor->folder ? has_room_for_output : NULL,
        .save = executor->folder ? save : NULL,
        .forget = executor->folder ? forget : NULL,
        .log = write_log,
        .filled = wake,
        .data = executor,
    };
    executor->core = sdk_core_new(&setup, &host);
    executor->parts = sdk_core_parts(executor->core);
    g_autoptr(GPtrArray) paths = executor->folder ? folder_list_reports(executor->folder) : NULL;
    for (unsigned i = 0; paths && i < paths->len; i++)
        inherit(executor, paths->pdata[i]);
}

void core_host_close(BelfryExecutor *executor) {
    reporter_leave(executor->parts->reporter);
    g_clear_pointer(&executor->core, sdk_core_free);
    g_ptr_array_unref(executor->handler_names);
    g_ptr_array_unref(executor->type_names);
}
