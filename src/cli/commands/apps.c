/* The commands for apps and their executors. */
#include "cli/common/field_flags.h"
#include "cli/common/rest.h"
#include "model/app/app.h"
#include "model/text/text_file.h"

static char *app_path(const Cli *cli, const char *suffix) {
    return rest_path("/apps", cli_argument(cli, 0), suffix);
}

static bool list(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "NAME", .path = "name" },
        { "AUTH", .path = "auth" },
        { "EXECUTORS", .path = "status.executors" },
        { "JOBS", .path = "status.jobs" },
        { "TITLE", .path = "title" },
        { 0 },
    };
    return rest_print_list(cli, &(RestCall){ .path = "/apps" }, 0, columns, error);
}

static bool show(Cli *cli, GError **error) {
    g_autofree char *path = app_path(cli, "");
    json_auto_t *app = rest_get(cli, path, error);
    return app && print_object(cli, app);
}

static bool take_token_file(const Cli *cli, json_t *body, GError **error) {
    const char *path = cli_flag(cli, "token-file");
    g_autofree char *token = path ? secret_file_read(path, error) : NULL;
    if (token)
        json_object_set_new(body, "token", json_string(token));
    return token || !path;
}

static bool add(Cli *cli, GError **error) {
    g_autofree char *path = app_path(cli, "");
    json_auto_t *body = json_object();
    if (!field_flags_apply(cli, body, error) || !take_token_file(cli, body, error))
        return false;
    json_auto_t *app = rest_create(cli, path, body, cli_argument(cli, 0), error);
    if (!app)
        return false;
    const char *name = cli_argument(cli, 0);
    if (g_str_equal(string_at(app, "auth"), "token"))
        print_result(cli, app,
                     "added %s; `belfry app show-token %s` prints what its executors need", name,
                     name);
    else
        print_result(cli, app, "added %s, with auth: %s", name, string_at(app, "auth"));
    print_warnings(value_at(app, "status.warnings"));
    return true;
}

static bool remove_app(Cli *cli, GError **error) {
    g_autofree char *path = app_path(cli, "");
    return rest_remove(cli, path, cli_argument(cli, 0), error);
}

/* The token alone goes to standard output, for scripts. */
static bool print_token(const Cli *cli, const json_t *reply, GError **error) {
    if (cli->json)
        return print_json(reply);
    if (!value_at(reply, "token"))
        return error_set(error, BELFRY_ERROR_NOT_FOUND,
                         "%s has no token of its own: its auth is %s", cli_argument(cli, 0),
                         string_at(reply, "auth"));
    print_line("%s", string_at(reply, "token"));
    if (value_at(reply, "old_token_until"))
        print_error("The old token works until %s.", string_at(reply, "old_token_until"));
    return true;
}

static bool show_token(Cli *cli, GError **error) {
    g_autofree char *path = app_path(cli, "/token");
    json_auto_t *reply = rest_get(cli, path, error);
    return reply && print_token(cli, reply, error);
}

static bool rotate_token(Cli *cli, GError **error) {
    g_autofree char *path = app_path(cli, "/rotate-token");
    json_auto_t *body = cli_flags_object(cli, NAMES("grace"));
    bool dry_run = cli_flag(cli, "dry-run");
    if (dry_run)
        json_object_set_new(body, "dry_run", json_true());
    json_auto_t *reply =
        take_token_file(cli, body, error) ? rest_post(cli, path, body, error) : NULL;
    print_warnings(value_at(reply, "warnings"));
    if (reply && dry_run)
        return print_result(cli, reply, "executors that would be cut off at once: %zu",
                            json_array_size(value_at(reply, "cut_off")));
    return reply && print_token(cli, reply, error);
}

static char *executor_state(const json_t *executor) {
    const char *state = json_is_true(value_at(executor, "unreachable")) ? "unreachable" : "ready";
    return g_strconcat(json_is_true(value_at(executor, "draining")) ? "draining" : state,
                       json_is_true(value_at(executor, "old_token")) ? " (old token)" : "", NULL);
}

static bool list_executors(Cli *cli, GError **error) {
    static const Column columns[] = {
        { "APP", .path = "app" },
        { "NAME", .path = "name" },
        { "KIND", .path = "kind" },
        { "SOURCE", .path = "source" },
        { "STATE", .text = executor_state },
        { "RUNS", .path = "open_runs" },
        { "CAPACITY", .path = "capacity" },
        { "SEEN", "seen", .is_time = true },
        { "LABELS", .path = "labels" },
        { 0 },
    };
    json_auto_t *query = cli_flags_object(cli, NAMES("app"));
    if (cli_flag(cli, "search"))
        json_object_set_new(query, "q", json_string(cli_flag(cli, "search")));
    return rest_print_list(cli, &(RestCall){ .path = "/executors", .query = query }, 0, columns,
                           error);
}

