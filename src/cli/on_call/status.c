/* status: whether anything is wrong, on one screen. */
#include "cli/on_call/on_call.h"

enum {
    WARNINGS_SHOWN = 3
};

/* The first count is always shown, and the others unless they are 0. */
static void print_counts(const char *title, const json_t *counts, const char *const *keys) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *const *key = keys; *key; key++) {
        json_int_t count = json_integer_value(value_at(counts, *key));
        if (count || key == keys)
            g_string_append_printf(line, "%s%lld %s", line->len ? ", " : "", count, *key);
    }
    if (counts)
        print_line("%-12s %s", title, line->str);
}

static void print_alerts(const json_t *status) {
    const json_t *alerts = value_at(status, "alerts");
    json_int_t more =
        json_integer_value(value_at(status, "jobs.alerting")) - (json_int_t)json_array_size(alerts);
    if (json_array_size(alerts) == 0)
        return;
    print_line("%s", "");
    print_table(alert_columns, alerts);
    if (more > 0)
        print_line("and %lld more; see `belfry alert list`", more);
}

static void print_status(const json_t *status) {
    const json_t *problems = value_at(status, "problems");
    const json_t *warnings = value_at(status, "warnings");
    if (json_array_size(problems) == 0)
        print_line("OK: nothing is wrong");
    for (size_t i = 0; i < json_array_size(problems); i++)
        print_line("PROBLEM: %s", string_at(json_array_get(problems, i), "text"));
    for (size_t i = 0; i < MIN(json_array_size(warnings), WARNINGS_SHOWN); i++)
        print_line("warning: %s", json_string_value(json_array_get(warnings, i)));
    if (json_array_size(warnings) > WARNINGS_SHOWN)
        print_line("warning: and %zu more; see --json", json_array_size(warnings) - WARNINGS_SHOWN);
    print_alerts(status);

    g_autofree char *since = local_time(string_at(status, "runs_since"));
    g_autofree char *ended = g_strdup_printf("Since %.5s", since + strcspn(since, "T") + !!*since);
    print_line("%s", "");
    print_counts("Nodes", value_at(status, "nodes"), NAMES("live", "total"));
    print_counts("Executors", value_at(status, "executors"),
                 NAMES("ready", "draining", "unreachable"));
    print_counts("Jobs", value_at(status, "jobs"),
                 NAMES("total", "alerting", "paused", "silenced"));
    print_counts("Runs", value_at(status, "runs"), NAMES("running", "pending"));
    print_counts(ended, value_at(status, "runs"),
                 NAMES("succeeded", "failed", "timed-out", "lost", "killed", "missed", "skipped"));
}

static bool show(Cli *cli, GError **error) {
    json_auto_t *query = cli_flags_object(cli, NAMES("app"));
    json_auto_t *status = rest_call(cli, &(RestCall){ .path = "/status", .query = query }, error);
    if (!status)
        return false;
    if (cli->json)
        print_json(status);
    else
        print_status(status);
    size_t count = json_array_size(value_at(status, "problems"));
    return count == 0 ||
           error_set(error, BELFRY_ERROR_FAILED, "%zu problem%s", count, count == 1 ? "" : "s");
}

const Command status_commands[] = {
    { "status", .run = show, .summary = "Say whether anything is wrong, and exit 1 if so",
      .flags = FLAGS(FLAG_VALUE("app", "NAME", "Of the jobs and executors, only this app's")) },
    { 0 },
};
