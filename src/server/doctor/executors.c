/* Whether each app has executors, and whether its stock ones answer this machine. */
#include "store/cluster/executors.h"
#include "discovery/discovery.h"
#include "model/executor/discovered.h"
#include "net/client/client.h"
#include "protocol/xxl_executor.h"
#include "roster/apps.h"
#include "server/doctor/doctor.h"
#include "store/definitions/jobs.h"

enum {
    PROBES_AT_ONCE = 64,
    PROBE_TIMEOUT_MS = 5000,
    DISCOVERY_PATIENCE_MS = 15000,
    TURN_MS = 100,
};

typedef struct Survey Survey;

/* What is known of one app. */
typedef struct {
    Survey *survey;
    const App *app;
    GHashTable *listed;         /* Executors whose latest heartbeat has been read. */
    GHashTable *linked, *stock; /* Names of those that should be there. */
    GHashTable *doubts;         /* Name to why HTTPS may be wrong for it. */
    GPtrArray *agents;          /* Of Executor: the linked ones that run scripts or commands. */
    unsigned answered;
    int64_t jobs;
    bool is_discovered;
} AppSurvey;

struct Survey {
    Doctor *doctor;
    GHashTable *apps; /* By app id. */
    HttpClient *client;
    unsigned awaited;
};

typedef struct {
    AppSurvey *of_app;
    const char *address;
    bool with_old_token;
} Probe;

static GHashTable *name_set_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static AppSurvey *app_survey_new(Survey *survey, const App *app) {
    AppSurvey *of_app = g_new(AppSurvey, 1);
    *of_app =
        (AppSurvey){ .survey = survey,
                     .app = app,
                     .listed = name_set_new(),
                     .linked = name_set_new(),
                     .stock = name_set_new(),
                     .doubts = name_set_new(),
                     .agents = g_ptr_array_new_with_free_func((GDestroyNotify)executor_unref) };
    for (char **address = app->addresses; address && *address; address++)
        g_hash_table_add(of_app->stock, g_strdup(*address));
    return of_app;
}

static void app_survey_free(void *data) {
    AppSurvey *of_app = data;
    g_hash_table_unref(of_app->listed);
    g_hash_table_unref(of_app->linked);
    g_hash_table_unref(of_app->stock);
    g_hash_table_unref(of_app->doubts);
    g_ptr_array_unref(of_app->agents);
    g_free(of_app);
}

static AppSurvey *survey_of(const Survey *survey, int32_t app_id) {
    return g_hash_table_lookup(survey->apps, GINT_TO_POINTER(app_id));
}

static void take_heartbeat(Survey *survey, const Heartbeat *beat) {
    const Executor *executor = beat->executor;
    AppSurvey *of_app = survey_of(survey, executor->app_id);
    bool is_stock = executor->kind == EXECUTOR_STOCK;
    /* Linked executors on one machine share its name, unless they are given their own. */
    const char *key = is_stock ? executor->name : executor->incarnation;
    if (!of_app || !g_hash_table_add(of_app->listed, g_strdup(key)))
        return;
    int64_t expiry_ms = is_stock ? settings_number(survey->doctor->settings, "executor-expiry")
                                 : of_app->app->lost_after_ms;
    if (beat->presence != PRESENCE_LIVE || survey->doctor->now_ms - beat->seen_ms >= expiry_ms)
        return;
    g_hash_table_add(is_stock ? of_app->stock : of_app->linked, g_strdup(key));
    if (!is_stock && executor->runs_commands)
        g_ptr_array_add(of_app->agents, executor_ref(beat->executor));
}

static bool read_store(Survey *survey, GError **error) {
    Doctor *doctor = survey->doctor;
    g_autoptr(GArray) beats = store_read_heartbeats(doctor->store, "", 0, error);
    g_autoptr(GArray) totals =
        beats ? store_app_totals(doctor->store, doctor->now_ms, error) : NULL;
    if (!totals || !store_now_ms(doctor->store, &doctor->now_ms, error))
        return false;
    for (unsigned i = 0; i < beats->len; i++)
        take_heartbeat(survey, &g_array_index(beats, Heartbeat, i));
    for (unsigned i = 0; i < totals->len; i++) {
        const AppTotals *total = &g_array_index(totals, AppTotals, i);
        if (survey_of(survey, total->app_id))
            survey_of(survey, total->app_id)->jobs = total->jobs;
    }
    return true;
}

