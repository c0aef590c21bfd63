/* apply, check and export. */
#include "cli/commands/changes.h"
#include "cli/common/rest.h"
#include "cli/files/check.h"
#include "cli/files/sources.h"
#include "model/file/job_file.h"

static bool refuse_errors(const Sources *sources, GError **error) {
    return error_set(error, BELFRY_ERROR_INVALID, "nothing was changed: %zu error%s",
                     sources->errors, sources->errors == 1 ? "" : "s");
}

/* Says where in the files the node's refusal lies. */
static bool locate_refusal(Sources *sources, const json_t *problems, GError **error) {
    for (size_t i = 0; i < json_array_size(problems); i++) {
        const json_t *problem = json_array_get(problems, i);
        sources_report(sources, sources_describe(sources, string_at(problem, "path"),
                                                 string_at(problem, "message")));
    }
    if (!sources->errors && (*error)->code != BELFRY_ERROR_UNAVAILABLE &&
        sources_find_named(sources, (*error)->message))
        sources_report(sources, sources_describe(sources, NULL, (*error)->message));
    if (!sources->errors)
        return false;
    g_clear_error(error);
    return refuse_errors(sources, error);
}

static bool apply(Cli *cli, GError **error) {
    if (cli_flag(cli, "prune") && !cli_flag(cli, "set"))
        return cli_misuse(cli, error, "--prune needs --set, which says what it may remove");
    g_auto(Sources) sources = { 0 };
    if (!sources_read(&sources, cli, NULL, error))
        return false;
    if (sources.errors)
        return refuse_errors(&sources, error);

    bool dry_run = cli_flag(cli, "dry-run") || cli_flag(cli, "check");
    json_auto_t *body = json_pack("{so sb sb sb ss*}", "file", sources_merge(&sources), "dry_run",
                                  dry_run, "paused", cli_flag(cli, "paused") != NULL, "prune",
                                  cli_flag(cli, "prune") != NULL, "set", cli_flag(cli, "set"));
    /* An empty file more likely comes from a failed generator than from a wish to remove all. */
    if (cli_flag(cli, "prune") && json_object_size(value_at(body, "file")) == 0)
        return error_set(error, BELFRY_ERROR_INVALID,
                         "the file is empty; to prune the whole set, write `jobs: []`");
    json_auto_t *problems = NULL;
    RestCall call = { .method = "POST", .path = "/apply", .body = body, .problems = &problems };
    json_auto_t *result = rest_call(cli, &call, error);
    if (!result)
        return locate_refusal(&sources, problems, error);
    if (cli->json)
        print_json(result);
    else
        changes_print(result, dry_run);
    print_warnings(value_at(result, "warnings"));
    return !cli_flag(cli, "check") || json_array_size(value_at(result, "changes")) == 0 ||
           error_set(error, BELFRY_ERROR_CONFLICT, "the node differs from the file");
}

static bool export(Cli *cli, GError **error) {
    json_auto_t *query = cli_flags_object(cli, NAMES("app"));
    if (cli_flag(cli, "ids"))
        json_object_set_new(query, "ids", json_string("true"));
    json_auto_t *file = rest_call(cli, &(RestCall){ .path = "/export", .query = query }, error);
    json_auto_t *escaped = file ? job_file_escape(file) : NULL;
    if (!escaped)
        return false;
    json_auto_t *with_env = json_deep_copy(escaped);
    g_auto(GStrv) names = job_file_secrets_as_env(with_env);
    bool as_env = cli_flag(cli, "secrets-as-env");
    print_object(cli, as_env ? with_env : escaped);
    if (*names && as_env)
        print_error("To apply the file, set these variables to the secrets:");
    else if (*names)
        print_error("warning: its secrets are masks, which only this installation can fill in; for "
                    "another, export with --secrets-as-env");
    for (char **name = names; as_env && *name; name++)
        print_error("  %s", *name);
    return true;
}

const Command file_commands[] = {
    { "apply", "FILE|FOLDER...", 1, ARGUMENTS_MANY, apply,
      "Make the node match job files, all or nothing",
      .flags = FLAGS(FLAG_SWITCH("dry-run", "Show what would change"),
                     FLAG_SWITCH("check", "As --dry-run, and exit 1 on any difference"),
                     FLAG_VALUE("var", "NAME=VALUE", "A value for ${var.NAME}"),
                     FLAG_SWITCH("paused", "Create jobs paused, until `job resume --app`"),
                     FLAG_VALUE("set", "NAME", "Mark what is applied"),
                     FLAG_SWITCH("prune", "Remove what has that mark and is not in the files")),
      .examples = "apply jobs.yaml --dry-run\napply jobs/ --var stage=prod --set ci --prune" },
    { "check", "FILE|FOLDER...", 1, ARGUMENTS_MANY, cli_check,
      "Check job files, with no node and no secret",
      .flags = FLAGS(FLAG_VALUE("var", "NAME=VALUE", "A value for ${var.NAME}"),
                     FLAG_SWITCH("strict", "Exit 1 on a warning too"),
                     FLAG_VALUE("plugin-name", "NAME", "A route or strategy that a plugin gives")),
      .offline = true, .examples = "check jobs/ --var stage=prod --strict" },
    { "export", .run = export, .summary = "Print the node's definitions as a job file",
      .flags =
          FLAGS(FLAG_VALUE("app", "NAME", "Only this app"),
                FLAG_SWITCH("ids", "With the ids of apps and jobs"),
                FLAG_SWITCH("secrets-as-env", "With ${env.NAME} in place of each secret's mask")),
      .examples = "export --app billing > billing.yaml" },
    { 0 },
};
