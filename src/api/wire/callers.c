/* What every route does about its caller: checks its token, creates its app, refuses it. */
#include "api/wire/routes.h"

#include "api/call/service.h"

enum {
    WARN_EVERY_US = 5 * G_USEC_PER_SEC,
    NAME_SHOWN = 80
};

void wire_refuse(HttpExchange *exchange, WireRefusal refuse, BelfryError code, const char *text) {
    g_autoptr(GError) error = g_error_new_literal(BELFRY_ERROR, (int)code, text);
    refuse(exchange, error);
}

void wire_warn(Wire *wire, HttpExchange *exchange, const char *text) {
    int64_t now_us = g_get_monotonic_time();
    if (wire->warned_us && now_us - wire->warned_us < WARN_EVERY_US)
        return;
    wire->warned_us = now_us;
    g_autofree char *client = auth_client_address(&wire->api->auth, exchange);
    g_warning("%s from %s: %s", http_exchange_path(exchange), client, text);
}

const App *wire_authenticate(Wire *wire, HttpExchange *exchange, const char *app, const AppKey *key,
                             GError **error) {
    const App *found = apps_find(roster_apps(wire->roster), app);
    if (found && app_accepts(found, key, owner_now_ms(wire->owner)))
        return found;
    g_autofree char *shown = g_utf8_make_valid(app, (gssize)strnlen(app, NAME_SHOWN));
    g_autofree char *text =
        g_strdup_printf("the access token is wrong, or there is no app '%s'", shown);
    wire_warn(wire, exchange, text);
    error_set(error, BELFRY_ERROR_UNAUTHORIZED, "%s", text);
    return NULL;
}

bool wire_knows_key(const Wire *wire, const AppKey *key) {
    return key->shared ||
           apps_any_accepts(roster_apps(wire->roster), key, owner_now_ms(wire->owner));
}

typedef struct {
    Wire *wire;
    HttpExchange *exchange;
    char *app;
    WireRoute again;
    WireRefusal refuse;
    GError *error;
} Adoption;

static void finish_adoption(void *data) {
    g_autofree Adoption *adoption = data;
    Wire *wire = adoption->wire;
    if (adoption->error)
        adoption->refuse(adoption->exchange, adoption->error);
    else if (wire->is_closed || !apps_find(roster_apps(wire->roster), adoption->app))
        wire_refuse(adoption->exchange, adoption->refuse, BELFRY_ERROR_UNAVAILABLE,
                    "the app cannot be created just now");
    else
        adoption->again(wire, adoption->exchange);
    g_clear_error(&adoption->error);
    g_free(adoption->app);
}

static void adopt(Store *store, void *data) {
    Adoption *adoption = data;
    Wire *wire = adoption->wire;
    g_autoptr(App) app =
        api_ensure_app(wire->api, store, adoption->app, APP_AUTH_SHARED, &adoption->error);
    if (app)
        owner_await_revision(wire->owner, app->revision);
    loop_post(wire->loop, finish_adoption, adoption);
}

bool wire_adopt(Wire *wire, HttpExchange *exchange, const char *app, const AppKey *key,
                WireRoute again, WireRefusal refuse) {
    if (!key->shared || g_str_equal(app, APP_LOCAL) || apps_find(roster_apps(wire->roster), app))
        return false;
    Adoption *adoption = g_new(Adoption, 1);
    *adoption = (Adoption){ wire, exchange, g_strdup(app), again, refuse, NULL };
    if (!api_run(wire->api, adopt, adoption))
        finish_adoption(adoption);
    return true;
}
