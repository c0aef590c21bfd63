#include "engine/flow/step_data.h"

#include "engine/flow/results.h"
#include "engine/flow/steps.h"
#include "engine/run/lifecycle.h"
#include "engine/state/runs.h"
#include "model/job/placeholder.h"
#include "model/run/values.h"
#include "json/json_text.h"

enum {
    ITEMS_MAX = 10000,
    PASSED_BYTES_MAX = 1 << 20, /* As JSON. A value counts each time that it is named. */
    /* A workflow does not know which outputs the texts of a step's job name, so it sends all that
     * fit into this. */
    EXCERPTS_BYTES_MAX = 64 << 10,
    SHARDS_DATA_BYTES_MAX = 64 << 20, /* Each shard's run stores all that the step is handed. */
};

/* Gathers the values that some texts name. */
typedef struct {
    const json_t *inputs;  /* The workflow's; may be NULL. */
    const json_t *results; /* Of each step that may be read; may be NULL. */
    json_t *passed;
    size_t size;
} Passing;

static bool pass_name(Passing *passing, const char *name, GError **error) {
    const char *output = NULL;
    g_autofree char *step = placeholder_output_step(name, &output);
    const json_t *result = step ? json_object_get(passing->results, step) : NULL;
    json_t *value = NULL;
    if (result)
        value = results_read(result, step, output, error);
    else if (g_str_has_prefix(name, INPUTS_PREFIX))
        value = json_incref(json_object_get(passing->inputs, name + strlen(INPUTS_PREFIX)));
    if (!value)
        return !result;
    passing->size += json_dumpb(value, NULL, 0, JSON_ENCODE_ANY);
    json_object_set_new(passing->passed, name, value);
    return passing->size <= PASSED_BYTES_MAX ||
           error_set(error, BELFRY_ERROR_LIMIT, "with {{%s}}, the step is given more than 1 MiB",
                     name);
}

static bool pass_text(Passing *passing, const char *text, GError **error) {
    while (text) {
        g_autofree char *name = placeholder_find(&text);
        if (!name)
            break;
        if (!pass_name(passing, name, error))
            return false;
    }
    return true;
}

/* Takes `taken`, an array of borrowed texts. */
static bool pass_texts(Passing *passing, GPtrArray *taken, GError **error) {
    g_autoptr(GPtrArray) texts = taken;
    for (guint i = 0; i < texts->len; i++)
        if (!pass_text(passing, texts->pdata[i], error))
            return false;
    return true;
}

/* Takes the reference to `value`, which may be NULL. */
static void put_unless_empty(json_t *object, const char *key, json_t *value) {
    if (json_is_object(value) && json_object_size(value) == 0)
        json_decref(value);
    else if (value)
        json_object_set_new(object, key, value);
}

static void copy_from_detail(json_t *data, const LiveRun *workflow, const char *key) {
    put_unless_empty(data, key, json_incref(detail_get(&workflow->detail, key)));
}

static json_t *messages_of_needs(GHashTable *index, const json_t *step) {
    json_t *messages = json_object();
    const json_t *need;
    for (size_t i = 0; (need = steps_need_at(index, step, i)); i++) {
        const char *message = text_in(need, "message");
        json_object_set_new(messages, text_in(need, "name"), json_string(message ? message : ""));
    }
    return messages;
}

/* In the order of the steps. One that left nothing has an empty result. */
static json_t *results_before(const LiveRun *workflow, GHashTable *index, const json_t *step) {
    g_autoptr(GHashTable) before = steps_before(index, step);
    json_t *results = json_object();
    const json_t *steps = steps_of(workflow);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const char *name = text_in(json_array_get(steps, i), "name");
        json_t *result = results_of(workflow, name);
        if (g_hash_table_contains(before, name))
            json_object_set_new(results, name, result ? json_incref(result) : json_object());
    }
    return results;
}

static json_t *excerpts_of(json_t *results) {
    json_t *excerpts = json_object();
    size_t room = EXCERPTS_BYTES_MAX;
    const char *name;
    json_t *result;
    json_object_foreach(results, name, result)
        json_object_set_new(excerpts, name, results_excerpt(result, &room));
    return excerpts;
}

static bool is_of_same_app(const Job *workflow, const json_t *step) {
    return workflow && job_name_is_of_app(text_in(step, "job"), workflow->app);
}

/* What a placeholder means in the params that a workflow was given as a step, or NULL if that is
 * for the run that gets them to say. */
static json_t *outer_value(const LiveRun *workflow, const char *name) {
    const Detail *detail = &workflow->detail;
    json_t *value = json_object_get(detail_get(detail, "outer"), name);
    if (!value)
        value = json_object_get(detail_get(detail, "passed"), name);
    if (!value && g_str_has_prefix(name, NEEDS_PREFIX))
        value = json_object_get(detail_get(detail, "needs"), name + strlen(NEEDS_PREFIX));
    if (value || !detail_get(detail, "item"))
        return json_incref(value);
    if (g_str_equal(name, "shard"))
        return json_sprintf("%d", workflow->run.shard);
    if (g_str_equal(name, "shard_count"))
        return json_sprintf("%d", workflow->run.shard_count);
    return g_str_equal(name, "shard_param") ? json_incref(detail_get(detail, "item")) : NULL;
}

