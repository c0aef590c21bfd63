/* The commands for runs. */
#include <unistd.h>

#include "cli/commands/jobs.h"
#include "cli/common/latest_run.h"
#include "cli/on_call/on_call.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

static char *state_text(const json_t *run) {
    GString *text = g_string_new(string_at(run, "state"));
    if (value_at(run, "reason"))
        g_string_append_printf(text, " (%s)", string_at(run, "reason"));
    if (value_at(run, "waits_for"))
        g_string_append_printf(text, " (waits for %s)", string_at(run, "waits_for"));
    if (json_integer_value(value_at(run, "count")) > 1)
        g_string_append_printf(text, " x%lld", json_integer_value(value_at(run, "count")));
    return g_string_free(text, false);
}

static char *shard_text(const json_t *run) {
    json_int_t count = json_integer_value(value_at(run, "shard_count"));
    return count > 1
               ? g_strdup_printf("%lld/%lld", json_integer_value(value_at(run, "shard")), count)
               : g_strdup("");
}

static char *took_text(const json_t *run) {
    int64_t started_ms, ended_ms;
    char text[DURATION_TEXT_SIZE];
    if (!instant_parse(string_at(run, "started"), NULL, &started_ms, NULL) ||
        !instant_parse(string_at(run, "ended"), NULL, &ended_ms, NULL))
        return g_strdup("");
    int64_t took_ms = MAX(ended_ms - started_ms, 0);
    return g_strdup(
        duration_format(took_ms - (took_ms >= MINUTE_MS ? took_ms % SECOND_MS : 0), text));
}

const Column run_columns[] = {
    { "ID", .path = "id" },
    { "JOB", .path = "job" },
    { "DUE", "due", .is_time = true },
    { "SHARD", .text = shard_text },
    { "ATTEMPT", .path = "attempt" },
    { "STATE", .text = state_text },
    { "TOOK", .text = took_text },
    { "EXECUTOR", .path = "executor" },
    { "MESSAGE", .path = "message" },
    { 0 },
};

void print_steps(const json_t *run) {
    static const Column columns[] = {
        { "STEP", .path = "name" },
        { "JOB", .path = "job" },
        { "NEEDS", .path = "needs" },
        { "STATE", .text = state_text },
        { "FIRING", .path = "firing" },
        { "MESSAGE", .path = "message" },
        { 0 },
    };
    if (!value_at(run, "steps"))
        return;
    print_line("\nSteps of run %lld:", json_integer_value(value_at(run, "id")));
    print_table(columns, value_at(run, "steps"));
}

static bool list(Cli *cli, GError **error) {
    json_auto_t *query = cli_flags_object(cli, NAMES("app", "job", "firing", "key", "executor"));
    if (cli_flag(cli, "state")) {
        g_autofree char *states = value_text(cli_flag_values(cli, "state"));
        json_object_set_new(query, "state", json_string(states));
    }
    rest_query_times(cli, query);
    return rest_print_list(cli, &(RestCall){ .path = "/runs", .query = query }, 50, run_columns,
                           error);
}

static char *run_path(Cli *cli, const char *suffix, GError **error) {
    const char *id = cli_argument(cli, 0);
    if (g_ascii_string_to_signed(id, 10, 0, INT64_MAX, NULL, NULL))
        return rest_path("/runs", id, suffix);
    cli_misuse(cli, error, "'%s' is not a run's id; see `belfry run list`", id);
    return NULL;
}

static bool show(Cli *cli, GError **error) {
    g_autofree char *path = run_path(cli, "", error);
    json_auto_t *run = path ? rest_get(cli, path, error) : NULL;
    if (!run || cli->json)
        return run && print_json(run);
    json_auto_t *fields = json_copy(run);
    json_object_del(fields, "steps");
    print_yaml(fields);
    print_steps(run);
    return true;
}

