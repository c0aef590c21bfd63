/* The rules that span a job's fields. */
#include "model/job/hook.h"
#include "model/job/job_private.h"
#include "model/job/job_secrets.h"
#include "model/job/placeholder.h"
#include "model/run/values.h"
#include "model/text/intern.h"

/* At most one of the keys may be written. */
static bool one_of(const json_t *json, const char *const *keys, GError **error) {
    const char *first = NULL;
    for (; *keys; keys++) {
        if (!written_value(json, *keys))
            continue;
        if (first)
            return error_set_at(error, *keys, "cannot go with '%s'; keep one of them", first);
        first = *keys;
    }
    return true;
}

/* Gives the name the list's spelling. */
static bool name_settle(const char **name, const char *const *known, GError **error) {
    int index;
    if (!*name || !known)
        return true;
    if (!choice_parse(*name, known, &index, error))
        return false;
    *name = text_intern(known[index]);
    return true;
}

static bool days_check(const Job *job, GError **error) {
    for (unsigned i = 0; job->spec->open_day && i < job->spec->open_day->len; i++) {
        const int32_t *nth = &g_array_index(job->spec->open_day, int32_t, i);
        if (*nth == 0)
            return error_set_at(error, "open_day", "0 is no day: 1 is the first, and -1 the last");
        if (i > 0 && nth[-1] == *nth)
            return error_set_at(error, "open_day", "%d is listed twice", *nth);
    }
    if (!job_follows_calendar(job))
        return true;
    const char *key = job->spec->open_day ? "open_day" : "calendar_roll";
    if (!job->spec->calendar)
        return error_set_at(error, key, "needs 'calendar', which says what days are open");
    if (job->when == WHEN_ON_DEMAND || job->when == WHEN_FIXED_DELAY)
        return error_set_at(error, key, "needs 'cron', 'every' or 'at', for the time of day");
    if (job->spec->calendar_roll != ROLL_SKIP && job->spec->every_ms &&
        !schedule_rate_can_roll(job->spec->every_ms))
        return error_set_at(error, "calendar_roll",
                            "needs an 'every' of at least 1h, or one that divides a day evenly");
    return true;
}

static bool when_check(const Job *job, const json_t *json, GError **error) {
    static const char *const keys[] = { "cron", "every", "fixed_delay", "at", NULL };
    if (!one_of(json, keys, error))
        return false;
    if (written_value(json, "at") && !job->spec->at_ms)
        return error_set_at(error, "at", "has passed");
    if (job->spec->ends_ms && job->spec->ends_ms < job->spec->starts_ms)
        return error_set_at(error, "ends", "is before 'starts'");
    if (job->spec->cron_dialect && !job->cron)
        return error_set_at(error, "cron_dialect", "needs 'cron'");
    return days_check(job, error);
}

/* These speak of instants, or of a run's end. A resident job has neither. */
static bool resident_check(const Job *job, GError **error) {
    static const char *const keys[] = {
        "cron",          "every",  "fixed_delay", "at",
        "initial_delay", "starts", "ends",        "calendar",
        "jitter",        "hook",   "overlap",     "retries",
        "timeout",       "then",   "warn_after",  "expect_success_within",
    };
    json_auto_t *brief = job_to_json(job, VIEW_BRIEF);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_object_get(brief, keys[i]))
            return error_set_at(error, keys[i], "cannot go with 'resident', which always runs");
    if (job->spec->when_cut_off == CUT_OFF_CONTINUE)
        return error_set_at(error, "when_cut_off",
                            "cannot be continue with 'resident': a shard could run twice");
    if (job->spec->route && g_ascii_strcasecmp(job->spec->route, "broadcast") == 0)
        return error_set_at(error, "route", "cannot be broadcast with 'resident'; use 'shards'");
    return true;
}

