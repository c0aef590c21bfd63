/* The commands for people, channels and the installation. */
#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "cli/commands/login.h"
#include "cli/common/rest.h"
#include "model/text/text_file.h"

/* "/users" for the commands `user ...`, and so on. */
static char *collection_of(const Cli *cli) {
    const char *name = cli->command->name;
    return g_strdup_printf("/%.*ss", (int)strcspn(name, " "), name);
}

static bool list_of(Cli *cli, const Column *columns, GError **error) {
    g_autofree char *path = collection_of(cli);
    return rest_print_list(cli, &(RestCall){ .path = path }, 0, columns, error);
}

static bool remove_named(Cli *cli, GError **error) {
    g_autofree char *collection = collection_of(cli);
    g_autofree char *path = rest_path(collection, cli_argument(cli, 0), "");
    return rest_remove(cli, path, cli_argument(cli, 0), error);
}

static char *roles_text(const json_t *principal) {
    bool triggers = value_at(principal, "jobs") != NULL;
    g_autofree char *rights = value_text(value_at(principal, triggers ? "jobs" : "roles"));
    g_autofree char *removed =
        value_text(value_at(principal, triggers ? "removed_jobs" : "removed_apps"));
    g_autofree char *note = *removed ? g_strdup_printf(" (removed: %s)", removed) : NULL;
    return g_strconcat(triggers ? "trigger: " : "", rights, note, NULL);
}

static char *expiry_text(const json_t *token) {
    g_autofree char *time = local_time(string_at(token, "expires"));
    return g_strconcat(time, value_at(token, "expired") ? " (expired)" : "", NULL);
}

static bool list_users(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "NAME", .path = "name" },
        { "ROLES", .text = roles_text },
        { "CREATED", "created", .is_time = true },
        { "PROVIDER", .path = "provider" },
        { 0 },
    };
    return list_of(cli, columns, error);
}

static bool list_groups(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "NAME", .path = "name" },
        { "ROLES", .text = roles_text },
        { 0 },
    };
    return list_of(cli, columns, error);
}

static bool list_tokens(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "NAME", .path = "name" },
        { "ROLES", .text = roles_text },
        { "CREATED", "created", .is_time = true },
        { "EXPIRES", .text = expiry_text },
        { 0 },
    };
    return list_of(cli, columns, error);
}

/* `grant` is APP or APP=ROLE. */
static bool put_role(Cli *cli, json_t *roles, const char *grant, GError **error) {
    static const char *const names[] = { "viewer", "operator", "editor", "admin", NULL };
    size_t length = strcspn(grant, "=");
    const char *name = grant[length] ? grant + length + 1 : cli_flag(cli, "role");
    int role;
    if (!name)
        return cli_misuse(cli, error, "%s needs --role", cli->command->name);
    if (!choice_parse(name, names, &role, error))
        return cli_misuse_of(cli, grant[length] ? "app" : "role", error);
    json_object_setn_new(roles, grant, length, json_string(names[role]));
    return true;
}

static bool put_roles(Cli *cli, json_t *body, GError **error) {
    const json_t *apps = cli_flag_values(cli, "app");
    json_t *roles = json_object();
    json_object_set_new(body, "roles", roles);
    for (size_t i = 0; i < json_array_size(apps); i++)
        if (!put_role(cli, roles, json_string_value(json_array_get(apps, i)), error))
            return false;
    return apps || put_role(cli, roles, "*", error);
}

static bool put_password(const Cli *cli, json_t *body, GError **error) {
    const char *path = cli_flag(cli, "password-file");
    g_autofree char *password = path ? secret_file_read(path, error) : NULL;
    if (password)
        json_object_set_new(body, "password", json_string(password));
    return password || !path;
}

