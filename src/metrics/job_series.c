#include "metrics/job_series.h"

#include "metrics/text.h"
#include "store/definitions/job_figures.h"
#include "store/definitions/jobs.h"
#include "store/history/runs.h"

#define LAST_SUCCESS "belfry_job_last_success_timestamp_seconds"

enum {
    JOBS_MAX = 1000,
    JOB_PAGE = 1000,
};

/* `job` is APP/NAME. `state` is one more label, or NULL. */
static void write_value(GString *out, const char *family, const char *job, const char *state,
                        double value) {
    int app_length = (int)strcspn(job, "/");
    g_string_append_printf(out, "%s{app=\"%.*s\",name=\"%s\"", family, app_length, job,
                           job + app_length + 1);
    if (state)
        g_string_append_printf(out, ",state=\"%s\"", state);
    g_string_append_printf(out, "} %.15g\n", value);
}

static bool write_every_last_success(Store *store, GString *out, GError **error) {
    JobQuery query = { .order = JOBS_BY_ID, .limit = JOB_PAGE };
    for (guint count = JOB_PAGE; count == JOB_PAGE;) {
        g_autoptr(GArray) page = store_query_jobs(store, &query, error);
        if (!page)
            return false;
        count = page->len;
        for (guint i = 0; i < count; i++) {
            const JobEntry *entry = &g_array_index(page, JobEntry, i);
            g_autofree char *name = g_strconcat(entry->job->app, "/", entry->job->name, NULL);
            write_value(out, LAST_SUCCESS, name, NULL, to_seconds(entry->state.last_success_ms));
            query.after_id = entry->job->id;
        }
    }
    return true;
}

/* Job id to the Run, borrowed from `runs`, that took longest of the firing's last attempts. */
static GHashTable *index_longest(const GArray *runs) {
    GHashTable *longest = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shards = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = runs->len; i-- > 0;) {
        Run *run = &g_array_index(runs, Run, i);
        if (!run->started_ms || !run_state_is_final(run->state) ||
            !g_hash_table_add(shards, g_strdup_printf("%d %d", run->job_id, run->shard)))
            continue;
        const Run *other = g_hash_table_lookup(longest, GINT_TO_POINTER(run->job_id));
        if (!other || run->ended_ms - run->started_ms > other->ended_ms - other->started_ms)
            g_hash_table_insert(longest, GINT_TO_POINTER(run->job_id), run);
    }
    return longest;
}

static bool write_durations(Store *store, const JobFigures *jobs, guint count, GString *out,
                            GError **error) {
    const char *family = "belfry_job_last_duration_seconds";
    g_autoptr(GArray) firings = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < count; i++)
        if (jobs[i].last_firing)
            g_array_append_val(firings, jobs[i].last_firing);
    g_autoptr(GArray) runs = store_recall(store, firings, error);
    if (!runs)
        return false;
    g_autoptr(GHashTable) longest = index_longest(runs);
    write_head(out, family, "gauge", "How long the job's last firing ran.");
    for (guint i = 0; i < count; i++) {
        const Run *run = g_hash_table_lookup(longest, GINT_TO_POINTER(jobs[i].job_id));
        if (run)
            write_value(out, family, jobs[i].name, NULL,
                        to_seconds(MAX(run->ended_ms - run->started_ms, 0)));
    }
    return true;
}

static void write_states(const JobFigures *jobs, guint count, GString *out) {
    write_head(out, "belfry_job_state", "gauge", "1 for how the job's last firing ended.");
    for (guint i = 0; i < count; i++)
        for (RunState state = 0; state < RUN_STATE_COUNT; state++)
            if (run_state_is_final(state) && state != RUN_SKIPPED)
                write_value(out, "belfry_job_state", jobs[i].name, run_state_name(state),
                            recent_last(jobs[i].recent) == state);
    write_head(out, "belfry_job_failing", "gauge",
               "1 while its last firing ended badly, or it has had an alert and no success since.");
    for (guint i = 0; i < count; i++)
        write_value(out, "belfry_job_failing", jobs[i].name, NULL, jobs[i].failing);
    write_head(out, "belfry_job_paused", "gauge", "1 while the job is paused.");
    for (guint i = 0; i < count; i++)
        write_value(out, "belfry_job_paused", jobs[i].name, NULL, jobs[i].paused);
    write_head(out, "belfry_job_running", "gauge", "The job's runs that are running.");
    for (guint i = 0; i < count; i++)
        write_value(out, "belfry_job_running", jobs[i].name, NULL, (double)jobs[i].running);
}

bool job_series_write(Store *store, bool of_all_jobs, GString *out, GError **error) {
    int64_t total = 0;
    g_autoptr(GArray) figures = store_job_figures(store, JOBS_MAX, &total, error);
    if (!figures)
        return false;
    const JobFigures *jobs = (const JobFigures *)figures->data;
    g_autoptr(GString) text = g_string_new(NULL);
    write_head(text, LAST_SUCCESS, "gauge",
               "When a firing of the job last succeeded; 0 if none has.");
    for (guint i = 0; !of_all_jobs && i < figures->len; i++)
        write_value(text, LAST_SUCCESS, jobs[i].name, NULL, to_seconds(jobs[i].last_success_ms));
    if ((of_all_jobs && !write_every_last_success(store, text, error)) ||
        !write_durations(store, jobs, figures->len, text, error))
        return false;
    write_states(jobs, figures->len, text);
    write_head(text, "belfry_job_metrics_left_out", "gauge",
               "Jobs that ask for metrics, and are past the limit.");
    g_string_append_printf(text, "belfry_job_metrics_left_out %" G_GINT64_FORMAT "\n",
                           MAX(total - JOBS_MAX, 0));
    g_string_append_len(out, text->str, (gssize)text->len);
    return true;
}
