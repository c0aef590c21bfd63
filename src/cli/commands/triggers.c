/* Firings that somebody asks for: now, later, or once for a key. */
#include "cli/commands/jobs.h"
#include "model/run/run.h"

static bool wait_for_firing(Cli *cli, json_int_t id, GError **error) {
    g_autofree char *path = g_strdup_printf("/firings/%lld", id);
    for (int round = 0;; rest_sleep(&round)) {
        json_auto_t *firing = rest_poll(cli, path, error);
        RunState state;
        if (!firing || !run_state_parse(string_at(firing, "state"), &state, error)) {
            g_prefix_error(error, "firing %lld was made, but its outcome is unknown: ", id);
            return false;
        }
        if (!run_state_is_final(state))
            continue;
        const json_t *runs = value_at(firing, "runs");
        if (cli->json) {
            print_json(firing);
        } else {
            print_table(run_columns, runs);
            print_steps(json_array_get(runs, json_array_size(runs) - 1));
        }
        return state == RUN_SUCCEEDED ||
               error_set(error, BELFRY_ERROR_FAILED, "firing %lld: %s", id, run_state_name(state));
    }
}

bool cli_job_trigger(Cli *cli, GError **error) {
    if (cli_flag(cli, "at") && cli_flag(cli, "due"))
        return cli_misuse(cli, error, "give --at, which delays the firing, or --due, not both");
    json_auto_t *body = cli_flags_object(cli, NAMES("params", "due", "executor", "at", "key"));
    if (cli_flag(cli, "input") &&
        json_object_set_new(body, "inputs", cli_flag_pairs(cli, "input", error)) != 0)
        return false;
    json_auto_t *reply = post_to_job(cli, "/trigger", body, error);
    if (!reply)
        return false;
    print_warnings(value_at(reply, "warnings"));
    json_int_t firing = json_integer_value(value_at(reply, "firing"));
    if (cli_flag(cli, "wait"))
        return wait_for_firing(cli, firing, error);
    g_autofree char *due = local_time(string_at(reply, "due"));
    return print_result(cli, reply, "%s %s: firing %lld%s%s",
                        json_is_true(value_at(reply, "existing")) ? "already triggered"
                                                                  : "triggered",
                        cli_argument(cli, 0), firing, *due ? ", due " : "", due);
}

bool cli_job_cancel(Cli *cli, GError **error) {
    if (!cli_flag(cli, "key"))
        return cli_misuse(cli, error, "%s needs --key; to end a firing by its id, use `run kill`",
                          cli->command->name);
    json_auto_t *body = cli_flags_object(cli, NAMES("key"));
    json_auto_t *reply = post_to_job(cli, "/cancel", body, error);
    return reply && print_result(cli, reply, "cancelled %s: firing %lld", cli_argument(cli, 0),
                                 json_integer_value(value_at(reply, "firing")));
}

bool cli_job_delayed(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "FIRING", .path = "firing" }, { "DUE", "due", .is_time = true }, { "KEY", .path = "key" },
        { "BY", .path = "by" },         { "PARAMS", .path = "params" },    { 0 },
    };
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), "/delayed", error);
    return path && rest_print_list(cli, &(RestCall){ .path = path }, 100, columns, error);
}
