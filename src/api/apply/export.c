/* export.c: what the caller may see, as a job file. */
#include "api/apply/groups.h"
#include "api/apply/operations.h"
#include "api/view/view.h"

enum {
    JOBS_NAMED_MAX = 10 /* In a warning, which has to fit a header. */
};

typedef struct {
    const Call *call;
    json_t *file;
    bool everything;              /* Else only the channels and calendars that are named. */
    json_t *channels, *calendars; /* Sets of those names. */
    int pauses_left_out, unreadable;
    int past_count; /* Of the jobs whose `at` has passed. */
    GString *past_names;
} Export;

/* Without ids, the file also applies to an installation that has other jobs. */
static void add(Export *export, const char *key, json_t *definition) {
    if (!call_flag(export->call, "ids"))
        json_object_del(definition, "id");
    export->unreadable += json_object_get(definition, "unreadable") != NULL;
    json_array_append_new(json_object_get(export->file, key), definition);
}

static void note_pause(Export *export, const Pause *pause) {
    int64_t now_ms = export->call->now_ms;
    if (pause && (!pause->until_ms || pause->until_ms > now_ms) && !file_can_hold(pause, now_ms))
        export->pauses_left_out++;
}

/* A node that lacks such a job refuses it, unless it is paused. */
static void note_past(Export *export, const Job *job, const json_t *written) {
    if (!job->spec->at_ms || job->spec->at_ms > export->call->now_ms ||
        json_is_true(json_object_get(written, "paused")))
        return;
    if (++export->past_count <= JOBS_NAMED_MAX)
        g_string_append_printf(export->past_names, "%s%s/%s", export->past_count > 1 ? ", " : "",
                               job->app, job->name);
    else if (export->past_count == JOBS_NAMED_MAX + 1)
        g_string_append(export->past_names, " and more");
}

static void note_channels(Export *export, GStrv names) {
    for (; names && *names; names++)
        json_object_set_new(export->channels, *names, json_true());
}

static bool export_apps(Export *export, GError **error) {
    g_autoptr(GPtrArray) apps = call_list_apps(export->call, error);
    for (guint i = 0; apps && i < apps->len; i++) {
        const App *app = apps->pdata[i];
        json_t *written = app_to_json(app, VIEW_BRIEF);
        json_object_del(written, "token"); /* An apply then keeps or generates the token. */
        add(export, "apps", written);
        note_channels(export, app->alert);
    }
    return apps != NULL;
}

static bool export_jobs(Export *export, GError **error) {
    g_autoptr(GArray) app_ids = NULL;
    if (!call_app_ids(export->call, &app_ids, error))
        return false;
    export->everything = !app_ids;
    g_autofree char *last = NULL;
    for (;;) {
        JobQuery query = { .app_ids = app_ids, .after_name = last, .limit = PAGE_MAX };
        g_autoptr(GArray) page = store_query_jobs(export->call->store, &query, error);
        if (!page || page->len == 0)
            return page != NULL;
        for (guint i = 0; i < page->len; i++) {
            const Job *job = g_array_index(page, JobEntry, i).job;
            if (job->spec->workflow)
                continue;
            json_t *written = view_job_for_file(export->call, job);
            note_past(export, job, written);
            add(export, job->spec->steps ? "workflows" : "jobs", written);
            note_pause(export, job->pause);
            note_channels(export, job->spec->alert);
            if (job->spec->calendar)
                json_object_set_new(export->calendars, job->spec->calendar, json_true());
        }
        g_free(last);
        last = job_full_name(g_array_index(page, JobEntry, page->len - 1).job);
    }
}

static bool export_named(Export *export, GError **error) {
    g_autoptr(GPtrArray) channels = store_list_channels(export->call->store, error);
    g_autoptr(GPtrArray) calendars =
        channels ? store_list_calendars(export->call->store, error) : NULL;
    if (!calendars)
        return false;
    for (guint i = 0; i < channels->len; i++) {
        const Channel *channel = channels->pdata[i];
        if (export->everything || json_object_get(export->channels, channel->name))
            add(export, "channels", channel_to_json(channel, VIEW_BRIEF));
    }
    for (guint i = 0; i < calendars->len; i++) {
        const NamedCalendar *calendar = calendars->pdata[i];
        if (export->everything || json_object_get(export->calendars, calendar->name))
            add(export, "calendars", named_calendar_to_json(calendar, VIEW_BRIEF));
    }
    return true;
}

json_t *file_export(Call *call, GError **error) {
    json_auto_t *file =
        json_pack("{s[] s[] s[] s[] s[]}", "apps", "jobs", "workflows", "channels", "calendars");
    json_auto_t *channels = json_object();
    json_auto_t *calendars = json_object();
    g_autoptr(GString) past_names = g_string_new(NULL);
    Export export = { .call = call,
                      .file = file,
                      .channels = channels,
                      .calendars = calendars,
                      .past_names = past_names };
    if (!export_apps(&export, error) || !export_jobs(&export, error) ||
        !export_named(&export, error) || !groups_export(call, file, error))
        return NULL;
    if (export.unreadable)
        call_warn(call,
                  "%d definition(s) cannot be read, and are marked `unreadable`: write each anew "
                  "before you apply the file",
                  export.unreadable);
    if (export.pauses_left_out)
        call_warn(call,
                  "the file leaves out the pause of %d job(s), which is their app's or has a set "
                  "time; to create them paused elsewhere, apply it with --paused",
                  export.pauses_left_out);
    if (export.past_count)
        call_warn(call,
                  "the `at` of %d job(s) has passed, so a node that lacks them refuses the file; "
                  "there, leave them out or give them `paused: true`: %s",
                  export.past_count, past_names->str);
    const char *key = NULL;
    json_t *list = NULL;
    void *next = NULL;
    json_object_foreach_safe(file, next, key, list) {
        if (json_array_size(list) == 0)
            json_object_del(file, key);
    }
    return json_incref(file);
}
