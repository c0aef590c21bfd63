#include "dispatch/stock/call.h"

#include "model/app/mask.h"
#include "model/executor/discovered.h"
#include "model/job/placeholder.h"
#include "protocol/xxl_executor.h"

/* The node enforces a job's timeout. The executor's own is a backstop for when no node is there,
 * and must come later: Go reports a run that it timed out as a success. */
enum {
    TIMEOUT_BACKSTOP_S = 30
};

static void write_start(GString *body, const Job *job, const Run *run, Pairs secrets) {
    g_autofree char *params = placeholders_expand_params(job, run, secrets);
    int64_t timeout_s =
        job->spec->timeout_ms ? job->spec->timeout_ms / 1000 + TIMEOUT_BACKSTOP_S : 0;
    XxlRun request = {
        .job_id = job->id,
        .run_id = run->id,
        .handler = job->spec->handler,
        .params = params,
        .block = XXL_BLOCK_SERIAL, /* The node holds the queue, and so decides on overlap. */
        .timeout_seconds = (int32_t)MIN(timeout_s, INT32_MAX),
        .sent_ms = run->started_ms,
        .shard = run->shard,
        .shard_count = MAX(run->shard_count, 1),
    };
    if (job->spec->script) {
        request.glue_type = xxl_glue_type(language_name(job->spec->script->language));
        request.source = job->spec->script->source;
        request.source_version = job->spec->script->changed_ms;
    }
    xxl_run_write(body, &request);
}

const char *stock_call_write(GString *body, const Effect *effect, bool as_trigger) {
    if (effect->kind == EFFECT_START) {
        write_start(body, effect->job, &effect->run, effect_secrets(effect)->values);
        return as_trigger ? "trigger" : "run";
    }
    if (effect->kind == EFFECT_BEAT) {
        g_string_append(body, XXL_BEAT_BODY);
        return "beat";
    }
    xxl_job_id_write(body, effect->run.job_id);
    return effect->kind == EFFECT_KILL ? "kill" : "idleBeat";
}

static EventKind unanswered(const Effect *effect, EventKind of_a_start) {
    if (effect->kind == EFFECT_START)
        return of_a_start;
    return effect->kind == EFFECT_KILL ? EVENT_KILL_UNANSWERED : EVENT_SILENT;
}

EventKind stock_call_withheld(const Effect *effect) {
    return unanswered(effect, EVENT_WITHHELD);
}

static EventKind answered(const Effect *effect, const XxlReply *reply) {
    static const EventKind of_idleness[] = {
        [XXL_IDLE] = EVENT_IDLE,
        [XXL_BUSY] = EVENT_BUSY,
        [XXL_IDLE_UNKNOWN] = EVENT_SILENT,
    };
    bool succeeded = reply->code == XXL_CODE_SUCCESS;
    if (effect->kind == EFFECT_START)
        return succeeded ? EVENT_ACCEPTED : EVENT_REFUSED;
    if (effect->kind == EFFECT_BEAT)
        return succeeded ? EVENT_IDLE : EVENT_SILENT;
    /* Go answers a kill with a failure when the job is idle, so any answer counts. */
    return effect->kind == EFFECT_KILL ? EVENT_KILL_ANSWERED
                                       : of_idleness[xxl_reply_idleness(reply)];
}

char *stock_call_explain(const Effect *effect, const HttpReply *reply) {
    g_autofree char *cause = http_reply_describe(reply);
    const char *doubt =
        effect->executor ? discovered_https_doubt(effect->app, effect->executor) : NULL;
    return g_strjoin("; ", cause, doubt, NULL);
}

StockAnswer stock_call_read(const Effect *effect, const HttpReply *reply) {
    if (reply->outcome != HTTP_ANSWERED) {
        EventKind kind = reply->outcome == HTTP_NOT_SENT ? EVENT_UNREACHABLE : EVENT_IN_DOUBT;
        return (StockAnswer){ .kind = unanswered(effect, kind),
                              .message = stock_call_explain(effect, reply) };
    }
    if (effect->job &&
        effect->job->spec->http) /* A plain web server is alive if it answers at all. */
        return (StockAnswer){ .kind = EVENT_IDLE, .was_answered = true };
    char *const *forms = effect_secrets(effect)->forms;
    g_auto(XxlReply) envelope = { 0 };
    g_autoptr(GError) error = NULL;
    if (!xxl_reply_read(reply->status, reply->body, reply->body_size, &envelope, &error))
        return (StockAnswer){ .kind = unanswered(effect, EVENT_IN_DOUBT),
                              .was_answered = true,
                              .message = mask_text(forms, error->message) };
    bool is_script = effect->kind == EFFECT_START && effect->job->spec->script;
    bool failed = envelope.code != XXL_CODE_SUCCESS;
    return (StockAnswer){
        .kind = answered(effect, &envelope),
        .was_answered = true,
        .message = failed ? mask_text(forms, envelope.message) : NULL,
        .is_unknown_call = failed && xxl_reply_is_unknown_call(&envelope),
        .runs_no_scripts = is_script && xxl_reply_runs_no_scripts(&envelope),
    };
}
