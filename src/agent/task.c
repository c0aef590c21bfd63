#include "agent/task.h"

#include "agent/process.h"
#include "sdk/run.h"
#include "json/json_text.h"

#include <string.h>
#include <unistd.h>

struct NamedCommand {
    const Host *host;
    char **arguments;
};

static const Language languages[] = {
    { "shell", "script.sh", { "bash" }, "sh" },
    { "python", "script.py", { "python3" }, "python" },
    { "python2", "script.py", { "python2", "python" }, NULL },
    { "node", "script.js", { "node", "nodejs" }, NULL },
    { "php", "script.php", { "php" }, NULL },
    { "powershell", "script.ps1", { "pwsh", "powershell" }, NULL },
    { "perl", "script.pl", { "perl" }, NULL },
};

static const Language *find_language(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (g_strcmp0(languages[i].name, name) == 0)
            return &languages[i];
    return NULL;
}

static int perform_script(BelfryRun *run, const Host *host, const json_t *script) {
    const char *name = json_string_value(json_object_get(script, "language"));
    const Language *language = find_language(name);
    if (!language)
        return belfry_run_fail(run, "an agent cannot run scripts in '%s'", name);

    /* Bash takes a carriage return or a byte order mark as part of a word. */
    g_autoptr(GString) source = g_string_new(json_string_value(json_object_get(script, "source")));
    g_auto(GStrv) lines = g_strsplit(source->str, "\r\n", -1);
    g_autofree char *text = g_strjoinv("\n", lines);
    g_autofree char *shard = g_strdup_printf("%d", belfry_run_shard(run));
    g_autofree char *shard_count = g_strdup_printf("%d", belfry_run_shard_count(run));
    const char *arguments[] = { belfry_run_params(run), shard, shard_count, NULL };
    return process_perform(run, host,
                           &(Invocation){ arguments, language, text + byte_order_mark_size(text) });
}

/* As Elastic-Job writes it: these keys in this order, and Gson's escapes. */
static char *elastic_job_context(const BelfryRun *run) {
    const char *slash = strchr(run->offer.job, '/');
    const char *name = slash ? slash + 1 : run->offer.job;
    g_autofree char *task = g_strdup_printf("%s@-@%d@-@READY@-@%s@-@%d", name,
                                            belfry_run_shard(run), run->executor->name, getpid());
    json_t *context =
        json_pack("{sssssisssiss*}", "jobName", name, "taskId", task, "shardingTotalCount",
                  belfry_run_shard_count(run), "jobParameter", run->offer.params, "shardingItem",
                  belfry_run_shard(run), "shardingParameter",
                  *run->offer.shard_param ? run->offer.shard_param : NULL);
    g_autofree char *plain = json_dumps(context, JSON_COMPACT);
    json_decref(context);
    GString *text = g_string_new(NULL);
    for (const char *c = plain; *c; c++)
        if (strchr("=<>&'", *c))
            g_string_append_printf(text, "\\u%04x", *c);
        else
            g_string_append_c(text, *c);
    return g_string_free(text, false);
}

static int perform_command(BelfryRun *run, const Host *host, char **command) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    if (json_is_true(json_object_get(run->offer.task, "context_argument"))) {
        g_autofree char *context = elastic_job_context(run);
        g_strv_builder_add(builder, context);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return process_perform(run, host, &(Invocation){ .arguments = (const char *const *)arguments });
}

/* NULL unless the value is a list of text and whole numbers, with at least one entry. */
static char **arguments_from_json(const json_t *list) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        g_autofree char *number = json_is_integer(item) ? json_dumps(item, JSON_ENCODE_ANY) : NULL;
        if (!number && !json_is_string(item))
            return NULL;
        g_strv_builder_add(builder, number ? number : json_string_value(item));
    }
    return json_array_size(list) > 0 ? g_strv_builder_end(builder) : NULL;
}

int task_perform(BelfryRun *run, void *host) {
    const json_t *script = json_object_get(run->offer.task, "script");
    if (script)
        return perform_script(run, host, script);
    g_auto(GStrv) command = arguments_from_json(json_object_get(run->offer.task, "command"));
    if (!command && !json_object_get(run->offer.task, "image"))
        return belfry_run_fail(run, "the job has no handler, script or command");
    return perform_command(run, host, command ? command : (char *[]){ NULL });
}

int task_perform_params(BelfryRun *run, void *host) {
    g_autofree char *line = g_strstrip(g_strdup(belfry_run_params(run)));
    if (!*line)
        return belfry_run_fail(run, "commandJobHandler needs a command in the job's params");
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    return process_perform(run, host, &(Invocation){ .arguments = (const char *const *)arguments });
}

NamedCommand *named_command_new(const Host *host, const json_t *arguments, GError **error) {
    char **list = arguments_from_json(arguments);
    if (json_is_string(arguments) &&
        !g_shell_parse_argv(json_string_value(arguments), NULL, &list, error))
        return NULL;
    if (!list) {
        g_set_error(error, AGENT_ERROR, 0, "must be a command line, or a list of texts in quotes");
        return NULL;
    }
    NamedCommand *command = g_new(NamedCommand, 1);
    *command = (NamedCommand){ host, list };
    return command;
}

void named_command_free(NamedCommand *command) {
    g_strfreev(command->arguments);
    g_free(command);
}

int task_perform_named(BelfryRun *run, void *data) {
    const NamedCommand *command = data;
    /* `env` or `dir` would let a job choose the code that runs, by BASH_ENV or a relative path. */
    const json_t *task = run->offer.task;
    if (command->host->named_only &&
        (json_object_size(json_object_get(task, "env")) > 0 || json_object_get(task, "dir")))
        return belfry_run_fail(run, "this agent runs only named commands, so a job may not set "
                                    "`env` or `dir`");
    return perform_command(run, command->host, command->arguments);
}
