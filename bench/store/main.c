/* main.c: fills a store with jobs and runs, unless it has some, and times the queries on it.
 * A node can then serve that store, to try the console or the API at that size. */
#include <stdio.h>

#include "fill.h"
#include "store/cluster/ownership.h"
#include "store/definitions/jobs.h"
#include "store/history/counts.h"
#include "store/history/runs.h"

enum {
    PAGE = 100,
    REPEATS = 5,
};

static struct {
    char *data, *url;
    int jobs, days, batch;
    gint64 runs;
    gboolean live;
} options = { .jobs = 100000, .runs = 1000000, .days = 29, .batch = 10000 };

static const GOptionEntry entries[] = {
    { "data", 0, 0, G_OPTION_ARG_FILENAME, &options.data, "A data folder, for SQLite", "DIR" },
    { "store", 0, 0, G_OPTION_ARG_STRING, &options.url, "A database", "URL" },
    { "jobs", 0, 0, G_OPTION_ARG_INT, &options.jobs, "Daily jobs (100000)", "N" },
    { "runs", 0, 0, G_OPTION_ARG_INT64, &options.runs, "Runs in history (1000000)", "N" },
    { "days", 0, 0, G_OPTION_ARG_INT, &options.days, "That the runs are spread over (29)", "N" },
    { "batch", 0, 0, G_OPTION_ARG_INT, &options.batch, "Runs in a commit (10000)", "N" },
    { "live", 0, 0, G_OPTION_ARG_NONE, &options.live, "Store each run's start, then its end",
      NULL },
    { 0 },
};

typedef GArray *(*Query)(Store *store, const void *query, GError **error);

static void time_query(Store *store, const char *title, Query run, const void *query) {
    double fastest_ms = G_MAXDOUBLE, slowest_ms = 0;
    double cpu = cpu_seconds();
    guint rows = 0;
    for (int i = 0; i < REPEATS; i++) {
        GError *error = NULL;
        int64_t start_us = g_get_monotonic_time();
        g_autoptr(GArray) result = run(store, query, &error);
        double ms = (double)(g_get_monotonic_time() - start_us) / 1000;
        check(result, &error);
        rows = result->len;
        fastest_ms = MIN(fastest_ms, ms);
        slowest_ms = MAX(slowest_ms, ms);
    }
    printf("%-36s %7.1f to %7.1f ms, %6.1f ms of CPU, %3u rows\n", title, fastest_ms, slowest_ms,
           (cpu_seconds() - cpu) * 1000 / REPEATS, rows);
}

static GArray *query_runs(Store *store, const void *query, GError **error) {
    return store_query_runs(store, query, error);
}

static GArray *query_jobs(Store *store, const void *query, GError **error) {
    return store_query_jobs(store, query, error);
}

static GArray *query_counts(Store *store, const void *query, GError **error) {
    return store_count_runs(store, query, error);
}

static GArray *query_totals(Store *store, const void *now_ms, GError **error) {
    return store_app_totals(store, *(const int64_t *)now_ms, error);
}

#define TIME_RUNS(title, ...)                                                                      \
    time_query(store, "runs " title, query_runs, &(RunQuery){ .limit = PAGE, __VA_ARGS__ })
#define TIME_JOBS(title, ...)                                                                      \
    time_query(store, "jobs " title, query_jobs,                                                   \
               &(JobQuery){ .limit = PAGE, .now_ms = now_ms, __VA_ARGS__ })

static GArray *one_app(int32_t id) {
    return g_array_append_val(g_array_new(FALSE, FALSE, sizeof id), id);
}

