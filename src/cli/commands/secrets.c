/* The commands for named secrets. */
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/common/rest.h"
#include "model/app/secrets.h"
#include "model/text/text_file.h"

static char *secret_path(Cli *cli, GError **error) {
    g_auto(GStrv) names = g_strsplit(cli_argument(cli, 0), "/", -1);
    /* The argument is not repeated: it may be NAME=VALUE, by mistake. */
    if (g_strv_length(names) != 2 || !name_check(names[0], NULL) || !name_check(names[1], NULL)) {
        cli_misuse(cli, error,
                   "name the secret as APP/NAME, with letters, digits, '_', '.' and '-'");
        return NULL;
    }
    g_autofree char *secrets = rest_path("/apps", names[0], "/secrets");
    return rest_path(secrets, names[1], "");
}

/* One line loses its end, which `echo` and editors add. Several stay whole, as a key file must. */
static json_t *value_in_file(const char *path, GError **error) {
    g_autoptr(GString) text = text_file_read(path, SECRET_VALUE_MAX + strlen("\r\n"), error);
    if (!text)
        return NULL;
    if (!g_utf8_validate_len(text->str, text->len, NULL)) {
        error_set(error, BELFRY_ERROR_INVALID,
                  "%s: is not UTF-8 text; encode other data first, such as with base64", path);
        return NULL;
    }
    size_t line = strcspn(text->str, "\r\n");
    if (g_str_equal(text->str + line, "\n") || g_str_equal(text->str + line, "\r\n"))
        g_string_truncate(text, line);
    return json_string(text->str);
}

static json_t *read_value(const Cli *cli, GError **error) {
    const char *path = cli_flag(cli, "file");
    if (path || !isatty(STDIN_FILENO))
        return value_in_file(path ? path : "-", error);
    json_t *value = json_string(getpass("Value: "));
    if (!value)
        error_set(error, BELFRY_ERROR_INVALID, "the value is not UTF-8 text");
    return value;
}

static bool set(Cli *cli, GError **error) {
    if (cli_argument_count(cli) > 1)
        return cli_misuse(cli, error,
                          "a value on the command line is seen by others; give it on standard "
                          "input, or with --file");
    g_autofree char *path = secret_path(cli, error);
    json_t *value = path ? read_value(cli, error) : NULL;
    if (!value)
        return false;
    json_auto_t *body = json_pack("{so}", "value", value);
    json_auto_t *secret =
        rest_call(cli, &(RestCall){ .method = "PUT", .path = path, .body = body }, error);
    if (!secret)
        return false;
    print_warnings(value_at(secret, "warnings"));
    return print_result(cli, secret, "set %s; jobs of %s can use {{secret.%s}}",
                        cli_argument(cli, 0), string_at(secret, "app"), string_at(secret, "name"));
}

static char *full_name(const json_t *secret) {
    return g_strconcat(string_at(secret, "app"), "/", string_at(secret, "name"), NULL);
}

static bool list(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "NAME", .text = full_name },
        { "CHANGED", "changed", .is_time = true },
        { "BY", .path = "changed_by" },
        { "USED BY", .path = "used_by" },
        { 0 },
    };
    json_auto_t *query = cli_flags_object(cli, NAMES("app"));
    return rest_print_list(cli, &(RestCall){ .path = "/secrets", .query = query }, 0, columns,
                           error);
}

static bool remove_secret(Cli *cli, GError **error) {
    g_autofree char *path = secret_path(cli, error);
    return path && rest_remove(cli, path, cli_argument(cli, 0), error);
}

const Command secret_commands[] = {
    { "secret set", "APP/NAME", 1, ARGUMENTS_MANY, set, "Create or replace a secret",
      .flags = FLAGS(FLAG_VALUE("file", "FILE", "Read the value here (default: standard input)")),
      .examples = "secret set billing/DB_PASSWORD\n"
                  "secret set billing/DEPLOY_KEY --file id_ed25519" },
    { "secret list", .run = list, .summary = "List secrets, and the jobs that use them",
      .flags = FLAGS(FLAG_VALUE("app", "NAME", "Only this app's"), LIMIT_FLAG),
      .examples = "secret list --app billing" },
    { "secret remove", "APP/NAME", 1, 1, remove_secret, "Remove a secret that no job uses",
      .examples = "secret remove billing/DB_PASSWORD" },
    { 0 },
};
