#include "sdk/handlers.h"

#include "sdk/run.h"

typedef struct {
    BelfryHandler call; /* NULL for a dataflow. */
    void *data;
    bool is_type;
    char **required;
    BelfryFlow flow;
    BelfryFetch fetch;
    BelfryProcess process;
} Handler;

typedef struct {
    BelfryHandler before;
    BelfryAfter after;
    void *data;
} Hooks;

static void handler_free(void *data) {
    Handler *handler = data;
    g_strfreev(handler->required);
    g_free(handler);
}

GHashTable *handlers_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, handler_free);
}

GArray *hooks_new(void) {
    return g_array_new(false, false, sizeof(Hooks));
}

static void add(BelfryExecutor *executor, const char *name, Handler handler) {
    if (!executor_check_name(executor, "a handler's name", name))
        return;
    if (!handler.call && !(handler.fetch && handler.process))
        executor_refuse(executor, "handler '%s' lacks a function", name);
    if (g_hash_table_size(executor->handlers) >= LINK_MAX_BATCH)
        executor_refuse(executor, "an executor has at most %d handlers", LINK_MAX_BATCH);
    handler.required = g_strdupv(handler.required);
    if (!g_hash_table_insert(executor->handlers, g_strdup(name),
                             g_memdup2(&handler, sizeof handler)))
        executor_refuse(executor, "handler '%s' is added twice", name);
}

void belfry_executor_add_handler(BelfryExecutor *executor, const char *name, BelfryHandler handler,
                                 void *data) {
    add(executor, name, (Handler){ .call = handler, .data = data });
}

void belfry_executor_add_type(BelfryExecutor *executor, const char *name,
                              const char *const *required, BelfryHandler handler, void *data) {
    add(executor, name,
        (Handler){ .call = handler, .data = data, .is_type = true, .required = (char **)required });
}

void belfry_executor_add_dataflow(BelfryExecutor *executor, const char *name, BelfryFlow flow,
                                  BelfryFetch fetch, BelfryProcess process, void *data) {
    add(executor, name,
        (Handler){ .flow = flow, .fetch = fetch, .process = process, .data = data });
}

void belfry_executor_add_hooks(BelfryExecutor *executor, BelfryHandler before, BelfryAfter after,
                               void *data) {
    Hooks hooks = { before, after, data };
    g_array_append_val(executor->hooks, hooks);
}

static int compare_names(const void *a, const void *b) {
    return g_strcmp0(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *handlers_names(const BelfryExecutor *executor, bool only_types) {
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter iterator;
    void *name, *handler;
    g_hash_table_iter_init(&iterator, executor->handlers);
    while (g_hash_table_iter_next(&iterator, &name, &handler))
        if (!only_types || ((Handler *)handler)->is_type)
            g_ptr_array_add(names, name);
    g_ptr_array_sort(names, compare_names);
    return names;
}

static const char *handler_name(const json_t *task) {
    return json_string_value(json_object_get(task, "handler"));
}

char *handlers_explain_inability(const BelfryExecutor *executor, const json_t *task) {
    const char *name = handler_name(task);
    if (name ? g_hash_table_contains(executor->handlers, name) : executor->processes != NULL)
        return NULL;
    if (name)
        return g_strdup_printf("executor '%s' has no handler '%s'", executor->name, name);
    return g_strdup_printf("executor '%s' runs no scripts or commands", executor->name);
}

static int call_dataflow(const Handler *handler, BelfryRun *run) {
    int64_t items = 0;
    const char *ending = "";
    do {
        void *batch = NULL;
        int count = handler->fetch(run, &batch, handler->data);
        if (count <= 0) {
            if (count < 0)
                return count;
            break;
        }
        int status = handler->process(run, batch, count, handler->data);
        if (status != 0)
            return status;
        items += count;
        if (handler->flow == BELFRY_STREAMING && belfry_run_reshard_wanted(run))
            ending = "; stopped for resharding";
    } while (handler->flow == BELFRY_STREAMING && !*ending && !belfry_run_cancelled(run));
    if (!run->message)
        belfry_run_set_message(run, "items processed: %" G_GINT64_FORMAT "%s", items, ending);
    return 0;
}

static int call_handler(const BelfryExecutor *executor, BelfryRun *run) {
    const char *name = handler_name(run->offer.task);
    if (!name)
        return executor->processes(run, executor->processes_data);
    const Handler *handler = g_hash_table_lookup(executor->handlers, name);
    for (char **property = handler->required; property && *property; property++)
        if (!belfry_run_property(run, *property))
            return belfry_run_fail(run, "a job of type '%s' needs the property '%s'", name,
                                   *property);
    return handler->call ? handler->call(run, handler->data) : call_dataflow(handler, run);
}

void handlers_perform(const BelfryExecutor *executor, BelfryRun *run) {
    g_autofree char *inability = handlers_explain_inability(executor, run->offer.task);
    if (belfry_run_cancelled(run) || inability) {
        run_conclude(run, inability ? belfry_run_fail(run, "%s", inability) : 1);
        return;
    }
    run->started_ms = wall_ms();
    int status = 0;
    unsigned entered = 0;
    for (; entered < executor->hooks->len; entered++) {
        const Hooks *hooks = &g_array_index(executor->hooks, Hooks, entered);
        status = hooks->before ? hooks->before(run, hooks->data) : 0;
        if (status != 0)
            break;
    }
    run_conclude(run, status != 0 ? status : call_handler(executor, run));
    while (entered > 0) {
        const Hooks *hooks = &g_array_index(executor->hooks, Hooks, --entered);
        if (hooks->after)
            hooks->after(run, link_state_name(run->state), hooks->data);
    }
    run_end_output(run);
}