static bool add_user(Cli *cli, GError **error) {
    const char *name = cli_argument(cli, 0);
    g_autofree char *path = rest_path("/users", name, "");
    json_auto_t *body = json_object();
    if (!put_roles(cli, body, error) || !put_password(cli, body, error))
        return false;
    json_auto_t *user = rest_create(cli, path, body, name, error);
    const char *password = string_at(user, "password");
    return user && print_result(cli, user, "added %s%s%s", name,
                                *password ? ", whose password is shown only now: " : "", password);
}

static bool edit_user(Cli *cli, GError **error) {
    g_autofree char *path = rest_path("/users", cli_argument(cli, 0), "");
    json_auto_t *body = json_object();
    bool keeps_roles =
        cli_flag(cli, "password-file") && !cli_flag(cli, "role") && !cli_flag(cli, "app");
    if ((!keeps_roles && !put_roles(cli, body, error)) || !put_password(cli, body, error))
        return false;
    RestCall call = { .method = "PUT", .path = path, .body = body, .header = "If-Match: *" };
    json_auto_t *user = rest_call(cli, &call, error);
    print_warnings(value_at(user, "warnings"));
    return user && print_result(cli, user, "changed %s", cli_argument(cli, 0));
}

static bool set_group(Cli *cli, GError **error) {
    g_autofree char *path = rest_path("/groups", cli_argument(cli, 0), "");
    json_auto_t *body = json_object();
    RestCall call = { .method = "PUT", .path = path, .body = body };
    json_auto_t *group = put_roles(cli, body, error) ? rest_call(cli, &call, error) : NULL;
    return group && print_result(cli, group, "set the roles of %s", cli_argument(cli, 0));
}

static bool put_token_rights(Cli *cli, json_t *body, GError **error) {
    const json_t *jobs = cli_flag_values(cli, "job");
    if (g_strcmp0(cli_flag(cli, "role"), "trigger") != 0)
        return jobs ? cli_misuse(cli, error, "--job needs --role trigger")
                    : put_roles(cli, body, error);
    if (!jobs || cli_flag(cli, "app"))
        return cli_misuse(cli, error, "--role trigger needs --job, and takes no --app");
    json_object_set_new(body, "jobs", json_deep_copy(jobs));
    return true;
}

static bool add_token(Cli *cli, GError **error) {
    json_auto_t *body = json_pack("{ss}", "name", cli_argument(cli, 0));
    rest_put_time(cli, body, "expires", "now+");
    json_auto_t *token =
        put_token_rights(cli, body, error) ? rest_post(cli, "/tokens", body, error) : NULL;
    return token && print_result(cli, token, "%s", string_at(token, "token"));
}

static bool list_channels(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "NAME", .path = "name" },
        { "TYPE", .path = "type" },
        { "DESCRIPTION", .path = "description" },
        { 0 },
    };
    return list_of(cli, columns, error);
}

static bool test_channel(Cli *cli, GError **error) {
    g_autofree char *path = rest_path("/channels", cli_argument(cli, 0), "/test");
    json_auto_t *reply = rest_post(cli, path, NULL, error);
    return reply && print_result(cli, reply, "%s", string_at(reply, "answer")) &&
           (json_is_true(value_at(reply, "delivered")) ||
            error_set(error, BELFRY_ERROR_FAILED, "the message was not delivered"));
}

static bool list_calendars(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "NAME", .path = "name" },
        { "WEEKDAYS", .path = "weekdays" },
        { "RUNS OUT", "status.runs_out", .is_time = true },
        { 0 },
    };
    return list_of(cli, columns, error);
}

/* A change's new values. Those of a creation or a removal would be the whole definition. */
static char *fields_text(const json_t *entry) {
    GString *text = g_string_new(NULL);
    const json_t *fields = g_strv_contains(NAMES("create", "remove"), string_at(entry, "action"))
                               ? NULL
                               : value_at(entry, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        g_autofree char *after = value_text(value_at(field, "after"));
        g_string_append_printf(text, "%s%s=%s", i ? " " : "", string_at(field, "field"), after);
    }
    return g_string_free(text, false);
}

