/* The workflow "fans" splits, maps and reduces. This file plays its steps' outputs, and checks what
 * the later steps are given. The list follows from the workflow's firing, so each check knows it.
 */
#include "database.h"
#include "engine/state/detail.h"
#include "model/job/placeholder.h"

enum {
    ITEM_COUNTS = 7, /* From the empty list on. */
};

static const Run *workflow_of(const World *world, const Run *step) {
    return step->step ? database_run(world->database, step->parent) : NULL;
}

static bool is_step(const Run *run, const char *name) {
    return g_strcmp0(run->step, name) == 0;
}

static const Row *first_row(const World *world, int64_t firing) {
    return g_hash_table_lookup(world->database->rows, id_key(firing));
}

/* No two items of a story are equal. */
static json_t *items_of(const Run *workflow) {
    json_t *items = json_array();
    for (int64_t i = 0; i < workflow->firing % ITEM_COUNTS; i++)
        json_array_append_new(items, json_sprintf("%" PRId64 "/%" PRId64, workflow->firing, i));
    return items;
}

static char *item_given_to(const World *world, const Run *run) {
    return placeholders_shard_param(database_job(world->database, run->job_id), run);
}

json_t *fan_out_outputs(const World *world, const Attempt *attempt) {
    const Run *run = database_run(world->database, attempt->id);
    if (attempt->reported != RUN_SUCCEEDED)
        return NULL;
    if (is_step(run, "split")) {
        json_auto_t *items = items_of(workflow_of(world, run));
        g_autofree char *list = json_dumps(items, JSON_COMPACT);
        return json_pack("{ss}", "items", list);
    }
    g_autofree char *item = is_step(run, "map") ? item_given_to(world, run) : NULL;
    return item ? json_pack("{ss}", "echo", item) : NULL;
}

static void check_item(World *world, const Run *run) {
    json_auto_t *items = items_of(workflow_of(world, run));
    g_autofree char *item = item_given_to(world, run);
    if (g_strcmp0(item, json_string_value(json_array_get(items, (size_t)run->shard))) != 0)
        world_violate(world, run->id, "data: the run is not given its shard's item");
    else if (g_hash_table_contains(world->settled_items, item))
        world_violate(world, run->id, "2: a retry repeats an item that had succeeded");

    int running = 0;
    for (const Row *row = first_row(world, run->firing); row; row = row->next)
        running += row->run.state == RUN_RUNNING;
    if (running > FAN_OUT_MAX_PARALLEL)
        world_violate(world, run->id, "data: against `max_parallel`, %d items run", running);
}

static const json_t *map_step_in(const json_t *detail) {
    return json_array_get(json_object_get(detail, "steps"), 1);
}

/* Without a skip that is every item, and else some of them, in order. */
static void check_reduction(World *world, const Run *run) {
    const Run *workflow = workflow_of(world, run);
    g_autofree char *params =
        placeholders_expand_params(database_job(world->database, run->job_id), run, NULL);
    json_auto_t *given = json_loads(params, 0, NULL);
    json_auto_t *items = items_of(workflow);
    size_t matched = 0;
    for (size_t i = 0; i < json_array_size(items); i++)
        matched += json_equal(json_array_get(items, i), json_array_get(given, matched));
    bool may_lack_some = g_hash_table_contains(world->skipped, id_key(workflow->firing));
    if (!given || matched != json_array_size(given) ||
        (matched < json_array_size(items) && !may_lack_some))
        world_violate(world, run->id, "data: of %zu items, the last step is given %s",
                      json_array_size(items), params);
}

void fan_out_check_start(World *world, const Run *run) {
    if (is_step(run, "map"))
        check_item(world, run);
    else if (is_step(run, "reduce"))
        check_reduction(world, run);
}

static bool has_news_to_come(const World *world, const Run *workflow) {
    g_autofree char *subject = g_strdup_printf("\"workflow\":%" PRId64, workflow->id);
    const GArray *mail = world->database->mail;
    for (guint i = 0; i < mail->len; i++)
        if (strstr(g_array_index(mail, Mail, i).body, subject))
            return true;
    return false;
}

/* The successes that the workflow has heard of must never run again. */
static void settle_items(World *world, const Run *workflow, int64_t map_firing) {
    if (has_news_to_come(world, workflow))
        return;
    for (const Row *row = first_row(world, map_firing); row; row = row->next)
        if (row->place == PLACE_HISTORY && row->run.state == RUN_SUCCEEDED)
            g_hash_table_add(world->settled_items, item_given_to(world, &row->run));
}

static void mend(World *world, const Run *workflow, Node *node) {
    json_auto_t *detail = json_loads(workflow->detail, 0, NULL);
    const json_t *map = map_step_in(detail);
    bool skips = g_str_equal(text_in(map, "state"), "failed") && world_chance(world, 0.3);
    world_note(world, "somebody %s run %" PRId64, skips ? "skips a step of" : "retries",
               workflow->id);
    g_hash_table_add(world->retried, id_key(workflow->id));
    if (skips)
        g_hash_table_add(world->skipped, id_key(workflow->firing));
    settle_items(world, workflow, number_in(map, "firing"));
    node_command(node, &(Command){ skips ? COMMAND_SKIP : COMMAND_RETRY, workflow->job_id,
                                   run_id_partition(workflow->id), workflow->id,
                                   .step = skips ? "map" : NULL });
}

void fan_out_mend(World *world, const Job *workflow, Node *node) {
    g_autoptr(GPtrArray) runs = database_runs(world->database);
    for (guint i = 0; node && i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (run->job_id == workflow->id && run->reason == REASON_STEP_FAILED &&
            !g_hash_table_contains(world->retried, id_key(run->id)))
            mend(world, run, node);
    }
}
