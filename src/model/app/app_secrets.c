#include "model/app/app_secrets.h"

#include "model/fields/field.h"

static unsigned count_of(const App *app) {
    return app->secrets.all ? app->secrets.all->len : 0;
}

static const Secret *secret_at(const App *app, unsigned index) {
    return app->secrets.all->pdata[index];
}

const Secret *app_find_secret(const App *app, const char *name, GError **error) {
    const Secret *secret = secrets_find(&app->secrets, name);
    if (secret)
        return secret;
    g_autofree const char **names = g_new0(const char *, count_of(app) + 1);
    for (unsigned i = 0; i < count_of(app); i++)
        names[i] = secret_at(app, i)->name;
    const char *near = name_nearest(name, names);
    error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no secret '%s/%s'%s%s%s", app->name, name,
              near ? "; did you mean '" : "", near ? near : "", near ? "'?" : "");
    return NULL;
}

/* The app with `secret` under that name, or with nothing there for NULL. */
static App *with_secret(const App *stored, const char *name, const Secret *secret, GError **error) {
    const Writing writing = { .view = VIEW_STORED };
    json_auto_t *all = json_array();
    size_t place = 0;
    for (unsigned i = 0; i < count_of(stored); i++) {
        int order = strcmp(secret_at(stored, i)->name, name);
        place += order < 0;
        if (order != 0)
            json_array_append_new(all, shape_write(&secret_shape, secret_at(stored, i), &writing));
    }
    if (secret)
        json_array_insert_new(all, place, shape_write(&secret_shape, secret, &writing));
    json_auto_t *json = app_to_json(stored, VIEW_STORED);
    json_object_del(json, "secrets");
    if (json_array_size(all) > 0)
        json_object_set(json, "secrets", all);
    App *app = app_from_json(json, error);
    if (app) {
        app->version = stored->version;
        app->revision = stored->revision;
    }
    return app;
}

static bool check_value(const char *value, GError **error) {
    if (!*value)
        return error_set_at(error, "value", "is empty");
    if (g_str_equal(value, SECRET_MASK))
        return error_set_at(error, "value", "is the mask, and not a secret");
    return strlen(value) <= SECRET_VALUE_MAX ||
           error_set_at(error, "value", "is longer than %d bytes", SECRET_VALUE_MAX);
}

static bool check_room(const App *app, const Secret *replaced, const char *value, GError **error) {
    if (!replaced && count_of(app) >= SECRETS_MAX)
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "the app '%s' has %d secrets, the most it may", app->name, SECRETS_MAX);
    size_t bytes = strlen(value);
    for (unsigned i = 0; i < count_of(app); i++)
        if (secret_at(app, i) != replaced)
            bytes += strlen(secret_at(app, i)->value);
    return bytes <= SECRET_VALUES_MAX ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "the secrets of the app '%s' would be larger than %d KiB together", app->name,
                     SECRET_VALUES_MAX >> 10);
}

App *app_set_secret(const App *stored, const char *name, const char *value,
                    const ReviseContext *context, GError **error) {
    const Secret *old = secrets_find(&stored->secrets, name);
    if (!name_check(name, error) || !check_value(value, error) ||
        !check_room(stored, old, value, error))
        return NULL;
    /* The same value makes a version too, or the reply would tell whether a guess was right. */
    Secret secret = { .name = (char *)name,
                      .value = (char *)value,
                      .version = old ? old->version + 1 : 1,
                      .changed_ms = context->now_ms,
                      .changed_by = (char *)context->by };
    if (old)
        secret.previous = g_str_equal(old->value, value) ? old->previous : old->value;
    return with_secret(stored, name, &secret, error);
}

App *app_remove_secret(const App *stored, const char *name, GError **error) {
    return app_find_secret(stored, name, error) ? with_secret(stored, name, NULL, error) : NULL;
}
