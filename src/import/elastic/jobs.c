#include "import/elastic/jobs.h"

#include "import/elastic/translation.h"
#include "import/quartz.h"
#include "model/file/job_file.h"
#include "schedule/cron.h"

/* Settings that have no equal, each with the value at which it does nothing. */
static const struct {
    const char *key, *idle, *now;
} leftovers[] = {
    { "jobErrorHandlerType", "LOG", "a failure is recorded; for alerts, give the job a channel" },
    { "jobExecutorServiceHandlerType", "CPU", "an executor runs shards up to its capacity" },
    { "jobExecutorThreadPoolSizeProviderType", "CPU",
      "an executor runs shards up to its capacity" },
    { "job_exception_handler",
      "com.dangdang.ddframe.job.executor.handler.impl.DefaultJobExceptionHandler",
      "a failure is recorded; for alerts, give the job a channel" },
    { "executor_service_handler",
      "com.dangdang.ddframe.job.executor.handler.impl.DefaultExecutorServiceHandler",
      "an executor runs shards up to its capacity" },
    { "staticSharding", "false", "an absent executor's shards go to the others" },
    { "maxTimeDiffSeconds", "-1", "only the store's clock decides what is due" },
    { "label", "", "any executor with the handler may run it; see `labels`" },
};

/* The other settings of 2.1 and 3.0: those that are translated, or only concern its instances. */
static const char *const other_settings[] = { "cron",
                                              "description",
                                              "disabled",
                                              "failover",
                                              "jobClass",
                                              "jobExtraConfigurations",
                                              "jobListenerTypes",
                                              "jobName",
                                              "jobParameter",
                                              "jobProperties",
                                              "jobShardingStrategyClass",
                                              "jobShardingStrategyType",
                                              "jobType",
                                              "misfire",
                                              "monitorExecution",
                                              "monitorPort",
                                              "overwrite",
                                              "props",
                                              "reconcileIntervalMinutes",
                                              "scriptCommandLine",
                                              "shardingItemParameters",
                                              "shardingTotalCount",
                                              "streamingProcess",
                                              "timeZone",
                                              NULL };

char *elastic_job_imported_name(const ElasticJob *job) {
    if (name_check(job->name, NULL))
        return g_strdup(job->name);
    /* The digest keeps "a b" apart from "a:b", and gives a job the same name in every import. */
    g_autofree char *stem = draft_name(job->name, "job");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, job->name, -1);
    return g_strdup_printf("%s-%.6s", stem, digest);
}

static void hold(const Translation *translation, const char *cause) {
    draft_hold(translation->draft, translation->job, translation->place, cause);
}