/* A file or a pipe gets the output as it is. */
static void print_output(const json_t *text) {
    const char *bytes = json_is_string(text) ? json_string_value(text) : "";
    if (isatty(STDOUT_FILENO)) {
        g_autofree char *safe = terminal_safe(bytes, json_string_length(text));
        (void)fputs(safe, stdout);
    } else {
        (void)fwrite(bytes, 1, json_string_length(text), stdout);
    }
}

/* While following, a notice is repeated with each page, and is shown once. */
static void print_notice(const json_t *page, char **shown) {
    const char *notice = string_at(page, "notice");
    if (*notice && g_strcmp0(notice, *shown) != 0)
        print_error("warning: %s", notice);
    g_free(*shown);
    *shown = g_strdup(notice);
}

/* The shard that explains the state of a run's firing, if that has a log; else the run itself. The
 * caller owns the result. */
static json_t *telling_shard(Cli *cli, json_t *run, GError **error) {
    if (json_integer_value(value_at(run, "shard_count")) <= 1)
        return json_incref(run);
    g_autofree char *path =
        g_strdup_printf("/firings/%lld", json_integer_value(value_at(run, "id")));
    json_auto_t *firing = rest_call(cli, &(RestCall){ .path = path }, error);
    const json_t *runs = value_at(firing, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *shard = json_array_get(runs, i);
        if (json_equal(value_at(shard, "id"), value_at(firing, "deciding_run")) &&
            !g_str_equal(string_at(shard, "state"), "pending"))
            return json_incref(shard);
    }
    return firing ? json_incref(run) : NULL;
}

static char *newest_log_path(Cli *cli, const char *job, GError **error) {
    json_auto_t *newest = latest_run_of(cli, job, error);
    json_auto_t *run = newest ? telling_shard(cli, newest, error) : NULL;
    if (!run)
        return NULL;
    json_int_t id = json_integer_value(value_at(run, "id"));
    g_autofree char *due = local_time(string_at(run, "due"));
    g_autofree char *state = state_text(run);
    g_autofree char *shard = shard_text(run);
    const char *message = string_at(run, "message");
    print_error("run %lld%s%s, due %s: %s%s%s", id, *shard ? ", shard " : "", shard, due, state,
                *message ? ": " : "", message);
    if (value_at(run, "steps"))
        print_error("its steps have the logs; see `belfry run show %lld`", id);
    return g_strdup_printf("/runs/%lld/log", id);
}

static bool print_log(Cli *cli, GError **error) {
    const char *named = cli_argument(cli, 0);
    g_autofree char *log =
        strchr(named, '/') ? newest_log_path(cli, named, error) : run_path(cli, "/log", error);
    if (!log)
        return false;
    bool follow = cli_flag(cli, "follow");
    json_int_t from = 0;
    g_autofree char *notice = NULL;
    for (int round = 0, pages = 0;; pages++) {
        g_autofree char *path = g_strdup_printf("%s?from=%lld", log, from);
        json_auto_t *page =
            follow && pages ? rest_poll(cli, path, error) : rest_get(cli, path, error);
        if (!page)
            return false;
        if (cli->json)
            print_json(page);
        else
            print_output(value_at(page, "text"));
        print_notice(page, &notice);
        bool more = json_is_true(value_at(page, "more"));
        if (!more && !follow && value_at(page, "stopping"))
            print_error("warning: the run was stopped, but may still print; -f waits for that");
        if (fflush(stdout) != 0 || (!more && (!follow || json_is_true(value_at(page, "ended")))))
            return !value_at(page, "unavailable") ||
                   error_set(error, BELFRY_ERROR_UNAVAILABLE,
                             "the log is kept by the executor, which did not give it");
        from = json_integer_value(value_at(page, "next"));
        if (!more)
            rest_sleep(&round);
    }
}

bool cli_run_kill(Cli *cli, GError **error) {
    g_autofree char *path = run_path(cli, "/kill", error);
    json_auto_t *run = path ? rest_post(cli, path, NULL, error) : NULL;
    return run &&
           print_result(cli, run, "run %s is %s", cli_argument(cli, 0), string_at(run, "state"));
}

