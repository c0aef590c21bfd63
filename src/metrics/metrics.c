#include "metrics/metrics.h"

#include "metrics/text.h"
#include "net/loop.h"
#include "net/overflow.h"

#include <inttypes.h>
#include <stddef.h>

enum {
    BUCKET_COUNT = 12
};

typedef struct {
    const char *name, *help;
    double bounds[BUCKET_COUNT]; /* In seconds. */
} Scale;

static const Scale lateness_scale = {
    "belfry_run_lateness_seconds",
    "From a scheduled run's due instant to its start.",
    { 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5, 30, 300 },
};
static const Scale duration_scale = {
    "belfry_run_duration_seconds",
    "From a run's start to its end.",
    { 0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 900, 3600, 14400, 86400 },
};
static const Scale commit_scale = {
    "belfry_commit_seconds",
    "How long the store took to commit a group of changes.",
    { 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10 },
};

static const struct {
    const char *name, *help;
    size_t offset; /* Of an int64_t in NodeGauges. */
} gauge_table[] = {
    { "belfry_jobs", "Jobs that this node owns.", offsetof(NodeGauges, engine.jobs) },
    { "belfry_runs_pending", "Runs that wait for their turn, a retry or an executor.",
      offsetof(NodeGauges, engine.pending) },
    { "belfry_runs_running", "Runs that have started and not ended.",
      offsetof(NodeGauges, engine.running) },
    { "belfry_partitions", "Partitions that this node owns.", offsetof(NodeGauges, partitions) },
    { "belfry_results_held", "Results that wait for a commit.",
      offsetof(NodeGauges, held_results) },
    { "belfry_calls", "Calls to executors, sent or waiting to be.", offsetof(NodeGauges, calls) },
    { "belfry_connections", "Connections to this node's port.", offsetof(NodeGauges, connections) },
};

static const struct {
    const char *name, *help;
} overflow_table[OVERFLOW_KIND_COUNT] = {
    [OVERFLOW_LOG_LINES] = { "belfry_log_lines_dropped_total",
                             "Lines of the log that nobody read in time." },
    [OVERFLOW_CALLS] = { "belfry_calls_withheld_total",
                         "Calls that were put off for want of a descriptor." },
    [OVERFLOW_CONNECTIONS] = { "belfry_connections_dropped_total",
                               "Connections that were closed to make room for others." },
    [OVERFLOW_REPLIES] = { "belfry_replies_dropped_total",
                           "Replies that were cut off or refused, since too many were unread." },
};

typedef struct {
    int64_t counts[BUCKET_COUNT + 1];
    double sum;
} Histogram;

typedef struct {
    int32_t id;
    GRefString *label; /* app="NAME". Names hold nothing that needs escaping. */
    int64_t runs[RUN_STATE_COUNT];
    int64_t last_success_ms;
    Histogram lateness, duration;
    bool was_scraped;
} AppMetrics;

typedef struct {
    Histogram commits;
    int64_t commit_failures;
    NodeGauges gauges;
    int64_t started_ms; /* On the monotonic clock. */
} NodeMetrics;

struct Metrics {
    GMutex lock;
    GHashTable *apps; /* Id to AppMetrics. */
    NodeMetrics node;
};

static void app_metrics_free(void *data) {
    AppMetrics *app = data;
    g_ref_string_release(app->label);
    g_free(app);
}

Metrics *metrics_new(void) {
    Metrics *metrics = g_new0(Metrics, 1);
    g_mutex_init(&metrics->lock);
    metrics->node.started_ms = loop_monotonic_ms();
    metrics->apps = g_hash_table_new_full(NULL, NULL, NULL, app_metrics_free);
    return metrics;
}

void metrics_free(Metrics *metrics) {
    if (!metrics)
        return;
    g_hash_table_unref(metrics->apps);
    g_mutex_clear(&metrics->lock);
    g_free(metrics);
}

void metrics_define(Metrics *metrics, const Definitions *definitions) {
    g_mutex_lock(&metrics->lock);
    for (guint i = 0; i < definitions->removed_apps->len; i++)
        g_hash_table_remove(metrics->apps,
                            GINT_TO_POINTER(g_array_index(definitions->removed_apps, int32_t, i)));
    for (guint i = 0; i < definitions->apps->len; i++) {
        const App *app = definitions->apps->pdata[i];
        if (g_hash_table_contains(metrics->apps, GINT_TO_POINTER(app->id)))
            continue;
        g_autofree char *label = g_strdup_printf("app=\"%s\"", app->name);
        AppMetrics fresh = { .id = app->id, .label = g_ref_string_new(label) };
        g_hash_table_insert(metrics->apps, GINT_TO_POINTER(app->id),
                            g_memdup2(&fresh, sizeof fresh));
    }
    g_mutex_unlock(&metrics->lock);
}