static void on_discovered(int32_t app_id, const GPtrArray *executors, const char *staleness,
                          void *data) {
    Survey *survey = data;
    AppSurvey *of_app = survey_of(survey, app_id);
    if (of_app->is_discovered)
        return;
    of_app->is_discovered = true;
    survey->awaited--;
    if (staleness)
        doctor_object(survey->doctor, "Check the app's `discovery`, and that its registry is up.",
                      "app %s: its executors cannot be looked up: %s", of_app->app->name,
                      staleness);
    for (unsigned i = 0; i < executors->len; i++) {
        const Executor *executor = executors->pdata[i];
        g_hash_table_add(of_app->stock, g_strdup(executor->name));
        g_hash_table_insert(of_app->doubts, g_strdup(executor->name),
                            (char *)discovered_https_doubt(of_app->app, executor));
    }
}

static void ask_registries(Survey *survey, const GPtrArray *apps) {
    Doctor *doctor = survey->doctor;
    g_autoptr(Discovery) discovery =
        discovery_new(doctor->loop, doctor->settings, settings_text(doctor->settings, "ca-file"),
                      on_discovered, survey, NULL);
    if (!discovery) /* The check of the settings has said why. */
        return;
    for (unsigned i = 0; i < apps->len; i++) {
        App *app = apps->pdata[i];
        if (app->discovery.kind == DISCOVERY_NONE)
            continue;
        survey->awaited++;
        discovery_watch(discovery, app);
    }
    int64_t until_ms = loop_monotonic_ms() + DISCOVERY_PATIENCE_MS;
    while (survey->awaited > 0 && loop_monotonic_ms() < until_ms)
        loop_turn(doctor->loop, TURN_MS);
    survey->awaited = 0;
}

static const char *token_for(const AppSurvey *of_app, bool old) {
    const Doctor *doctor = of_app->survey->doctor;
    return app_outbound_token(of_app->app, settings_text(doctor->settings, "shared-token"), old,
                              doctor->now_ms);
}

static void on_reply(const HttpReply *reply, void *data);

static void send_probe(Probe probe) {
    Survey *survey = probe.of_app->survey;
    g_autofree char *url = xxl_url_new(probe.address, "beat");
    g_auto(GStrv) headers =
        xxl_headers_new(probe.of_app->app->name, token_for(probe.of_app, probe.with_old_token));
    HttpRequest request = { .url = url,
                            .headers = (const char *const *)headers,
                            .body = XXL_BEAT_BODY,
                            .timeout_ms = PROBE_TIMEOUT_MS };
    survey->awaited++;
    http_client_send(survey->client, &request, on_reply, g_memdup2(&probe, sizeof probe));
}

static void on_reply(const HttpReply *reply, void *data) {
    g_autofree Probe *probe = data;
    AppSurvey *of_app = probe->of_app;
    Doctor *doctor = of_app->survey->doctor;
    of_app->survey->awaited--;
    g_auto(XxlReply) answer = { 0 };
    g_autofree char *said = http_reply_describe(reply);
    const char *doubt = g_hash_table_lookup(of_app->doubts, probe->address);
    if (reply->outcome != HTTP_ANSWERED && doubt)
        doctor_object(doctor, "Correct the instance's metadata in its registry.",
                      "app %s: %s cannot be reached: %s; %s", of_app->app->name, probe->address,
                      said, doubt);
    else if (reply->outcome != HTTP_ANSWERED)
        doctor_object(doctor,
                      "Start it, open its port to this machine, or have it register an address "
                      "that the nodes can reach.",
                      "app %s: %s cannot be reached: %s", of_app->app->name, probe->address, said);
    else if (xxl_reply_read(reply->status, reply->body, reply->body_size, &answer, NULL) &&
             answer.code == XXL_CODE_SUCCESS)
        of_app->answered++;
    else if (!probe->with_old_token && token_for(of_app, true) != token_for(of_app, false))
        send_probe((Probe){ of_app, probe->address, true });
    else if (reply->status != 200) /* The address may be one for `http` jobs. */
        doctor_warn(doctor, "Correct the address, unless it serves only http jobs.",
                    "app %s: %s answers, but not as an executor: %s", of_app->app->name,
                    probe->address, said);
    else
        doctor_object(doctor, "Give it the token that `belfry app show-token` prints.",
                      "app %s: %s refuses the node's calls: %s", of_app->app->name, probe->address,
                      said);
}

