#include "engine/flow/workflows.h"

#include "engine/flow/mail_out.h"
#include "engine/retry_steps.h"
#include "engine/run/lifecycle.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/runs.h"

static const char *const condition_names[] = {
    [STEP_ON_SUCCESS] = "success",
    [STEP_ON_FAILURE] = "failure",
    [STEP_ALWAYS] = "always",
};

static json_t *steps_of(const LiveRun *run) {
    return detail_get(&run->detail, "steps");
}

/* The table borrows from the steps. */
static GHashTable *index_by_name(const json_t *steps) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        g_hash_table_insert(index, (char *)text_in(step, "name"), step);
    }
    return index;
}

static json_t *find_step(const LiveRun *run, const char *name) {
    const json_t *steps = steps_of(run);
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (g_strcmp0(text_in(json_array_get(steps, i), "name"), name) == 0)
            return json_array_get(steps, i);
    return NULL;
}

bool workflows_has_step(const LiveRun *run, const char *name) {
    return find_step(run, name) != NULL;
}

static json_t *need_at(GHashTable *index, const json_t *step, size_t position) {
    const char *name = json_string_value(json_array_get(json_object_get(step, "needs"), position));
    return name ? g_hash_table_lookup(index, name) : NULL;
}

static RunState state_of(const json_t *step) {
    RunState state = RUN_PENDING;
    run_state_parse(text_in(step, "state"), &state, NULL);
    return state;
}

static void set_state(json_t *step, RunState state) {
    json_object_set_new(step, "state", json_string(run_state_name(state)));
}

/* A skipped step has a reason if it should have run: its job was paused, or a step before it
 * failed. One that was simply not called for has none. */
static bool has_failed(const json_t *step) {
    RunState state = state_of(step);
    return ended_badly(state) || (state == RUN_SKIPPED && json_object_get(step, "reason"));
}

static void reset(json_t *step) {
    set_state(step, RUN_PENDING);
    json_object_del(step, "firing");
    json_object_del(step, "reason");
    json_object_del(step, "message");
}

static void save(Engine *engine, LiveRun *run) {
    run->detail.changed = true;
    changes_store_run(engine, run);
}

static json_t *plan(const Job *job) {
    json_t *steps = json_array();
    for (guint i = 0; i < job->spec->steps->len; i++) {
        const Step *step = job->spec->steps->pdata[i];
        json_t *needs = json_array();
        for (char **need = step->needs; need && *need; need++)
            json_array_append_new(needs, json_string(*need));
        json_array_append_new(steps,
                              json_pack("{ss ss ss so ss ss*}", "name", step->name, "job",
                                        step->job, "state", "pending", "needs", needs, "when",
                                        condition_names[step->when], "params", step->params));
    }
    return steps;
}

static void start_step(Engine *engine, const LiveRun *run, GHashTable *index, json_t *step) {
    json_t *messages = NULL;
    const json_t *need;
    for (size_t i = 0; (need = need_at(index, step, i)); i++) {
        const char *message = text_in(need, "message");
        messages = messages ? messages : json_object();
        json_object_set_new(messages, text_in(need, "name"), json_string(message ? message : ""));
    }
    if (mail_out_start_step(engine, run, step, messages)) {
        set_state(step, RUN_RUNNING);
        return;
    }
    set_state(step, RUN_FAILED);
    json_object_set_new(step, "reason", json_string(reason_name(REASON_JOB_REMOVED)));
}

/* Starts or skips a pending step, once all that it needs have ended. */
static bool decide(Engine *engine, const LiveRun *run, GHashTable *index, json_t *step) {
    bool all_succeeded = true;
    bool any_failed = false;
    const json_t *need;
    for (size_t i = 0; (need = need_at(index, step, i)); i++) {
        if (!run_state_is_final(state_of(need)))
            return false;
        all_succeeded &= state_of(need) == RUN_SUCCEEDED;
        any_failed |= has_failed(need);
    }
    const char *when = text_in(step, "when");
    bool on_failure = g_str_equal(when, condition_names[STEP_ON_FAILURE]);
    bool always = g_str_equal(when, condition_names[STEP_ALWAYS]);
    if (always || (on_failure ? any_failed : all_succeeded)) {
        start_step(engine, run, index, step);
        return true;
    }
    set_state(step, RUN_SKIPPED);
    if (any_failed)
        json_object_set_new(step, "reason", json_string(reason_name(REASON_STEP_FAILED)));
    return true;
}

