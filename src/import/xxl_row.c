#include "import/xxl_row.h"

#include <inttypes.h>

#include "import/draft.h"
#include "import/quartz.h"
#include "protocol/xxl_executor.h"
#include "schedule/duration.h"

/* A Java executor's queue has no bound, so an imported job gets a large `queue_limit`. */
enum {
    IMPORTED_QUEUE_LIMIT = 1000
};

typedef struct {
    const char *theirs, *ours;
} Term;

/* In each list the first is what an empty value means. */
static const Term routes[] = {
    { "FIRST", "first" },
    { "LAST", "last" },
    { "ROUND", "round-robin" },
    { "RANDOM", "random" },
    { "CONSISTENT_HASH", "consistent-hash" },
    { "LEAST_FREQUENTLY_USED", "lfu" },
    { "LEAST_RECENTLY_USED", "lru" },
    { "FAILOVER", "failover" },
    { "BUSYOVER", "busy-over" },
    { "SHARDING_BROADCAST", "broadcast" },
    { 0 },
};
static const Term overlaps[] = { { "SERIAL_EXECUTION", "queue" },
                                 { "DISCARD_LATER", "skip" },
                                 { "COVER_EARLY", "replace" },
                                 { 0 } };
static const Term misfires[] = { { "DO_NOTHING", "none" }, { "FIRE_ONCE_NOW", "once" }, { 0 } };

static const struct {
    const char *key, *field;
    const Term *terms;
} choices[] = {
    { "executorRouteStrategy", "route", routes },
    { "executorBlockStrategy", "overlap", overlaps },
    { "misfireStrategy", "misfire", misfires },
};

json_t *xxl_row_of_json(json_t *object) {
    json_t *row = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (json_is_string(value))
            json_object_set(row, key, value);
        else if (json_is_integer(value))
            json_object_set_new(row, key, json_sprintf("%lld", json_integer_value(value)));
    }
    return row;
}

const char *xxl_row_text(const json_t *row, const char *key) {
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

int64_t xxl_row_number(const json_t *row, const char *key) {
    return g_ascii_strtoll(xxl_row_text(row, key), NULL, 10);
}

const char *xxl_row_title(const json_t *row, const char *old_key) {
    return xxl_row_text(row, json_object_get(row, old_key) ? old_key : "name");
}

char *xxl_row_name_stem(const json_t *row) {
    const char *language = xxl_glue_language(xxl_row_text(row, "glueType"));
    return draft_name(language ? language : xxl_row_text(row, "executorHandler"), "job");
}

const char *xxl_row_schedule(const json_t *row) {
    return xxl_row_text(row, json_object_get(row, "scheduleType") ? "scheduleConf" : "jobCron");
}

/* Empty text is 0. */
static bool read_count(const char *text, const char *key, int64_t low, int64_t *out,
                       GError **error) {
    g_autofree char *stripped = g_strstrip(g_strdup(text));
    if (g_ascii_string_to_signed(*stripped ? stripped : "0", 10, low, INT32_MAX, out, NULL))
        return true;
    return error_set_at(error, key, "'%.40s' is not a whole number%s", text,
                        low > 0 ? " above 0" : "");
}

static void set_seconds(json_t *job, const char *field, int64_t seconds) {
    char text[DURATION_TEXT_SIZE];
    draft_set_text(job, field, duration_format(seconds * SECOND_MS, text));
}

bool xxl_row_read_schedule(const json_t *row, json_t *job, bool *out_rewritten, GError **error) {
    const char *type = xxl_row_text(row, "scheduleType");
    const char *schedule = xxl_row_schedule(row);
    *out_rewritten = false;
    if (g_str_equal(type, "CRON") || (!*type && *schedule)) {
        g_autofree char *cron = quartz_spell_out(schedule, out_rewritten, error);
        if (!cron)
            g_prefix_error(error, "'%.200s': ", schedule);
        draft_set_text(job, "cron", cron);
        return cron || error_at(error, "scheduleConf");
    }
    if (g_str_equal(type, "FIX_RATE")) {
        int64_t seconds;
        if (!read_count(schedule, "scheduleConf", 1, &seconds, error))
            return false;
        set_seconds(job, "every", seconds);
        return true;
    }
    return g_str_equal(type, "NONE") ||
           error_set_at(error, "scheduleType", "'%.40s' is not NONE, CRON or FIX_RATE", type);
}

bool xxl_row_read_work(const json_t *row, json_t *job, GError **error) {
    const char *type = xxl_row_text(row, "glueType");
    const char *language = xxl_glue_language(type);
    if (language) {
        g_autoptr(GString) source = g_string_new(xxl_row_text(row, "glueSource"));
        if (g_str_equal(language, "shell")) {
            g_auto(GStrv) lines = g_strsplit(source->str, "\r", -1);
            g_autofree char *joined = g_strjoinv("", lines);
            g_string_assign(source, joined);
        }
        json_object_set_new(job, "script",
                            json_pack("{s:s, s:s}", "language", language, "source", source->str));
    } else if (*type && !g_str_equal(type, "BEAN")) {
        return error_set_at(error, "glueType", "'%.40s' is unknown", type);
    } else {
        g_autofree char *handler = g_strstrip(g_strdup(xxl_row_text(row, "executorHandler")));
        if (!*handler)
            return error_set_at(error, "executorHandler", "a BEAN job needs one");
        draft_set_text(job, "handler", handler);
    }
    draft_set_text(job, "params", xxl_row_text(row, "executorParam"));
    return true;
}

static bool read_choices(const json_t *row, json_t *job, GError **error) {
    bool known = true;
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        const char *value = xxl_row_text(row, choices[i].key);
        const Term *term = choices[i].terms;
        while (*value && term->theirs && !g_str_equal(term->theirs, value))
            term++;
        draft_set_text(job, choices[i].field, term->ours);
        if (!term->ours && known)
            known = error_set_at(error, choices[i].key, "'%.40s' is unknown", value);
    }
    return known;
}

