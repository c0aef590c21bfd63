/* job versions, job diff and job rollback. */
#include "cli/commands/changes.h"
#include "cli/commands/jobs.h"

bool cli_job_versions(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "VERSION", .path = "version" },
        { "AT", "at", .is_time = true },
        { "BY", .path = "by" },
        { 0 },
    };
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), "/versions", error);
    return path && rest_print_list(cli, &(RestCall){ .path = path }, 0, columns, error);
}

static bool check_versions(Cli *cli, GError **error) {
    const char *text;
    for (size_t i = 1; (text = cli_argument(cli, i)); i++)
        if (!g_ascii_string_to_signed(text, 10, 1, INT32_MAX, NULL, NULL))
            return cli_misuse(cli, error, "'%s' is not a version; see `belfry job versions`", text);
    return true;
}

/* Takes the query. */
static json_t *get_diff(Cli *cli, json_t *query, GError **error) {
    json_auto_t *owned = query;
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), "/diff", error);
    return path ? rest_call(cli, &(RestCall){ .path = path, .query = owned }, error) : NULL;
}

static bool print_diff(const Cli *cli, const json_t *diff) {
    if (cli->json)
        return print_json(diff);
    const json_t *fields = value_at(diff, "fields");
    print_line("%s %s", json_array_size(fields) ? "~" : "no difference in", cli_argument(cli, 0));
    fields_print(fields, false);
    return true;
}

bool cli_job_diff(Cli *cli, GError **error) {
    if (!check_versions(cli, error))
        return false;
    json_auto_t *diff = get_diff(
        cli, json_pack("{ss ss*}", "from", cli_argument(cli, 1), "to", cli_argument(cli, 2)),
        error);
    return diff && print_diff(cli, diff);
}

static void warn_of_secrets(const json_t *fields, const char *version) {
    for (size_t i = 0; i < json_array_size(fields); i++)
        if (value_at(json_array_get(fields, i), "secret"))
            print_error("warning: the secret %s is also back as it was at version %s",
                        string_at(json_array_get(fields, i), "field"), version);
}

bool cli_job_rollback(Cli *cli, GError **error) {
    const char *version = cli_argument(cli, 1);
    if (!check_versions(cli, error))
        return false;
    /* A node of an earlier release cannot compare versions, but can still roll back. */
    bool dry_run = cli_flag(cli, "dry-run");
    g_autoptr(GError) ignored = NULL;
    json_auto_t *diff = get_diff(cli, json_pack("{ss ss}", "to", version, "rollback", "true"),
                                 dry_run ? error : &ignored);
    if (dry_run)
        return diff && print_diff(cli, diff);
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), "/rollback", error);
    json_auto_t *body =
        json_pack("{sI}", "version", (json_int_t)g_ascii_strtoll(version, NULL, 10));
    json_auto_t *job = path ? rest_post(cli, path, body, error) : NULL;
    if (!job)
        return false;
    warn_of_secrets(value_at(diff, "fields"), version);
    return print_result(cli, job, "%s is at version %lld, as it was at version %s",
                        cli_argument(cli, 0), json_integer_value(value_at(job, "version")),
                        version);
}
