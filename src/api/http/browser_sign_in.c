/* While the browser is away, all that is known of its sign-in is in its own cookie: a secret, the
 * challenge of the CLI that sent it (or nothing), and the console's page to come back to. */
#include "api/http/browser_sign_in.h"

#include "api/auth/secret.h"
#include "api/http/defer.h"
#include "api/people/personal_tokens.h"
#include "api/people/session.h"
#include "api/providers/browser.h"
#include "api/routes/route.h"

#define COOKIE "belfry_sign_in"
#define COOKIE_LIFE_MS (10 * MINUTE_MS)

enum {
    PAGE_BYTES_MAX = 1000,
    CHALLENGE_DIGITS = 64,
};

enum {
    PART_SECRET,
    PART_CHALLENGE,
    PART_PAGE,
    PART_COUNT,
};

static const SignInMethod *find_method(const Api *api, const HttpExchange *exchange,
                                       const char *suffix) {
    for (const SignInMethod *method = sign_in_methods; method->name; method++) {
        g_autofree char *path = g_strconcat(SIGN_IN_PATH "/", method->name, suffix, NULL);
        if (method->begin && g_str_equal(path, http_exchange_path(exchange)) &&
            sign_in_method_is_on(method, api->host.settings))
            return method;
    }
    return NULL;
}

static void set_cookie(const Api *api, HttpExchange *exchange, const char *name, const char *value,
                       const char *folder, int64_t life_ms, const char *same_site) {
    g_autofree char *url = browser_url(api->host.settings, folder);
    const char *path = strchr(strstr(url, "://") + strlen("://"), '/');
    g_autofree char *cookie = g_strdup_printf(
        "%s=%s; Path=%s; Max-Age=%" PRId64 "; HttpOnly; SameSite=%s%s", name, value, path,
        life_ms / SECOND_MS, same_site, g_str_has_prefix(url, "https:") ? "; Secure" : "");
    http_exchange_add_header(exchange, "Set-Cookie", cookie);
}

static void reply(HttpExchange *exchange, int status, const char *location, const char *text) {
    if (location)
        http_exchange_add_header(exchange, "Location", location);
    http_exchange_add_header(exchange, "Cache-Control", "no-store");
    http_exchange_add_header(exchange, "X-Content-Type-Options", "nosniff");
    http_exchange_add_header(exchange, "Referrer-Policy", "no-referrer");
    http_exchange_reply(exchange, status, "text/plain; charset=utf-8", text, -1);
}

static void reply_failure(const Api *api, HttpExchange *exchange, const GError *error) {
    g_autofree char *client = auth_client_address(&api->auth, exchange);
    g_autofree char *console = browser_url(api->host.settings, "/");
    g_autofree char *cause = g_strdelimit(g_utf8_make_valid(error->message, -1), "\r\n", ' ');
    g_message("a sign-in from %s failed: %s", client, cause);
    g_autofree char *text =
        g_strdup_printf("You are not signed in: %s.\n\nBegin again at %s\n", cause, console);
    reply(exchange, error->code == BELFRY_ERROR_UNAVAILABLE ? 503 : 403, NULL, text);
}

static char *new_cookie(HttpExchange *exchange, const char *secret, GError **error) {
    const char *challenge = http_exchange_query(exchange, "cli");
    const char *page = http_exchange_query(exchange, "to");
    if (challenge && (strspn(challenge, "0123456789abcdef") != CHALLENGE_DIGITS ||
                      challenge[CHALLENGE_DIGITS])) {
        error_set(error, BELFRY_ERROR_INVALID, "this is not the whole link of `belfry login`");
        return NULL;
    }
    g_autofree char *escaped =
        g_uri_escape_string(page && strlen(page) <= PAGE_BYTES_MAX ? page : "", "/?&=%+:@", false);
    return g_strjoin("|", secret, challenge ? challenge : "", escaped, NULL);
}

static void begin(Api *api, Store *store G_GNUC_UNUSED, HttpExchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autofree char *secret = secret_new_token("");
    g_autofree char *cookie = new_cookie(exchange, secret, &error);
    g_autofree char *url =
        cookie ? find_method(api, exchange, "")->begin(api->host.settings, secret, &error) : NULL;
    if (!url) {
        reply_failure(api, exchange, error);
        return;
    }
    /* The browser comes back from another site, and would not bring a strict cookie. */
    set_cookie(api, exchange, COOKIE, cookie, SIGN_IN_PATH, COOKIE_LIFE_MS, "Lax");
    reply(exchange, 303, url, "");
}

