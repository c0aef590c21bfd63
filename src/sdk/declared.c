#include "sdk/declared.h"

#include <string.h>

struct BelfryJob {
    BelfryExecutor *executor;
    char *name;
    json_t *fields;
    bool overwrite;
};

static void job_free(void *data) {
    BelfryJob *job = data;
    json_decref(job->fields);
    g_free(job->name);
    g_free(job);
}

GPtrArray *declared_new(void) {
    return g_ptr_array_new_with_free_func(job_free);
}

BelfryJob *belfry_executor_declare(BelfryExecutor *executor, const char *name, const char *handler,
                                   bool overwrite) {
    BelfryJob *job = g_new(BelfryJob, 1);
    *job = (BelfryJob){ executor, g_strdup(name), json_object(), overwrite };
    g_ptr_array_add(executor->declared, job);
    executor_check_name(executor, "a job's name", name);
    belfry_job_set(job, "name", name);
    belfry_job_set(job, "handler", handler);
    return job;
}

/* Takes the value. Only the first dot nests, since a property's own name may hold dots. */
static void set_field(BelfryJob *job, const char *field, json_t *value) {
    json_t *object = job->fields;
    const char *dot = field ? strchr(field, '.') : NULL;
    if (dot) {
        g_autofree char *parent = g_strndup(field, dot - field);
        if (!json_object_get(object, parent))
            json_object_set_new(object, parent, json_object());
        object = json_object_get(object, parent);
    }
    if (json_object_set_new(object, dot ? dot + 1 : field, value) != 0)
        executor_refuse(job->executor, "job '%s': '%s' cannot take this value", job->name, field);
}

void belfry_job_set(BelfryJob *job, const char *field, const char *text) {
    set_field(job, field, json_string(text));
}

void belfry_job_set_number(BelfryJob *job, const char *field, int64_t number) {
    set_field(job, field, json_integer(number));
}

void belfry_job_set_json(BelfryJob *job, const char *field, const char *json) {
    json_error_t problem;
    json_t *value = json_loads(json, JSON_DECODE_ANY, &problem);
    if (!value)
        executor_refuse(job->executor, "job '%s': '%s': %s", job->name, field, problem.text);
    set_field(job, field, value);
}

void declared_check(BelfryExecutor *executor) {
    if (executor->declared->len > LINK_MAX_BATCH)
        executor_refuse(executor, "an executor declares at most %d jobs", LINK_MAX_BATCH);
    for (unsigned i = 0; i < executor->declared->len; i++) {
        const BelfryJob *job = executor->declared->pdata[i];
        const char *handler = json_string_value(json_object_get(job->fields, "handler"));
        if (handler && !g_hash_table_contains(executor->handlers, handler))
            executor_refuse(executor, "job '%s': no handler '%s' was added", job->name, handler);
    }
}

void declaration_free(void *declaration) {
    json_decref(((Declaration *)declaration)->jobs);
    g_free(declaration);
}

/* Takes the jobs. */
static void put_first(GQueue *calls, bool overwrite, json_t *jobs) {
    if (json_array_size(jobs) > 0)
        g_queue_push_head(calls, g_memdup2(&(Declaration){ overwrite, jobs }, sizeof(Declaration)));
    else
        json_decref(jobs);
}

GQueue declared_calls(const BelfryExecutor *executor) {
    json_t *kept = json_array(), *overwritten = json_array();
    for (unsigned i = 0; i < executor->declared->len; i++) {
        const BelfryJob *job = executor->declared->pdata[i];
        json_array_append(job->overwrite ? overwritten : kept, job->fields);
    }
    GQueue calls = G_QUEUE_INIT;
    put_first(&calls, false, kept);
    put_first(&calls, true, overwritten);
    return calls;
}

bool declared_halve_first(GQueue *calls) {
    const Declaration *whole = g_queue_peek_head(calls);
    size_t middle = json_array_size(whole->jobs) / 2;
    if (middle == 0)
        return false;
    json_t *half = json_array();
    for (size_t i = 0; i < middle; i++) {
        json_array_append(half, json_array_get(whole->jobs, 0));
        json_array_remove(whole->jobs, 0);
    }
    put_first(calls, whole->overwrite, half);
    return true;
}
