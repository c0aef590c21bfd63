/* status.c: whether anything is wrong, in one reply. */
#include "alert/delivery.h"
#include "api/on_call/alerts.h"
#include "api/on_call/operations.h"
#include "api/resources/operations.h"
#include "store/history/counts.h"
#include "store/history/runs.h"

#define DELIVERY_OVERDUE_MS (2 * MINUTE_MS)

enum {
    ALERTS_SHOWN = 10,
    NAMES_SHOWN = 5,
};

/* Takes the text. */
static void add_problem(json_t *status, const char *kind, json_t *text) {
    json_array_append_new(json_object_get(status, "problems"),
                          json_pack("{ss so}", "kind", kind, "text", text));
}

/* One problem for all the names, if there are any. */
static void add_problem_of(json_t *status, const char *kind, const char *text,
                           const json_t *names) {
    size_t count = json_array_size(names);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, NAMES_SHOWN); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(names, i)));
    if (count)
        add_problem(
            status, kind,
            json_sprintf("%s: %s%s", text, list->str, count > NAMES_SHOWN ? " and others" : ""));
}

static void add_count(json_t *counts, const char *key, int64_t more) {
    json_object_set_new(counts, key,
                        json_integer(json_integer_value(json_object_get(counts, key)) + more));
}

static bool check_nodes(const Call *call, json_t *status, GError **error) {
    g_autoptr(GError) not_ready = NULL;
    if (!owner_is_ready(call->host->owner, &not_ready))
        add_problem(status, "node", json_sprintf("this node is not ready: %s", not_ready->message));
    json_auto_t *cluster = owner_describe_cluster(call->host->owner, error);
    if (!cluster)
        return false;
    json_int_t unowned = json_integer_value(json_object_get(cluster, "unowned"));
    if (unowned)
        add_problem(
            status, "cluster",
            json_sprintf("%lld partitions have no live node, so their jobs do not fire", unowned));
    if (!caller_has(call->caller, ALL_APPS, ROLE_VIEWER))
        return true;
    const json_t *nodes = json_object_get(cluster, "nodes");
    json_auto_t *silent = json_array();
    for (size_t i = 0; i < json_array_size(nodes); i++)
        if (!json_is_true(json_object_get(json_array_get(nodes, i), "live")))
            json_array_append(silent, json_object_get(json_array_get(nodes, i), "name"));
    add_problem_of(status, "cluster", "nodes that are not heard", silent);
    int total = (int)json_array_size(nodes);
    json_object_set_new(
        status, "nodes",
        json_pack("{si si}", "live", total - (int)json_array_size(silent), "total", total));
    return true;
}

static bool check_channels(const Call *call, json_t *status, GError **error) {
    g_auto(GStrv) queues =
        store_overdue_queues(call->store, call->now_ms - DELIVERY_OVERDUE_MS, error);
    json_auto_t *channels = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **queue = queues; queue && *queue; queue++) {
        char *channel = queue_channel_name(*queue);
        if (g_hash_table_add(seen, channel))
            json_array_append_new(channels, json_string(channel));
    }
    add_problem_of(status, "channel", "channels whose alerts are not getting through", channels);
    return queues != NULL;
}

static bool check_alerts(const Call *call, const GArray *app_ids, json_t *status, GError **error) {
    AlertQuery open = { .app_ids = app_ids,
                        .only_in_trouble = true,
                        .only_unpaused = true,
                        .now_ms = call->now_ms,
                        .limit = ALERTS_SHOWN };
    AlertQuery silences = { .app_ids = app_ids, .only_silenced = true, .now_ms = call->now_ms };
    int64_t alerting = 0, silenced = 0;
    if (!store_count_alerts(call->store, &open, &alerting, error) ||
        !store_count_alerts(call->store, &silences, &silenced, error) ||
        json_object_set_new(status, "alerts", view_alerts(call, &open, error)) != 0)
        return false;
    add_count(json_object_get(status, "jobs"), "alerting", alerting);
    add_count(json_object_get(status, "jobs"), "silenced", silenced);
    if (alerting)
        add_problem(status, "jobs",
                    json_sprintf("%" G_GINT64_FORMAT " %s in trouble", alerting,
                                 alerting == 1 ? "job is" : "jobs are"));
    return true;
}

