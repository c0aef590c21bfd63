#include "cli/files/check.h"

#include "cli/common/print.h"
#include "cli/files/sources.h"
#include "engine/plugins.h"
#include "model/app/channel.h"
#include "model/file/group.h"
#include "model/job/named_calendar.h"
#include "model/job/warnings.h"
#include "model/text/pasted_values.h"

/* In place of a secret. It passes for a token, a digest, a part of a host's name, and Base64. */
#define STAND_IN "5ec2e75ec2e75ec2e75ec2e75ec2e700"
#define URL_STAND_IN "https://secret.example/" STAND_IN

enum {
    WARNINGS_SHOWN_MAX = 50
};

typedef struct {
    Sources *sources;
    ReviseContext context;
    bool is_whole;         /* Every file could be read, so a name that none has is not defined. */
    GHashTable *calendars; /* Name to NamedCalendar. */
    GPtrArray *jobs;       /* Of Job: those that are valid. */
    GHashTable *by_name;   /* APP/NAME to Job: those, and the ones that their steps define. */
    GHashTable *absent;    /* The undefined names that have been warned of. */
    size_t definitions, warnings;
} Check;

static void warn_at(Check *check, const Place *place, const char *path, const char *text) {
    if (++check->warnings > WARNINGS_SHOWN_MAX)
        return;
    g_autofree char *line = place_describe(place, path, text);
    print_error("warning: %s", line);
}

/* An export has masks where the node keeps the secrets, and a secret may be a whole URL. */
static void fill_in_secrets(json_t *value, const char *key) {
    const char *text = json_string_value(value);
    bool is_url = g_strcmp0(key, "url") == 0;
    if (text && (g_str_equal(text, SECRET_MASK) || (is_url && g_str_has_prefix(text, STAND_IN))))
        json_string_set(value, is_url ? URL_STAND_IN : STAND_IN);
    for (size_t i = 0; i < json_array_size(value); i++)
        fill_in_secrets(json_array_get(value, i), NULL);
    const char *name;
    json_t *member;
    json_object_foreach(value, name, member)
        fill_in_secrets(member, name);
}

/* `path` is where the entry names it. Each name is warned of once. */
static void check_defined(Check *check, const Place *place, const char *path, const char *noun,
                          const char *name) {
    g_autofree char *section = g_strconcat(noun, "s", NULL);
    if (!name || !check->is_whole || sources_find(check->sources, section, name) ||
        g_hash_table_contains(check->by_name, name) ||
        !g_hash_table_add(check->absent, g_strconcat(noun, " ", name, NULL)))
        return;
    g_autofree char *text =
        g_strdup_printf("no file defines the %s '%s', so the node must have it", noun, name);
    warn_at(check, place, path, text);
}

static void check_app_defined(Check *check, const Place *place, const char *path, const char *app) {
    if (!g_str_equal(app, APP_LOCAL))
        check_defined(check, place, path, "app", app);
}

static void check_all_defined(Check *check, const Place *place, const char *path, const char *noun,
                              GStrv names) {
    for (char **name = names; name && *name; name++)
        check_defined(check, place, path, noun, *name);
}

static bool check_channel(Check *check, const Place *place G_GNUC_UNUSED, const json_t *written,
                          GError **error) {
    bool changed = false;
    g_autoptr(Channel) channel = channel_revise(NULL, written, &check->context, &changed, error);
    return channel != NULL;
}

static bool check_calendar(Check *check, const Place *place, const json_t *written,
                           GError **error) {
    bool changed = false;
    NamedCalendar *named = named_calendar_revise(NULL, written, &check->context, &changed, error);
    if (!named)
        return false;
    g_hash_table_replace(check->calendars, named->name, named);
    const char *doubt = named_calendar_doubt(named);
    if (doubt)
        warn_at(check, place, NULL, doubt);
    return true;
}

static bool check_app(Check *check, const Place *place, const json_t *written, GError **error) {
    bool changed = false;
    g_autoptr(App) app = app_revise(NULL, written, &check->context, &changed, error);
    if (app)
        check_all_defined(check, place, "alert", "channel", app->alert);
    return app != NULL;
}