static json_t *outer_values(const LiveRun *workflow) {
    json_t *values = json_object();
    for (const char *text = workflow->run.params;;) {
        g_autofree char *name = placeholder_find(&text);
        if (!name)
            return values;
        put_unless_empty(values, name, outer_value(workflow, name));
    }
}

/* Whoever triggers a workflow may have no rights in a step's app, so such a step does not get the
 * trigger's params. */
static bool write_params(const LiveRun *workflow, const json_t *step, Passing *passing,
                         json_t *body, GError **error) {
    const Job *job = job_of(workflow);
    json_t *data = json_object_get(body, "data");
    const char *params = text_in(step, "params");
    bool same_app = is_of_same_app(job, step);
    if (!params && workflow->run.params && same_app) {
        params = workflow->run.params;
        copy_from_detail(data, workflow, "verbatim");
        copy_from_detail(data, workflow, "secrets");
    } else if (job) {
        params = params ? params : job->params;
        if (params && same_app && job->spec->names_values)
            json_object_set_new(data, "secrets", json_true());
    }
    if (!params)
        return true;
    bool verbatim = json_object_get(data, "verbatim");
    g_autofree char *text =
        placeholders_for_step(params, verbatim ? NULL : job, workflow->run.due_ms);
    json_object_set_new(body, "params", json_string(text));
    if (params != workflow->run.params || !workflow->run.step)
        return verbatim || pass_text(passing, params, error);
    put_unless_empty(data, "outer", outer_values(workflow));
    return true;
}

static bool write_inputs(const LiveRun *workflow, const json_t *step, Passing *passing,
                         json_t *data, GError **error) {
    json_auto_t *inputs = json_object();
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(step, "inputs"), name, value) {
        g_autofree char *text =
            placeholders_for_step(json_string_value(value), job_of(workflow), workflow->run.due_ms);
        json_object_set_new(inputs, name, json_string(text));
        if (!pass_text(passing, text, error))
            return false;
    }
    put_unless_empty(data, "step_inputs", json_incref(inputs));
    return true;
}

static bool write_items(const json_t *step, const json_t *results, json_t *body, GError **error) {
    const char *source = text_in(step, "for_each");
    if (!source)
        return true;
    const char *dot = strrchr(source, '.');
    g_autofree char *from = g_strndup(source, dot - source);
    json_auto_t *text = results_read(json_object_get(results, from), from, dot + 1, error);
    if (!text)
        return false;
    g_autoptr(GError) fault = NULL;
    json_auto_t *items = json_text_parse(json_string_value(text), json_string_length(text), &fault);
    const char *kind = json_is_object(items) ? "it is an object" : "it is a single value";
    if (!json_is_array(items))
        return error_set(error, BELFRY_ERROR_INVALID, "for_each: %s is not a JSON array: %s",
                         source, items ? kind : fault->message);
    if (json_array_size(items) > ITEMS_MAX)
        return error_set(error, BELFRY_ERROR_LIMIT, "for_each: %s has %zu items; the most is %d",
                         source, json_array_size(items), ITEMS_MAX);
    for (size_t i = 0; i < json_array_size(items); i++)
        json_array_set_new(items, i, value_as_text(json_array_get(items, i)));
    json_object_set(body, "items", items);
    put_unless_empty(json_object_get(body, "data"), "max_parallel",
                     json_incref(json_object_get(step, "max_parallel")));
    return true;
}

/* The step as the workflow has it now, if it defines its job. */
static const Step *own_work_of(const Job *workflow, const json_t *step) {
    for (guint i = 0; workflow && workflow->spec->steps && i < workflow->spec->steps->len; i++) {
        const Step *present = workflow->spec->steps->pdata[i];
        if (step_has_work(present) && g_str_equal(present->job, text_in(step, "job")))
            return present;
    }
    return NULL;
}

static void add_steps_named(json_t *steps, const char *text) {
    for (char *name; (name = placeholder_find(&text)); g_free(name)) {
        const char *output = NULL;
        g_autofree char *step = placeholder_output_step(name, &output);
        if (step)
            json_object_set_new(steps, step, json_true());
    }
}

void step_data_note_readers(LiveRun *workflow) {
    const JobSpec *spec = job_of(workflow)->spec;
    json_auto_t *read = json_object();
    for (guint i = 0; i < spec->steps->len; i++) {
        const Step *step = spec->steps->pdata[i];
        if (step->for_each)
            json_object_setn_new(read, step->for_each,
                                 (size_t)(strrchr(step->for_each, '.') - step->for_each),
                                 json_true());
        JobSpec own = { .inputs = step->inputs, .http = step->http, .env = step->env };
        Job reader = { .params = spec->names_values ? step->params : NULL, .spec = &own };
        g_autoptr(GPtrArray) texts = placeholder_texts_of(&reader);
        for (guint j = 0; j < texts->len; j++)
            add_steps_named(read, texts->pdata[j]);
    }
    if (json_object_size(read) > 0)
        detail_set(&workflow->detail, "read", json_incref(read));
}

