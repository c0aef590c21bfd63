#include "api/apply/definition.h"

void definition_clear(Definition *definition) {
    if (!definition->any)
        return;
    switch (definition->kind) {
    case DEFINITION_APP:
        app_unref(definition->app);
        break;
    case DEFINITION_JOB:
        job_unref(definition->job);
        break;
    case DEFINITION_CHANNEL:
        channel_unref(definition->channel);
        break;
    case DEFINITION_CALENDAR:
        named_calendar_unref(definition->calendar);
        break;
    }
    definition->any = NULL;
}

const char *definition_noun(Definition definition) {
    static const char *const nouns[] = {
        [DEFINITION_APP] = "app",
        [DEFINITION_JOB] = "job",
        [DEFINITION_CHANNEL] = "channel",
        [DEFINITION_CALENDAR] = "calendar",
    };
    if (definition.kind == DEFINITION_JOB && definition.job && definition.job->spec->steps)
        return "workflow";
    return nouns[definition.kind];
}

int32_t definition_version(Definition definition) {
    if (!definition.any)
        return 0;
    switch (definition.kind) {
    case DEFINITION_APP:
        return definition.app->version;
    case DEFINITION_JOB:
        return definition.job->version;
    case DEFINITION_CHANNEL:
        return definition.channel->version;
    case DEFINITION_CALENDAR:
        return definition.calendar->version;
    }
    g_assert_not_reached();
}

static void *find(Store *store, DefinitionKind kind, const char *name, GError **error) {
    switch (kind) {
    case DEFINITION_APP:
        return store_find_app(store, name, error);
    case DEFINITION_JOB:
        return store_find_job(store, name, error);
    case DEFINITION_CHANNEL:
        return store_find_channel(store, name, error);
    case DEFINITION_CALENDAR:
        return store_find_calendar(store, name, error);
    }
    g_assert_not_reached();
}

bool definition_find(Store *store, DefinitionKind kind, const char *name, Definition *out,
                     GError **error) {
    g_autoptr(GError) failure = NULL;
    *out = (Definition){ .kind = kind, .any = find(store, kind, name, &failure) };
    if (out->any || g_error_matches(failure, BELFRY_ERROR, BELFRY_ERROR_NOT_FOUND))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

Definition definition_revise(Definition stored, const json_t *written, const ReviseContext *context,
                             bool *changed, GError **error) {
    Definition revised = { .kind = stored.kind };
    switch (stored.kind) {
    case DEFINITION_APP:
        revised.app = app_revise(stored.app, written, context, changed, error);
        break;
    case DEFINITION_JOB:
        revised.job = job_revise(stored.job, written, context, changed, error);
        break;
    case DEFINITION_CHANNEL:
        revised.channel = channel_revise(stored.channel, written, context, changed, error);
        break;
    case DEFINITION_CALENDAR:
        revised.calendar = named_calendar_revise(stored.calendar, written, context, changed, error);
        break;
    }
    return revised;
}

json_t *definition_to_json(Definition definition, View view) {
    switch (definition.kind) {
    case DEFINITION_APP:
        return app_to_json(definition.app, view);
    case DEFINITION_JOB:
        return job_to_json(definition.job, view);
    case DEFINITION_CHANNEL:
        return channel_to_json(definition.channel, view);
    case DEFINITION_CALENDAR:
        return named_calendar_to_json(definition.calendar, view);
    }
    g_assert_not_reached();
}

json_t *definition_diff(Definition before, Definition after) {
    switch (before.kind) {
    case DEFINITION_APP:
        return app_diff(before.app, after.app);
    case DEFINITION_JOB:
        return job_diff(before.job, after.job);
    case DEFINITION_CHANNEL:
        return channel_diff(before.channel, after.channel);
    case DEFINITION_CALENDAR:
        return named_calendar_diff(before.calendar, after.calendar);
    }
    g_assert_not_reached();
}

bool definition_put(Edit *edit, Definition stored, Definition revised, GError **error) {
    switch (stored.kind) {
    case DEFINITION_APP:
        return edit_put_app(edit, stored.app, revised.app, error);
    case DEFINITION_JOB:
        return edit_put_job(edit, stored.job, revised.job, error);
    case DEFINITION_CHANNEL:
        return edit_put_channel(edit, stored.channel, revised.channel, error);
    case DEFINITION_CALENDAR:
        return edit_put_calendar(edit, stored.calendar, revised.calendar, error);
    }
    g_assert_not_reached();
}
