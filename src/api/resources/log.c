/* log.c: a run's log, from the store or from the stock executor that keeps it. `from` and `next`
 * count bytes in the first case and lines in the second. */
#include "dispatch/stock/log.h"
#include "api/call/service.h"
#include "api/resources/operations.h"
#include "api/resources/shared.h"
#include "model/app/mask.h"
#include "store/definitions/definitions.h"
#include "store/history/output.h"

enum {
    LOG_PAGE_BYTES = 1 << 20,
    READERS_MAX = 3,
    /* How long stopped work may be silent before its log counts as ended. A linked executor reports
     * the end, so its time only covers a report that is lost; a stock one never does. */
    LINKED_QUIET_MS = 60000,
    STOCK_QUIET_MS = 5000,
};

/* These states are stored when the executor is told to stop, and not when the work has stopped. */
static bool was_told_to_stop(const Run *run) {
    return run->started_ms &&
           (run->state == RUN_KILLED || run->state == RUN_TIMED_OUT || run->state == RUN_LOST);
}

static bool may_still_print(const Call *call, const Run *run, const Output *output) {
    if (!run->incarnation || !was_told_to_stop(run) || output->ended ||
        call->now_ms - MAX(run->ended_ms, output->written_ms) >= LINKED_QUIET_MS)
        return false;
    g_autoptr(GArray) roster = roster_list(call->host->roster, run->app_id);
    for (guint i = 0; i < roster->len; i++)
        if (g_strcmp0(g_array_index(roster, RosterEntry, i).executor->incarnation,
                      run->incarnation) == 0)
            return true;
    return false;
}

/* Output is masked as it is stored. This covers a secret that was set since, and holds back what
 * may be the first part of a value until the rest has come. */
static bool mask_output(const Call *call, const Run *run, Output *output, bool is_open,
                        GError **error) {
    if (output->text->len == 0)
        return true;
    g_autoptr(App) app = NULL;
    if (!find_app_of_run(call, run, &app, error))
        return false;
    char *const *forms = app ? app->secrets.forms : NULL;
    GString *text = output->text;
    mask_bytes(forms, text->str, text->len, 0);
    if (is_open && output->offset + (int64_t)text->len == output->size) {
        size_t held = mask_open_end(forms, text->str, text->len);
        g_string_truncate(text, text->len - held);
        output->size -= (int64_t)held;
    }
    return true;
}

static json_t *view_output(const Call *call, const Run *run, Output *output, int64_t from,
                           GError **error) {
    bool stopping = may_still_print(call, run, output);
    if (!mask_output(call, run, output, stopping || !run_state_is_final(run->state), error))
        return NULL;
    int64_t next = MAX(from, output->offset + (int64_t)output->text->len);
    bool more = output->text->len > 0 && next < output->size;
    json_t *view = json_pack("{so sI sb sb so* sI}", "text",
                             json_repaired(output->text->str, (gssize)output->text->len), "next",
                             (json_int_t)next, "more", more, "ended",
                             !more && !stopping && run_state_is_final(run->state), "stopping",
                             stopping ? json_true() : NULL, "size", (json_int_t)output->size);
    if (output->text->len && output->offset > from)
        json_object_set_new(
            view, "notice",
            json_sprintf("%" PRId64 " bytes of output were not kept", output->offset - from));
    if (output->percent >= 0)
        json_object_set_new(
            view, "progress",
            json_pack("{si ss*}", "percent", output->percent, "message", output->progress_message));
    return view;
}

/* Counts the calls that are reading from an executor; false if there would be too many. An executor
 * that hangs must not hold all of the lane's threads. */
static bool count_readers(Api *api, const char *executor, int change) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&api->log_lock);
    int readers = GPOINTER_TO_INT(g_hash_table_lookup(api->log_readers, executor)) + change;
    if (readers > READERS_MAX)
        return false;
    if (readers)
        g_hash_table_replace(api->log_readers, g_strdup(executor), GINT_TO_POINTER(readers));
    else
        g_hash_table_remove(api->log_readers, executor);
    return true;
}

static json_t *read_from_executor(Call *call, const Run *run, int64_t from, GError **error) {
    if (call->hurried) {
        call->needs_slow_lane = true;
        return NULL;
    }
    g_autoptr(App) app = store_find_app_id(call->store, run->app_id, error);
    if (!app)
        return NULL;
    if (!count_readers(call->api, run->executor, 1)) {
        error_set(error, BELFRY_ERROR_UNAVAILABLE, "%s has yet to answer others who asked for logs",
                  run->executor);
        return NULL;
    }
    StockLogOptions options = { call->host->shared_token, call->host->ca_file, call->now_ms };
    int32_t line = (int32_t)MIN(from, G_MAXINT32 - 1) + 1;
    g_auto(StockLog) log = { 0 };
    g_autoptr(GError) failure = NULL;
    bool read = stock_log_read(&options, app, run, line, &log, &failure);
    count_readers(call->api, run->executor, -1);
    const char *text = read ? log.text : "";
    const char *notice = read ? log.notice : failure->message;
    bool final = run_state_is_final(run->state);
    bool advanced = read && log.next_line > line;
    bool stopping = read && was_told_to_stop(run) && run->state != RUN_LOST &&
                    call->now_ms - run->ended_ms < STOCK_QUIET_MS;
    return json_pack("{so* so* so sI sb sb so*}", "unavailable", read ? NULL : json_true(),
                     "stopping", stopping ? json_true() : NULL, "text", json_repaired(text, -1),
                     "next", (json_int_t)(advanced ? log.next_line - 1 : from), "more",
                     final && advanced, "ended", final && !advanced && !stopping, "notice",
                     *notice ? json_repaired(notice, -1) : NULL);
}

/* The run is read before its output, which is stored before its result: `ended` misses nothing. */
json_t *run_get_log(Call *call, GError **error) {
    g_auto(Run) run = { 0 };
    g_autofree char *job_name = NULL;
    if (!find_run(call, ROLE_VIEWER, &run, &job_name, error))
        return NULL;
    int64_t from = call_integer(call, "from", 0);
    g_autoptr(Output) output =
        store_read_output(call->store, run.id, run.app_id, from, LOG_PAGE_BYTES, error);
    if (!output)
        return NULL;
    if (output->size > 0 || run.incarnation || !run.executor || !run.started_ms)
        return view_output(call, &run, output, from, error);
    g_autoptr(Job) job = store_find_job_id(call->store, run.job_id, NULL);
    return job && job->spec->http ? view_output(call, &run, output, from, error)
                                  : read_from_executor(call, &run, from, error);
}