static bool was_never_started(const json_t *step) {
    return state_of(step) == RUN_SKIPPED && !json_object_get(step, "firing");
}

static void end_if_done(Engine *engine, LiveRun *run) {
    const json_t *steps = steps_of(run);
    const json_t *culprit = NULL;
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        if (!run_state_is_final(state_of(step)))
            return;
        if (has_failed(step) && (!culprit || was_never_started(culprit)))
            culprit = step;
    }
    if (!culprit) {
        lifecycle_end(engine, run, RUN_SUCCEEDED, REASON_NONE, NULL);
        return;
    }
    const char *why = text_in(culprit, "message");
    why = why ? why : text_in(culprit, "reason");
    g_autofree char *message =
        g_strdup_printf("step '%s' %s%s%s%s", text_in(culprit, "name"),
                        state_of(culprit) == RUN_FAILED ? "" : "was ", text_in(culprit, "state"),
                        why ? ": " : "", why ? why : "");
    lifecycle_end(engine, run, RUN_FAILED, REASON_STEP_FAILED, message);
}

static void go_on(Engine *engine, LiveRun *run) {
    const json_t *steps = steps_of(run);
    g_autoptr(GHashTable) index = index_by_name(steps);
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < json_array_size(steps); i++) {
            json_t *step = json_array_get(steps, i);
            moved |= state_of(step) == RUN_PENDING && decide(engine, run, index, step);
        }
    }
    save(engine, run);
    end_if_done(engine, run);
}

void workflows_start(Engine *engine, LiveRun *run) {
    if (!steps_of(run))
        detail_set(&run->detail, "steps", plan(job_of(run)));
    go_on(engine, run);
}

void workflows_stop(Engine *engine, LiveRun *run) {
    const json_t *steps = steps_of(run);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        if (state_of(step) == RUN_PENDING)
            set_state(step, RUN_SKIPPED);
        if (state_of(step) != RUN_RUNNING)
            continue;
        set_state(step, RUN_KILLED);
        if (number_in(step, "firing")) /* Otherwise when its firing's id arrives. */
            mail_out_kill_step(engine, run, number_in(step, "firing"));
    }
    save(engine, run);
}

/* A late result, or a retry by hand, has turned a step's failure into something else. */
static void reconsider_skipped(const LiveRun *run) {
    const json_t *steps = steps_of(run);
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (was_never_started(json_array_get(steps, i)))
            reset(json_array_get(steps, i));
}

void workflows_apply_news(Engine *engine, LiveRun *run, const json_t *news) {
    json_t *step = find_step(run, text_in(news, "step"));
    if (!step)
        return;
    static const char *const keys[] = { "firing", "state", "reason", "message" };
    bool has_ended = json_object_get(news, "state") != NULL;
    bool had_ended = run_state_is_final(state_of(step));
    if (!has_ended && json_object_get(step, "firing"))
        return;
    if (has_ended)
        reset(step);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_object_get(news, keys[i]))
            json_object_set(step, keys[i], json_object_get(news, keys[i]));
    save(engine, run);

    if (!has_ended && had_ended)
        mail_out_kill_step(engine, run, number_in(step, "firing"));
    if (!has_ended || run->run.state != RUN_RUNNING)
        return;
    if (had_ended)
        reconsider_skipped(run);
    go_on(engine, run);
}

static bool needs_pending_step(GHashTable *index, const json_t *step) {
    const json_t *need;
    for (size_t i = 0; (need = need_at(index, step, i)); i++)
        if (state_of(need) == RUN_PENDING)
            return true;
    return false;
}

json_t *workflows_steps_for_retry(const json_t *ended_steps, const char *from_step) {
    json_t *steps = json_deep_copy(ended_steps);
    g_autoptr(GHashTable) index = index_by_name(steps);
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < json_array_size(steps); i++) {
            json_t *step = json_array_get(steps, i);
            RunState state = state_of(step);
            bool stands = state == RUN_SUCCEEDED && !needs_pending_step(index, step) &&
                          g_strcmp0(text_in(step, "name"), from_step) != 0;
            if (stands || state == RUN_PENDING)
                continue;
            reset(step);
            moved = true;
        }
    }
    return steps;
}

void workflows_carry_over(LiveRun *retry, const LiveRun *run, const char *from_step) {
    if (!steps_of(run))
        return;
    detail_set(&retry->detail, "steps", workflows_steps_for_retry(steps_of(run), from_step));
    if (run->run.state == RUN_SUCCEEDED)
        detail_set(&retry->detail, "followed", json_true());
}
