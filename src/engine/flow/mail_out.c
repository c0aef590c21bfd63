#include "engine/flow/mail_out.h"

#include "engine/flow/results.h"
#include "engine/state/changes.h"
#include "engine/state/detail.h"
#include "engine/state/firings.h"

/* Takes the reference to `body`, and adds what every start has. False if there is no such job. */
static bool post_start(Engine *engine, const LiveRun *from, const char *job_name, json_t *body) {
    const JobRef *target = engine->targets ? g_hash_table_lookup(engine->targets, job_name) : NULL;
    if (!target) {
        json_decref(body);
        return false;
    }
    json_object_set_new(body, "start", json_integer(target->id));
    json_object_set_new(body, "revision", json_integer(engine->revision));
    json_object_set_new(body, "due", json_integer(from->run.due_ms));
    changes_add_mail(engine, partition_of(from), target->partition, body);
    return true;
}

void mail_out_then(Engine *engine, const Firing *firing) {
    const Job *job = firing->job->job;
    if (!job || detail_get(&firing->last->detail, "followed"))
        return;
    const LiveRun *first = firing->first;
    for (char **name = job->spec->then; name && *name; name++)
        if (!post_start(engine, first, *name,
                        json_pack("{sI}", "parent", (json_int_t)first->run.firing)))
            g_warning("job %s/%s: 'then' names %s, which does not exist", job->app, job->name,
                      *name);
}

/* The job may have been renamed since the run copied its steps, which keep their own names. */
static const char *target_of_step(const Engine *engine, const Job *workflow, const json_t *step) {
    const char *name = text_in(step, "job");
    if (!workflow || !workflow->spec->steps ||
        (engine->targets && g_hash_table_contains(engine->targets, name)))
        return name;
    for (guint i = 0; i < workflow->spec->steps->len; i++) {
        const Step *present = workflow->spec->steps->pdata[i];
        if (g_str_equal(present->name, text_in(step, "name")))
            return present->job;
    }
    return name;
}

bool mail_out_start_step(Engine *engine, const LiveRun *workflow, const json_t *step,
                         json_t *body) {
    if (workflow->firing->job->activity->unreadable)
        return false;
    json_object_set_new(body, "parent", json_integer(workflow->run.id));
    json_object_set(body, "step", json_object_get(step, "name"));
    return post_start(engine, workflow, target_of_step(engine, job_of(workflow), step),
                      json_incref(body));
}

void mail_out_kill_step(Engine *engine, const LiveRun *workflow, int64_t firing_id) {
    changes_add_mail(engine, partition_of(workflow), run_id_partition(firing_id),
                     json_pack("{sI}", "kill", (json_int_t)firing_id));
}

/* Takes the reference to `news`. */
static void tell_workflow(Engine *engine, int from_partition, const Run *step, json_t *news) {
    json_object_set_new(news, "workflow", json_integer(step->parent));
    json_object_set_new(news, "step", json_string(step->step));
    if (step->firing)
        json_object_set_new(news, "firing", json_integer(step->firing));
    changes_add_mail(engine, from_partition, run_id_partition(step->parent), news);
}

static json_t *ending(RunState state, Reason reason, const char *message) {
    return json_pack("{ss ss* ss*}", "state", run_state_name(state), "reason",
                     reason ? reason_name(reason) : NULL, "message", message);
}

void mail_out_step_opened(Engine *engine, const LiveRun *run) {
    tell_workflow(engine, partition_of(run), &run->run, json_object());
}

void mail_out_step_has_no_job(Engine *engine, int partition, const Run *step) {
    tell_workflow(engine, partition, step, ending(RUN_FAILED, REASON_JOB_REMOVED, NULL));
}

void mail_out_step_ended(Engine *engine, const Firing *firing) {
    const LiveRun *run = firings_telling_run(firing);
    json_t *news = ending(firing->outcome, run->run.reason, run->run.message);
    results_report(firing, news);
    tell_workflow(engine, partition_of(run), &run->run, news);
}
