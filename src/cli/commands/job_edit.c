/* job add and job edit. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "cli/commands/jobs.h"
#include "cli/common/field_flags.h"
#include "model/file/job_file.h"
#include "model/job/job.h"
#include "model/text/text_file.h"
#include "model/text/yaml.h"

static bool read_script(const char *path, json_t *job, GError **error) {
    g_autoptr(GString) source = text_file_read(path, SOURCE_BYTES_MAX, error);
    if (!source)
        return false;
    if (!g_utf8_validate_len(source->str, source->len, NULL))
        return error_set(error, BELFRY_ERROR_INVALID, "%s: is not UTF-8 text", path);
    g_string_replace(source, "\r\n", "\n", 0);
    json_auto_t *change = json_pack("{s{ss}}", "script", "source", source->str);
    json_object_update_recursive(job, change);
    return true;
}

/* The fields that the flags and the arguments after the job's name give. */
static json_t *given_fields(Cli *cli, GError **error) {
    json_auto_t *job = json_object();
    const char *script = cli_flag(cli, "script-file");
    if (!field_flags_apply(cli, job, error) || (script && !read_script(script, job, error)))
        return NULL;
    if (cli_argument_count(cli) > 1) {
        json_t *command = json_deep_copy(cli_flag_values(cli, ""));
        json_array_remove(command, 0);
        json_object_set_new(job, "command", command);
    }
    return json_incref(job);
}

static bool print_saved(const Cli *cli, const json_t *job) {
    const char *next = string_at(job, "status.next");
    print_result(cli, job, "%s is at version %lld%s%s", cli_argument(cli, 0),
                 json_integer_value(value_at(job, "version")), *next ? ", and next due " : "",
                 next);
    print_warnings(value_at(job, "status.warnings"));
    return true;
}

bool cli_job_add(Cli *cli, GError **error) {
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), "", error);
    json_auto_t *given = path ? given_fields(cli, error) : NULL;
    json_auto_t *job = given ? rest_create(cli, path, given, cli_argument(cli, 0), error) : NULL;
    return job && print_saved(cli, job);
}

static bool put(Cli *cli, const char *path, const json_t *job, const char *header, GError **error) {
    RestCall call = { .method = "PUT", .path = path, .body = job, .header = header };
    json_auto_t *stored = rest_call(cli, &call, error);
    return stored && print_saved(cli, stored);
}

/* Leaves what a person would have written. Without `paused`, a pause made meanwhile stays. */
static void strip(json_t *job) {
    json_auto_t *schema = shape_schema(&job_shape, NULL);
    if (g_str_equal(string_at(job, "route"), "broadcast"))
        json_object_set_new(value_at(schema, "properties.overlap_scope"), "default",
                            json_string("executor"));
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(job, next, key, value) {
        const json_t *property = json_object_get(value_at(schema, "properties"), key);
        if (json_equal(value, value_at(property, "default")) ||
            g_strv_contains(NAMES("version", "status", "paused"), key))
            json_object_del(job, key);
    }
}

/* A field that is given takes the place of those that it cannot go with. */
static void drop_rivals(json_t *job, const json_t *given, const char *const *rivals) {
    for (const char *const *kept = rivals; *kept; kept++)
        for (const char *const *rival = rivals; *rival; rival++)
            if (rival != kept && json_object_get(given, *kept))
                json_object_del(job, *rival);
}

static bool unset(Cli *cli, json_t *job, const char *name, GError **error) {
    g_auto(GStrv) keys = g_strsplit(name, ".", 2);
    const Field *field = keys[0] ? shape_find(&job_shape, g_strdelimit(keys[0], "-", '_')) : NULL;
    if (!field || (keys[1] && field->shape && !shape_find(field->shape, keys[1])))
        return cli_misuse(cli, error, "--unset: a job has no field '%s'", name);
    json_object_del(keys[1] ? json_object_get(job, keys[0]) : job, keys[1] ? keys[1] : keys[0]);
    if (g_str_equal(field->name, "secret_keys")) /* An omitted list keeps its value. */
        json_object_set_new(job, field->name, json_array());
    return true;
}

static json_t *edit_by_hand(const char *file, const json_t *job, GError **error) {
    g_autofree char *yaml = yaml_write(job);
    const char *argv[] = { "sh", "-c", "eval \"${VISUAL:-${EDITOR:-vi}}\" '\"$1\"'",
                           "sh", file, NULL };
    int status;
    if (!g_file_set_contents_full(file, yaml, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) ||
        !g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN,
                      NULL, NULL, NULL, NULL, &status, error) ||
        !g_spawn_check_wait_status(status, error))
        return NULL;
    g_autoptr(GString) text = text_file_read(file, JOB_FILE_BYTES_MAX, error);
    return text ? yaml_read(text->str, text->len, error) : NULL;
}

static bool edit_in_editor(Cli *cli, const char *path, const json_t *job, const char *header,
                           GError **error) {
    if (!isatty(STDIN_FILENO) && !g_getenv("EDITOR") && !g_getenv("VISUAL"))
        return cli_misuse(cli, error, "give the fields to change, or set EDITOR");
    g_autofree char *file = NULL;
    int descriptor = g_file_open_tmp("belfry-XXXXXX.yaml", &file, error);
    if (descriptor < 0)
        return false;
    close(descriptor);
    json_auto_t *edited = edit_by_hand(file, job, error);
    if (!edited || !put(cli, path, edited, header, error)) {
        print_error("Your text is kept in %s.", file);
        return false;
    }
    (void)g_unlink(file);
    return true;
}

bool cli_job_edit(Cli *cli, GError **error) {
    g_autofree char *path = rest_job_path(cli, cli_argument(cli, 0), "", error);
    json_auto_t *given = path ? given_fields(cli, error) : NULL;
    json_auto_t *job = given ? rest_get(cli, path, error) : NULL;
    if (!job)
        return false;
    g_autofree char *header =
        g_strdup_printf("If-Match: \"%lld\"", json_integer_value(value_at(job, "version")));
    strip(job);
    const json_t *unwanted = cli_flag_values(cli, "unset");
    if (!json_object_size(given) && !unwanted)
        return edit_in_editor(cli, path, job, header, error);

    for (size_t i = 0; i < json_array_size(unwanted); i++)
        if (!unset(cli, job, json_string_value(json_array_get(unwanted, i)), error))
            return false;
    drop_rivals(job, given, NAMES("cron", "every", "fixed_delay", "at", "resident"));
    if (!value_at(job, "cron") && !value_at(given, "cron"))
        json_object_del(job, "cron_dialect");
    drop_rivals(job, given, NAMES("handler", "script", "command", "http"));
    drop_rivals(job, given, NAMES("route", "shards"));
    json_object_update_recursive(job, given);
    return put(cli, path, job, header, error);
}
