/* alerts.c: listing alerts, acknowledging them, and silencing jobs. */
#include "api/on_call/alerts.h"

#include "api/call/audit.h"
#include "api/on_call/operations.h"
#include "schedule/duration.h"
#include "store/cluster/nodes.h"
#include "store/definitions/definitions.h"

#define SILENCE_MAX_MS (30 * DAY_MS)

enum {
    FORMAT_WITH_MARKS = 2, /* A node of an earlier one knows no acknowledgement and no silence. */
    WARNING_KINDS = 1U << NOTICE_MISSED | 1U << NOTICE_STALLED | 1U << NOTICE_SLOW,
    FAILURE_KINDS =
        1U << NOTICE_FAILED | 1U << NOTICE_TIMED_OUT | 1U << NOTICE_LOST | 1U << NOTICE_SILENT,
};

/* Whoever knows of trouble need not be reminded of trouble that is no worse. */
static uint32_t kinds_no_worse_than(NoticeKind kind) {
    uint32_t own = 1U << kind;
    return own | WARNING_KINDS | (own & FAILURE_KINDS ? FAILURE_KINDS : 0);
}

static bool is_acknowledged(const JobAlert *alert) {
    return alert->in_trouble && alert->marks[MARK_ACKNOWLEDGEMENT].kinds >> alert->notice.kind & 1;
}

static json_t *view_mark(const Mark *mark, const char *job) {
    if (!mark->at_ms)
        return NULL;
    return json_pack("{ss* ss so so* ss*}", "job", job, "by", mark->by, "at",
                     json_time(mark->at_ms), "until", json_time(mark->until_ms), "reason",
                     mark->reason);
}

static json_t *view_silence(const JobAlert *alert) {
    return view_mark(&alert->marks[MARK_SILENCE], alert->job);
}

static json_t *view_alert(const JobAlert *alert) {
    const Notice *notice = &alert->notice;
    json_t *channels = json_array();
    for (guint i = 0; i < alert->channels->len; i++)
        json_array_append_new(channels, json_string(alert->channels->pdata[i]));
    return json_pack("{ss ss ss* so* so* so* so sb so* so*}", "job", alert->job, "event",
                     notice_kind_name(notice->kind), "reason",
                     notice->reason ? reason_name(notice->reason) : NULL, "since",
                     json_time(alert->since_ms), "last_success", json_time(alert->last_success_ms),
                     "run", notice->run_id ? json_integer(notice->run_id) : NULL, "channels",
                     channels, "paused", alert->paused, "acknowledged",
                     is_acknowledged(alert) ? view_mark(&alert->marks[MARK_ACKNOWLEDGEMENT], NULL)
                                            : NULL,
                     "silenced", view_silence(alert));
}

static json_t *view_each(const Call *call, const AlertQuery *query,
                         json_t *(*view)(const JobAlert *alert), GError **error) {
    g_autoptr(GArray) alerts = store_query_alerts(call->store, query, error);
    json_t *views = alerts ? json_array() : NULL;
    for (guint i = 0; alerts && i < alerts->len; i++)
        json_array_append_new(views, view(&g_array_index(alerts, JobAlert, i)));
    return views;
}

json_t *view_alerts(const Call *call, const AlertQuery *query, GError **error) {
    return view_each(call, query, view_alert, error);
}

static bool add_job_id(const Call *call, const char *name, Role role, GArray *ids, GError **error) {
    g_autoptr(Job) job = call_find_job(call, name, role, error);
    if (job)
        g_array_append_val(ids, job->id);
    return job != NULL;
}

static json_t *list(const Call *call, AlertQuery query, json_t *(*view)(const JobAlert *alert),
                    GError **error) {
    const char *job = call_text(call, "job");
    g_autoptr(GArray) job_ids = job ? g_array_new(FALSE, FALSE, sizeof(int32_t)) : NULL;
    g_autoptr(GArray) app_ids = NULL;
    if ((job && !add_job_id(call, job, ROLE_VIEWER, job_ids, error)) ||
        !call_app_ids(call, &app_ids, error))
        return NULL;
    query.app_ids = app_ids;
    query.job_ids = job_ids;
    query.now_ms = call->now_ms;
    query.after_name = call_text(call, "cursor");
    query.limit = call_limit(call) + 1;
    json_t *items = view_each(call, &query, view, error);
    return items ? call_page(call, items, NULL, "job") : NULL;
}

json_t *alerts_list(Call *call, GError **error) {
    return list(call, (AlertQuery){ .only_in_trouble = true }, view_alert, error);
}

json_t *silences_list(Call *call, GError **error) {
    return list(call, (AlertQuery){ .only_silenced = true }, view_silence, error);
}