/* Java's GMT+8, GMT+0830 or GMT+08:30. It reads any other text as GMT. */
static void translate_zone(const Translation *translation, const char *id) {
    g_autoptr(GRegex) offset =
        g_regex_new("^GMT([+-])([01]?\\d|2[0-3])(?::?([0-5]\\d))?$", 0, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(offset, id, 0);
    if (g_strv_length(parts) < 3) {
        draft_set_text(translation->job, "zone", "UTC");
        if (!g_str_has_prefix(id, "GMT"))
            hold(translation, "Elastic-Job refuses its timeZone, which does not start with GMT");
        else if (!g_str_equal(id, "GMT"))
            draft_warn(translation->draft, "%s: Java reads its timeZone %s as UTC",
                       translation->place, id);
        return;
    }
    json_object_set_new(translation->job, "zone",
                        json_sprintf("%s%s%s:%s", parts[1], parts[2][1] ? "" : "0", parts[2],
                                     *parts[3] ? parts[3] : "00"));
}

static void translate_schedule(const Translation *translation, const ElasticImport *options) {
    const char *written = elastic_job_setting(translation->from, "cron");
    if (!*written) {
        draft_warn(translation->draft,
                   "%s is a one-off job: the code that starts it must now trigger it in Belfry",
                   translation->place);
        return;
    }
    g_autoptr(GError) error = NULL;
    bool is_rewritten;
    g_autofree char *text = quartz_spell_out(written, &is_rewritten, &error);
    Cron cron;
    int64_t next_ms;
    if (!text || !cron_parse(text, &cron, &error) ||
        !cron_next(&cron, options->zone, options->now_ms, &next_ms)) {
        g_autofree char *cause = g_strdup_printf("its cron '%s': %s", written,
                                                 error ? error->message : "no instant is left");
        hold(translation, cause);
        return;
    }
    if (is_rewritten)
        draft_warn(translation->draft, "%s: Quartz reads its cron '%s' as '%s'", translation->place,
                   written, text);
    draft_set_text(translation->job, "cron", text);
    draft_set_text(translation->job, "cron_dialect", "quartz");
    const char *zone = elastic_job_setting(translation->from, "timeZone");
    if (*zone)
        translate_zone(translation, zone);
    else
        draft_set_text(translation->job, "zone", zone_name(options->zone));
}

/* Elastic-Job's `misfire` is about a firing that comes during a run. It makes up no downtime. */
static void translate_policies(const Translation *translation) {
    if (elastic_job_has(translation->from, "misfire"))
        json_object_set_new(translation->job, "queue_limit", json_integer(1));
    else
        draft_set_text(translation->job, "overlap", "skip");
    draft_set_text(translation->job, "misfire", "none");
}

/* A job runs while one of its servers is enabled. `disabled` only sets them as they start. */
static void translate_state(const Translation *translation, bool others_live) {
    const ElasticJob *from = translation->from;
    bool starts_disabled = elastic_job_has(from, "disabled");
    bool is_disabled = elastic_job_is_disabled(from);
    if (is_disabled || (starts_disabled && !from->instances))
        json_object_set_new(translation->job, "paused", json_true());
    else if (!from->instances && others_live)
        hold(translation, "no instance has it, so it may be long retired");
    else if (starts_disabled)
        draft_warn(translation->draft,
                   "%s is not paused: its settings say disabled, but its servers are enabled",
                   translation->place);
    if (!is_disabled && from->disabled_servers > 0)
        draft_warn(translation->draft,
                   "%s is disabled on %u of its servers, but any executor may now run it",
                   translation->place, from->disabled_servers);
}

static void warn_of_leftovers(const Translation *translation) {
    const json_t *settings = translation->from->settings;
    for (size_t i = 0; i < G_N_ELEMENTS(leftovers); i++) {
        const json_t *value = json_object_get(settings, leftovers[i].key);
        if (!value)
            value = json_object_get(json_object_get(settings, "jobProperties"), leftovers[i].key);
        const char *text = json_string_value(value);
        if (text && *text && g_ascii_strcasecmp(leftovers[i].idle, text) != 0)
            draft_warn(translation->draft, "%s: %s %s is dropped: %s", translation->place,
                       leftovers[i].key, text, leftovers[i].now);
    }
    size_t i;
    json_t *listener;
    json_array_foreach(json_object_get(settings, "jobListenerTypes"), i, listener)
        if (json_is_string(listener))
            draft_warn(translation->draft,
                       "%s: give its handler the listener %s, which is then called for each shard",
                       translation->place, json_string_value(listener));
    if (json_array_size(json_object_get(settings, "jobExtraConfigurations")) > 0)
        draft_warn(translation->draft, "%s: its tracing is dropped: Belfry keeps its runs",
                   translation->place);
}

static bool is_setting(const char *key) {
    for (size_t i = 0; i < G_N_ELEMENTS(leftovers); i++)
        if (g_str_equal(key, leftovers[i].key))
            return true;
    return g_strv_contains(other_settings, key);
}

static void warn_of_unknown_keys(const Translation *translation) {
    const char *key;
    json_t *value;
    json_object_foreach(translation->from->settings, key, value)
        if (!is_setting(key))
            draft_warn(translation->draft, "%s: %s is dropped: Elastic-Job has no such setting",
                       translation->place, key);
}

static void warn_of_placeholders(const Translation *translation) {
    const ElasticJob *from = translation->from;
    const char *texts[] = { elastic_job_setting(from, "jobParameter"),
                            elastic_job_property(from, "http.uri"),
                            elastic_job_property(from, "http.data") };
    bool has_braces = false;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        has_braces = has_braces || strstr(texts[i], "{{");
    if (has_braces)
        draft_warn(translation->draft, "%s: its text has '{{', and Belfry expands its placeholders",
                   translation->place);
}

static void add_job(Draft *draft, const ElasticJob *from, const ElasticImport *options,
                    bool others_live) {
    g_autofree char *place = g_strconcat("job ", from->name, NULL);
    if (from->fault) {
        draft_warn(draft, "%s is left out: %s", place, from->fault);
        return;
    }
    g_autofree char *name = elastic_job_imported_name(from);
    json_auto_t *job = json_pack("{s:s, s:s}", "app", options->app, "name", name);
    const Translation translation = { draft, from, job, place };
    if (!g_str_equal(name, from->name))
        draft_warn(draft, "%s is named %s, which its code now sees as jobName", place, name);
    draft_set_text(job, "description", elastic_job_setting(from, "description"));
    translate_schedule(&translation, options);
    g_autoptr(GError) error = NULL;
    if (!translate_work(&translation, &error)) {
        draft_warn(draft, "%s is left out: %s", place, error->message);
        return;
    }
    draft_set_text(job, "params", elastic_job_setting(from, "jobParameter"));
    translate_shards(&translation);
    translate_policies(&translation);
    translate_state(&translation, others_live);
    if (from->has_binary_text)
        hold(&translation, "one of its texts has control characters, and is here in base64");
    warn_of_leftovers(&translation);
    warn_of_unknown_keys(&translation);
    warn_of_placeholders(&translation);
    if (draft_add_job(draft, job, place))
        mask_properties(&translation);
}

static bool lacks_zone(const ElasticJob *job) {
    return !job->fault && *elastic_job_setting(job, "cron") &&
           !*elastic_job_setting(job, "timeZone");
}

json_t *import_elastic_job(const ElasticImport *options, GPtrArray *warnings, GError **error) {
    g_auto(Draft) draft = draft_new(warnings);
    bool any_lives = false, any_lacks_zone = false;
    for (unsigned i = 0; i < options->jobs->len; i++) {
        const ElasticJob *job = options->jobs->pdata[i];
        any_lives = any_lives || job->instances > 0;
        any_lacks_zone = any_lacks_zone || lacks_zone(job);
    }
    if (any_lacks_zone && options->is_zone_assumed)
        draft_warn(&draft,
                   "jobs with no timeZone get %s; if the instances have another, give --zone",
                   zone_name(options->zone));
    for (unsigned i = 0; i < options->jobs->len; i++)
        add_job(&draft, options->jobs->pdata[i], options, any_lives);
    if (json_array_size(draft.jobs) == 0) {
        error_set(error, BELFRY_ERROR_NOT_FOUND, "the namespace has no job that can be imported");
        return NULL;
    }
    if (!any_lives)
        draft_warn(&draft,
                   "no instance is running, so retired jobs cannot be told from the others");
    draft_add_bare_app(&draft, options->app);
    json_t *file = draft_finish(&draft);
    g_auto(GStrv) variables = job_file_secrets_as_env(file);
    for (char **name = variables; *name; name++)
        draft_warn(&draft,
                   "a property looks secret, so set %s to its value when you apply the file",
                   *name);
    return file;
}
