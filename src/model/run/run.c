#include "model/run/run.h"

#include "model/error.h"
#include "schedule/instant.h"

static const char *const state_names[RUN_STATE_COUNT + 1] = {
    "pending", "running", "succeeded", "failed", "timed-out", "killed", "lost", "skipped", "missed",
};

static const char *const cause_names[] = { "schedule", "manual",   "backfill",
                                           "then",     "workflow", "resident" };
G_STATIC_ASSERT(G_N_ELEMENTS(cause_names) == CAUSE_COUNT);

static const char *const reason_names[] = {
    [REASON_NONE] = "",
    [REASON_PAUSED] = "paused",
    [REASON_CALENDAR] = "calendar",
    [REASON_OVERLAP] = "overlap",
    [REASON_QUEUE_FULL] = "queue-full",
    [REASON_LATE] = "late",
    [REASON_NO_EXECUTOR] = "no-executor",
    [REASON_UNREACHABLE] = "unreachable",
    [REASON_REFUSED] = "refused",
    [REASON_BUSY] = "busy",
    [REASON_ABSENT] = "absent",
    [REASON_TIMEOUT] = "timeout",
    [REASON_REQUESTED] = "requested",
    [REASON_REPLACED] = "replaced",
    [REASON_EXECUTOR_GONE] = "executor-gone",
    [REASON_NO_RESULT] = "no-result",
    [REASON_NODE_GONE] = "node-gone",
    [REASON_LATE_RESULT] = "late-result",
    [REASON_JOB_REMOVED] = "job-removed",
    [REASON_SHARD_DISABLED] = "shard-disabled",
    [REASON_STEP_FAILED] = "step-failed",
    [REASON_STRATEGY] = "strategy",
    [REASON_RESTORED] = "restored",
};
G_STATIC_ASSERT(G_N_ELEMENTS(reason_names) == REASON_COUNT);

static GRefString *share(GRefString *text) {
    return text ? g_ref_string_acquire(text) : NULL;
}

Run run_copy(const Run *run) {
    Run copy = *run;
    copy.executor = share(run->executor);
    copy.incarnation = share(run->incarnation);
    copy.message = share(run->message);
    copy.params = share(run->params);
    copy.step = share(run->step);
    copy.by = share(run->by);
    copy.detail = share(run->detail);
    return copy;
}

void run_clear(Run *run) {
    g_clear_pointer(&run->executor, g_ref_string_release);
    g_clear_pointer(&run->incarnation, g_ref_string_release);
    g_clear_pointer(&run->message, g_ref_string_release);
    g_clear_pointer(&run->params, g_ref_string_release);
    g_clear_pointer(&run->step, g_ref_string_release);
    g_clear_pointer(&run->by, g_ref_string_release);
    g_clear_pointer(&run->detail, g_ref_string_release);
}

GArray *run_array_new(void) {
    GArray *runs = g_array_new(false, true, sizeof(Run));
    g_array_set_clear_func(runs, (GDestroyNotify)run_clear);
    return runs;
}

const char *run_state_name(RunState state) {
    return state_names[state];
}

bool run_state_parse(const char *name, RunState *out, GError **error) {
    for (int state = 0; state < RUN_STATE_COUNT; state++)
        if (g_ascii_strcasecmp(name, state_names[state]) == 0) {
            *out = (RunState)state;
            return true;
        }
    g_autofree char *all = g_strjoinv(", ", (GStrv)state_names);
    return error_set(error, BELFRY_ERROR_INVALID, "'%s' is not a state; use one of %s", name, all);
}

const char *cause_name(Cause cause) {
    return cause_names[cause];
}

const char *reason_name(Reason reason) {
    return reason_names[reason];
}

static void put_text(json_t *record, const char *key, const char *text) {
    if (!text || !*text)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object_set_new(record, key, json_string(valid));
}

static void put_instant(json_t *record, const char *key, int64_t instant_ms) {
    char text[INSTANT_TEXT_SIZE];
    if (instant_ms)
        json_object_set_new(record, key, json_string(instant_format(instant_ms, text)));
}