bool xxl_row_read_policies(const json_t *row, json_t *job, GError **error) {
    bool known = read_choices(row, job, error);
    draft_set_text(job, "misfire_after", "5s");
    draft_set_text(job, "overlap_scope", "executor");
    if (g_str_equal(xxl_row_text(job, "overlap"), "queue"))
        json_object_set_new(job, "queue_limit", json_integer(IMPORTED_QUEUE_LIMIT));
    draft_set_text(job, "start_within", "0s");

    GError **first_error = known ? error : NULL;
    int64_t timeout_s;
    int64_t retries;
    if (!read_count(xxl_row_text(row, "executorTimeout"), "executorTimeout", INT32_MIN, &timeout_s,
                    first_error) ||
        !read_count(xxl_row_text(row, "executorFailRetryCount"), "executorFailRetryCount",
                    INT32_MIN, &retries, first_error))
        return false;
    if (timeout_s > 0)
        set_seconds(job, "timeout", timeout_s);
    if (retries > 0) {
        json_object_set_new(job, "retries", json_integer(retries));
        json_object_set_new(job, "retry_backoff", json_integer(1));
    }
    return known;
}

static void write_schedule(const Job *job, json_t *row) {
    int64_t rate_ms = job->when == WHEN_EVERY ? job->spec->every_ms : job->spec->fixed_delay_ms;
    const char *type = "NONE";
    if (job->cron)
        type = "CRON";
    else if (rate_ms)
        type = "FIX_RATE";
    draft_set_text(row, "scheduleType", type);
    json_t *schedule = rate_ms ? json_sprintf("%" PRId64, MAX(rate_ms / SECOND_MS, 1))
                               : json_string(job->cron ? job->cron : "");
    json_object_set(row, "jobCron", schedule);
    json_object_set_new(row, "scheduleConf", schedule);
}

json_t *xxl_row_from_job(const Job *job) {
    json_auto_t *fields = job_to_json(job, VIEW_DEFAULTS);
    const json_t *script = json_object_get(fields, "script");
    const char *glue_type = script ? xxl_glue_type(xxl_row_text(script, "language")) : NULL;
    json_t *row = json_pack(
        "{s:s, s:s, s:s, s:s, s:I, s:i}", "executorHandler", xxl_row_text(fields, "handler"),
        "executorParam", xxl_row_text(fields, "params"), "glueType", glue_type ? glue_type : "BEAN",
        "glueSource", xxl_row_text(script, "source"), "executorTimeout",
        (json_int_t)((job->spec->timeout_ms + SECOND_MS - 1) / SECOND_MS), "executorFailRetryCount",
        job->spec->retries);
    write_schedule(job, row);
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        const Term *term = choices[i].terms;
        while (term->ours && !g_str_equal(term->ours, xxl_row_text(fields, choices[i].field)))
            term++;
        draft_set_text(row, choices[i].key, term->ours ? term->theirs : choices[i].terms->theirs);
    }
    return row;
}