static void await(Survey *survey, unsigned at_most) {
    while (survey->awaited > at_most)
        loop_turn(survey->doctor->loop, TURN_MS);
}

static void probe_app(AppSurvey *of_app) {
    GHashTableIter iter;
    void *address;
    g_hash_table_iter_init(&iter, of_app->stock);
    while (g_hash_table_iter_next(&iter, &address, NULL)) {
        await(of_app->survey, PROBES_AT_ONCE - 1);
        send_probe((Probe){ of_app, address, false });
    }
}

static void sum_up(AppSurvey *of_app) {
    Doctor *doctor = of_app->survey->doctor;
    const App *app = of_app->app;
    unsigned linked = g_hash_table_size(of_app->linked), stock = g_hash_table_size(of_app->stock);
    if (linked + of_app->answered > 0)
        doctor_approve(doctor, "app %s: %u linked, and %u of %u stock ones answer", app->name,
                       linked, of_app->answered, stock);
    else if (stock == 0 && of_app->jobs > 0)
        doctor_warn(doctor,
                    "Start one, such as `belfry agent --app NAME`. Only http jobs with a whole URL "
                    "need none.",
                    "app %s has jobs, and no executor", app->name);
    doctor_check_agents(doctor, app, of_app->agents);
    for (char **name = app->expect_executors; name && *name; name++)
        if (!g_hash_table_contains(of_app->linked, *name) &&
            !g_hash_table_contains(of_app->stock, *name))
            doctor_warn(doctor, "Start it, or take it out of the app's `expect_executors`.",
                        "app %s: %s is expected, and absent", app->name, *name);
    if (app->auth == APP_AUTH_NONE)
        doctor_warn(doctor, "Give the app and its executors a token.",
                    "app %s takes executors and results with no token", app->name);
    if (app->auth == APP_AUTH_SHARED && !token_for(of_app, false))
        doctor_object(doctor, "Set BELFRY_SHARED_TOKEN, or give the app a token of its own.",
                      "app %s uses the shared token, and there is none", app->name);
}

void doctor_check_executors(Doctor *doctor) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) apps = store_list_apps(doctor->store, &error);
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(NULL, NULL, NULL, app_survey_free);
    g_autoptr(HttpClient) client = http_client_new(
        doctor->loop, &(HttpClientOptions){ .ca_file = settings_text(doctor->settings, "ca-file"),
                                            .host_connections = PROBES_AT_ONCE });
    Survey survey = { .doctor = doctor, .apps = by_id, .client = client };
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    for (unsigned i = 0; apps && i < apps->len; i++) {
        const App *app = apps->pdata[i];
        g_ptr_array_add(in_order, app_survey_new(&survey, app));
        g_hash_table_insert(by_id, GINT_TO_POINTER(app->id), in_order->pdata[i]);
    }
    if (!apps || !read_store(&survey, &error)) {
        doctor_object_to_store(doctor, error);
        return;
    }
    ask_registries(&survey, apps);
    for (unsigned i = 0; i < in_order->len; i++)
        probe_app(in_order->pdata[i]);
    await(&survey, 0);
    for (unsigned i = 0; i < in_order->len; i++)
        sum_up(in_order->pdata[i]);
}