json_t *step_data_write(const LiveRun *workflow, GHashTable *index, const json_t *step,
                        GError **error) {
    const Job *job = job_of(workflow);
    json_auto_t *results = results_before(workflow, index, step);
    json_auto_t *passed = json_object();
    json_auto_t *body = json_pack("{s{}}", "data");
    json_t *data = json_object_get(body, "data");
    Passing passing = {
        .inputs = detail_get(&workflow->detail, "inputs"),
        .results = !job || job->spec->names_values ? results : NULL,
        .passed = passed,
    };
    if (!write_params(workflow, step, &passing, body, error) ||
        !write_inputs(workflow, step, &passing, data, error) ||
        !write_items(step, results, body, error))
        return NULL;

    const Step *own = own_work_of(job, step);
    passing = (Passing){ .results = results, .passed = passed, .size = passing.size };
    if (own) {
        JobSpec texts = { .http = own->http, .env = own->env };
        if (!pass_texts(&passing, placeholder_texts_of(&(Job){ .spec = &texts }), error))
            return NULL;
        copy_from_detail(data, workflow, "inputs");
    } else {
        put_unless_empty(body, "results", excerpts_of(results));
    }
    if (is_of_same_app(job, step) && !json_object_get(body, "items"))
        copy_from_detail(data, workflow, "body");
    if (json_object_get(detail_get(&workflow->detail, "read"), text_in(step, "name")))
        json_object_set_new(data, "is_read", json_true());
    put_unless_empty(data, "passed", json_incref(passed));
    /* Not in "data", since the first release looks for it here. */
    put_unless_empty(body, "needs", messages_of_needs(index, step));
    return json_incref(body);
}

static bool check_step_inputs(const Job *job, const json_t *detail, GError **error) {
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(detail, "step_inputs"), name, value)
        if (!job_check_input_name(job, name, error))
            return false;
    return true;
}

/* A sharded step that is passed no values is not held to this, since it never was. */
static bool check_size_of_shards(const Job *job, const json_t *detail, const json_t *body,
                                 GError **error) {
    size_t count = json_array_size(json_object_get(body, "items"));
    bool has_values = json_object_get(detail, "passed") || json_object_get(detail, "outer");
    if (!count && job->spec->shards && has_values)
        count = (size_t)job->spec->shards->count;
    if (!count)
        return true;
    size_t size = json_dumpb(detail, NULL, 0, JSON_COMPACT) +
                  json_string_length(json_object_get(body, "params"));
    return count * size <= SHARDS_DATA_BYTES_MAX ||
           error_set(
               error, BELFRY_ERROR_LIMIT,
               "each of %zu shards would be given %zu bytes, which is more than 64 MiB in all",
               count, size);
}

/* The job's texts, less those that the step replaces. */
static GPtrArray *texts_in_use(const Job *job, const json_t *detail, const json_t *body) {
    GPtrArray *texts = placeholder_texts_of(job);
    if (json_object_get(body, "params"))
        g_ptr_array_remove(texts, job->params);
    for (Pairs input = job->spec->inputs; input && *input; input += 2)
        if (text_in(json_object_get(detail, "step_inputs"), input[0]) ||
            text_in(json_object_get(detail, "inputs"), input[0]))
            g_ptr_array_remove(texts, input[1]);
    return texts;
}

json_t *step_data_read(const Job *job, const json_t *body, GError **error) {
    json_auto_t *detail = json_object();
    json_object_update(detail, json_object_get(body, "data"));
    put_unless_empty(detail, "needs", json_incref(json_object_get(body, "needs")));
    json_auto_t *passed = json_object();
    json_object_update(passed, json_object_get(detail, "passed"));
    Passing passing = { .results = json_object_get(body, "results"), .passed = passed };
    if (job->spec->names_values && !pass_texts(&passing, texts_in_use(job, detail, body), error))
        return NULL;
    put_unless_empty(detail, "passed", json_incref(passed));
    return check_step_inputs(job, detail, error) && check_size_of_shards(job, detail, body, error)
               ? json_incref(detail)
               : NULL;
}

void step_data_give(Engine *engine, LiveRun *first, json_t *detail, const json_t *body) {
    const char *key;
    json_t *value;
    json_object_foreach(detail, key, value)
        detail_set(&first->detail, key, json_incref(value));

    const json_t *items = json_object_get(body, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        if (json_is_null(item))
            continue;
        LiveRun *run = first->firing->spread ? runs_add_like(engine, first) : first;
        first->firing->spread = true;
        run->run.shard = (int32_t)i;
        run->run.shard_count = (int32_t)json_array_size(items);
        detail_set(&run->detail, "item", json_incref(item));
        if (run != first)
            (first->phase == PHASE_QUEUED ? lifecycle_queue : lifecycle_place)(engine, run);
    }
}
