#include "fill.h"

#include <time.h>

#include "store/cluster/ownership.h"
#include "store/definitions/definitions.h"
#include "store/history/counts.h"
#include "store/people/audit.h"
#include "store/upkeep/upkeep.h"

enum {
    JOBS_TOGETHER = 100000
};

void check(bool done, GError *const *error) {
    if (done)
        return;
    g_printerr("%s\n", (*error)->message);
    exit(1);
}

double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static int32_t app_of(int job_id, int jobs) {
    return job_id == jobs ? APPS : 1 + job_id % (APPS - 1);
}

static void fill_apps(Store *store, const ReviseContext *context) {
    GError *error = NULL;
    g_autoptr(Edit) edit = store_edit(store, context->by, context->now_ms, &error);
    check(edit, &error);
    for (int id = 1; id <= APPS; id++) {
        json_auto_t *written = json_pack("{so}", "name", json_sprintf("app-%d", id));
        bool changed = false;
        g_autoptr(App) app = app_revise(NULL, written, context, &changed, &error);
        check(app && edit_put_app(edit, NULL, app, &error), &error);
    }
    check(edit_commit(edit, NULL, &error), &error);
}

static Job *daily_job(int id, int jobs, const ReviseContext *context) {
    json_auto_t *written =
        json_pack("{so so so so}", "app", json_sprintf("app-%d", app_of(id, jobs)), "name",
                  json_sprintf("job-%d", id), "handler", json_sprintf("handler%d", id % 100),
                  "cron", json_sprintf("%d %d %d * * ?", id % 60, id / 60 % 60, id / 3600 % 24));
    GError *error = NULL;
    bool changed = false;
    Job *job = job_revise(NULL, written, context, &changed, &error);
    check(job, &error);
    return job;
}

static AuditEntry creation_of(const Job *job, const ReviseContext *context) {
    return (AuditEntry){
        .at_ms = context->now_ms,
        .by = g_strdup(context->by),
        .action = g_strdup("create"),
        .kind = g_strdup("job"),
        .name = g_strconcat(job->app, "/", job->name, NULL),
        .app = g_strdup(job->app),
        .fields = g_strdup_printf("[{\"field\":\"cron\",\"to\":\"%s\"}]", job->cron),
    };
}

double fill_jobs(Store *store, int jobs) {
    ReviseContext context = { .now_ms = g_get_real_time() / 1000,
                              .zone = zone_utc(),
                              .by = "bench" };
    fill_apps(store, &context);
    g_autofree JobPut *puts = g_new0(JobPut, JOBS_TOGETHER);
    double in_edits = 0;
    for (int done = 0; done < jobs; done += JOBS_TOGETHER) {
        int count = MIN(jobs - done, JOBS_TOGETHER);
        g_autoptr(GHashTable) prepared = prepared_jobs_new();
        g_autoptr(GArray) trail = audit_array_new();
        for (int i = 0; i < count; i++) {
            puts[i].job = daily_job(done + i + 1, jobs, &context);
            prepared_jobs_add(prepared, puts[i].job);
            AuditEntry entry = creation_of(puts[i].job, &context);
            g_array_append_val(trail, entry);
        }
        GError *error = NULL;
        double cpu = cpu_seconds();
        g_autoptr(Edit) edit = store_edit(store, context.by, context.now_ms, &error);
        check(edit, &error);
        edit_use_prepared(edit, prepared);
        check(edit_put_jobs(edit, puts, count, &error) && store_add_audit(store, trail, &error) &&
                  edit_commit(edit, NULL, &error),
              &error);
        in_edits += cpu_seconds() - cpu;
        for (int i = 0; i < count; i++)
            job_unref(puts[i].job);
    }
    return in_edits;
}

typedef struct {
    int jobs;
    int64_t runs, start_ms, span_ms, now_ms, tick;
    GRefString *executors[EXECUTORS];
} Filler;

