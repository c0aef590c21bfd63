/* What an operator does to a job or a workflow. */
#include "cli/commands/jobs.h"
#include "cli/common/latest_run.h"

json_t *post_to_job(Cli *cli, const char *suffix, const json_t *body, GError **error) {
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), suffix, error);
    return path ? rest_post(cli, path, body, error) : NULL;
}

static void print_each(const char *prefix, const json_t *items) {
    for (size_t i = 0; i < json_array_size(items); i++) {
        g_autofree char *text = value_text(json_array_get(items, i));
        print_line("%s%s", prefix, text);
    }
}

static bool list_backfill(Cli *cli, GError **error) {
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), "/backfill", error);
    json_auto_t *reply = path ? rest_get(cli, path, error) : NULL;
    if (reply && !cli->json)
        print_each("", value_at(reply, "instants"));
    return reply &&
           print_result(cli, reply, "%zu waiting", json_array_size(value_at(reply, "instants")));
}

static bool cancel_backfill(Cli *cli, GError **error) {
    json_auto_t *body = cli_flags_object(cli, NAMES("from", "to"));
    json_auto_t *reply = post_to_job(cli, "/backfill/cancel", body, error);
    print_warnings(value_at(reply, "warnings"));
    return reply && print_result(cli, reply, "%lld cancelled; a run that is open goes on",
                                 json_integer_value(value_at(reply, "cancelled")));
}

static bool queue_backfill(Cli *cli, GError **error) {
    bool dry_run = cli_flag(cli, "dry-run");
    json_auto_t *body = cli_flags_object(cli, NAMES("from", "to"));
    json_object_set_new(body, "force", json_boolean(cli_flag(cli, "force")));
    json_object_set_new(body, "dry_run", json_boolean(dry_run));
    json_auto_t *reply = post_to_job(cli, "/backfill", body, error);
    if (!reply)
        return false;
    print_warnings(value_at(reply, "warnings"));
    if (dry_run && !cli->json)
        print_each("", value_at(reply, "instants"));
    json_int_t open = json_integer_value(value_at(reply, "open"));
    json_int_t waiting = json_integer_value(value_at(reply, "waiting"));
    g_autofree char *more =
        g_strdup_printf("; %lld left out, which are open, and %lld, which wait", open, waiting);
    return print_result(
        cli, reply, "%zu %s; %lld left out, which had succeeded%s",
        json_array_size(value_at(reply, "instants")), dry_run ? "would be queued" : "queued",
        json_integer_value(value_at(reply, "succeeded")), open || waiting ? more : "");
}

bool cli_job_backfill(Cli *cli, GError **error) {
    bool lists = cli_flag(cli, "list"), cancels = cli_flag(cli, "cancel");
    bool queues = cli_flag(cli, "force") || cli_flag(cli, "dry-run");
    if (lists && (cancels || queues || cli_flag(cli, "from") || cli_flag(cli, "to")))
        return cli_misuse(cli, error, "--list goes with no other flag of a backfill");
    if (cancels && queues)
        return cli_misuse(cli, error, "--cancel goes only with --from and --to");
    if (lists || cancels)
        return lists ? list_backfill(cli, error) : cancel_backfill(cli, error);
    if (!cli_flag(cli, "from") || !cli_flag(cli, "to"))
        return cli_misuse(cli, error, "%s needs --from and --to, or --list, or --cancel",
                          cli->command->name);
    return queue_backfill(cli, error);
}

static bool change_pause(Cli *cli, const char *path, const char *done, GError **error) {
    if (!cli_flag(cli, "app") == !cli_argument_count(cli))
        return cli_misuse(cli, error, "give either APP/NAME... or --app");
    for (size_t i = 0; cli_argument(cli, i); i++) {
        g_autofree char *valid = rest_job_path(cli, cli_argument(cli, i), "", error);
        if (!valid)
            return false;
    }
    json_auto_t *body = cli_flags_object(cli, NAMES("app", "at", "reason"));
    if (cli_argument_count(cli))
        json_object_set_new(body, "jobs", json_deep_copy(cli_flag_values(cli, "")));
    json_auto_t *reply = rest_post(cli, path, body, error);
    print_warnings(value_at(reply, "warnings"));
    if (!reply || cli->json)
        return reply && print_json(reply);
    g_autofree char *at = local_time(string_at(reply, "at"));
    g_autofree char *prefix = g_strconcat(done, *at ? " from " : "", at, ": ", NULL);
    print_each(prefix, value_at(reply, "changed"));
    print_each("left as it was: ", value_at(reply, "unchanged"));
    size_t left = json_array_size(value_at(reply, "left_paused"));
    if (left)
        print_error("%zu still paused: what was paused by name or in a file is resumed by name",
                    left);
    return true;
}

bool cli_jobs_pause(Cli *cli, GError **error) {
    return change_pause(cli, "/jobs/pause", "paused", error);
}

bool cli_jobs_resume(Cli *cli, GError **error) {
    return change_pause(cli, "/jobs/resume", "resumed", error);
}

bool cli_job_kill(Cli *cli, GError **error) {
    if (!strchr(cli_argument(cli, 0), '/'))
        return cli_run_kill(cli, error);
    json_auto_t *reply = post_to_job(cli, "/kill", NULL, error);
    return reply &&
           print_result(cli, reply, "open runs killed: %zu",
                        json_array_size(value_at(reply, "killed"))) &&
           (!json_is_true(value_at(reply, "more")) ||
            error_set(error, BELFRY_ERROR_LIMIT, "more may be open: give the command again"));
}

/* Puts the id of a workflow's latest run in the place of its name. */
static bool settle_run_argument(Cli *cli, GError **error) {
    const char *name = cli_argument(cli, 0);
    if (!strchr(name, '/'))
        return true;
    json_auto_t *latest = latest_run_of(cli, name, error);
    if (!latest)
        return false;
    json_object_set_new(
        cli->flags, "",
        json_pack("[o]", json_sprintf("%lld", json_integer_value(value_at(latest, "id")))));
    return true;
}

bool cli_workflow_retry(Cli *cli, GError **error) {
    return settle_run_argument(cli, error) && cli_run_retry(cli, error);
}

bool cli_workflow_skip(Cli *cli, GError **error) {
    if (!cli_flag(cli, "step"))
        return cli_misuse(cli, error, "give --step NAME");
    return settle_run_argument(cli, error) && cli_run_skip_step(cli, error);
}