/* A job whose `alert_on` leaves out what befell it has no alert, and is failing all the same. */
static void check_quiet_failures(const json_t *failing, json_t *status) {
    json_auto_t *names = json_array();
    for (size_t i = 0; i < json_array_size(failing); i++) {
        const json_t *job = json_array_get(failing, i);
        if (!json_object_get(json_object_get(job, "status"), "trouble"))
            json_array_append_new(
                names, json_sprintf("%s/%s", json_text_at(job, "app"), json_text_at(job, "name")));
    }
    add_problem_of(status, "jobs", "jobs that last ended badly, and have no open alert", names);
}

static bool includes(const GArray *app_ids, int32_t app_id) {
    for (guint i = 0; app_ids && i < app_ids->len; i++)
        if (g_array_index(app_ids, int32_t, i) == app_id)
            return true;
    return !app_ids;
}

static json_t *count_executors(const Call *call, const GArray *app_ids) {
    json_t *counts = json_pack("{si si si}", "ready", 0, "draining", 0, "unreachable", 0);
    g_autoptr(GArray) roster = roster_list(call->host->roster, 0);
    for (guint i = 0; i < roster->len; i++) {
        const RosterEntry *entry = &g_array_index(roster, RosterEntry, i);
        const char *state = entry->executor->draining ? "draining" : "ready";
        if (includes(app_ids, entry->executor->app_id))
            add_count(counts, entry->unreachable ? "unreachable" : state, 1);
    }
    return counts;
}

/* Runs are counted by the hour, so these are of this hour and the one before. */
static bool count_runs(const Call *call, const GArray *app_ids, json_t *status, GError **error) {
    CountQuery query = { .app_ids = app_ids, .since_ms = (call->now_ms / HOUR_MS - 1) * HOUR_MS };
    g_autoptr(GArray) ended = store_count_runs(call->store, &query, error);
    g_autoptr(GArray) open = ended ? store_open_runs(call->store, 0, error) : NULL;
    if (!open)
        return false;
    json_t *counts = json_pack("{si si}", "running", 0, "pending", 0);
    for (guint i = 0; i < open->len; i++) {
        const OpenRuns *runs = &g_array_index(open, OpenRuns, i);
        if (!includes(app_ids, runs->app_id))
            continue;
        add_count(counts, "running", runs->running);
        add_count(counts, "pending", runs->pending);
    }
    for (guint i = 0; i < ended->len; i++)
        for (RunState state = 0; state < RUN_STATE_COUNT; state++)
            if (g_array_index(ended, RunCounts, i).runs[state])
                add_count(counts, run_state_name(state),
                          g_array_index(ended, RunCounts, i).runs[state]);
    json_object_set_new(status, "runs", counts);
    json_object_set_new(status, "runs_since", json_time(query.since_ms));
    return true;
}

json_t *status_get(Call *call, GError **error) {
    g_autoptr(GArray) app_ids = NULL;
    json_auto_t *overview = call_app_ids(call, &app_ids, error) ? overview_get(call, error) : NULL;
    if (!overview)
        return NULL;
    json_t *jobs = json_object_get(overview, "jobs");
    json_object_del(jobs, "failing");
    json_auto_t *status = json_pack("{sb s[] sO sO so}", "ok", false, "problems", "warnings",
                                    json_object_get(overview, "warnings"), "jobs", jobs,
                                    "executors", count_executors(call, app_ids));
    if (!check_nodes(call, status, error) || !check_channels(call, status, error))
        return NULL;
    add_problem_of(status, "executors", "apps with jobs and no executor",
                   json_object_get(overview, "idle_apps"));
    check_quiet_failures(json_object_get(overview, "attention"), status);
    if (!check_alerts(call, app_ids, status, error) || !count_runs(call, app_ids, status, error))
        return NULL;
    json_object_set_new(status, "ok",
                        json_boolean(json_array_size(json_object_get(status, "problems")) == 0));
    return json_incref(status);
}