static Run nth_run(Filler *filler, int64_t n) {
    bool is_rare = n % RARE_EVERY == 0 || filler->jobs == 1;
    int job_id = is_rare ? filler->jobs : 1 + (int)(n % (filler->jobs - 1));
    int64_t due_ms = filler->start_ms + (int64_t)((double)filler->span_ms * n / filler->runs);
    filler->tick = MAX(filler->tick + 1, run_tick_at(due_ms));
    int64_t id = filler->tick * PARTITION_COUNT + job_id % PARTITION_COUNT;
    return (Run){ .id = id,
                  .firing = id,
                  .job_id = job_id,
                  .app_id = app_of(job_id, filler->jobs),
                  .job_version = 1,
                  .shard_count = 1,
                  .attempt = 1,
                  .state = n % 1009 == 7 ? RUN_FAILED : RUN_SUCCEEDED,
                  .due_ms = due_ms,
                  .started_ms = due_ms + 3,
                  .ended_ms = due_ms + 250,
                  .executor = filler->executors[is_rare ? 0 : 1 + n % (EXECUTORS - 1)] };
}

static void add_run(Batch *batch, const Run *run, RunPlace place, RunPlace was_place) {
    RunChange change = { run_copy(run), place, was_place, RUN_RUNNING, 0, 0 };
    if (place == PLACE_OPEN) {
        change.run.state = RUN_RUNNING;
        change.run.ended_ms = 0;
    }
    g_array_append_val(batch->runs, change);
    batch->partitions |= partition_bit(run_id_partition(run->id));
    batch->high_tick = run->id / PARTITION_COUNT;
}

static void add_state(Batch *batch, const Run *run, int64_t now_ms) {
    JobState state = { .job_id = run->job_id,
                       .partition = run_id_partition(run->id),
                       .cursor_ms = now_ms,
                       .next_ms = now_ms + run->job_id % 86400 * 1000,
                       .last_firing = run->id,
                       .last_ended_ms = run->ended_ms,
                       .recent = run->state };
    g_array_append_val(batch->states, state);
}

static void commit(Store *store, const Batch *batch) {
    static Fence fence = { .node = "bench" };
    GError *error = NULL;
    fence.serial++;
    check(store_commit(store, batch, &fence, &error), &error);
}

void fill_runs(Store *store, int jobs, int64_t runs, int days, int batch_runs, bool live) {
    int64_t now_ms = g_get_real_time() / 1000, span_ms = days * DAY_MS;
    Filler filler = { jobs, runs, now_ms - span_ms, span_ms, now_ms, 0, { 0 } };
    for (int i = 0; i < EXECUTORS; i++) {
        g_autofree char *address = g_strdup_printf("http://10.0.0.%d:9999/", i);
        filler.executors[i] = g_ref_string_new(address);
    }
    batch_runs = CLAMP(batch_runs, 1, MAX(jobs - 1, 1));
    for (int64_t n = 0, upkept = 0; n < runs;) {
        g_autoptr(Batch) started = batch_new();
        g_autoptr(Batch) ended = batch_new();
        for (int64_t end = MIN(n + batch_runs, runs); n < end; n++) {
            Run run = nth_run(&filler, n);
            add_run(ended, &run, PLACE_HISTORY, live ? PLACE_OPEN : PLACE_NOWHERE);
            if (live || n >= runs - jobs)
                add_state(ended, &run, now_ms);
            if (live) {
                add_run(started, &run, PLACE_OPEN, PLACE_NOWHERE);
                add_state(started, &run, now_ms);
            }
        }
        if (live)
            commit(store, started);
        commit(store, ended);
        GError *error = NULL;
        for (bool more = n - upkept >= 10000 || n == runs; more; upkept = n)
            check(store_upkeep_step(store, &(Retention){ 0 }, now_ms, &more, &error), &error);
    }
    GError *error = NULL;
    for (bool more = true; more;)
        check(store_tidy_step(store, now_ms, &more, &error), &error);
    for (int i = 0; i < EXECUTORS; i++)
        g_ref_string_release(filler.executors[i]);
}
