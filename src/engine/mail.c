#include "engine/mail.h"

#include "engine/detail.h"
#include "engine/firings.h"
#include "engine/jobs.h"
#include "engine/output.h"
#include "engine/runs.h"
#include "engine/workflows.h"
#include "model/job/placeholder.h"

/* Takes the reference to `letter`, and adds what every start has. */
static bool post_start(Engine *engine, const LiveRun *from, const char *job_name, json_t *letter) {
    const JobRef *target = engine->targets ? g_hash_table_lookup(engine->targets, job_name) : NULL;
    if (!target) {
        json_decref(letter);
        return false;
    }
    json_object_set_new(letter, "start", json_integer(target->id));
    json_object_set_new(letter, "revision", json_integer(engine->revision));
    json_object_set_new(letter, "due", json_integer(from->run.due_ms));
    output_mail(engine, partition_of(from), target->partition, letter);
    return true;
}

void mail_then(Engine *engine, const Firing *firing) {
    const Job *job = firing->job->job;
    if (!job || detail_get(&firing->last->detail, "followed"))
        return;
    const LiveRun *first = firing->first;
    for (char **name = job->then; name && *name; name++)
        if (!post_start(engine, first, *name,
                        json_pack("{sI}", "parent", (json_int_t)first->run.firing)))
            g_warning("job %s/%s: 'then' names %s, which does not exist", job->app, job->name,
                      *name);
}

/* Whoever triggers a workflow may have no rights on a step's app, so gives that step no text. */
static const char *params_of_step(const LiveRun *workflow, const json_t *step) {
    const Job *job = job_of(workflow);
    if (text_in(step, "params") || !job)
        return text_in(step, "params");
    const char *target = text_in(step, "job");
    bool same_app = g_str_has_prefix(target, job->app) && target[strlen(job->app)] == '/';
    return workflow->run.params && same_app ? workflow->run.params : job->params;
}

/* The job may have been renamed since the run copied its steps, which keep their own names. */
static const char *job_of_step(const Engine *engine, const Job *workflow, const json_t *step) {
    const char *name = text_in(step, "job");
    if (!workflow || !workflow->steps ||
        (engine->targets && g_hash_table_contains(engine->targets, name)))
        return name;
    for (guint i = 0; i < workflow->steps->len; i++) {
        const Step *present = workflow->steps->pdata[i];
        if (g_str_equal(present->name, text_in(step, "name")))
            return present->job;
    }
    return name;
}

bool mail_start_step(Engine *engine, const LiveRun *workflow, const json_t *step, json_t *needs) {
    if (workflow->firing->job->unreadable) {
        json_decref(needs);
        return false;
    }
    const Job *job = job_of(workflow);
    g_autofree char *params =
        placeholders_for_step(params_of_step(workflow, step), job, workflow->run.due_ms);
    json_t *letter = json_pack("{sI ss ss* so*}", "parent", (json_int_t)workflow->run.id, "step",
                               text_in(step, "name"), "params", params, "needs", needs);
    return post_start(engine, workflow, job_of_step(engine, job, step), letter);
}

void mail_kill_step(Engine *engine, const LiveRun *workflow, int64_t firing_id) {
    output_mail(engine, partition_of(workflow), run_id_partition(firing_id),
                json_pack("{sI}", "kill", (json_int_t)firing_id));
}

/* Takes the reference to `news`. */
static void tell_workflow(Engine *engine, int from_partition, const Run *step, json_t *news) {
    json_object_set_new(news, "workflow", json_integer(step->parent));
    json_object_set_new(news, "step", json_string(step->step));
    if (step->firing)
        json_object_set_new(news, "firing", json_integer(step->firing));
    output_mail(engine, from_partition, run_id_partition(step->parent), news);
}

static json_t *ending(RunState state, Reason reason, const char *message) {
    return json_pack("{ss ss* ss*}", "state", run_state_name(state), "reason",
                     reason ? reason_name(reason) : NULL, "message", message);
}

void mail_step_ended(Engine *engine, const Firing *firing) {
    const LiveRun *run = firings_telling_run(firing);
    tell_workflow(engine, partition_of(run), &run->run,
                  ending(firing->outcome, run->run.reason, run->run.message));
}

int64_t mail_subject(const json_t *letter) {
    return number_in(letter, "workflow") ? number_in(letter, "workflow")
                                         : number_in(letter, "kill");
}

static LiveJob *job_to_start(const Engine *engine, const json_t *letter) {
    LiveJob *job = jobs_find(engine, (int32_t)number_in(letter, "start"));
    return job && job->job ? job : NULL;
}

bool mail_is_early(const Engine *engine, const json_t *letter) {
    return number_in(letter, "revision") > engine->revision && !job_to_start(engine, letter);
}

static void start(Engine *engine, int partition, const json_t *letter) {
    const char *step = text_in(letter, "step");
    g_auto(Run) model = {
        .cause = step ? CAUSE_WORKFLOW : CAUSE_THEN,
        .parent = number_in(letter, "parent"),
        .due_ms = number_in(letter, "due"),
        .params = text_new(text_in(letter, "params")),
        .step = text_new(step),
    };
    LiveJob *job = job_to_start(engine, letter);
    if (!job) {
        if (step)
            tell_workflow(engine, partition, &model, ending(RUN_FAILED, REASON_JOB_REMOVED, NULL));
        return;
    }
    Reason obstacle = job_is_paused_at(job->job, engine->now_ms)
                          ? REASON_PAUSED
                          : firings_obstacle(job, model.cause);
    if (obstacle) {
        firings_skip(engine, job, &model, obstacle);
        return;
    }
    LiveRun *run = firings_open(engine, job, &model);
    detail_set(&run->detail, "needs", json_incref(json_object_get(letter, "needs")));
    if (step)
        tell_workflow(engine, partition, &run->run, json_object());
}

void mail_apply(Engine *engine, int partition, const json_t *letter, LiveRun *subject) {
    if (number_in(letter, "start"))
        start(engine, partition, letter);
    else if (subject && number_in(letter, "kill"))
        firings_stop(engine, subject->firing, REASON_REQUESTED, false);
    else if (subject)
        workflows_hear(engine, subject, letter);
}
