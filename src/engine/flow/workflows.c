#include "engine/flow/workflows.h"

#include "engine/flow/mail_out.h"
#include "engine/flow/results.h"
#include "engine/flow/step_data.h"
#include "engine/flow/steps.h"
#include "engine/run/lifecycle.h"
#include "engine/state/changes.h"
#include "engine/state/runs.h"
#include "model/job/placeholder.h"

static void save(Engine *engine, LiveRun *run) {
    run->detail.changed = true;
    changes_store_run(engine, run);
}

static void end_step(json_t *step, RunState state, const char *key, const char *why) {
    steps_set_state(step, state);
    json_object_set_new(step, key, json_string(why));
}

static void start_step(Engine *engine, LiveRun *run, GHashTable *index, json_t *step) {
    g_autoptr(GError) error = NULL;
    json_auto_t *body = step_data_write(run, index, step, &error);
    json_t *items = json_object_get(body, "items");
    if (!body)
        end_step(step, RUN_FAILED, "message", error->message);
    else if (items && results_begin_items(run, step, items) == 0)
        steps_set_state(step, RUN_SUCCEEDED);
    else if (mail_out_start_step(engine, run, step, body))
        steps_set_state(step, RUN_RUNNING);
    else
        end_step(step, RUN_FAILED, "reason", reason_name(REASON_JOB_REMOVED));
}

/* Starts or skips a pending step, once all that it needs have ended. */
static bool decide(Engine *engine, LiveRun *run, GHashTable *index, json_t *step) {
    bool all_passed = true;
    bool any_failed = false;
    const json_t *need;
    for (size_t i = 0; (need = steps_need_at(index, step, i)); i++) {
        if (!run_state_is_final(steps_state(need)))
            return false;
        all_passed &= steps_has_passed(need);
        any_failed |= steps_has_failed(need);
    }
    StepCondition when = steps_condition(step);
    if (when == STEP_ALWAYS || (when == STEP_ON_FAILURE ? any_failed : all_passed)) {
        start_step(engine, run, index, step);
        return true;
    }
    steps_set_state(step, RUN_SKIPPED);
    if (any_failed)
        json_object_set_new(step, "reason", json_string(reason_name(REASON_STEP_FAILED)));
    return true;
}

static void end_if_done(Engine *engine, LiveRun *run) {
    const json_t *steps = steps_of(run);
    const json_t *culprit = NULL;
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        if (!run_state_is_final(steps_state(step)))
            return;
        if (steps_has_failed(step) && (!culprit || steps_was_passed_over(culprit)))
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
                        steps_state(culprit) == RUN_FAILED ? "" : "was ", text_in(culprit, "state"),
                        why ? ": " : "", why ? why : "");
    lifecycle_end(engine, run, RUN_FAILED, REASON_STEP_FAILED, message);
}

static void go_on(Engine *engine, LiveRun *run) {
    const json_t *steps = steps_of(run);
    g_autoptr(GHashTable) index = steps_index(steps);
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < json_array_size(steps); i++) {
            json_t *step = json_array_get(steps, i);
            moved |= steps_state(step) == RUN_PENDING && decide(engine, run, index, step);
        }
    }
    save(engine, run);
    end_if_done(engine, run);
}

/* Defaults are filled in once, so that each step and each attempt sees the same inputs. */
static void settle_inputs(LiveRun *run) {
    if (!job_of(run)->spec->inputs)
        return;
    g_auto(Run) snapshot = runs_snapshot(run);
    detail_set(&run->detail, "inputs", placeholders_expand_inputs(job_of(run), &snapshot));
    detail_set(&run->detail, "step_inputs", NULL);
}

void workflows_start(Engine *engine, LiveRun *run) {
    if (!steps_of(run)) {
        settle_inputs(run);
        step_data_note_readers(run);
        detail_set(&run->detail, "steps", steps_plan(job_of(run)));
    }
    go_on(engine, run);
}

void workflows_stop(Engine *engine, LiveRun *run) {
    const json_t *steps = steps_of(run);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        if (steps_state(step) == RUN_PENDING)
            steps_set_state(step, RUN_SKIPPED);
        if (steps_state(step) != RUN_RUNNING)
            continue;
        steps_set_state(step, RUN_KILLED);
        if (number_in(step, "firing")) /* Otherwise when its firing's id arrives. */
            mail_out_kill_step(engine, run, number_in(step, "firing"));
    }
    save(engine, run);
}

void workflows_apply_news(Engine *engine, LiveRun *run, const json_t *news) {
    json_t *step = steps_find(steps_of(run), text_in(news, "step"));
    if (!step)
        return;
    static const char *const keys[] = { "firing", "state", "reason", "message" };
    bool has_ended = json_object_get(news, "state") != NULL;
    bool had_ended = run_state_is_final(steps_state(step));
    if (!has_ended && json_object_get(step, "firing"))
        return;
    if (json_object_get(step, "skipped_by") && (!has_ended || steps_state(news) != RUN_SUCCEEDED))
        return;
    if (has_ended) {
        steps_reset(step);
        results_take(run, step, news);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_object_get(news, keys[i]))
            json_object_set(step, keys[i], json_object_get(news, keys[i]));
    save(engine, run);

    if (!has_ended && had_ended)
        mail_out_kill_step(engine, run, number_in(step, "firing"));
    if (!has_ended || run->run.state != RUN_RUNNING)
        return;
    if (had_ended) /* By a late result, or a retry by hand. */
        steps_reconsider(steps_of(run));
    go_on(engine, run);
}

void workflows_skip(Engine *engine, LiveRun *run, const char *step, const char *by) {
    steps_skip(steps_of(run), step, by, false);
    save(engine, run);
    if (run->run.state == RUN_RUNNING)
        go_on(engine, run);
}

void workflows_carry_over(LiveRun *retry, const LiveRun *run, const char *from_step) {
    if (!steps_of(run))
        return;
    detail_set(&retry->detail, "steps", workflows_steps_for_retry(steps_of(run), from_step));
    results_carry_over(retry, run, from_step);
    if (run->run.state == RUN_SUCCEEDED)
        detail_set(&retry->detail, "followed", json_true());
}

void workflows_carry_past(LiveRun *retry, const LiveRun *run, const char *skipped_step) {
    detail_set(&retry->detail, "steps", json_deep_copy(steps_of(run)));
    steps_skip(steps_of(retry), skipped_step, retry->run.by, true);
    results_carry_over(retry, run, NULL);
}
