/* Runs, which XXL-JOB calls logs. */
#include "api/xxl/actions.h"

#include "protocol/xxl.h"
#include "schedule/duration.h"
#include "schedule/instant.h"
#include "store/definitions/definitions.h"
#include "store/history/runs.h"

enum {
    OFFSET_MAX = 100000,
    COUNTED_AHEAD =
        1000, /* History is too long to count, so a total stops this far past its page. */

    SUCCEEDED = 1U << RUN_SUCCEEDED,
    FAILED = 1U << RUN_FAILED | 1U << RUN_TIMED_OUT | 1U << RUN_KILLED | 1U << RUN_LOST,
    OPEN = 1U << RUN_PENDING | 1U << RUN_RUNNING,
};

static int handle_code(const Run *run) {
    if (!run_state_is_final(run->state) || !run->started_ms)
        return 0;
    if (run->state == RUN_TIMED_OUT)
        return XXL_CODE_TIMEOUT;
    return run->state == RUN_SUCCEEDED ? XXL_CODE_SUCCESS : XXL_CODE_FAILURE;
}

static int trigger_code(const Run *run) {
    if (run->started_ms)
        return XXL_CODE_SUCCESS;
    return run_state_is_final(run->state) ? XXL_CODE_FAILURE : 0;
}

/* The job is NULL if it has been removed. */
static json_t *view_log(const Run *run, const Job *job) {
    const char *stored_params = job ? job->params : NULL;
    return json_pack(
        "{sI si si ss? ss? ss? so? si so si ss? so si ss? si}", "id", (json_int_t)run->id,
        "jobGroup", run->app_id, "jobId", run->job_id, "executorAddress", run->executor,
        "executorHandler", job ? job->spec->handler : NULL, "executorParam",
        run->params ? run->params : stored_params, "executorShardingParam",
        run->shard_count > 1 ? json_sprintf("%d/%d", run->shard, run->shard_count) : NULL,
        "executorFailRetryCount", job ? MAX(job->spec->retries - run->attempt + 1, 0) : 0,
        "triggerTime", xxl_date(run->started_ms ? run->started_ms : run->due_ms), "triggerCode",
        trigger_code(run), "triggerMsg",
        run->reason ? reason_name(run->reason) : cause_name(run->cause), "handleTime",
        xxl_date(run->ended_ms), "handleCode", handle_code(run), "handleMsg", run->message,
        "alarmStatus", 0);
}

static bool read_times(const Call *call, const json_t *form, RunQuery *query, GError **error) {
    g_auto(GStrv) times = g_strsplit(xxl_row_text(form, "filterTime"), " - ", 2);
    if (!times[0])
        return true;
    if (!instant_parse(times[0], call->host->zone, &query->since_ms, error) ||
        !instant_parse(times[1] ? times[1] : "", call->host->zone, &query->until_ms, error))
        return error_at(error, "filterTime");
    query->until_ms += SECOND_MS;
    return true;
}

static json_t *list_runs(const Call *call, RunQuery query, XxlWindow window, GError **error) {
    json_auto_t *rows = json_array();
    g_autoptr(Job) job = NULL;
    int64_t total = 0;
    query.limit = PAGE_MAX;
    for (bool more = true; more && total < window.offset + window.size + COUNTED_AHEAD;) {
        g_autoptr(GArray) runs = store_query_runs(call->store, &query, error);
        if (!runs)
            return NULL;
        for (unsigned i = 0; i < runs->len; i++) {
            const Run *run = &g_array_index(runs, Run, i);
            query.before_id = run->id;
            if (!xxl_window_holds(window, total++))
                continue;
            if (!job || job->id != run->job_id) {
                g_clear_pointer(&job, job_unref);
                job = store_find_job_id(call->store, run->job_id, NULL);
            }
            json_array_append_new(rows, view_log(run, job));
        }
        more = runs->len == PAGE_MAX;
    }
    return xxl_page(json_incref(rows), total);
}

json_t *xxl_list_runs(Call *call, json_t *form, GError **error) {
    static const uint32_t states[] = { SUCCEEDED | FAILED | OPEN, SUCCEEDED, FAILED, OPEN };
    int64_t status = xxl_row_number(form, "logStatus");
    RunQuery query = { .states = states[status >= 1 && status <= 3 ? status : 0] };
    XxlWindow window;
    if (!xxl_read_window(form, &window, error) || !read_times(call, form, &query, error))
        return NULL;
    if (window.offset > OFFSET_MAX) {
        error_set(error, BELFRY_ERROR_LIMIT, "a page must start within %d runs: use filterTime",
                  OFFSET_MAX);
        return NULL;
    }
    g_autoptr(GArray) app_ids = NULL;
    if (xxl_row_number(form, "jobId") > 0) {
        g_autoptr(Job) job = xxl_find_job(call, form, "jobId", error);
        if (!job)
            return NULL;
        query.job_id = job->id;
    } else if (!xxl_app_ids(call, form, &app_ids, error)) {
        return NULL;
    }
    query.app_ids = app_ids;
    return list_runs(call, query, window, error);
}

json_t *xxl_read_log(Call *call, json_t *form, GError **error) {
    int64_t id;
    if (!xxl_read_id(form, "logId", INT64_MAX, &id, error))
        return NULL;
    json_int_t from = MAX(xxl_row_number(form, "fromLineNum"), 1);
    g_autofree char *path = g_strdup_printf("/runs/%" PRId64 "/log", id);
    json_auto_t *query = json_pack("{sI}", "from", from - 1);
    json_auto_t *log = route_invoke(call, "GET", path, query, error);
    if (!log)
        return NULL;
    /* Clients put the log into their HTML without escaping it. */
    g_autofree char *text = g_markup_escape_text(xxl_row_text(log, "text"), -1);
    /* As in XXL-JOB, a log ends with its run, even while killed work is still stopping. */
    bool is_stopping = json_object_get(log, "stopping") && !*text;
    json_t *ended = is_stopping ? json_true() : json_object_get(log, "ended");
    return json_pack("{sI sO ss sO sO}", "fromLineNum", from, "toLineNum",
                     json_object_get(log, "next"), "logContent", text, "end", ended, "isEnd",
                     ended);
}

json_t *xxl_kill_run(Call *call, json_t *form, GError **error) {
    int64_t id;
    return xxl_read_id(form, "id", INT64_MAX, &id, error)
               ? xxl_invoke(call, "POST", NULL, error, "/runs/%" PRId64 "/kill", id)
               : NULL;
}
