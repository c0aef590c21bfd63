/* job show and workflow show: why it did not run last night, and when it will next. */
#include "cli/commands/jobs.h"
#include "model/run/run.h"
#include "schedule/instant.h"

char *job_state_text(const json_t *job) {
    const char *state = string_at(job, "status.state"); /* An earlier release gives none. */
    if (g_strv_contains(NAMES("ended", "unreadable"), state))
        return g_strdup(state);
    if (!value_at(job, "status.pause"))
        return g_strdup("active");
    bool ahead = g_str_equal(state, "active");
    g_autofree char *from = local_time(string_at(job, "status.pause.from"));
    g_autofree char *until = local_time(string_at(job, "status.pause.until"));
    return g_strconcat(ahead ? "pauses " : "paused", ahead ? from : "", *until ? " until " : "",
                       until, NULL);
}

static const char *why_no_next(const json_t *job) {
    if (value_at(job, "unreadable"))
        return "none while it cannot be read";
    if (json_is_true(value_at(job, "paused")))
        return "none while it is paused";
    if (json_is_true(value_at(job, "resident")))
        return "none, since it is kept running";
    if (value_at(job, "fixed_delay"))
        return "its delay starts when the open firing ends";
    bool scheduled = value_at(job, "cron") || value_at(job, "every") || value_at(job, "at");
    return scheduled ? "none is left" : "when it is triggered";
}

static void print_next(const json_t *job) {
    const Zone *zone = zone_find(string_at(job, "zone"), NULL);
    int64_t next_ms;
    char text[INSTANT_TEXT_SIZE];
    if (instant_parse(string_at(job, "status.next"), NULL, &next_ms, NULL))
        print_line("Next:          %s", instant_format_in(next_ms, zone ? zone : zone_utc(), text));
    else
        print_line("Next:          %s", why_no_next(job));
}

static void print_status(const json_t *job) {
    g_autofree char *state = job_state_text(job);
    g_autofree char *success = local_time(string_at(job, "status.last_success"));
    print_line("\nState:         %s", state);
    if (value_at(job, "status.pause.by"))
        print_line("Paused by:     %s", string_at(job, "status.pause.by"));
    if (value_at(job, "status.pause.reason"))
        print_line("Reason:        %s", string_at(job, "status.pause.reason"));
    print_next(job);
    print_line("Last success:  %s", *success ? success : "none");
    if (value_at(job, "status.trouble"))
        print_line("Trouble:       %s", string_at(job, "status.trouble"));
    if (value_at(job, "status.backfill")) {
        g_autofree char *first = local_time(string_at(job, "status.backfill.first"));
        g_autofree char *last = local_time(string_at(job, "status.backfill.last"));
        print_line("Backfill:      %lld waiting, from %s to %s",
                   json_integer_value(value_at(job, "status.backfill.count")), first, last);
    }
    if (value_at(job, "status.workflow"))
        print_line("Defined by:    a step of %s", string_at(job, "status.workflow"));
    g_autofree char *users = value_text(value_at(job, "status.used_by"));
    if (*users)
        print_line("Used by:       %s", users);
    if (value_at(job, "status.used_by_hidden"))
        print_line("Used by:       %lld in apps that you cannot see",
                   json_integer_value(value_at(job, "status.used_by_hidden")));
    if (value_at(job, "status.set"))
        print_line("Set:           %s", string_at(job, "status.set"));
    const json_t *warnings = value_at(job, "status.warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        print_line("Warning:       %s", json_string_value(json_array_get(warnings, i)));
}

/* Lists of runs leave these out. A node of the first release has no such route. */
static void print_delayed(Cli *cli, const char *job_path) {
    g_autofree char *path = g_strconcat(job_path, "/delayed", NULL);
    json_auto_t *query = json_pack("{ss}", "limit", "1");
    json_auto_t *page = rest_call(cli, &(RestCall){ .path = path, .query = query }, NULL);
    const json_t *first = json_array_get(value_at(page, "items"), 0);
    if (!first)
        return;
    json_int_t count = json_integer_value(value_at(page, "count"));
    g_autofree char *due = local_time(string_at(first, "due"));
    print_line("Delayed:       %lld%s waiting, from %s", count,
               count == DELAYED_COUNTED_MAX ? " or more" : "", due);
}

static void print_shards(const json_t *job) {
    static const Column columns[] = {
        { "SHARD", .path = "shard" },
        { "PARAM", .path = "param" },
        { "EXECUTOR", .path = "executor" },
        { 0 },
    };
    const json_t *holders = value_at(job, "status.shards");
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(holders); i++)
        json_array_append_new(rows, json_pack("{sI sO* sO}", "shard", (json_int_t)i, "param",
                                              json_array_get(value_at(job, "shards.params"), i),
                                              "executor", json_array_get(holders, i)));
    if (json_array_size(rows) == 0)
        return;
    print_line("%s", "");
    print_table(columns, rows);
}

static json_t *find_runs(Cli *cli, const char *states, const char *cursor, GError **error) {
    json_auto_t *query = json_pack("{ss ss ss* ss*}", "job", cli_argument(cli, 0), "limit", "10",
                                   "state", states, "cursor", cursor);
    return rest_call(cli, &(RestCall){ .path = "/runs", .query = query }, error);
}

/* Of a frequent job, the latest runs do not reach back to last night. */
static bool print_runs(Cli *cli, GError **error) {
    json_auto_t *latest = find_runs(cli, NULL, NULL, error);
    if (!latest)
        return false;
    const json_t *runs = value_at(latest, "items");
    print_line("\n%s", json_array_size(runs) ? "Latest runs:" : "It has no runs.");
    if (json_array_size(runs))
        print_table(run_columns, runs);
    print_steps(json_array_get(runs, 0));
    if (!value_at(latest, "next"))
        return true;
    json_auto_t *earlier = find_runs(cli, "failed,timed-out,killed,lost,skipped,missed",
                                     string_at(latest, "next"), error);
    if (json_array_size(value_at(earlier, "items"))) {
        print_line("\nEarlier ones that did not succeed:");
        print_table(run_columns, value_at(earlier, "items"));
    }
    return earlier;
}

bool cli_job_show(Cli *cli, GError **error) {
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), "", error);
    json_auto_t *job = path ? rest_get(cli, path, error) : NULL;
    if (!job || cli->json)
        return job && print_json(job);
    json_auto_t *fields = json_copy(job);
    json_object_del(fields, "status");
    print_yaml(fields);
    print_status(job);
    print_delayed(cli, path);
    print_shards(job);
    return print_runs(cli, error);
}
