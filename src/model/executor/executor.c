#include "model/executor/executor.h"

#include "model/fields/field.h"

#define AT(key, kind, member) FIELD_OF(Executor, key, kind, member)

static const char *const kinds[] = { "stock", "linked", NULL };
static const char *const sources[] = { "registered", "fixed", "discovered", NULL };

static const Field fields[] = {
    { AT("app_id", FIELD_INT32, app_id) },
    { AT("name", FIELD_NAME, name), .flags = FIELD_REQUIRED },
    { AT("kind", FIELD_CHOICE, kind), .flags = FIELD_ALWAYS, .choices = kinds },
    { AT("source", FIELD_CHOICE, source), .flags = FIELD_ALWAYS, .choices = sources },
    { AT("incarnation", FIELD_NAME, incarnation) },
    { AT("position", FIELD_INT32, position) },
    { AT("labels", FIELD_PAIRS, labels) },
    { AT("capacity", FIELD_INT32, capacity) },
    { AT("weight", FIELD_REAL, weight), .fallback = 1 },
    { AT("cpu", FIELD_CORES, cpu_millis) },
    { AT("memory", FIELD_INT64, memory_bytes) },
    { AT("handlers", FIELD_LIST, handlers), .flags = FIELD_MAY_BE_EMPTY },
    { AT("runs_scripts", FIELD_SWITCH, runs_scripts) },
    { AT("draining", FIELD_SWITCH, draining), .flags = FIELD_ALWAYS },
    { AT("names_app", FIELD_SWITCH, names_app) },
    { AT("token_mark", FIELD_INT32, token_mark) },
    { 0 },
};
static const Shape shape = { .fields = fields, .size = sizeof(Executor) };

Executor *executor_new(void) {
    Executor *executor = g_atomic_rc_box_new0(Executor);
    executor->weight = 1;
    return executor;
}

Executor *executor_copy(const Executor *executor) {
    Executor *copy = g_atomic_rc_box_new(Executor);
    *copy = *executor;
    if (copy->name)
        g_ref_string_acquire(copy->name);
    if (copy->incarnation)
        g_ref_string_acquire(copy->incarnation);
    copy->labels = g_strdupv(executor->labels);
    copy->handlers = g_strdupv(executor->handlers);
    return copy;
}

Executor *executor_ref(Executor *executor) {
    return g_atomic_rc_box_acquire(executor);
}

static void executor_clear(void *executor) {
    shape_clear(&shape, executor);
}

void executor_unref(Executor *executor) {
    if (executor)
        g_atomic_rc_box_release_full(executor, executor_clear);
}

json_t *executor_to_json(const Executor *executor) {
    Executor written = *executor;
    written.runs_scripts |= executor->runs_commands;
    return shape_write(&shape, &written, &(Writing){ .view = VIEW_STORED });
}

Executor *executor_from_json(const json_t *json, GError **error) {
    g_autoptr(Executor) executor = executor_new();
    if (!shape_read(&shape, json, &(Reading){ .stored = true }, executor, error))
        return NULL;
    executor->runs_commands = executor->runs_scripts;
    return g_steal_pointer(&executor);
}
