#include "store/definitions/stored_row.h"

#define NO_WORK "(unreadable)"

static void *parse_app(const json_t *spec, const StoredRow *row, GError **error) {
    g_autoptr(App) app = app_from_json(spec, error);
    if (!app)
        return NULL;
    if (app->id != row->id) {
        error_set_at(error, "id", "is not that of its row");
        return NULL;
    }
    if (app->auth == APP_AUTH_TOKEN && !app->token) {
        error_set_at(error, "token", "is required");
        return NULL;
    }
    app->version = row->version;
    app->revision = row->revision;
    return g_steal_pointer(&app);
}

static void *parse_job(const json_t *spec, const StoredRow *row, GError **error) {
    g_autoptr(Job) job = job_from_json(spec, error);
    if (!job)
        return NULL;
    if (job->id != row->id || job->partition != row->partition) {
        error_set_at(error, job->id != row->id ? "id" : "partition", "is not that of its row");
        return NULL;
    }
    if (job->work == WORK_HANDLER && !job->spec->handler) {
        error_set(error, BELFRY_ERROR_INVALID, "it has no work");
        return NULL;
    }
    job->version = row->version;
    job->revision = row->revision;
    return g_steal_pointer(&job);
}

static void *parse_channel(const json_t *spec, const StoredRow *row, GError **error) {
    Channel *channel = channel_from_json(spec, error);
    if (channel) {
        channel->version = row->version;
        channel->revision = row->revision;
    }
    return channel;
}

static void *parse_calendar(const json_t *spec, const StoredRow *row, GError **error) {
    NamedCalendar *calendar = named_calendar_from_json(spec, error);
    if (calendar) {
        calendar->version = row->version;
        calendar->revision = row->revision;
    }
    return calendar;
}

/* What a stand-in starts from: the least that makes a definition, from the row's other columns. */

static json_t *text_of(const char *text, gssize length) {
    g_autofree char *valid = g_utf8_make_valid(text, length);
    return json_string(*valid ? valid : "?");
}

/* The app gets a token that nobody knows, which stays unless its own can be read. */
static json_t *bare_app(const StoredRow *row) {
    g_autofree char *token = secret_generate();
    return json_pack("{so si ss}", "name", text_of(row->name, -1), "id", row->id, "token", token);
}

static json_t *bare_job(const StoredRow *row) {
    size_t app_length = strcspn(row->name, "/");
    const char *name = row->name + app_length + (row->name[app_length] == '/');
    json_t *spec = json_pack("{so so si si si}", "app", text_of(row->name, (gssize)app_length),
                             "name", text_of(name, -1), "id", row->id, "app_id", row->app_id,
                             "partition", row->partition);
    if (row->is_workflow)
        json_object_set_new(spec, "steps", json_pack("[{ss}]", "job", NO_WORK));
    else
        json_object_set_new(spec, "handler", json_string(NO_WORK));
    json_int_t until_ms = row->pause_until_ms == INT64_MAX ? 0 : row->pause_until_ms;
    if (row->pause_until_ms)
        json_object_set_new(
            spec, "pause",
            json_pack("{sI sI}", "from_ms", (json_int_t)row->pause_from_ms, "until_ms", until_ms));
    return spec;
}

static json_t *bare_channel(const StoredRow *row) {
    return json_pack("{so ss}", "name", text_of(row->name, -1), "type", "webhook");
}

static json_t *bare_calendar(const StoredRow *row) {
    return json_pack("{so s[]}", "name", text_of(row->name, -1), "weekdays");
}

/* What a stand-in keeps, where it can be read: enough to find it, to tell when it is due and whom
 * to alert, and to take the results of its open runs. It keeps none of the work, since a field that
 * is unknown here may make a part of that secret. A key comes after those that it depends on. */
static const char *const app_keys[] = {
    "set",   "title",     "auth",       "token",     "old_token", "old_token_until_ms",
    "alert", "addresses", "lost_after", "exclusive", "secrets",   NULL,
};
static const char *const job_keys[] = {
    "set",           "description",  "owner",        "tags",          "created_ms",
    "scheduled_ms",  "pause",        "zone",         "starts",        "ends",
    "initial_delay", "jitter",       "cron_dialect", "cron",          "every",
    "fixed_delay",   "at",           "calendar",     "calendar_roll", "open_day",
    "timeout",       "when_cut_off", "then",         "alert",         "alert_on",
    "remind_every",  NULL,
};
static const char *const channel_keys[] = { "set", "description", "type", NULL };
static const char *const calendar_keys[] = { "set", "description", NULL };

static const struct {
    const char *name;
    const Shape *shape;
    void *(*parse)(const json_t *spec, const StoredRow *row, GError **error);
    GDestroyNotify unref;
    json_t *(*bare)(const StoredRow *row);
    const char *const *salvaged;
} kinds[] = {
    [DEFINITION_APP] = { "app", &app_shape, parse_app, (GDestroyNotify)app_unref, bare_app,
                         app_keys },
    [DEFINITION_JOB] = { "job", &job_shape, parse_job, (GDestroyNotify)job_unref, bare_job,
                         job_keys },
    [DEFINITION_CHANNEL] = { "channel", &channel_shape, parse_channel,
                             (GDestroyNotify)channel_unref, bare_channel, channel_keys },
    [DEFINITION_CALENDAR] = { "calendar", &named_calendar_shape, parse_calendar,
                              (GDestroyNotify)named_calendar_unref, bare_calendar, calendar_keys },
};

const char *definition_kind_name(DefinitionKind kind) {
    return kinds[kind].name;
}

const Shape *definition_kind_shape(DefinitionKind kind) {
    return kinds[kind].shape;
}

GDestroyNotify definition_kind_unref(DefinitionKind kind) {
    return kinds[kind].unref;
}

static void *stand_in(const StoredRow *row, const json_t *stored, const char *cause) {
    json_auto_t *spec = kinds[row->kind].bare(row);
    json_object_set_new(spec, "unreadable", text_of(cause, -1));
    void *best = kinds[row->kind].parse(spec, row, NULL);
    for (const char *const *key = kinds[row->kind].salvaged; *key; key++) {
        json_t *value = json_object_get(stored, *key);
        if (!value)
            continue;
        json_auto_t *trial = json_copy(spec);
        json_object_set(trial, *key, value);
        void *better = kinds[row->kind].parse(trial, row, NULL);
        if (!better)
            continue;
        kinds[row->kind].unref(best);
        best = better;
        json_object_set(spec, *key, value);
    }
    return best;
}

void *stored_row_parse(const StoredRow *row) {
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = keyring_open(row->keyring, row->spec, &cause);
    json_auto_t *spec = text ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;
    if (!spec)
        return stand_in(row, NULL, cause ? cause->message : "it is not JSON");
    void *parsed = kinds[row->kind].parse(spec, row, &cause);
    return parsed ? parsed : stand_in(row, spec, cause->message);
}