static bool check_group(Check *check, const Place *place, const json_t *written, GError **error) {
    json_auto_t *roles = group_read_roles(written, error);
    const char *app;
    json_t *role;
    json_object_foreach(roles, app, role)
        if (!g_str_equal(app, "*"))
            check_app_defined(check, place, "roles", app);
    return roles != NULL;
}

/* A one-off job stays in its file after it has run, and a node that has it accepts that. */
static Job *read_job(Check *check, const Place *place, const json_t *written, GError **error) {
    bool changed = false;
    Job *job = job_revise(NULL, written, &check->context, &changed, error);
    if (job || g_strcmp0(error_path(*error), "at") != 0)
        return job;
    ReviseContext long_ago = check->context;
    long_ago.now_ms = 1;
    if ((job = job_revise(NULL, written, &long_ago, &changed, NULL))) {
        g_clear_error(error);
        warn_at(check, place, "at", "has passed, so only a node that has the job accepts it");
    }
    return job;
}

static void warn_of_job(Check *check, const Place *place, const char *path, const Job *job) {
    const NamedCalendar *named =
        job->spec->calendar ? g_hash_table_lookup(check->calendars, job->spec->calendar) : NULL;
    g_auto(GStrv) warnings =
        job_warnings(job, named ? named->calendar : NULL, check->context.now_ms);
    for (char **warning = warnings; *warning; warning++)
        warn_at(check, place, path, *warning);
}

static bool check_own_job(Check *check, const Place *place, const Job *workflow, guint index,
                          GError **error) {
    const Step *step = workflow->spec->steps->pdata[index];
    if (sources_find(check->sources, "jobs", step->job) ||
        g_hash_table_contains(check->by_name, step->job))
        return error_set_at(error, "job", "'%s' is taken, so this step cannot define it",
                            step->job);
    bool changed = false;
    Job *job = job_of_step(NULL, workflow, step, &check->context, &changed, error);
    if (!job)
        return false;
    g_hash_table_insert(check->by_name, g_strdup(step->job), job);
    g_autofree char *path = g_strdup_printf("steps[%u]", index);
    warn_of_job(check, place, path, job);
    return true;
}

static bool check_job(Check *check, const Place *place, const json_t *written, GError **error) {
    Job *job = read_job(check, place, written, error);
    if (!job)
        return false;
    g_ptr_array_add(check->jobs, job);
    g_hash_table_insert(check->by_name, g_strconcat(job->app, "/", job->name, NULL), job_ref(job));
    warn_of_job(check, place, NULL, job);
    const JobSpec *spec = job->spec;
    for (guint i = 0; spec->steps && i < spec->steps->len; i++)
        if (step_has_work(spec->steps->pdata[i]) && !check_own_job(check, place, job, i, error))
            return error_at(error, "steps[%u]", i);
    return true;
}

static void check_step(Check *check, const Place *place, const Step *step, guint index) {
    g_autofree char *job_path = g_strdup_printf("steps[%u].job", index);
    check_defined(check, place, job_path, "job", step->job);
    const Job *job = g_hash_table_lookup(check->by_name, step->job);
    for (Pairs input = step->inputs; job && input && *input; input += 2) {
        g_autoptr(GError) fault = NULL;
        if (job_check_input_name(job, input[0], &fault))
            continue;
        error_at(&fault, "steps[%u]", index);
        sources_report_at(check->sources, place, error_path(fault), error_cause(fault));
    }
}

static void check_references(Check *check, const Job *job) {
    g_autofree char *name = g_strconcat(job->app, "/", job->name, NULL);
    const Place *place = sources_find(check->sources, "jobs", name);
    const JobSpec *spec = job->spec;
    if (!place)
        return;
    check_app_defined(check, place, "app", job->app);
    check_defined(check, place, "calendar", "calendar", spec->calendar);
    check_all_defined(check, place, "alert", "channel", spec->alert);
    check_all_defined(check, place, "then", "job", spec->then);
    for (guint i = 0; spec->steps && i < spec->steps->len; i++)
        check_step(check, place, spec->steps->pdata[i], i);
}

