#include "engine/flow/results.h"

#include "engine/flow/steps.h"
#include "engine/place/routes.h"
#include "engine/state/firings.h"
#include "model/run/values.h"

/* Of all steps' results. They are measured as JSON, since the run's row must fit into one of
 * MySQL's packets, however much of it is escaped. */
#define RESULTS_BYTES_MAX (4 << 20)
#define TOO_LARGE "a workflow keeps 4 MiB of outputs at most"

static bool is_too_large(const json_t *results) {
    return results && json_dumpb(results, NULL, 0, JSON_COMPACT) > RESULTS_BYTES_MAX;
}

/* It is still known which shards have succeeded. */
static void withhold(json_t *result) {
    json_t *shards = json_object_get(result, "shards");
    for (size_t i = 0; i < json_array_size(shards); i++)
        if (json_is_object(json_array_get(shards, i)))
            json_array_set_new(shards, i, json_object());
    json_object_del(result, "outputs");
    json_object_set_new(result, "withheld", json_string(TOO_LARGE));
}

static json_t *nulls(size_t count) {
    json_t *array = json_array();
    while (json_array_size(array) < count)
        json_array_append_new(array, json_null());
    return array;
}

static bool is_sharded(const LiveRun *run) {
    const Job *job = job_of(run);
    return run->run.shard_count > 1 || detail_get(&run->detail, "item") ||
           (job && (job->spec->shards || routes_is_broadcast(job)));
}

void results_report(const Firing *firing, json_t *news) {
    if (!is_sharded(firing->first)) {
        json_t *outputs = detail_get(&firings_telling_run(firing)->detail, "outputs");
        if (outputs)
            json_object_set(news, "outputs", outputs);
        return;
    }
    json_auto_t *shards = nulls((size_t)firing->first->run.shard_count);
    bool is_needed = detail_get(&firing->first->detail, "item");
    for (const LiveRun *run = firing->first; run; run = run->next) {
        json_t *outputs = detail_get(&run->detail, "outputs");
        if (run->run.state != RUN_SUCCEEDED)
            continue;
        json_array_set_new(shards, (size_t)run->run.shard,
                           outputs ? json_incref(outputs) : json_object());
        is_needed |= outputs != NULL;
    }
    if (is_needed)
        json_object_set(news, "shards", shards);
    if (is_too_large(shards))
        withhold(news);
}

json_t *results_of(const LiveRun *workflow, const char *step) {
    return json_object_get(detail_get(&workflow->detail, "results"), step);
}

static json_t *start_anew(LiveRun *workflow, const json_t *step) {
    if (!detail_get(&workflow->detail, "results"))
        detail_set(&workflow->detail, "results", json_object());
    json_t *result = json_object();
    json_object_set_new(detail_get(&workflow->detail, "results"), text_in(step, "name"), result);
    return result;
}

/* The text of a JSON array with that output of each shard that succeeded. NULL if one lacks it. */
static json_t *gather(const json_t *shards, const char *name) {
    json_auto_t *values = json_array();
    for (size_t i = 0; i < json_array_size(shards); i++) {
        const json_t *outputs = json_array_get(shards, i);
        if (json_is_object(outputs) && json_array_append(values, json_object_get(outputs, name)))
            return NULL;
    }
    return value_as_text(values);
}

static void count_items(json_t *step, const json_t *shards) {
    json_int_t succeeded = 0;
    for (size_t i = 0; i < json_array_size(shards); i++)
        succeeded += json_is_object(json_array_get(shards, i));
    json_object_set_new(step, "items", json_integer((json_int_t)json_array_size(shards)));
    json_object_set_new(step, "items_succeeded", json_integer(succeeded));
}

/* A retry's firing has only the items that had not succeeded. */
static void merge_shards(json_t *kept, const json_t *reported) {
    for (size_t i = 0; i < json_array_size(reported); i++)
        if (json_is_object(json_array_get(reported, i)))
            json_array_set(kept, i, json_array_get(reported, i));
}