static void put_number(json_t *record, const char *key, int64_t number) {
    json_object_set_new(record, key, json_integer(number));
}

static const char *waits_for(const Run *run) {
    switch ((Wait)run->reason) {
    case WAIT_TURN:
        return "turn";
    case WAIT_EXECUTOR:
        return "executor";
    case WAIT_ROOM:
        return "room";
    case WAIT_TIME:
        return "time";
    }
    return run->not_before_ms ? "retry-delay" : NULL;
}

json_t *run_to_json(const Run *run, const char *job) {
    json_t *record = json_object();
    put_number(record, "id", run->id);
    put_text(record, "job", job);
    put_number(record, "job_id", run->job_id);
    put_number(record, "job_version", run->job_version);
    put_number(record, "firing", run->firing);
    if (run->parent)
        put_number(record, "parent", run->parent);
    put_text(record, "cause", cause_name(run->cause));
    put_text(record, "by", run->by);
    put_text(record, "step", run->step);
    put_instant(record, "due", run->due_ms);
    if (run->count > 1) {
        put_instant(record, "due_until", run->due_until_ms ? run->due_until_ms : run->due_ms);
        put_number(record, "count", run->count);
    }
    put_number(record, "shard", run->shard);
    put_number(record, "shard_count", run->shard_count);
    put_number(record, "attempt", run->attempt);
    put_text(record, "state", run_state_name(run->state));
    if (run->state == RUN_PENDING)
        put_text(record, "waits_for", waits_for(run));
    else if (run->state != RUN_RUNNING)
        put_text(record, "reason", reason_name(run->reason));
    put_text(record, "executor", run->executor);
    put_text(record, "params", run->params);
    put_text(record, "message", run->message);
    put_instant(record, "not_before", run->not_before_ms);
    put_instant(record, "started", run->started_ms);
    put_instant(record, "ended", run->ended_ms);

    json_auto_t *detail = run->detail ? json_loads(run->detail, 0, NULL) : NULL;
    static const char *const shown[] = { "key", "cancelled", "inputs", "item", "outputs", "steps" };
    for (size_t i = 0; detail && i < G_N_ELEMENTS(shown); i++)
        if (json_object_get(detail, shown[i]))
            json_object_set(record, shown[i], json_object_get(detail, shown[i]));
    return record;
}

/* Of the shards' states, the heaviest is the firing's. */
static const int weights[RUN_STATE_COUNT] = {
    [RUN_SKIPPED] = 0,   [RUN_SUCCEEDED] = 1, [RUN_MISSED] = 2,  [RUN_KILLED] = 3,  [RUN_LOST] = 4,
    [RUN_TIMED_OUT] = 5, [RUN_FAILED] = 6,    [RUN_PENDING] = 7, [RUN_RUNNING] = 8,
};

static bool decides_shard(const Run *run, const Run *other) {
    if (!other || run->state == RUN_SUCCEEDED)
        return true;
    return other->state != RUN_SUCCEEDED && run->attempt > other->attempt;
}

RunState firing_outcome(const Run *runs, size_t count) {
    if (count == 1)
        return runs[0].state;
    RunState outcome = RUN_SKIPPED;
    int32_t shard_count = 0;
    for (const Run *run = runs; run < runs + count; run++) {
        shard_count = MAX(shard_count, run->shard + 1);
        if (!run_state_is_final(run->state) && weights[run->state] > weights[outcome])
            outcome = run->state;
    }
    g_autofree const Run **deciding = g_new0(const Run *, shard_count);
    for (const Run *run = runs; run < runs + count; run++)
        if (decides_shard(run, deciding[run->shard]))
            deciding[run->shard] = run;
    for (int32_t shard = 0; shard < shard_count; shard++)
        if (deciding[shard] && weights[deciding[shard]->state] > weights[outcome])
            outcome = deciding[shard]->state;
    return outcome;
}
