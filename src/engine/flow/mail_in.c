#include "engine/flow/mail_in.h"

#include "engine/flow/mail_out.h"
#include "engine/flow/step_data.h"
#include "engine/flow/workflows.h"
#include "engine/run/kills.h"
#include "engine/run/lifecycle.h"
#include "engine/run/overlap.h"
#include "engine/run/turns.h"
#include "engine/state/detail.h"
#include "engine/state/firings.h"
#include "engine/state/runs.h"

int64_t mail_in_subject(const json_t *body) {
    return number_in(body, "workflow") ? number_in(body, "workflow") : number_in(body, "kill");
}

static LiveJob *job_to_start(const Engine *engine, const json_t *body) {
    LiveJob *job = jobs_find(engine, (int32_t)number_in(body, "start"));
    return job && job->job ? job : NULL;
}

bool mail_in_is_early(const Engine *engine, const json_t *body) {
    return number_in(body, "revision") > engine->revision && !job_to_start(engine, body);
}

static void open_step(Engine *engine, LiveJob *job, const Run *model, const json_t *body) {
    g_autoptr(GError) error = NULL;
    json_auto_t *detail = step_data_read(job->job, body, &error);
    if (!detail) {
        LiveRun *run = runs_add(engine, firings_new(engine, job), model);
        detail_set(&run->detail, "unmet", json_true());
        lifecycle_end(engine, run, RUN_FAILED, REASON_REFUSED, error->message);
        return;
    }
    LiveRun *run = turns_open_firing(engine, job, model);
    step_data_give(engine, run, detail, body);
    mail_out_step_opened(engine, run);
}

static void start(Engine *engine, int partition, const json_t *body) {
    const char *step = text_in(body, "step");
    g_auto(Run) model = {
        .cause = step ? CAUSE_WORKFLOW : CAUSE_THEN,
        .parent = number_in(body, "parent"),
        .due_ms = number_in(body, "due"),
        .params = text_new(text_in(body, "params")),
        .step = text_new(step),
    };
    LiveJob *job = job_to_start(engine, body);
    if (!job) {
        if (step)
            mail_out_step_has_no_job(engine, partition, &model);
        return;
    }
    Reason obstacle = job_is_paused_at(job->job, engine->now_ms)
                          ? REASON_PAUSED
                          : overlap_obstacle(job, model.cause);
    if (obstacle) {
        turns_skip_firing(engine, job, &model, obstacle);
        return;
    }
    if (step)
        open_step(engine, job, &model, body);
    else
        turns_open_firing(engine, job, &model);
}

void mail_in_apply(Engine *engine, int partition, const json_t *body, LiveRun *subject) {
    if (number_in(body, "start"))
        start(engine, partition, body);
    else if (subject && number_in(body, "kill"))
        kills_stop_firing(engine, subject->firing, REASON_REQUESTED, false);
    else if (subject)
        workflows_apply_news(engine, subject, body);
}