static bool audit(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "AT", "at", .is_time = true },
        { "BY", .path = "by" },
        { "ACTION", .path = "action" },
        { "KIND", .path = "kind" },
        { "NAME", .path = "name" },
        { "FIELDS", .text = fields_text },
        { 0 },
    };
    json_auto_t *query = cli_flags_object(cli, NAMES("app", "by", "name"));
    rest_query_times(cli, query);
    return rest_print_list(cli, &(RestCall){ .path = "/audit", .query = query }, 50, columns,
                           error);
}

static char *node_state(const json_t *node) {
    if (!json_is_true(value_at(node, "live")))
        return g_strdup("gone");
    return g_strdup(json_is_true(value_at(node, "stopping")) ? "stopping" : "live");
}

static char *partition_count(const json_t *node) {
    return g_strdup_printf("%zu", json_array_size(value_at(node, "partitions")));
}

static bool cluster(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "NODE", .path = "name" },
        { "STATE", .text = node_state },
        { "PARTITIONS", .text = partition_count },
        { "SKEW MS", .path = "skew_ms" },
        { "VERSION", .path = "version" },
        { "FORMAT", .path = "format" },
        { "STARTED", "started", .is_time = true },
        { "URL", .path = "url" },
        { 0 },
    };
    json_auto_t *reply = rest_get(cli, "/cluster", error);
    if (reply && !cli->json)
        print_table(columns, value_at(reply, "nodes"));
    return reply && print_result(cli, reply, "\nstore: %s; %lld partitions, %lld unowned",
                                 string_at(reply, "store"),
                                 json_integer_value(value_at(reply, "partitions")),
                                 json_integer_value(value_at(reply, "unowned")));
}

static bool download(Cli *cli, FILE *file, GError **error) {
    json_auto_t *reply = rest_call(cli, &(RestCall){ .path = "/backup", .sink = file }, error);
    return reply;
}

static bool refuse_file(const char *path, GError **error) {
    return error_set(error, BELFRY_ERROR_FAILED, "%s: %s", path, g_strerror(errno));
}

/* The file appears only when it is whole, so a failure leaves the last backup as it was. */
static bool backup(Cli *cli, GError **error) {
    const char *path = cli_argument(cli, 0);
    if (g_str_equal(path, "-"))
        return download(cli, stdout, error);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return cli_misuse(cli, error, "%s is not a plain file; for standard output give -", path);
    g_autofree char *partial = g_strconcat(path, ".XXXXXX", NULL);
    FILE *file = fdopen(g_mkstemp(partial), "w");
    if (!file)
        return error_set(error, BELFRY_ERROR_FAILED, "%s: cannot write in its folder", path);
    bool done = download(cli, file, error) &&
                ((fflush(file) == 0 && fsync(fileno(file)) == 0 && g_rename(partial, path) == 0) ||
                 refuse_file(path, error));
    json_auto_t *result = json_pack("{ss sI}", "file", path, "bytes", (json_int_t)ftello(file));
    (void)fclose(file);
    if (!done)
        (void)g_unlink(partial);
    return done && print_result(cli, result, "wrote %s, which holds secrets", path);
}

#define APP_FLAG FLAG_VALUE("app", "NAME[=ROLE]", "Only for this app; may be repeated")
#define ROLE_FLAGS FLAG_VALUE("role", "ROLE", "viewer, operator, editor or admin"), APP_FLAG
#define PASSWORD_FLAG                                                                              \
    FLAG_VALUE("password-file", "FILE", "Take the password from a file, or - for standard input")