typedef struct {
    const char *name;
    bool (*check)(Check *check, const Place *place, const json_t *written, GError **error);
} Section;

/* Calendars come before the jobs that are held against them. */
static const Section sections[] = {
    { "channels", check_channel }, { "calendars", check_calendar }, { "apps", check_app },
    { "jobs", check_job },         { "workflows", check_job },      { "groups", check_group },
};

static void check_section(Check *check, const Section *section, const Source *source) {
    const json_t *list = json_object_get(source->file, section->name);
    for (size_t i = 0; i < json_array_size(list); i++, check->definitions++) {
        json_t *written = json_array_get(list, i);
        Place place = { source, section->name, i };
        g_autoptr(GError) fault = NULL;
        fill_in_secrets(written, NULL);
        if (!section->check(check, &place, written, &fault)) {
            pasted_explain(written, &fault);
            sources_report_at(check->sources, &place, error_path(fault), error_cause(fault));
            continue;
        }
        g_auto(GStrv) doubts = pasted_doubts(written);
        for (char **doubt = doubts; *doubt; doubt++)
            warn_at(check, &place, NULL, *doubt);
    }
}

static Job *find_no_job(const char *name G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
    return NULL;
}

static void check_all(Check *check) {
    const GPtrArray *files = check->sources->all;
    for (const Section *section = sections; section < sections + G_N_ELEMENTS(sections); section++)
        for (guint i = 0; i < files->len; i++)
            check_section(check, section, files->pdata[i]);
    for (guint i = 0; i < check->jobs->len; i++)
        check_references(check, check->jobs->pdata[i]);
    g_autoptr(GError) cycle = NULL;
    if (!job_check_cycles((const Job *const *)check->jobs->pdata, check->jobs->len, find_no_job,
                          NULL, &cycle))
        sources_report(check->sources, sources_describe(check->sources, NULL, cycle->message));
}

/* Takes the built-in names. */
static GStrv with_plugin_names(const Cli *cli, GStrv built_in) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_addv(names, (const char **)built_in);
    g_strfreev(built_in);
    const json_t *given = cli_flag_values(cli, "plugin-name");
    for (size_t i = 0; i < json_array_size(given); i++)
        g_strv_builder_add(names, json_string_value(json_array_get(given, i)));
    return g_strv_builder_end(names);
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

bool cli_check(Cli *cli, GError **error) {
    g_auto(Sources) sources = { 0 };
    if (!sources_read(&sources, cli, STAND_IN, error))
        return false;
    g_auto(GStrv) routes = with_plugin_names(cli, plugins_route_names());
    g_auto(GStrv) strategies = with_plugin_names(cli, plugins_strategy_names());
    g_autoptr(GHashTable) calendars =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)named_calendar_unref);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    g_autoptr(GHashTable) absent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)job_unref);
    Check check = {
        .sources = &sources,
        .context = { .now_ms = g_get_real_time() / G_TIME_SPAN_MILLISECOND,
                     .has_shared_token = true,
                     .routes = (const char *const *)routes,
                     .strategies = (const char *const *)strategies },
        .is_whole = sources.errors == 0,
        .calendars = calendars,
        .jobs = jobs,
        .by_name = by_name,
        .absent = absent,
        .warnings = sources.warnings,
    };
    check_all(&check);

    size_t files = sources.all->len, errors = sources.errors;
    json_auto_t *counts = json_pack("{sI sI sI sI}", "files", (json_int_t)files, "definitions",
                                    (json_int_t)check.definitions, "errors", (json_int_t)errors,
                                    "warnings", (json_int_t)check.warnings);
    bool passes = !errors && !(check.warnings && cli_flag(cli, "strict"));
    if (passes || cli->json)
        print_result(cli, counts, "valid: %zu definition%s in %zu file%s", check.definitions,
                     plural(check.definitions), files, plural(files));
    return passes || error_set(error, BELFRY_ERROR_INVALID, "%zu error%s, %zu warning%s", errors,
                               plural(errors), check.warnings, plural(check.warnings));
}
