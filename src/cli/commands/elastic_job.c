/* Elastic-Job cannot be told to stop at an instant. So a cut-over disables its shards at a moment
 * when no job is due, and gives Belfry the instants from then on. One side always stops before the
 * other starts: a failure between the two leaves a gap, and never a double. */
#include "cli/commands/elastic_job.h"

#include "cli/commands/next.h"
#include "cli/common/rest.h"
#include "import/elastic/handover.h"
#include "import/elastic/jobs.h"
#include "import/quartz.h"
#include "model/text/text_file.h"
#include "schedule/cron.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

enum {
    DEFAULT_MARGIN_MS = 2000,
    LAST_LOOK_MS = 20000, /* So long before the moment, both sides are read once more. */
    QUIET_TRIES = 3600,
};

typedef struct {
    const char *job; /* Borrowed. */
    Cron cron;
    const Zone *zone;
} Timetable;

typedef struct {
    Cli *cli;
    const char *app;
    bool goes_back;
    int64_t at_ms, margin_ms;
    char at[INSTANT_TEXT_SIZE];
    const Zone *zone; /* For showing times. */
} CutOver;

typedef struct {
    ElasticNamespace *namespace;
    Handover handover;
    json_t *app, *jobs; /* As the node shows them; the jobs by name. */
    GArray *timetables;
    json_t *moved, *warnings; /* Of texts. */
} Plan;

static int64_t now_ms(void) {
    return g_get_real_time() / 1000;
}

static void sleep_until(int64_t instant_ms) {
    for (int64_t left_ms; (left_ms = instant_ms - now_ms()) > 0;)
        g_usleep((gulong)MIN(left_ms, SECOND_MS) * 1000);
}

ElasticNamespace *namespace_of_argument(Cli *cli, GError **error) {
    const char *path = g_getenv("BELFRY_ZOOKEEPER_DIGEST_FILE");
    g_autofree char *digest =
        path ? secret_file_read(path, error) : g_strdup(g_getenv("BELFRY_ZOOKEEPER_DIGEST"));
    if (path && !digest)
        return NULL;
    if (!cli_flag(cli, "app"))
        cli_misuse(cli, error, "%s needs --app", cli->command->name);
    else if (!name_check(cli_flag(cli, "app"), error))
        cli_misuse_of(cli, "app", error);
    else if (!elastic_address_check(cli_argument(cli, 0), digest, error))
        cli_misuse_of(cli, NULL, error);
    else
        return elastic_namespace_read(cli_argument(cli, 0), digest, error);
    return NULL;
}

