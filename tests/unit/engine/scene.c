#include "scene.h"

int scene_open(void **state) {
    *state = world_new(1, 1);
    return 0;
}

int scene_close(void **state) {
    g_autoptr(World) world = *state;
    promises_check_all_instants(world, false);
    for (guint i = 0; i < world->violations->len; i++)
        print_error("%s\n", (const char *)world->violations->pdata[i]);
    return world->violations->len ? -1 : 0;
}

void restart_node(World *world, int64_t down_ms) {
    node_crash(&world->nodes[0]);
    world_run(world, down_ms);
    node_start(&world->nodes[0]);
    world_run(world, 0);
}

int64_t trigger(World *world, int32_t job_id) {
    const Effect *reply =
        nodes_command(world, (Command){ .kind = COMMAND_TRIGGER, .job_id = job_id, .by = "ops" });
    assert_no_error(reply->error);
    return reply->run.id;
}

const char *command_run(World *world, CommandKind kind, int64_t run_id) {
    const Effect *reply =
        nodes_command(world, (Command){ .kind = kind, .run_id = run_id, .by = "ops" });
    return reply->error ? reply->error->message : NULL;
}

const Run *run_at(const World *world, int32_t job_id, int index) {
    g_autoptr(GPtrArray) runs = stored_runs(world, job_id);
    guint position = index < 0 ? runs->len + (guint)index : (guint)index;
    assert_true(position < runs->len);
    return runs->pdata[position];
}

int64_t instants_in(const World *world, int32_t job_id, RunState state) {
    g_autoptr(GPtrArray) runs = stored_runs(world, job_id);
    int64_t count = 0;
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        count += run->state == state ? MAX(run->count, 1) : 0;
    }
    return count;
}

GPtrArray *starts_of(const World *world, int32_t job_id) {
    GPtrArray *starts = g_ptr_array_new();
    for (guint i = 0; i < world->starts->len; i++)
        if (((const Start *)world->starts->pdata[i])->run.job_id == job_id)
            g_ptr_array_add(starts, world->starts->pdata[i]);
    return starts;
}

guint start_count(const World *world, int32_t job_id) {
    g_autoptr(GPtrArray) starts = starts_of(world, job_id);
    return starts->len;
}

static char *finish(GString *words) {
    return g_strchomp(g_string_free(words, false));
}

static void add_reason(GString *words, Reason reason) {
    if (reason)
        g_string_append_printf(words, ":%s", reason_name(reason));
}

char *describe_runs(const World *world, int32_t job_id) {
    g_autoptr(GPtrArray) runs = stored_runs(world, job_id);
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        g_string_append(words, run_state_name(run->state));
        if (run->state != RUN_PENDING)
            add_reason(words, run->reason);
        if (run->count > 1)
            g_string_append_printf(words, "*%d", (int)run->count);
        g_string_append_c(words, ' ');
    }
    return finish(words);
}

static char *describe_seconds(const World *world, int32_t job_id, bool of_due) {
    g_autoptr(GPtrArray) starts = starts_of(world, job_id);
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < starts->len; i++) {
        const Start *start = starts->pdata[i];
        int64_t time_ms = of_due ? start->run.due_ms - WORLD_START_MS : start->started_ms;
        g_string_append_printf(words, "%d ", (int)(time_ms / SECOND_MS));
    }
    return finish(words);
}

char *describe_times(const World *world, int32_t job_id) {
    return describe_seconds(world, job_id, false);
}

char *describe_dues(const World *world, int32_t job_id) {
    return describe_seconds(world, job_id, true);
}

char *describe_executors(const World *world, int32_t job_id) {
    g_autoptr(GPtrArray) starts = starts_of(world, job_id);
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < starts->len; i++)
        g_string_append_printf(words, "%s ", ((const Start *)starts->pdata[i])->run.executor);
    return finish(words);
}

char *describe_holders(const World *world, int32_t job_id) {
    g_autoptr(GPtrArray) starts = starts_of(world, job_id);
    assert_true(starts->len > 0);
    const Run *last = &((const Start *)starts->pdata[starts->len - 1])->run;
    g_autofree const char **holders = g_new0(const char *, last->shard_count);
    for (guint i = 0; i < starts->len; i++) {
        const Run *run = &((const Start *)starts->pdata[i])->run;
        if (run->firing == last->firing)
            holders[run->shard] = run->executor;
    }
    GString *words = g_string_new(NULL);
    for (int32_t shard = 0; shard < last->shard_count; shard++)
        g_string_append_printf(words, "%s ", holders[shard] ? holders[shard] : "-");
    return finish(words);
}

char *describe_notices(const World *world, int32_t job_id) {
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < world->notices->len; i++) {
        const Notice *notice = &g_array_index(world->notices, Notice, i);
        if (notice->job_id != job_id)
            continue;
        g_string_append(words, notice_kind_name(notice->kind));
        add_reason(words, notice->reason);
        g_string_append_c(words, ' ');
    }
    return finish(words);
}

char *describe_steps(const World *world, int32_t job_id) {
    json_auto_t *record = run_to_json(run_at(world, job_id, -1), "app/flow");
    GString *words = g_string_new(NULL);
    size_t i;
    const json_t *step;
    json_array_foreach(json_object_get(record, "steps"), i, step)
        g_string_append_printf(words, "%s%s", i ? " " : "",
                               json_string_value(json_object_get(step, "state")));
    return g_string_free(words, false);
}
