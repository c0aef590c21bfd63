#include "api/declare.h"

#include "api/apply/plan.h"
#include "api/auth/secret.h"
#include "api/http/defer.h"
#include "api/http/reply.h"
#include "api/http/rest.h"
#include "protocol/link.h"

/* An app's token is on every machine of the app, so it may not send scripts or calls anywhere. */
static bool plan_job(Plan *plan, const LinkDeclaration *declaration, json_t *declared,
                     GError **error) {
    const char *name = json_string_value(json_object_get(declared, "name"));
    const json_t *app = json_object_get(declared, "app");
    if (!name)
        return error_set_at(error, "name", "is required");
    if (app && g_strcmp0(json_string_value(app), declaration->app) != 0)
        return error_set_at(error, "app", "must be '%s', whose token was sent", declaration->app);
    if (!json_is_string(json_object_get(declared, "handler")))
        return error_set_at(error, "handler", "is required: only such jobs can be declared");
    g_autofree char *full_name = g_strconcat(declaration->app, "/", name, NULL);
    Entry *entry = plan_entry(plan, DEFINITION_JOB, full_name, error);
    if (!entry || (entry->before.job && !declaration->overwrite))
        return entry != NULL;

    json_auto_t *written = json_copy(declared);
    json_object_set_new(written, "app", json_string(declaration->app));
    if (!plan_put(plan, entry, written, error))
        return false;
    return !entry->before.job || entry->before.job->work == WORK_HANDLER ||
           error_set_at(error, "name", "the stored job has no handler, so code cannot replace it");
}

static bool plan_declaration(Plan *plan, void *data, GError **error) {
    const LinkDeclaration *declaration = data;
    for (size_t i = 0; i < json_array_size(declaration->jobs); i++) {
        guint known = plan->written->len;
        if (!plan_job(plan, declaration, json_array_get(declaration->jobs, i), error))
            return error_at(error, "jobs[%zu]", i);
        if (plan->written->len > known)
            ((Entry *)plan->written->pdata[known])->place = g_strdup_printf("jobs[%zu]", i);
    }
    return true;
}

static bool declare(Api *api, Store *store, HttpExchange *exchange, GError **error) {
    size_t size = 0;
    const char *body = http_exchange_body(exchange, &size);
    const char *token = rest_bearer_token(exchange);
    if (!token)
        return error_set(error, BELFRY_ERROR_UNAUTHORIZED, "declaring jobs needs the app's token");
    g_auto(LinkDeclaration) declaration = { 0 };
    g_autoptr(GError) malformed = NULL;
    if (!link_declaration_decode(body, size, &declaration, &malformed))
        return error_set(error, BELFRY_ERROR_INVALID, "%s", malformed->message);
    if (secret_equal(token, api->host.shared_token)) {
        g_autoptr(App) app = api_ensure_app(api, store, declaration.app, APP_AUTH_SHARED, error);
        if (!app)
            return false;
    }
    g_autoptr(Caller) caller = app_authenticate(&api->auth, store, declaration.app, token, error);
    if (!caller)
        return false;
    g_auto(Call) call = call_begin(api, store, caller);
    g_autoptr(Plan) plan = plan_perform(&call, plan_declaration, &declaration, error);
    /* An executor repeats a declaration unless it is called invalid, and only an outage passes. */
    if (!plan && (*error)->code != BELFRY_ERROR_UNAVAILABLE)
        (*error)->code = BELFRY_ERROR_INVALID;
    return plan != NULL;
}

static void serve(Api *api, Store *store, HttpExchange *exchange) {
    g_autoptr(GError) error = NULL;
    if (declare(api, store, exchange, &error))
        http_exchange_reply(exchange, 200, "application/json", "{}", -1);
    else
        reply_error(exchange, error, NULL);
}

void declare_handle(Api *api, HttpExchange *exchange) {
    size_t size = 0;
    http_exchange_body(exchange, &size);
    if (size > LINK_MAX_BODY)
        reply_problem(exchange, 413, "the declaration is too large");
    else
        api_defer(api, LANE_WRITE, exchange, serve);
}