/* The app of the one executor with that name. */
static char *app_of_executor(Cli *cli, const char *name, GError **error) {
    json_auto_t *query = json_pack("{ss}", "limit", "1000");
    g_autofree char *app = NULL;
    for (bool more = true; more;) {
        json_auto_t *page =
            rest_call(cli, &(RestCall){ .path = "/executors", .query = query }, error);
        if (!page)
            return NULL;
        size_t index;
        json_t *executor;
        json_array_foreach(value_at(page, "items"), index, executor) {
            if (!g_str_equal(string_at(executor, "name"), name))
                continue;
            if (app && !g_str_equal(app, string_at(executor, "app"))) {
                cli_misuse(cli, error, "several apps have an executor '%s'; give --app", name);
                return NULL;
            }
            if (!app)
                app = g_strdup(string_at(executor, "app"));
        }
        more = json_object_set(query, "cursor", value_at(page, "next")) == 0;
    }
    if (!app)
        error_set(error, BELFRY_ERROR_NOT_FOUND, "no executor is named '%s'", name);
    return g_steal_pointer(&app);
}

static bool change_executor(Cli *cli, const char *suffix, GError **error) {
    const char *name = cli_argument(cli, 0);
    g_autofree char *app =
        cli_flag(cli, "app") ? g_strdup(cli_flag(cli, "app")) : app_of_executor(cli, name, error);
    if (!app)
        return false;
    g_autofree char *path = rest_path("/apps", app, suffix);
    json_auto_t *body = json_pack("{ss}", "name", name);
    for (int round = 0;; rest_sleep(&round)) {
        json_auto_t *reply = rest_post(cli, path, body, error);
        if (!reply && round > 0 && g_error_matches(*error, BELFRY_ERROR, BELFRY_ERROR_NOT_FOUND)) {
            g_clear_error(error);
            return print_result(cli, body, "%s has left", name);
        }
        if (!reply)
            return false;
        json_int_t open_runs = json_integer_value(value_at(reply, "open_runs"));
        if (open_runs == 0 || !cli_flag(cli, "wait"))
            return print_result(cli, reply, "%s takes %s; open runs: %lld", name,
                                json_is_true(value_at(reply, "draining")) ? "no new runs" : "runs",
                                open_runs);
    }
}

static bool drain(Cli *cli, GError **error) {
    return change_executor(cli, "/executors/drain", error);
}

static bool resume(Cli *cli, GError **error) {
    return change_executor(cli, "/executors/resume", error);
}

#define TOKEN_FILE_FLAG FLAG_VALUE("token-file", "FILE", "Take the token from a file")
#define APP_FLAG FLAG_VALUE("app", "NAME", "Its app, if several have one of that name")

const Command app_commands[] = {
    { "app list", .run = list, .summary = "List apps", .flags = FLAGS(LIMIT_FLAG) },
    { "app show", "NAME", 1, 1, show, "Show an app", .examples = "app show billing" },
    { "app add", "NAME", 1, 1, add, "Create an app", .flags = FLAGS(TOKEN_FILE_FLAG),
      .shape = &app_shape, .examples = "app add billing --title Billing --alert ops" },
    { "app remove", "NAME", 1, 1, remove_app, "Remove an app that has no jobs",
      .examples = "app remove billing" },
    { "app show-token", "NAME", 1, 1, show_token, "Print the token that its executors need",
      .examples = "app show-token billing" },
    { "app rotate-token", "NAME", 1, 1, rotate_token, "Give an app a new token, and print it",
      .flags = FLAGS(FLAG_VALUE("grace", "DURATION", "How long the old one works (default: 1h)"),
                     FLAG_SWITCH("dry-run", "Only say which executors it would cut off"),
                     TOKEN_FILE_FLAG),
      .examples = "app rotate-token billing --grace 1d" },
    { "executor list", .run = list_executors, .summary = "List executors",
      .flags = FLAGS(FLAG_VALUE("app", "NAME", "Only this app's"),
                     FLAG_VALUE("search", "TEXT", "Only those whose name holds this"), LIMIT_FLAG),
      .examples = "executor list --app billing" },
    { "executor drain", "NAME", 1, 1, drain, "Give an executor no new runs",
      .flags = FLAGS(APP_FLAG, FLAG_SWITCH("wait", "Return when it has no open run")),
      .examples =
          "executor drain web-1 --wait\nexecutor drain http://10.0.0.5:9999/ --app billing" },
    { "executor resume", "NAME", 1, 1, resume, "Give a drained executor runs again",
      .flags = FLAGS(APP_FLAG), .examples = "executor resume web-1" },
    { 0 },
};
