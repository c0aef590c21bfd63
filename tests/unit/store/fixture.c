#include "fixture.h"

#include <glib/gstdio.h>

#include "store/schema/tables.h"

_Thread_local GError *must_error;

void fixture_connect(Fixture *fixture) {
    fixture->pool = must(store_pool_open(&fixture->config, &must_error));
    fixture->store = store_take(fixture->pool);
}

void fixture_disconnect(Fixture *fixture) {
    g_clear_pointer(&fixture->store, store_release);
    g_clear_pointer(&fixture->pool, store_pool_close);
}

Fixture *fixture_new(const char *url) {
    Fixture *fixture = g_new(Fixture, 1);
    *fixture = (Fixture){
        .config = { .url = url,
                    .data_dir = g_dir_make_tmp("belfry-store-XXXXXX", NULL),
                    .node = "one" },
        .fence.node = "one",
        .tick = run_tick_at(NOW_MS),
    };
    fixture_connect(fixture);
    return fixture;
}

static void drop_tables(Store *store) {
    g_autoptr(GString) text = g_string_new("DROP TABLE IF EXISTS belfry, samples, pairs");
    for (guint i = 0; main_tables[i]; i++)
        g_string_append_printf(text, ", %s", main_tables[i]->name);
    for (const SqlTable *const *table = output_tables; *table; table++)
        g_string_append_printf(text, ", %s", (*table)->name);
    exec(store, text->str);
}

static void remove_folder(const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_unlink(file);
    }
    g_rmdir(path);
}

void fixture_free(Fixture *fixture) {
    if (fixture->config.url) {
        g_autoptr(Store) store = store_take(fixture->pool);
        drop_tables(store);
    }
    fixture_disconnect(fixture);
    remove_folder(fixture->config.data_dir);
    g_free((char *)fixture->config.data_dir);
    g_free(fixture);
}

int fixture_set_up(void **state) {
    g_clear_error(&must_error);
    *state = fixture_new(g_getenv("BELFRY_TEST_STORE"));
    return 0;
}

int fixture_tear_down(void **state) {
    fixture_free(*state);
    return 0;
}

void skip_unless_kind(const Fixture *fixture, bool shared) {
    if (store_pool_is_shared(fixture->pool) == shared)
        return;
    print_message("it applies only to %s\n", shared ? "a database server" : "SQLite");
    skip();
}

void check_refused(bool result, BelfryError code, const char *part, const char *file, int line) {
    _assert_true(!result && must_error, "the call fails", file, line);
    check_contains(must_error->message, part, file, line);
    if (!g_error_matches(must_error, BELFRY_ERROR, code))
        check_no_error(must_error, file, line);
    g_clear_error(&must_error);
}

int64_t number_of(Store *store, const char *query) {
    int64_t number = 0;
    must(sql_query_int(store, query, SQL_NO_ARGS, &number, &must_error));
    return number;
}

void exec(Store *store, const char *statement) {
    must(sql_exec(store, statement, SQL_NO_ARGS, &must_error));
}

json_t *json_of(const char *text) {
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_t *json = json_loads(quoted, 0, NULL);
    assert_non_null(json);
    return json;
}

Job *revised_job(const Job *stored, const char *written) {
    json_auto_t *json = json_of(written);
    ReviseContext context = { .now_ms = NOW_MS, .zone = zone_utc(), .by = "ada" };
    bool changed = false;
    return must(job_revise(stored, json, &context, &changed, &must_error));
}

Job *put_job(Fixture *fixture, const char *written) {
    g_autoptr(Job) fresh = revised_job(NULL, written);
    g_autofree char *name = g_strconcat(fresh->app, "/", fresh->name, NULL);
    g_autoptr(Edit) edit = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    g_autoptr(Job) stored = store_find_job(fixture->store, name, NULL);
    Job *job = revised_job(stored, written);
    must(edit_put_job(edit, stored, job, &must_error));
    must(edit_commit(edit, NULL, &must_error));
    return job;
}

int32_t add_app(Fixture *fixture, const char *name) {
    json_auto_t *json = json_pack("{ss}", "name", name);
    bool changed = false;
    g_autoptr(App) app =
        must(app_revise(NULL, json, &(ReviseContext){ .now_ms = NOW_MS }, &changed, &must_error));
    g_autoptr(Edit) edit = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    must(edit_put_app(edit, NULL, app, &must_error));
    must(edit_commit(edit, NULL, &must_error));
    return app->id;
}

void remove_definition(Fixture *fixture, DefinitionKind kind, const char *name) {
    g_autoptr(Edit) edit = must(store_edit(fixture->store, "ada", NOW_MS, &must_error));
    must(edit_remove(edit, kind, name, &must_error));
    must(edit_commit(edit, NULL, &must_error));
}

Run new_run(Fixture *fixture, int32_t job_id, RunState state, int64_t due_ms) {
    int64_t id = ++fixture->tick * PARTITION_COUNT + job_id % PARTITION_COUNT;
    return (Run){ .id = id,
                  .firing = id,
                  .job_id = job_id,
                  .app_id = 1,
                  .shard_count = 1,
                  .attempt = 1,
                  .state = state,
                  .due_ms = due_ms,
                  .started_ms = state == RUN_PENDING ? 0 : due_ms + 5,
                  .ended_ms = run_state_is_final(state) ? due_ms + 105 : 0 };
}

void add_change(Batch *batch, const Run *run, RunPlace place, const Run *was, RunPlace was_place) {
    RunChange change = { .run = run_copy(run), .place = place, .was_place = was_place };
    if (was) {
        change.was_state = was->state;
        change.was_count = was->count;
        change.was_ended_ms = was->ended_ms;
    }
    g_array_append_val(batch->runs, change);
    batch->partitions |= partition_bit(run_id_partition(run->id));
    batch->high_tick = MAX(batch->high_tick, run->id / PARTITION_COUNT);
}

void commit(Fixture *fixture, Batch *batch) {
    fixture->fence.serial++;
    must(store_commit(fixture->store, batch, &fixture->fence, &must_error));
}

void commit_run(Fixture *fixture, const Run *run, RunPlace place, const Run *was,
                RunPlace was_place) {
    g_autoptr(Batch) batch = batch_new();
    add_change(batch, run, place, was, was_place);
    commit(fixture, batch);
}

void commit_state(Fixture *fixture, JobState state) {
    g_autoptr(Batch) batch = batch_new();
    g_array_append_val(batch->states, state);
    commit(fixture, batch);
}