/* The state shows that this browser began the sign-in, so nobody can sign it in as themselves. */
static GStrv read_cookie(HttpExchange *exchange, GError **error) {
    const char *cookie = http_exchange_cookie(exchange, COOKIE);
    g_auto(GStrv) parts = g_strsplit(cookie ? cookie : "", "|", PART_COUNT);
    g_autofree char *state =
        g_strv_length(parts) == PART_COUNT ? browser_value(parts[PART_SECRET], "state") : NULL;
    if (secret_equal(state, http_exchange_query(exchange, "state")))
        return g_steal_pointer(&parts);
    error_set(error, BELFRY_ERROR_FORBIDDEN,
              "this sign-in was begun in another window, or more than 10 minutes ago");
    return NULL;
}

static bool admit(const Call *call, HttpExchange *exchange, const char *secret, Admission *out,
                  GError **error) {
    const SignInMethod *method = find_method(call->api, exchange, SIGN_IN_CALLBACK);
    const char *code = http_exchange_query(exchange, "code");
    const char *refusal = http_exchange_query(exchange, "error");
    if (!code)
        return error_set(error, BELFRY_ERROR_FORBIDDEN, "the provider says '%.64s'",
                         refusal ? refusal : "nothing");
    g_auto(Identity) identity = { 0 };
    return method->finish(call->host->settings, secret, code, call->now_ms, &identity, error) &&
           admit_identity(call, method, &identity, out, error);
}

static bool show_code(const Call *call, HttpExchange *exchange, const Admission *admission,
                      const char *challenge, GError **error) {
    g_autofree char *code = login_code_issue(call, admission, challenge, error);
    if (!code)
        return false;
    g_autofree char *text = g_strdup_printf(
        "Paste this code where `belfry login` asks for it:\n\n%s\n\n"
        "It lets that terminal act as %s. If you did not run the command yourself, close this "
        "page and give the code to nobody.\n",
        code, admission->caller->name);
    reply(exchange, 200, NULL, text);
    return true;
}

static bool open_console(const Call *call, HttpExchange *exchange, Admission *admission,
                         const char *page, GError **error) {
    g_autoptr(Caller) caller = session_open(call, admission, SESSION_LIFE_MS, error);
    if (!caller)
        return false;
    g_autofree char *path = g_strconcat(*page ? "/#" : "/", page, NULL);
    g_autofree char *url = browser_url(call->host->settings, path);
    set_cookie(call->api, exchange, SESSION_COOKIE, caller->session, API_PREFIX, SESSION_LIFE_MS,
               "Strict");
    reply(exchange, 303, url, "");
    return true;
}

static bool let_in(const Call *call, HttpExchange *exchange, GError **error) {
    g_auto(GStrv) parts = read_cookie(exchange, error);
    if (!parts)
        return false;
    set_cookie(call->api, exchange, COOKIE, "", SIGN_IN_PATH, 0, "Lax");
    g_auto(Admission) admission = { 0 };
    if (!admit(call, exchange, parts[PART_SECRET], &admission, error))
        return false;
    return *parts[PART_CHALLENGE]
               ? show_code(call, exchange, &admission, parts[PART_CHALLENGE], error)
               : open_console(call, exchange, &admission, parts[PART_PAGE], error);
}

static void finish(Api *api, Store *store, HttpExchange *exchange) {
    g_autofree char *client = auth_client_address(&api->auth, exchange);
    g_auto(Call) call = call_begin(api, store, NULL);
    call.peer = client;
    g_autoptr(GError) error = NULL;
    if (!let_in(&call, exchange, &error))
        reply_failure(api, exchange, error);
}

bool browser_sign_in_handle(Api *api, HttpExchange *exchange) {
    if (!g_str_has_prefix(http_exchange_path(exchange), SIGN_IN_PATH "/") ||
        !g_str_equal(http_exchange_method(exchange), "GET"))
        return false;
    bool begins = find_method(api, exchange, "") != NULL;
    if (!begins && !find_method(api, exchange, SIGN_IN_CALLBACK))
        return false;
    api_defer(api, LANE_BROWSER, exchange, begins ? begin : finish);
    return true;
}
