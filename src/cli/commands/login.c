#include "cli/commands/login.h"

#include <sys/random.h>
#include <unistd.h>

#include "cli/common/logins.h"
#include "cli/common/rest.h"
#include "model/text/text_file.h"

static bool put_text(json_t *body, const char *key, const char *text, GError **error) {
    return (text && json_object_set_new(body, key, json_string(text)) == 0) ||
           error_set(error, BELFRY_ERROR_INVALID, "no %s was given, or it is not UTF-8", key);
}

static bool ask(const char *question, json_t *body, const char *key, GError **error) {
    char line[LINE_BYTES_MAX];
    (void)fputs(question, stderr);
    return put_text(body, key, fgets(line, sizeof line, stdin) ? g_strstrip(line) : NULL, error);
}

static bool put_password(Cli *cli, json_t *body, GError **error) {
    const char *name = cli_argument(cli, 0), *path = cli_flag(cli, "password-file");
    if (!(name && path) && !isatty(STDIN_FILENO))
        return cli_misuse(cli, error, "without a terminal, login needs NAME and --password-file");
    if (!(name ? put_text(body, "name", name, error) : ask("Name: ", body, "name", error)))
        return false;
    if (!path)
        return put_text(body, "password", getpass("Password: "), error);
    g_autofree char *password = secret_file_read(path, error);
    return password && put_text(body, "password", password, error);
}

/* The person carries a code from the browser, which may be on another machine. The code is of no
 * use without the verifier, which never leaves this process before then. */
static bool put_code(const char *url, json_t *body, GError **error) {
    guchar random[32];
    if (getentropy(random, sizeof random) != 0)
        return error_set(error, BELFRY_ERROR_FAILED, "the system gives no random numbers");
    g_autofree char *verifier = g_base64_encode(random, sizeof random);
    g_autofree char *challenge = g_compute_checksum_for_string(G_CHECKSUM_SHA256, verifier, -1);
    print_error("Open this in a browser, and sign in:\n\n  %s?cli=%s\n", url, challenge);
    return put_text(body, "verifier", verifier, error) &&
           ask("The code that it then shows: ", body, "code", error);
}

static bool put_proof(Cli *cli, json_t *body, GError **error) {
    if (cli_argument(cli, 0) || cli_flag(cli, "password-file"))
        return put_password(cli, body, error);
    json_auto_t *reply = rest_get(cli, "/sign-in-methods", error);
    const json_t *methods = value_at(reply, "items");
    for (size_t i = 0; i < json_array_size(methods); i++)
        if (value_at(json_array_get(methods, i), "url"))
            return put_code(string_at(json_array_get(methods, i), "url"), body, error);
    return reply && put_password(cli, body, error);
}

static char *find_login(const Cli *cli) {
    char *token = NULL;
    for (char **server = cli->servers; *server && !token; server++)
        token = login_read(*server);
    return token;
}

static void use_token(Cli *cli, const char *token) {
    g_free(cli->token);
    cli->token = g_strdup(token);
}

static bool revoke_own(Cli *cli, GError **error) {
    json_auto_t *reply =
        rest_call(cli, &(RestCall){ .method = "DELETE", .path = "/session" }, error);
    return reply != NULL;
}

bool log_in(Cli *cli, GError **error) {
    if (!rest_connect(cli, error))
        return false;
    bool overridden = cli->token != NULL;
    json_auto_t *body = json_pack("{ss}", "label", g_get_host_name());
    rest_put_time(cli, body, "expires", "now+");
    json_auto_t *token = put_proof(cli, body, error) ? rest_post(cli, "/login", body, error) : NULL;
    if (!token)
        return false;
    g_autofree char *replaced = find_login(cli);
    for (char **server = cli->servers; *server; server++)
        if (!login_write(*server, string_at(token, "token"), error))
            return false;
    if (replaced) {
        use_token(cli, replaced);
        g_autoptr(GError) ended_already = NULL;
        revoke_own(cli, &ended_already);
    }
    if (overridden)
        print_error("warning: commands use BELFRY_TOKEN or BELFRY_TOKEN_FILE until you unset it");
    if (cli_flag(cli, "server"))
        print_error("Give other commands that --server too, or set BELFRY_SERVER.");
    json_object_del(token, "token");
    g_autofree char *until = local_time(string_at(token, "expires"));
    return print_result(cli, token, "logged in as %s, until %s", string_at(token, "user"), until);
}

static bool revoke_others(Cli *cli, GError **error) {
    json_auto_t *reply = rest_get(cli, "/session/tokens", error);
    const json_t *tokens = value_at(reply, "items");
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const json_t *token = json_array_get(tokens, i);
        if (value_at(token, "current"))
            continue;
        g_autofree char *path = rest_path("/session/tokens", string_at(token, "name"), "");
        json_auto_t *done = rest_call(cli, &(RestCall){ .method = "DELETE", .path = path }, error);
        if (!done)
            return false;
    }
    return reply != NULL;
}

/* While no node answers, the token stays, so that it can still be revoked. */
bool log_out(Cli *cli, GError **error) {
    if (!rest_connect(cli, error))
        return false;
    g_autofree char *token = find_login(cli);
    if (!token)
        return error_set(error, BELFRY_ERROR_NOT_FOUND, "you are not logged in to %s",
                         cli->servers[0]);
    use_token(cli, token);
    if (cli_flag(cli, "all") && !revoke_others(cli, error))
        return false;
    if (!revoke_own(cli, error) && (*error)->code != BELFRY_ERROR_UNAUTHORIZED)
        return false;
    g_clear_error(error);
    for (char **server = cli->servers; *server; server++)
        login_remove(*server);
    json_auto_t *result = json_object();
    return print_result(cli, result, "logged out");
}