static bool work_check(const Job *job, const json_t *json, GError **error) {
    static const char *const keys[] = { "handler", "script", "command", "http", "steps", NULL };
    static const char *const nouns[] = { "a handler job", "a script job", "a command job",
                                         "an http job", "a workflow" };
    if (!one_of(json, keys, error))
        return false;
    if (written_value(json, "steps") && !job->spec->steps)
        return error_set_at(error, "steps", "is empty");
    if (written_value(json, "command") && (!job->spec->command || !*job->spec->command[0]))
        return error_set_at(error, "command", "names no program");
    if (job->work == WORK_HANDLER && !job->spec->handler)
        return error_set_at(error, "handler", "give one of handler, script, command and http");
    for (Pairs header = job->spec->http ? job->spec->http->headers : NULL; header && *header;
         header += 2)
        if (!placeholders_check(header[1], error))
            return error_at(error, "http.headers.%s", header[0]);
    return shape_check_variant(&job_shape, json, VARIANT(job->work), nouns[job->work], error);
}

static bool shards_check(Shards *shards, const ReviseContext *context, GError **error) {
    if (shards->params && g_strv_length(shards->params) != (unsigned)shards->count)
        return error_set_at(error, "params", "has %u items for %d shards",
                            g_strv_length(shards->params), shards->count);
    for (unsigned i = 0; shards->disabled && i < shards->disabled->len; i++) {
        const int32_t *shard = &g_array_index(shards->disabled, int32_t, i);
        if (*shard >= shards->count)
            return error_set_at(error, "disabled", "%d is not a shard from 0 to %d", *shard,
                                shards->count - 1);
        if (i > 0 && shard[-1] == *shard)
            return error_set_at(error, "disabled", "%d is listed twice", *shard);
    }
    return name_settle(&shards->strategy, context->strategies, error) ||
           error_at(error, "strategy");
}

static bool then_check(const Job *job, GError **error) {
    for (size_t i = 0; job->spec->then && job->spec->then[i]; i++)
        if (g_strv_contains((const char *const *)job->spec->then + i + 1, job->spec->then[i]))
            return error_set_at(error, "then", "'%s' is listed twice", job->spec->then[i]);
    return true;
}

bool job_check(Job *job, const json_t *json, const ReviseContext *context, GError **error) {
    static const char *const placements[] = { "shards", "route", NULL };
    if (!when_check(job, json, error) || !work_check(job, json, error) ||
        !one_of(json, placements, error) || !then_check(job, error) ||
        !job_check_secrets(job, error) || !job_check_inputs(job->spec->inputs, error))
        return false;
    if (job->spec->resident && !resident_check(job, error))
        return false;
    if (job->spec->hook && !hook_check(job->spec->hook, error))
        return false;
    if (!name_settle(&job_own_spec(job)->route, context->routes, error))
        return error_at(error, "route");
    if (job->spec->shards && !shards_check(job->spec->shards, context, error))
        return error_at(error, "shards");
    return !job->spec->steps || job_check_steps(job, error);
}

bool job_check_input_name(const Job *job, const char *name, GError **error) {
    if (pairs_find(job->spec->inputs, name))
        return true;
    if (!job->spec->inputs)
        return error_set_at(error, "inputs", "%s/%s has no input '%s', nor any other", job->app,
                            job->name, name);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (Pairs input = job->spec->inputs; *input; input += 2)
        g_strv_builder_add(builder, input[0]);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *list = g_strjoinv(", ", names);
    return error_set_at(error, "inputs", "%s/%s has no input '%s'; it has %s", job->app, job->name,
                        name, list);
}

bool job_check_given_inputs(const Job *job, const json_t *given, GError **error) {
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)given, name, value) {
        if (!job_check_input_name(job, name, error))
            return false;
        if (!json_is_string(value))
            return error_set_at(error, "inputs", "the value of '%s' must be text", name);
    }
    return values_size(given) <= INPUTS_BYTES_MAX ||
           error_set_at(error, "inputs", "have more than %d bytes", INPUTS_BYTES_MAX);
}
