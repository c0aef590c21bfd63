#include "engine/flow/steps.h"

#include "engine/state/runs.h"

static const char *const condition_names[] = {
    [STEP_ON_SUCCESS] = "success",
    [STEP_ON_FAILURE] = "failure",
    [STEP_ALWAYS] = "always",
};

static json_t *plan_step(const Step *step) {
    json_t *needs = json_array();
    for (char **need = step->needs; need && *need; need++)
        json_array_append_new(needs, json_string(*need));
    json_t *inputs = step->inputs ? json_object() : NULL;
    for (Pairs input = step->inputs; input && *input; input += 2)
        json_object_set_new(inputs, input[0], json_string(input[1]));
    return json_pack("{ss ss ss so ss ss* so* ss* so*}", "name", step->name, "job", step->job,
                     "state", "pending", "needs", needs, "when", condition_names[step->when],
                     "params", step->params, "inputs", inputs, "for_each", step->for_each,
                     "max_parallel", step->max_parallel ? json_integer(step->max_parallel) : NULL);
}

json_t *steps_plan(const Job *workflow) {
    json_t *steps = json_array();
    for (guint i = 0; i < workflow->spec->steps->len; i++)
        json_array_append_new(steps, plan_step(workflow->spec->steps->pdata[i]));
    return steps;
}

json_t *steps_find(const json_t *steps, const char *name) {
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (g_strcmp0(text_in(json_array_get(steps, i), "name"), name) == 0)
            return json_array_get(steps, i);
    return NULL;
}

static bool add_to_index(GHashTable *index, json_t *step) {
    return g_hash_table_insert(index, (char *)text_in(step, "name"), step);
}

GHashTable *steps_index(const json_t *steps) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(steps); i++)
        add_to_index(index, json_array_get(steps, i));
    return index;
}

json_t *steps_need_at(GHashTable *index, const json_t *step, size_t position) {
    const char *name = json_string_value(json_array_get(json_object_get(step, "needs"), position));
    return name ? g_hash_table_lookup(index, name) : NULL;
}

GHashTable *steps_before(GHashTable *index, const json_t *step) {
    GHashTable *before = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GQueue) unvisited = g_queue_new();
    for (; step; step = g_queue_pop_head(unvisited)) {
        json_t *need;
        for (size_t i = 0; (need = steps_need_at(index, step, i)); i++)
            if (add_to_index(before, need))
                g_queue_push_tail(unvisited, need);
    }
    return before;
}

bool steps_need_pending(GHashTable *index, const json_t *step) {
    const json_t *need;
    for (size_t i = 0; (need = steps_need_at(index, step, i)); i++)
        if (steps_state(need) == RUN_PENDING)
            return true;
    return false;
}

RunState steps_state(const json_t *step) {
    RunState state = RUN_PENDING;
    run_state_parse(text_in(step, "state"), &state, NULL);
    return state;
}

void steps_set_state(json_t *step, RunState state) {
    json_object_set_new(step, "state", json_string(run_state_name(state)));
}

void steps_reset(json_t *step) {
    static const char *const keys[] = { "firing",     "reason", "message",
                                        "skipped_by", "items",  "items_succeeded" };
    steps_set_state(step, RUN_PENDING);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_del(step, keys[i]);
}

StepCondition steps_condition(const json_t *step) {
    const char *when = text_in(step, "when");
    if (g_str_equal(when, condition_names[STEP_ALWAYS]))
        return STEP_ALWAYS;
    return g_str_equal(when, condition_names[STEP_ON_FAILURE]) ? STEP_ON_FAILURE : STEP_ON_SUCCESS;
}

/* A skipped step has a reason if it should have run: its job was paused, or a step before it
 * failed. One that was simply not called for has none. */
bool steps_has_failed(const json_t *step) {
    RunState state = steps_state(step);
    return ended_badly(state) || (state == RUN_SKIPPED && json_object_get(step, "reason"));
}

bool steps_has_passed(const json_t *step) {
    return steps_state(step) == RUN_SUCCEEDED || json_object_get(step, "skipped_by");
}

bool steps_was_passed_over(const json_t *step) {
    return steps_state(step) == RUN_SKIPPED && !json_object_get(step, "firing") &&
           !json_object_get(step, "skipped_by");
}

void steps_reconsider(const json_t *steps) {
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (steps_was_passed_over(json_array_get(steps, i)))
            steps_reset(json_array_get(steps, i));
}

/* Makes every step pending that follows a pending one. */
static void reset_followers(const json_t *steps, GHashTable *index) {
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < json_array_size(steps); i++) {
            json_t *step = json_array_get(steps, i);
            if (steps_state(step) == RUN_PENDING || !steps_need_pending(index, step))
                continue;
            steps_reset(step);
            moved = true;
        }
    }
}

void steps_skip(const json_t *steps, const char *name, const char *by, bool has_ended) {
    g_autoptr(GHashTable) index = steps_index(steps);
    json_t *skipped = g_hash_table_lookup(index, name);
    steps_set_state(skipped, RUN_SKIPPED);
    json_object_del(skipped, "reason");
    json_object_set_new(skipped, "skipped_by", json_string(by ? by : ""));
    if (has_ended) {
        for (size_t i = 0; i < json_array_size(steps); i++) {
            json_t *step = json_array_get(steps, i);
            g_autoptr(GHashTable) before =
                steps_was_passed_over(step) ? steps_before(index, step) : NULL;
            if (before && g_hash_table_contains(before, name))
                steps_reset(step);
        }
        reset_followers(steps, index);
    }
    steps_reconsider(steps);
}

json_t *workflows_steps_for_retry(const json_t *ended_steps, const char *from_step) {
    json_t *steps = json_deep_copy(ended_steps);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        if (!steps_has_passed(step) || g_strcmp0(text_in(step, "name"), from_step) == 0)
            steps_reset(step);
    }
    g_autoptr(GHashTable) index = steps_index(steps);
    reset_followers(steps, index);
    return steps;
}
