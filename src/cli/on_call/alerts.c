/* The commands for alerts and silences. */
#include "cli/on_call/on_call.h"

static char *event_text(const json_t *alert) {
    const char *event = string_at(alert, "event");
    return value_at(alert, "reason") ? g_strdup_printf("%s (%s)", event, string_at(alert, "reason"))
                                     : g_strdup(event);
}

static void append_mark(GString *text, const char *word, const json_t *mark) {
    if (!mark)
        return;
    g_autofree char *until = local_time(string_at(mark, "until"));
    const char *reason = string_at(mark, "reason");
    g_string_append_printf(text, "%s%s by %s%s%s%s%s", text->len ? "; " : "", word,
                           string_at(mark, "by"), *until ? " until " : "", until,
                           *reason ? ": " : "", reason);
}

static char *state_text(const json_t *alert) {
    GString *text = g_string_new(json_is_true(value_at(alert, "paused")) ? "paused" : "");
    append_mark(text, "acknowledged", value_at(alert, "acknowledged"));
    append_mark(text, "silenced", value_at(alert, "silenced"));
    return g_string_free(text->len ? text : g_string_append(text, "open"), false);
}

const Column alert_columns[] = {
    { "JOB", .path = "job" },
    { "EVENT", .text = event_text },
    { "SINCE", "since", .is_time = true },
    { "RUN", .path = "run" },
    { "CHANNELS", .path = "channels" },
    { "STATE", .text = state_text },
    { 0 },
};

static bool print_list(Cli *cli, const char *path, const Column *columns, GError **error) {
    json_auto_t *query = cli_flags_object(cli, NAMES("app", "job"));
    return rest_print_list(cli, &(RestCall){ .path = path, .query = query }, 0, columns, error);
}

static bool list(Cli *cli, GError **error) {
    return print_list(cli, "/alerts", alert_columns, error);
}

static bool list_silences(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "JOB", .path = "job" },
        { "UNTIL", "until", .is_time = true },
        { "BY", .path = "by" },
        { "REASON", .path = "reason" },
        { 0 },
    };
    return print_list(cli, "/silences", columns, error);
}

/* `done` follows each job's name in the output; `none` is said if it applied to no job. */
static bool mark(Cli *cli, const char *path, const char *done, const char *none, GError **error) {
    if (!cli_flag(cli, "app") == !cli_argument(cli, 0))
        return cli_misuse(cli, error, "%s needs either jobs or --app", cli->command->name);
    json_auto_t *body = cli_flags_object(cli, NAMES("app", "for", "reason"));
    json_auto_t *names = json_array();
    for (size_t i = 0; cli_argument(cli, i); i++) {
        g_autofree char *valid = rest_job_path(cli, cli_argument(cli, i), "", error);
        if (!valid)
            return false;
        json_array_append_new(names, json_string(cli_argument(cli, i)));
    }
    if (json_array_size(names))
        json_object_set(body, "jobs", names);
    json_auto_t *reply = rest_post(cli, path, body, error);
    if (!reply || cli->json)
        return reply && print_json(reply);
    const json_t *jobs = value_at(reply, "jobs");
    g_autofree char *until = local_time(string_at(reply, "until"));
    for (size_t i = 0; i < json_array_size(jobs); i++)
        print_line("%s %s%s", json_string_value(json_array_get(jobs, i)), done, until);
    if (json_array_size(jobs) == 0)
        print_line("%s", none);
    print_warnings(value_at(reply, "warnings"));
    return true;
}

static bool acknowledge(Cli *cli, GError **error) {
    return mark(cli, "/alerts/acknowledge",
                "is acknowledged: no reminders until it succeeds or gets worse",
                "the app has no open alert", error);
}

static bool unacknowledge(Cli *cli, GError **error) {
    return mark(cli, "/alerts/unacknowledge", "is no longer acknowledged",
                "nothing was acknowledged", error);
}

static bool silence(Cli *cli, GError **error) {
    if (!cli_flag(cli, "for"))
        return cli_misuse(cli, error, "alert silence needs --for, such as --for 2h");
    return mark(cli, "/alerts/silence", "is silenced until ", "the app has no job", error);
}

static bool unsilence(Cli *cli, GError **error) {
    return mark(cli, "/alerts/unsilence", "is no longer silenced", "nothing was silenced", error);
}

#define LIST_FLAGS                                                                                 \
    FLAGS(FLAG_VALUE("app", "NAME", "Only this app's"),                                            \
          FLAG_VALUE("job", "JOB", "Only this job's"), LIMIT_FLAG)
#define APP_FLAG FLAG_VALUE("app", "NAME", "All of this app's jobs")
#define REASON_FLAG FLAG_VALUE("reason", "TEXT", "For whoever looks next")

const Command alert_commands[] = {
    { "alert list", .run = list, .summary = "List the jobs that are in trouble",
      .flags = LIST_FLAGS },
    { "alert ack", "[JOB...]", 0, ARGUMENTS_MANY, acknowledge,
      "Stop an alert's reminders, until the job succeeds or gets worse",
      .flags = FLAGS(APP_FLAG, REASON_FLAG),
      .examples = "alert ack billing/sweep --reason 'the ledger is being restored'" },
    { "alert unack", "[JOB...]", 0, ARGUMENTS_MANY, unacknowledge, "Take an acknowledgement back",
      .flags = FLAGS(APP_FLAG), .examples = "alert unack billing/sweep" },
    { "alert silence", "[JOB...]", 0, ARGUMENTS_MANY, silence, "Keep jobs' alerts back for a time",
      .flags = FLAGS(FLAG_VALUE("for", "DURATION", "From now; at most 30d"), APP_FLAG, REASON_FLAG),
      .examples = "alert silence billing/sweep --for 2h\nalert silence --app billing --for 30m" },
    { "alert unsilence", "[JOB...]", 0, ARGUMENTS_MANY, unsilence, "End a silence early",
      .flags = FLAGS(APP_FLAG), .examples = "alert unsilence billing/sweep" },
    { "alert silences", .run = list_silences, .summary = "List the jobs that are silenced",
      .flags = LIST_FLAGS },
    { 0 },
};