static void time_queries(Store *store, int jobs) {
    int64_t now_ms = g_get_real_time() / 1000, middle_ms = now_ms - options.days * DAY_MS / 2;
    int64_t middle_id = run_tick_at(middle_ms) * PARTITION_COUNT;
    g_autoptr(GArray) busy = one_app(1);
    g_autoptr(GArray) rare = one_app(APPS);
    TIME_RUNS("newest");
    TIME_RUNS("from the middle", .before_id = middle_id);
    TIME_RUNS("of a job", .job_id = 1);
    TIME_RUNS("of a rare job", .job_id = jobs);
    TIME_RUNS("of a rare job, succeeded", .job_id = jobs, .app_ids = rare,
              .states = 1 << RUN_SUCCEEDED);
    TIME_RUNS("of a job, failed", .job_id = 1, .states = 1 << RUN_FAILED);
    TIME_RUNS("of an app", .app_ids = busy);
    TIME_RUNS("of a rare app", .app_ids = rare);
    TIME_RUNS("of a rare app, succeeded", .app_ids = rare, .states = 1 << RUN_SUCCEEDED);
    TIME_RUNS("of an app, failed", .app_ids = busy, .states = 1 << RUN_FAILED);
    TIME_RUNS("of a rare executor", .executor = "http://10.0.0.0:9999/");
    TIME_RUNS("succeeded", .states = 1 << RUN_SUCCEEDED);
    TIME_RUNS("lost", .states = 1 << RUN_LOST);
    TIME_RUNS("until the middle", .until_ms = middle_ms);
    TIME_RUNS("of one second", .since_ms = middle_ms, .until_ms = middle_ms + 1000);
    TIME_RUNS("of a firing", .firing = middle_id);
    TIME_JOBS("by name");
    TIME_JOBS("of an app", .app_ids = busy);
    TIME_JOBS("of a rare app", .app_ids = rare);
    TIME_JOBS("with a rare word", .search = "job-9999");
    TIME_JOBS("paused", .paused = FILTER_ONLY);
    TIME_JOBS("that are workflows", .workflows = FILTER_ONLY);
    TIME_JOBS("failing", .failing = FILTER_ONLY);
    TIME_JOBS("due next", .order = JOBS_BY_NEXT, .paused = FILTER_WITHOUT);
    time_query(store, "totals of each app", query_totals, &now_ms);
    time_query(store, "counts of a day, by hour", query_counts,
               &(CountQuery){ .since_ms = now_ms - DAY_MS, .step_ms = HOUR_MS });
    time_query(store, "counts of a month, by day", query_counts,
               &(CountQuery){ .since_ms = now_ms - 30 * DAY_MS, .step_ms = DAY_MS });
}

static void time_loading(Store *store) {
    GError *error = NULL;
    double cpu = cpu_seconds();
    int64_t start_us = g_get_monotonic_time();
    g_autoptr(Takeover) takeover = store_read_takeover(store, PARTITIONS_ALL, &error);
    check(takeover, &error);
    printf("loading %u jobs: %.2f s, and %.2f s of CPU\n", takeover->jobs->len,
           (double)(g_get_monotonic_time() - start_us) / 1e6, cpu_seconds() - cpu);
}

static void fill(Store *store) {
    double cpu = cpu_seconds();
    double in_edits = fill_jobs(store, options.jobs);
    printf("making %d jobs: %.1f µs of CPU each, %.1f of it within the edit\n", options.jobs,
           (cpu_seconds() - cpu) * 1e6 / options.jobs, in_edits * 1e6 / options.jobs);
    cpu = cpu_seconds();
    int64_t start_us = g_get_monotonic_time();
    fill_runs(store, options.jobs, options.runs, options.days, options.batch, options.live);
    double runs = MAX((double)options.runs, 1);
    printf("storing and indexing %.0f runs: %.1f µs of this process's CPU each, %.0f a second\n",
           runs, (cpu_seconds() - cpu) * 1e6 / runs,
           runs * 1e6 / (double)(g_get_monotonic_time() - start_us));
}

int main(int argc, char **argv) {
    GError *error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("(--data DIR | --store URL)");
    g_option_context_add_main_entries(context, entries, NULL);
    check(g_option_context_parse(context, &argc, &argv, &error), &error);
    check((options.data || options.url) && options.jobs > 0
              ? true
              : error_set(&error, BELFRY_ERROR_INVALID, "give --data or --store, and some jobs"),
          &error);
    StoreConfig config = { .url = options.url, .data_dir = options.data, .node = "bench" };
    g_autoptr(StorePool) pool = store_pool_open(&config, &error);
    check(pool, &error);
    g_autoptr(Store) store = store_take(pool);
    int64_t jobs = 0;
    check(store_count_jobs(store, &(JobQuery){ 0 }, &jobs, &error), &error);
    if (jobs == 0)
        fill(store);
    time_queries(store, jobs ? (int)jobs : options.jobs);
    time_loading(store);
    return 0;
}