static bool print_retry_steps(Cli *cli, const char *path, const json_t *query, GError **error) {
    json_auto_t *reply = rest_call(cli, &(RestCall){ .path = path, .query = query }, error);
    g_autofree char *steps = value_text(value_at(reply, "steps"));
    g_autofree char *on_failure = value_text(value_at(reply, "on_failure"));
    return reply && print_result(cli, reply, "would run: %s%s%s", *steps ? steps : "nothing",
                                 *on_failure ? "\nand after a failure: " : "", on_failure);
}

bool cli_run_retry(Cli *cli, GError **error) {
    g_autofree char *path = run_path(cli, "/retry", error);
    json_auto_t *body = cli_flags_object(cli, NAMES("step"));
    if (cli_flag(cli, "dry-run"))
        return path && print_retry_steps(cli, path, body, error);
    json_auto_t *run = path ? rest_post(cli, path, body, error) : NULL;
    return run && print_result(cli, run, "the new attempt is run %lld",
                               json_integer_value(value_at(run, "id")));
}

static bool retry(Cli *cli, GError **error) {
    if (!cli_argument(cli, 0))
        return cli_retry_period(cli, error);
    json_auto_t *filters =
        cli_flags_object(cli, NAMES("job", "app", "state", "since", "until", "dry-run"));
    if (json_object_size(filters))
        return cli_misuse(cli, error, "--%s is for many runs, and does not go with an ID",
                          json_object_iter_key(json_object_iter(filters)));
    return cli_run_retry(cli, error);
}

bool cli_run_skip_step(Cli *cli, GError **error) {
    g_autofree char *path = run_path(cli, "/skip", error);
    json_auto_t *body = cli_flags_object(cli, NAMES("step"));
    json_auto_t *run = path ? rest_post(cli, path, body, error) : NULL;
    return run && print_result(cli, run, "run %lld goes on without the step '%s'",
                               json_integer_value(value_at(run, "id")), cli_flag(cli, "step"));
}

const Command run_commands[] = {
    { "run list", .run = list, .summary = "List runs, newest first",
      .flags = FLAGS(FLAG_VALUE("job", "JOB", "Only this job's"),
                     FLAG_VALUE("app", "NAME", "Only this app's"),
                     FLAG_VALUE("state", "STATE,...", "Only those in these states"),
                     FLAG_VALUE("since", "TIME", "From this time, or from this long ago"),
                     FLAG_VALUE("until", "TIME", "Up to this time"),
                     FLAG_VALUE("firing", "ID", "Only this firing's"),
                     FLAG_VALUE("key", "KEY", "Only those of the --job's firing with this key"),
                     FLAG_VALUE("executor", "NAME", "Only this executor's"),
                     FLAG_VALUE("limit", "N", "At most this many; 0 for all (default: 50)")),
      .examples = "run list --job billing/sweep --state failed,lost --since 24h" },
    { "run show", "ID", 1, 1, show, "Show a run", .examples = "run show 901" },
    { "run log", "ID|JOB", 1, 1, print_log, "Print a run's output, or that of a job's newest run",
      .flags = FLAGS(FLAG_SWITCH("follow", "Go on until the run ends")),
      .examples = "run log 901 -f\nrun log billing/sweep" },
    { "run kill", "ID", 1, 1, cli_run_kill, "Stop a run", .examples = "run kill 901" },
    { "run retry", "[ID]", 0, 1, retry,
      "Make a new attempt at a run that ended badly, or at all those of a period",
      .flags = FLAGS(
          FLAG_VALUE("since", "TIME", "Those due or ended since this time, or this long ago"),
          FLAG_VALUE("until", "TIME", "Up to this time"),
          FLAG_VALUE("state", "STATE,...",
                     "failed (the default), timed-out, lost, killed; missed backfills"),
          FLAG_VALUE("job", "JOB", "Only this job's"), FLAG_VALUE("app", "NAME", "Only this app's"),
          FLAG_SWITCH("dry-run", "Show what would run")),
      .examples = "run retry 901\n"
                  "run retry --app billing --state failed,missed --since 3h --dry-run" },
    { 0 },
};