void results_take(LiveRun *workflow, json_t *step, const json_t *news) {
    json_t *result = results_of(workflow, text_in(step, "name"));
    json_t *shards = json_object_get(news, "shards");
    json_t *outputs = json_object_get(news, "outputs");
    if (json_object_get(result, "list")) {
        merge_shards(json_object_get(result, "shards"), shards);
    } else if (shards || outputs) {
        result = start_anew(workflow, step);
        json_object_set(result, shards ? "shards" : "outputs", shards ? shards : outputs);
    } else {
        json_object_del(detail_get(&workflow->detail, "results"), text_in(step, "name"));
        return;
    }
    if (json_object_get(news, "withheld") || is_too_large(detail_get(&workflow->detail, "results")))
        withhold(result);
    if (json_object_get(result, "list"))
        count_items(step, json_object_get(result, "shards"));
}

/* The caller owns it. NULL if there is none. */
static json_t *output_of(const json_t *result, const char *name) {
    const json_t *shards = json_object_get(result, "shards");
    return shards ? gather(shards, name)
                  : json_incref(json_object_get(json_object_get(result, "outputs"), name));
}

json_t *results_read(const json_t *result, const char *step, const char *name, GError **error) {
    json_t *value = output_of(result, name);
    if (value)
        return value;
    if (text_in(result, "withheld"))
        error_set(error, BELFRY_ERROR_LIMIT, "cannot read the output '%s' of step '%s': %s", name,
                  step, text_in(result, "withheld"));
    else
        error_set(error, BELFRY_ERROR_NOT_FOUND, "step '%s' has no output '%s'%s", step, name,
                  json_object_get(result, "shards") ? " in each of its shards" : "");
    return NULL;
}

static json_t *first_success(const json_t *shards) {
    for (size_t i = 0; i < json_array_size(shards); i++)
        if (json_is_object(json_array_get(shards, i)))
            return json_array_get(shards, i);
    return NULL;
}

json_t *results_excerpt(const json_t *result, size_t *room) {
    const json_t *shards = json_object_get(result, "shards");
    json_t *named = shards ? first_success(shards) : json_object_get(result, "outputs");
    if (shards && !named)
        return json_pack("{s[]}", "shards");
    json_t *excerpt = json_pack("{s{} ss*}", "outputs", "withheld", text_in(result, "withheld"));
    const char *name;
    json_t *unused;
    json_object_foreach(named, name, unused) {
        json_auto_t *value = output_of(result, name);
        if (!value)
            continue;
        size_t size = strlen(name) + json_string_length(value);
        if (size <= *room) {
            *room -= size;
            json_object_set(json_object_get(excerpt, "outputs"), name, value);
        } else {
            json_object_set_new(excerpt, "withheld",
                                json_string("the outputs are too large for a job's own text; "
                                            "name it in the step's params or inputs"));
        }
    }
    return excerpt;
}

size_t results_begin_items(LiveRun *workflow, json_t *step, json_t *items) {
    json_auto_t *text = value_as_text(items);
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, json_string_value(text), -1);
    json_t *result = results_of(workflow, text_in(step, "name"));
    if (g_strcmp0(text_in(result, "list"), digest) != 0) {
        result = start_anew(workflow, step);
        json_object_set_new(result, "list", json_string(digest));
        json_object_set_new(result, "shards", nulls(json_array_size(items)));
    }
    const json_t *shards = json_object_get(result, "shards");
    for (size_t i = 0; i < json_array_size(shards); i++)
        if (json_is_object(json_array_get(shards, i)))
            json_array_set_new(items, i, json_null());
    count_items(step, shards);
    return json_array_size(items) - (size_t)number_in(step, "items_succeeded");
}

void results_carry_over(LiveRun *retry, const LiveRun *run, const char *from_step) {
    json_t *results = json_deep_copy(detail_get(&run->detail, "results"));
    const json_t *steps = steps_of(retry);
    g_autoptr(GHashTable) index = steps_index(steps);
    for (size_t i = 0; results && i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const char *name = text_in(step, "name");
        bool keeps_items = json_object_get(step, "for_each") && g_strcmp0(name, from_step) != 0 &&
                           !steps_need_pending(index, step);
        if (steps_state(step) == RUN_PENDING && !keeps_items)
            json_object_del(results, name);
    }
    detail_set(&retry->detail, "results", results);
}
