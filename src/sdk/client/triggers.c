/* What a client asks of a node: to trigger a job, to cancel that, and how the firing went. */
#include "sdk/client/client.h"

#include <inttypes.h>

enum {
    FIRST_LOOK_MS = 20,
    LAST_LOOK_MS = 1000,
};

struct BelfryTrigger {
    char *job_path;
    json_t *fields;
    char *mistake; /* The first. */
};

BelfryTrigger *belfry_trigger_new(const char *job) {
    BelfryTrigger *trigger = g_new(BelfryTrigger, 1);
    *trigger = (BelfryTrigger){ .fields = json_object() };
    g_auto(GStrv) names = g_strsplit(job ? job : "", "/", -1);
    if (g_strv_length(names) != 2 || !*names[0] || !*names[1]) {
        trigger->mistake = g_strdup_printf("the job '%s' is not named as APP/NAME", job ? job : "");
        return trigger;
    }
    g_autofree char *app = g_uri_escape_string(names[0], NULL, false);
    g_autofree char *name = g_uri_escape_string(names[1], NULL, false);
    trigger->job_path = g_strdup_printf("/apps/%s/jobs/%s", app, name);
    return trigger;
}

void belfry_trigger_free(BelfryTrigger *trigger) {
    if (!trigger)
        return;
    g_free(trigger->job_path);
    json_decref(trigger->fields);
    g_free(trigger->mistake);
    g_free(trigger);
}

static void set_text(BelfryTrigger *trigger, json_t *object, const char *name, const char *text) {
    if (json_object_set_new(object, name, json_string(text)) != 0 && !trigger->mistake)
        trigger->mistake =
            g_strdup_printf("the name and the value of '%s' must be UTF-8 text", name ? name : "");
}

void belfry_trigger_set(BelfryTrigger *trigger, const char *field, const char *text) {
    set_text(trigger, trigger->fields, field, text);
}

void belfry_trigger_set_input(BelfryTrigger *trigger, const char *name, const char *value) {
    if (!json_object_get(trigger->fields, "inputs"))
        json_object_set_new(trigger->fields, "inputs", json_object());
    set_text(trigger, json_object_get(trigger->fields, "inputs"), name, value);
}

static bool post(BelfryClient *client, const BelfryTrigger *trigger, const char *action) {
    if (trigger->mistake) {
        client_end_call(client, g_strdup(trigger->mistake));
        return false;
    }
    g_autofree char *path = g_strconcat(trigger->job_path, action, NULL);
    ClientCallKind kind = json_object_get(trigger->fields, "key") ? CALL_KEYED : CALL_WRITE;
    return client_call(client, kind, path, trigger->fields);
}

int64_t belfry_client_trigger(BelfryClient *client, const BelfryTrigger *trigger, bool *existing) {
    const json_t *reply = post(client, trigger, "/trigger") ? client->last.reply : NULL;
    if (existing)
        *existing = json_is_true(json_object_get(reply, "existing"));
    return json_integer_value(json_object_get(reply, "firing"));
}

bool belfry_client_cancel(BelfryClient *client, const char *job, const char *key) {
    BelfryTrigger *keyed = belfry_trigger_new(job);
    belfry_trigger_set(keyed, "key", key);
    post(client, keyed, "/cancel");
    belfry_trigger_free(keyed);
    if (client->last.status == 404 && client->last.in_doubt)
        client_end_call(client, NULL); /* An earlier try has done it. */
    return !client->last.error;
}

static bool is_open(const char *state) {
    return g_strcmp0(state, "pending") == 0 || g_strcmp0(state, "running") == 0;
}

const char *belfry_client_wait(BelfryClient *client, int64_t firing, int64_t timeout_ms) {
    g_autofree char *path = g_strdup_printf("/firings/%" PRId64, firing);
    int64_t began_ms = loop_monotonic_ms();
    for (int64_t pause_ms = FIRST_LOOK_MS; client_call(client, CALL_READ, path, NULL);
         pause_ms = MIN(2 * pause_ms, LAST_LOOK_MS)) {
        const char *state = json_string_value(json_object_get(client->last.reply, "state"));
        int64_t waited_ms = loop_monotonic_ms() - began_ms;
        if (!is_open(state) || waited_ms >= timeout_ms)
            return state;
        g_usleep((gulong)MIN(pause_ms, timeout_ms - waited_ms) * 1000);
    }
    return NULL;
}