static void observe(Histogram *histogram, const Scale *scale, double seconds) {
    int bucket = 0;
    while (bucket < BUCKET_COUNT && seconds > scale->bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += seconds;
}

static void count_change(AppMetrics *app, const RunChange *change) {
    const Run *run = &change->run;
    RunState was = change->was_place == PLACE_NOWHERE ? RUN_PENDING : change->was_state;
    bool has_started = run->state != RUN_PENDING && run->started_ms > 0;
    if (was == RUN_PENDING && has_started && run->cause == CAUSE_SCHEDULE && run->attempt == 1)
        observe(&app->lateness, &lateness_scale, to_seconds(run->started_ms - run->due_ms));
    if (!run_state_is_final(run->state))
        return;
    /* A skipped or missed record counts once for each instant, and may grow. */
    int64_t counted = was == run->state ? MAX(change->was_count, 1) : 0;
    app->runs[run->state] += MAX(MAX(run->count, 1) - counted, 0);
    if (!run_state_is_final(was) && has_started)
        observe(&app->duration, &duration_scale, to_seconds(run->ended_ms - run->started_ms));
    if (run->state == RUN_SUCCEEDED)
        app->last_success_ms = MAX(app->last_success_ms, run->ended_ms);
}

void metrics_committed(Metrics *metrics, const Batch *batch, int64_t commit_us) {
    g_mutex_lock(&metrics->lock);
    observe(&metrics->node.commits, &commit_scale, (double)commit_us / G_USEC_PER_SEC);
    for (guint i = 0; i < batch->runs->len; i++) {
        const RunChange *change = &g_array_index(batch->runs, RunChange, i);
        AppMetrics *app = g_hash_table_lookup(metrics->apps, GINT_TO_POINTER(change->run.app_id));
        if (app && change->place != PLACE_NOWHERE)
            count_change(app, change);
    }
    g_mutex_unlock(&metrics->lock);
}

void metrics_commit_failed(Metrics *metrics) {
    g_mutex_lock(&metrics->lock);
    metrics->node.commit_failures++;
    g_mutex_unlock(&metrics->lock);
}

void metrics_set_gauges(Metrics *metrics, const NodeGauges *gauges) {
    g_mutex_lock(&metrics->lock);
    metrics->node.gauges = *gauges;
    g_mutex_unlock(&metrics->lock);
}

static void write_single(GString *out, const char *name, const char *type, const char *help,
                         double value) {
    write_head(out, name, type, help);
    g_string_append_printf(out, "%s %.15g\n", name, value);
}

static void write_histogram(GString *out, const Scale *scale, const char *label,
                            const Histogram *histogram) {
    const char *comma = *label ? "," : "";
    int64_t total = 0;
    for (int i = 0; i <= BUCKET_COUNT; i++) {
        char bound[G_ASCII_DTOSTR_BUF_SIZE] = "+Inf";
        if (i < BUCKET_COUNT)
            g_ascii_formatd(bound, sizeof bound, "%g", scale->bounds[i]);
        total += histogram->counts[i];
        g_string_append_printf(out, "%s_bucket{%s%sle=\"%s\"} %" PRId64 "\n", scale->name, label,
                               comma, bound, total);
    }
    g_autofree char *labels = *label ? g_strdup_printf("{%s}", label) : g_strdup("");
    g_string_append_printf(out, "%s_sum%s %.15g\n%s_count%s %" PRId64 "\n", scale->name, labels,
                           histogram->sum, scale->name, labels, total);
}

static void write_node(GString *out, const NodeMetrics *node) {
    const NodeGauges *gauges = &node->gauges;
    write_head(out, "belfry_build_info", "gauge", "This node's version.");
    g_string_append(out, "belfry_build_info{version=\"" BELFRY_VERSION "\"} 1\n");
    write_single(out, "belfry_uptime_seconds", "gauge", "How long this node has been running.",
                 to_seconds(loop_monotonic_ms() - node->started_ms));
    write_single(out, "belfry_ready", "gauge", "1 while /readyz succeeds.", gauges->ready);
    for (size_t i = 0; i < G_N_ELEMENTS(gauge_table); i++)
        write_single(out, gauge_table[i].name, "gauge", gauge_table[i].help,
                     (double)G_STRUCT_MEMBER(int64_t, gauges, gauge_table[i].offset));
    write_single(out, "belfry_behind_seconds", "gauge",
                 "How long the oldest due instant has waited to become a firing.",
                 to_seconds(gauges->engine.behind_ms));
    write_single(out, "belfry_commit_failures_total", "counter", "Commits that the store failed.",
                 (double)node->commit_failures);
    for (Overflow kind = 0; kind < OVERFLOW_KIND_COUNT; kind++)
        write_single(out, overflow_table[kind].name, "counter", overflow_table[kind].help,
                     (double)overflow_count(kind));
    write_head(out, commit_scale.name, "histogram", commit_scale.help);
    write_histogram(out, &commit_scale, "", &node->commits);
}

static void write_runs(GString *out, const AppMetrics *apps, guint count) {
    write_head(out, "belfry_runs_total", "counter",
               "Runs that ended, and instants skipped or missed.");
    for (guint i = 0; i < count; i++)
        for (RunState state = RUN_SUCCEEDED; state < RUN_STATE_COUNT; state++)
            g_string_append_printf(out, "belfry_runs_total{%s,state=\"%s\"} %" PRId64 "\n",
                                   apps[i].label, run_state_name(state), apps[i].runs[state]);
    write_head(out, lateness_scale.name, "histogram", lateness_scale.help);
    for (guint i = 0; i < count; i++)
        write_histogram(out, &lateness_scale, apps[i].label, &apps[i].lateness);
    write_head(out, duration_scale.name, "histogram", duration_scale.help);
    for (guint i = 0; i < count; i++)
        write_histogram(out, &duration_scale, apps[i].label, &apps[i].duration);
    const char *name = "belfry_app_last_success_timestamp_seconds";
    write_head(out, name, "gauge", "When this node last saw one of the app's runs succeed.");
    for (guint i = 0; i < count; i++)
        if (apps[i].last_success_ms)
            g_string_append_printf(out, "%s{%s} %.3f\n", name, apps[i].label,
                                   to_seconds(apps[i].last_success_ms));
}

static void write_app_executors(GString *out, Roster *roster, const AppMetrics *app) {
    enum {
        READY,
        DRAINING,
        UNREACHABLE,
        STATE_COUNT
    };
    static const char *const states[] = { "ready", "draining", "unreachable" };
    unsigned counts[STATE_COUNT] = { 0 };
    g_autoptr(GArray) entries = roster_list(roster, app->id);
    for (guint i = 0; i < entries->len; i++) {
        const RosterEntry *entry = &g_array_index(entries, RosterEntry, i);
        int state = entry->executor->draining ? DRAINING : READY;
        counts[entry->unreachable ? UNREACHABLE : state]++;
    }
    for (int i = 0; i < STATE_COUNT; i++)
        g_string_append_printf(out, "belfry_executors{%s,state=\"%s\"} %u\n", app->label, states[i],
                               counts[i]);
}

static void write_executors(GString *out, Roster *roster, const AppMetrics *apps, guint count) {
    write_head(out, "belfry_executors", "gauge", "Executors that this node knows of.");
    for (guint i = 0; i < count; i++)
        write_app_executors(out, roster, &apps[i]);
    write_head(out, "belfry_discovery_stale", "gauge",
               "1 while the app's registry cannot be asked.");
    for (guint i = 0; i < count; i++) {
        g_autofree char *staleness = roster_staleness(roster, apps[i].id);
        g_string_append_printf(out, "belfry_discovery_stale{%s} %d\n", apps[i].label,
                               staleness != NULL);
    }
}

static void release_label(void *app) {
    g_ref_string_release(((AppMetrics *)app)->label);
}

/* What a node's downtime missed is counted as it starts. Prometheus sees no increase in the first
 * value of a series, so that is 0, and the misses come with the next scrape. */
static AppMetrics scrape_app(AppMetrics *app) {
    AppMetrics copy = *app;
    g_ref_string_acquire(copy.label);
    if (!app->was_scraped)
        copy.runs[RUN_MISSED] = 0;
    app->was_scraped = true;
    return copy;
}

void metrics_write(Metrics *metrics, Roster *roster, GString *out) {
    /* Works on a copy, so that commits do not wait for the text. */
    g_autoptr(GArray) apps = g_array_new(false, false, sizeof(AppMetrics));
    g_array_set_clear_func(apps, release_label);
    g_mutex_lock(&metrics->lock);
    NodeMetrics node = metrics->node;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, metrics->apps);
    for (void *app; g_hash_table_iter_next(&iterator, NULL, &app);) {
        AppMetrics copy = scrape_app(app);
        g_array_append_val(apps, copy);
    }
    g_mutex_unlock(&metrics->lock);

    write_node(out, &node);
    write_runs(out, (AppMetrics *)apps->data, apps->len);
    write_executors(out, roster, (AppMetrics *)apps->data, apps->len);
}