static void plan_free(Plan *plan) {
    handover_clear(&plan->handover);
    elastic_namespace_free(plan->namespace);
    json_decref(plan->app);
    json_decref(plan->jobs);
    g_array_unref(plan->timetables);
    json_decref(plan->moved);
    json_decref(plan->warnings);
    g_free(plan);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

G_GNUC_PRINTF(2, 3) static void warn(Plan *plan, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(plan->warnings, json_vsprintf(format, arguments));
    va_end(arguments);
}

static bool read_node(const CutOver *cut, Plan *plan, GError **error) {
    g_autofree char *path = rest_path("/apps", cut->app, "");
    plan->app = rest_get(cut->cli, path, error);
    json_auto_t *query = json_pack("{s:s}", "app", cut->app);
    while (plan->app) {
        json_auto_t *page =
            rest_call(cut->cli, &(RestCall){ .path = "/jobs", .query = query }, error);
        size_t i;
        json_t *job;
        json_array_foreach(value_at(page, "items"), i, job)
            json_object_set(plan->jobs, string_at(job, "name"), job);
        if (!*string_at(page, "next"))
            return page;
        json_object_set(query, "cursor", value_at(page, "next"));
    }
    return false;
}

/* Whether the job runs in Belfry while its app is not paused. */
static bool follows_app(const json_t *job) {
    return job && (!json_is_true(value_at(job, "paused")) ||
                   json_is_true(value_at(job, "status.pause.with_app")));
}

static bool has_executor(const Plan *plan, const json_t *job) {
    const json_t *handler = value_at(job, "handler");
    const json_t *handlers = value_at(plan->app, "status.handlers");
    for (size_t i = 0; i < json_array_size(handlers); i++)
        if (json_equal(json_array_get(handlers, i), handler))
            return true;
    return value_at(job, "http") ||
           (!handler && json_integer_value(value_at(plan->app, "status.executors")) > 0);
}

static void add_timetable(Plan *plan, const char *job, const char *cron, const Zone *zone) {
    Timetable timetable = { .job = job, .zone = zone };
    if (cron && zone && cron_parse(cron, &timetable.cron, NULL))
        g_array_append_val(plan->timetables, timetable);
}

static bool has_disabled(const json_t *job, int shard) {
    const json_t *disabled = value_at(job, "shards.disabled");
    for (size_t i = 0; i < json_array_size(disabled); i++)
        if (json_integer_value(json_array_get(disabled, i)) == shard)
            return true;
    return false;
}

/* What would make Belfry run more or less than Elastic-Job does, or both run at once. */
static void warn_before_resuming(Plan *plan, const ElasticJob *theirs, const json_t *ours) {
    const char *name = theirs->name;
    if (theirs->shard_count != MAX(json_integer_value(value_at(ours, "shards.count")), 1))
        warn(plan, "%s has %d shards in Elastic-Job, and not in Belfry", name, theirs->shard_count);
    if (elastic_job_is_disabled(theirs))
        warn(plan, "%s is disabled in Elastic-Job, but will run in Belfry", name);
    for (int shard = 0; shard < theirs->shard_count; shard++)
        if (theirs->shards[shard] == SHARD_DISABLED && !has_disabled(ours, shard))
            warn(plan, "%s has shard %d disabled in Elastic-Job, but not in Belfry", name, shard);
    if (elastic_job_has(theirs, "failover"))
        warn(plan, "%s has failover: " ELASTIC_FAILOVER_RISK, name);
    if (theirs->is_running)
        warn(plan, "%s is running in Elastic-Job, and Belfry will not wait for that run", name);
}

static bool add_job(const CutOver *cut, Plan *plan, const ElasticJob *theirs, GError **error) {
    g_autofree char *name = elastic_job_imported_name(theirs);
    json_auto_t *ours = json_incref(json_object_get(plan->jobs, name));
    json_object_del(plan->jobs, name);
    if (!follows_app(ours)) {
        warn(plan, "%s is left as it is in Elastic-Job: Belfry %s", theirs->name,
             ours ? "has it paused by name" : "lacks it");
        return true;
    }
    if (theirs->fault)
        return error_set(error, BELFRY_ERROR_FAILED, "%s; mend that, or pause %s/%s by name",
                         theirs->fault, cut->app, name);
    const char *written = elastic_job_setting(theirs, "cron");
    if (!*written)
        return true;
    if (!cut->goes_back && !has_executor(plan, ours))
        return error_set(error, BELFRY_ERROR_CONFLICT, "no executor of %s can run %s yet", cut->app,
                         name);
    if (cut->goes_back && !theirs->instances)
        return error_set(error, BELFRY_ERROR_CONFLICT, "no instance of Elastic-Job has %s",
                         theirs->name);
    bool is_rewritten;
    g_autofree char *cron = quartz_spell_out(written, &is_rewritten, NULL);
    const Zone *zone = zone_find(string_at(ours, "zone"), NULL);
    add_timetable(plan, theirs->name, cron, zone);
    add_timetable(plan, theirs->name, string_at(ours, "cron"), zone);
    if (g_strcmp0(cron, string_at(ours, "cron")) != 0)
        warn(plan, "%s has another cron in Elastic-Job: %s", theirs->name, written);
    if (!cut->goes_back)
        warn_before_resuming(plan, theirs, ours);
    json_array_append_new(plan->moved, json_string(name));
    return handover_add(&plan->handover, theirs, error);
}

/* The job that is due within the margin of an instant, or NULL. */
static const char *due_near(const CutOver *cut, const Plan *plan, int64_t instant_ms,
                            int64_t *due_ms) {
    for (unsigned i = 0; i < plan->timetables->len; i++) {
        const Timetable *table = &g_array_index(plan->timetables, Timetable, i);
        if (cron_next(&table->cron, table->zone, instant_ms - cut->margin_ms, due_ms) &&
            *due_ms < instant_ms + cut->margin_ms)
            return table->job;
    }
    return NULL;
}

static bool check_quiet(const CutOver *cut, const Plan *plan, GError **error) {
    int64_t due_ms;
    const char *job = due_near(cut, plan, cut->at_ms, &due_ms);
    if (!job)
        return true;
    int64_t quiet_ms = due_ms + cut->margin_ms;
    int tries = 0;
    while (tries++ < QUIET_TRIES && due_near(cut, plan, quiet_ms, &due_ms))
        quiet_ms = due_ms + cut->margin_ms;
    char margin[DURATION_TEXT_SIZE], quiet[INSTANT_TEXT_SIZE];
    bool is_found = tries <= QUIET_TRIES;
    return error_set(error, BELFRY_ERROR_CONFLICT, "%s is due within %s of %s; %s%s", job,
                     duration_format(cut->margin_ms, margin), cut->at,
                     is_found ? "the next quiet moment is "
                              : "no moment is that quiet, so lower --margin",
                     is_found ? instant_format_in(quiet_ms, cut->zone, quiet) : "");
}

static void warn_of_own_jobs(const CutOver *cut, Plan *plan) {
    const char *name;
    json_t *job;
    json_object_foreach(plan->jobs, name, job)
        if (follows_app(job))
            warn(plan, "%s is not in Elastic-Job, but is %s with its app", name,
                 cut->goes_back ? "paused" : "resumed");
}

static Plan *make_plan(const CutOver *cut, GError **error) {
    ElasticNamespace *namespace = namespace_of_argument(cut->cli, error);
    if (!namespace)
        return NULL;
    g_autoptr(Plan) plan = g_new(Plan, 1);
    *plan = (Plan){ .namespace = namespace,
                    .handover = handover_new(namespace, cut->goes_back),
                    .jobs = json_object(),
                    .timetables = g_array_new(false, false, sizeof(Timetable)),
                    .moved = json_array(),
                    .warnings = json_array() };
    if (!read_node(cut, plan, error))
        return NULL;
    for (unsigned i = 0; i < namespace->jobs->len; i++)
        if (!add_job(cut, plan, namespace->jobs->pdata[i], error))
            return NULL;
    warn_of_own_jobs(cut, plan);
    if (json_array_size(plan->moved) == 0) {
        error_set(error, BELFRY_ERROR_NOT_FOUND, "the app %s has no job of %s to move", cut->app,
                  namespace->path);
        return NULL;
    }
    return check_quiet(cut, plan, error) ? g_steal_pointer(&plan) : NULL;
}

static bool tell_node(const CutOver *cut, const char *path, GError **error) {
    json_auto_t *body = json_pack("{s:s, s:s, s:s}", "app", cut->app, "at", cut->at, "reason",
                                  "moved back to Elastic-Job");
    if (!cut->goes_back)
        json_object_del(body, "reason");
    json_auto_t *reply = rest_post(cut->cli, path, body, error);
    print_warnings(value_at(reply, "warnings"));
    return reply;
}

static bool is_late(const CutOver *cut, int64_t slack_ms) {
    return cut->margin_ms > 0 && now_ms() > cut->at_ms + slack_ms;
}

static bool switch_shards(const CutOver *cut, const Plan *plan, GError **error) {
    sleep_until(cut->at_ms);
    if (!cut->goes_back && is_late(cut, cut->margin_ms / 2))
        return error_set(error, BELFRY_ERROR_FAILED, "the moment was missed, and nothing is moved");
    if (!handover_commit(&plan->handover, error)) {
        g_prefix_error(
            error,
            cut->goes_back
                ? "the app is paused, and Elastic-Job may not have started; run this again: "
                : "the app is not resumed, and Elastic-Job may have stopped; run this again: ");
        return false;
    }
    char now[INSTANT_TEXT_SIZE];
    if (is_late(cut, cut->margin_ms))
        print_error("warning: ZooKeeper answered only at %s; an instant since %s may run %s",
                    instant_format_in(now_ms(), cut->zone, now), cut->at,
                    cut->goes_back ? "nowhere" : "on both sides");
    return true;
}

static bool carry_out(const CutOver *cut, const Plan *plan, GError **error) {
    if (!handover_prepare(&plan->handover, error))
        return false;
    if (now_ms() > cut->at_ms)
        return error_set(error, BELFRY_ERROR_FAILED, "%s has passed, and nothing is moved",
                         cut->at);
    if (cut->goes_back) {
        if (!tell_node(cut, "/jobs/pause", error))
            return false;
        print_error("the app will pause at that moment; if you stop this command, run it again");
        return switch_shards(cut, plan, error);
    }
    if (!switch_shards(cut, plan, error))
        return false;
    if (tell_node(cut, "/jobs/resume", error))
        return true;
    g_prefix_error(error, "Elastic-Job has stopped, so run `belfry job resume --app %s --at %s`: ",
                   cut->app, cut->at);
    return false;
}

static bool read_flags(Cli *cli, CutOver *cut, GError **error) {
    *cut = (CutOver){ .cli = cli,
                      .app = cli_flag(cli, "app"),
                      .goes_back = cli_flag(cli, "back"),
                      .margin_ms = DEFAULT_MARGIN_MS,
                      .zone = zone_of_flag(cli, error) };
    if (!cut->zone)
        return false;
    if (!cli_flag(cli, "at"))
        return cli_misuse(cli, error, "cut-over elastic-job needs --at");
    if (!instant_parse_relative(cli_flag(cli, "at"), cut->zone, now_ms(), &cut->at_ms, error))
        return cli_misuse_of(cli, "at", error);
    if (cli_flag(cli, "margin") && !duration_parse(cli_flag(cli, "margin"), &cut->margin_ms, error))
        return cli_misuse_of(cli, "margin", error);
    instant_format_in(cut->at_ms, cut->zone, cut->at);
    return cut->at_ms > now_ms() || cli_misuse(cli, error, "--at: %s has passed", cut->at);
}

/* Frees `old`, since a long wait may outlast its session. Prints only the warnings that are new. */
static Plan *look_again(const CutOver *cut, Plan *old, GError **error) {
    json_auto_t *told = json_object();
    size_t i;
    json_t *warning;
    json_array_foreach(old->warnings, i, warning)
        json_object_set(told, json_string_value(warning), warning);
    plan_free(old);
    sleep_until(cut->at_ms - LAST_LOOK_MS);
    Plan *plan = make_plan(cut, error);
    if (!plan)
        return NULL;
    json_auto_t *news = json_array();
    json_array_foreach(plan->warnings, i, warning)
        if (!json_object_get(told, json_string_value(warning)))
            json_array_append(news, warning);
    print_warnings(news);
    return plan;
}

bool cut_over_run(Cli *cli, GError **error) {
    CutOver cut;
    g_autoptr(Plan) plan = read_flags(cli, &cut, error) ? make_plan(&cut, error) : NULL;
    if (!plan)
        return false;
    print_warnings(plan->warnings);
    bool is_dry = cli_flag(cli, "dry-run");
    if (!is_dry)
        print_error("waiting until %s", cut.at);
    if (!is_dry && now_ms() < cut.at_ms - LAST_LOOK_MS)
        plan = look_again(&cut, plan, error);
    if (!plan || (!is_dry && !carry_out(&cut, plan, error)))
        return false;
    json_auto_t *result = json_pack("{s:s, s:O}", "at", cut.at, "moved", plan->moved);
    g_autofree char *names = value_text(plan->moved);
    return print_result(cli, result, "%s %s from %s: %s", is_dry ? "would run in" : "running in",
                        cut.goes_back ? "Elastic-Job" : "Belfry", cut.at, names);
}
