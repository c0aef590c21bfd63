/* apply and export. */
#include "cli/commands/changes.h"
#include "cli/common/rest.h"
#include "model/file/job_file.h"
#include "model/text/text_file.h"
#include "model/text/yaml.h"

enum {
    PROBLEMS_SHOWN_MAX = 20
};

typedef struct {
    const char *path;
    GString *text;
    json_t *file; /* Expanded and checked. */
} Source;

static void source_clear(void *item) {
    Source *source = item;
    if (source->text)
        g_string_free(source->text, true);
    json_decref(source->file);
}

static char *problem_text(const Source *source, const char *path, const char *cause) {
    if (!path)
        return g_strdup_printf("%s: %s", source->path, cause);
    int line = yaml_line_of(source->text->str, source->text->len, path);
    return g_strdup_printf("%s: line %d: %s: %s", source->path, MAX(line, 1), path, cause);
}

static bool source_read(Source *source, Pairs variables, GError **error) {
    source->text = text_file_read(source->path, JOB_FILE_BYTES_MAX, error);
    if (!source->text)
        return false;
    g_autoptr(GError) fault = NULL;
    g_auto(GStrv) environment = g_get_environ();
    json_auto_t *written = yaml_read(source->text->str, source->text->len, &fault);
    source->file = written ? job_file_expand(written, variables, environment, &fault) : NULL;
    if (json_is_object(written) && json_object_size(written) == 0)
        print_error("warning: %s is empty", source->path);
    if (source->file && job_file_check(source->file, &fault))
        return true;
    g_autofree char *text = problem_text(source, error_path(fault), error_cause(fault));
    return error_set(error, BELFRY_ERROR_INVALID, "%s", text);
}

static json_t *sources_merge(const GArray *sources) {
    json_t *all = json_object();
    for (unsigned i = 0; i < sources->len; i++) {
        const char *key;
        json_t *value;
        json_object_foreach(g_array_index(sources, Source, i).file, key, value) {
            json_t *old = json_object_get(all, key);
            if (json_is_array(old))
                json_array_extend(old, value);
            else if (json_is_array(value) || json_integer_value(value) > json_integer_value(old))
                json_object_set_new(all, key, json_copy(value));
        }
    }
    return all;
}

/* The node's path counts entries through all the files. */
static char *problem_locate(const GArray *sources, const char *path, const char *cause) {
    g_autofree char *section = g_strndup(path, strcspn(path, "["));
    const char *bracket = path + strlen(section);
    char *rest = NULL;
    size_t index = *bracket ? g_ascii_strtoull(bracket + 1, &rest, 10) : SIZE_MAX;
    for (unsigned i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        size_t count = json_array_size(json_object_get(source->file, section));
        if (index < count) {
            g_autofree char *own_path = g_strdup_printf("%s[%zu%s", section, index, rest);
            return problem_text(source, own_path, cause);
        }
        index -= count;
    }
    return g_strconcat(path, *path ? ": " : "", cause, NULL);
}

static bool refuse_problems(const GArray *sources, const json_t *problems, GError **error) {
    size_t count = json_array_size(problems);
    if (count == 0)
        return false;
    for (size_t i = 0; i < MIN(count, PROBLEMS_SHOWN_MAX); i++) {
        const json_t *problem = json_array_get(problems, i);
        g_autofree char *text =
            problem_locate(sources, string_at(problem, "path"), string_at(problem, "message"));
        print_error("%s", text);
    }
    g_clear_error(error);
    return error_set(error, BELFRY_ERROR_INVALID, "nothing was changed: %zu error%s", count,
                     count == 1 ? "" : "s");
}

static Pairs variables_read(Cli *cli, GError **error) {
    json_auto_t *given = cli_flag_pairs(cli, "var", error);
    if (!given)
        return NULL;
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    const char *name;
    json_t *value;
    json_object_foreach(given, name, value)
        g_strv_builder_add_many(pairs, name, json_string_value(value), NULL);
    return g_strv_builder_end(pairs);
}

static bool apply(Cli *cli, GError **error) {
    if (cli_flag(cli, "prune") && !cli_flag(cli, "set"))
        return cli_misuse(cli, error, "--prune needs --set, which says what it may remove");
    g_auto(GStrv) variables = variables_read(cli, error);
    if (!variables)
        return false;
    g_autoptr(GArray) sources = g_array_new(false, true, sizeof(Source));
    g_array_set_clear_func(sources, source_clear);
    for (size_t i = 0; cli_argument(cli, i); i++) {
        g_array_append_vals(sources, &(Source){ .path = cli_argument(cli, i) }, 1);
        if (!source_read(&g_array_index(sources, Source, i), variables, error))
            return false;
    }

    bool dry_run = cli_flag(cli, "dry-run") || cli_flag(cli, "check");
    json_auto_t *body = json_pack("{so sb sb sb ss*}", "file", sources_merge(sources), "dry_run",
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
        return refuse_problems(sources, problems, error);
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
    { "apply", "FILE...", 1, ARGUMENTS_MANY, apply, "Make the node match job files, all or nothing",
      .flags = FLAGS(FLAG_SWITCH("dry-run", "Show what would change"),
                     FLAG_SWITCH("check", "As --dry-run, and exit 1 on any difference"),
                     FLAG_VALUE("var", "NAME=VALUE", "A value for ${var.NAME}"),
                     FLAG_SWITCH("paused", "Create jobs paused, until `job resume --app`"),
                     FLAG_VALUE("set", "NAME", "Mark what is applied"),
                     FLAG_SWITCH("prune", "Remove what has that mark and is not in the files")),
      .examples =
          "apply jobs.yaml --dry-run\napply jobs/*.yaml --var stage=prod --set ci --prune" },
    { "export", .run = export, .summary = "Print the node's definitions as a job file",
      .flags =
          FLAGS(FLAG_VALUE("app", "NAME", "Only this app"),
                FLAG_SWITCH("ids", "With the ids of apps and jobs"),
                FLAG_SWITCH("secrets-as-env", "With ${env.NAME} in place of each secret's mask")),
      .examples = "export --app billing > billing.yaml" },
    { 0 },
};