const Command admin_commands[] = {
    { "user list", .run = list_users, .summary = "List users", .flags = FLAGS(LIMIT_FLAG) },
    { "user add", "NAME", 1, 1, add_user,
      "Create a user, with a random password unless one is given",
      .flags = FLAGS(ROLE_FLAGS, PASSWORD_FLAG),
      .examples = "user add ann --role editor --app billing" },
    { "user edit", "NAME", 1, 1, edit_user, "Replace a user's roles, or password, or both",
      .flags = FLAGS(ROLE_FLAGS, PASSWORD_FLAG),
      .examples = "user edit ann --role editor --app billing --app ops=viewer\n"
                  "user edit admin --password-file -" },
    { "user remove", "NAME", 1, 1, remove_named, "Remove a user", .examples = "user remove ann" },
    { "group list", .run = list_groups, .summary = "List the providers' groups that have roles",
      .flags = FLAGS(LIMIT_FLAG) },
    { "group set", "NAME", 1, 1, set_group, "Give roles to the members of a provider's group",
      .flags = FLAGS(ROLE_FLAGS),
      .examples = "group set billing-team --role editor --app billing" },
    { "group remove", "NAME", 1, 1, remove_named, "Take a group's roles away",
      .examples = "group remove billing-team" },
    { "login", "[NAME]", 0, 1, log_in, "Get a personal token, by a password or a browser",
      .flags = FLAGS(PASSWORD_FLAG, FLAG_VALUE("expires", "TIME",
                                               "When it ends, or after how long (default: 30d)")),
      .examples = "login\nlogin ann --expires 8h" },
    { "logout", .run = log_out, .summary = "Revoke and forget the personal token",
      .flags = FLAGS(FLAG_SWITCH("all", "Also revoke those that you have on other machines")) },
    { "token list", .run = list_tokens, .summary = "List API tokens", .flags = FLAGS(LIMIT_FLAG) },
    { "token add", "NAME", 1, 1, add_token, "Create an API token, and print it once",
      .flags =
          FLAGS(FLAG_VALUE("role", "ROLE", "viewer, operator, editor, admin or trigger"), APP_FLAG,
                FLAG_VALUE("job", "JOB", "What the role trigger may start; may be repeated"),
                FLAG_VALUE("expires", "TIME", "When it stops working, or after how long")),
      .examples = "token add ci --role editor --app billing --expires 90d\n"
                  "token add shop --role trigger --job shop/cancel-order" },
    { "token remove", "NAME", 1, 1, remove_named, "Revoke an API token",
      .examples = "token remove ci" },
    { "channel list", .run = list_channels, .summary = "List alert channels",
      .flags = FLAGS(LIMIT_FLAG) },
    { "channel test", "NAME", 1, 1, test_channel, "Send a message, and show the service's answer",
      .examples = "channel test ops" },
    { "channel remove", "NAME", 1, 1, remove_named, "Remove a channel that is not in use",
      .examples = "channel remove ops" },
    { "calendar list", .run = list_calendars, .summary = "List calendars, and when they run out",
      .flags = FLAGS(LIMIT_FLAG) },
    { "calendar remove", "NAME", 1, 1, remove_named, "Remove a calendar that is not in use",
      .examples = "calendar remove workdays" },
    { "audit", .run = audit, .summary = "List who changed what; --json shows before and after",
      .flags = FLAGS(FLAG_VALUE("app", "NAME", "Only in this app"),
                     FLAG_VALUE("by", "NAME", "Only by this user or token"),
                     FLAG_VALUE("name", "NAME", "Only of this job, app or the like"),
                     FLAG_VALUE("since", "TIME", "From this time, or from this long ago"),
                     FLAG_VALUE("until", "TIME", "Up to this time"),
                     FLAG_VALUE("limit", "N", "At most this many; 0 for all (default: 50)")),
      .examples = "audit --name billing/sweep --since 7d" },
    { "cluster", .run = cluster, .summary = "Show the nodes, their partitions and their clocks" },
    { "backup", "FILE", 1, 1, backup, "Save a live installation, for `belfry restore`",
      .examples = "backup belfry.backup\nbackup - | gzip > belfry.backup.gz" },
    { 0 },
};