/* Of JobAlert: the jobs that the request names, or else those of its app that match the query. */
static GArray *chosen_jobs(const Call *call, AlertQuery of_app, GError **error) {
    const json_t *names = json_object_get(call->input, "jobs");
    const char *app = call_text(call, "app");
    if (!app == !json_array_size(names)) {
        error_set(error, BELFRY_ERROR_INVALID, "give either `jobs` or `app`");
        return NULL;
    }
    g_autoptr(GArray) ids = NULL;
    if (app) {
        if (!caller_require(call->caller, app, ROLE_OPERATOR, error) ||
            !call_app_ids(call, &ids, error))
            return NULL;
        of_app.app_ids = ids;
        of_app.now_ms = call->now_ms;
        return store_query_alerts(call->store, &of_app, error);
    }
    ids = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!add_job_id(call, json_string_value(json_array_get(names, i)), ROLE_OPERATOR, ids,
                        error))
            return NULL;
    return store_query_alerts(call->store, &(AlertQuery){ .job_ids = ids, .now_ms = call->now_ms },
                              error);
}

/* The store's format is left alone, so that silencing an upgrade's alerts bars no way back. */
static void warn_of_older_nodes(const Call *call, json_t *warnings) {
    g_autoptr(GArray) nodes = store_read_nodes(call->store, NULL);
    for (guint i = 0; nodes && i < nodes->len; i++) {
        const NodeRecord *node = &g_array_index(nodes, NodeRecord, i);
        if (node->format < FORMAT_WITH_MARKS)
            warn(warnings,
                 "the node %s is too old to heed this, if it is the one that sends alerts",
                 node->name);
    }
}

static json_t *commit_marks(const Call *call, const GArray *jobs, MarkKind kind, const char *action,
                            GError **error) {
    g_autoptr(GArray) trail = audit_array_new();
    json_auto_t *names = json_array();
    for (guint i = 0; i < jobs->len; i++) {
        const char *name = g_array_index(jobs, JobAlert, i).job;
        audit_append_command(trail, call, action, name, 0);
        json_array_append_new(names, json_string(name));
    }
    if (!store_put_marks(call->store, jobs, kind, call->now_ms, trail, error))
        return NULL;
    json_t *warnings = json_array();
    warn_of_older_nodes(call, warnings);
    return json_pack("{sO so}", "jobs", names, "warnings", warnings);
}

static void mark_anew(const Call *call, Mark *mark) {
    g_free(mark->by);
    g_free(mark->reason);
    *mark = (Mark){ .at_ms = call->now_ms,
                    .by = g_strdup(call->caller->by),
                    .reason = g_strdup(call_text(call, "reason")) };
}

json_t *alerts_acknowledge(Call *call, GError **error) {
    g_autoptr(GArray) jobs = chosen_jobs(call, (AlertQuery){ .only_in_trouble = true }, error);
    for (guint i = 0; jobs && i < jobs->len; i++) {
        JobAlert *alert = &g_array_index(jobs, JobAlert, i);
        if (!alert->in_trouble) {
            error_set(error, BELFRY_ERROR_CONFLICT,
                      "%s has no open alert; to keep back one that is to come, silence it",
                      alert->job);
            return NULL;
        }
        Mark *mark = &alert->marks[MARK_ACKNOWLEDGEMENT];
        mark_anew(call, mark);
        mark->kinds = kinds_no_worse_than(alert->notice.kind) | kinds_no_worse_than(alert->latest);
    }
    return jobs ? commit_marks(call, jobs, MARK_ACKNOWLEDGEMENT, "acknowledge", error) : NULL;
}

json_t *alerts_silence(Call *call, GError **error) {
    int64_t for_ms = 0;
    if (!call_duration(call, "for", &for_ms, error))
        return NULL;
    if (for_ms < SECOND_MS || for_ms > SILENCE_MAX_MS) {
        error_set_at(error, "for", "must be from 1s to 30d");
        return NULL;
    }
    g_autoptr(GArray) jobs = chosen_jobs(call, (AlertQuery){ 0 }, error);
    for (guint i = 0; jobs && i < jobs->len; i++) {
        Mark *mark = &g_array_index(jobs, JobAlert, i).marks[MARK_SILENCE];
        mark_anew(call, mark);
        mark->until_ms = call->now_ms + for_ms;
    }
    json_t *reply = jobs ? commit_marks(call, jobs, MARK_SILENCE, "silence", error) : NULL;
    if (reply)
        json_object_set_new(reply, "until", json_time(call->now_ms + for_ms));
    return reply;
}

static json_t *remove_marks(const Call *call, MarkKind kind, const char *action, GError **error) {
    g_autoptr(GArray) jobs = chosen_jobs(call, (AlertQuery){ 0 }, error);
    if (!jobs)
        return NULL;
    g_autoptr(GArray) marked = g_array_new(FALSE, FALSE, sizeof(JobAlert)); /* It borrows. */
    for (guint i = 0; i < jobs->len; i++) {
        JobAlert job = g_array_index(jobs, JobAlert, i);
        if (!job.marks[kind].at_ms)
            continue;
        job.marks[kind] = (Mark){ 0 };
        g_array_append_val(marked, job);
    }
    return commit_marks(call, marked, kind, action, error);
}

json_t *alerts_unacknowledge(Call *call, GError **error) {
    return remove_marks(call, MARK_ACKNOWLEDGEMENT, "unacknowledge", error);
}

json_t *alerts_unsilence(Call *call, GError **error) {
    return remove_marks(call, MARK_SILENCE, "unsilence", error);
}
