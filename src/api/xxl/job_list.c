/* Lists of jobs, and of a schedule's instants. */
#include "api/view/view.h"
#include "api/xxl/actions.h"

#include "api/xxl/job_view.h"
#include "schedule/duration.h"
#include "schedule/instant.h"
#include "store/definitions/jobs.h"

enum {
    PREVIEW_COUNT = 5
};

static bool is_started(const Job *job) {
    return job->when != WHEN_ON_DEMAND && !job->paused;
}

static void add_to_list(GString *list, const char *item) {
    g_string_append_printf(list, "%s%s", list->len ? "," : "", item);
}

static bool view_children(const Call *call, const Job *job, GString *out, GError **error) {
    for (GStrv name = job->spec->then; name && *name; name++) {
        g_autoptr(Job) child = store_find_job(call->store, *name, error);
        if (!child)
            return false;
        g_autofree char *id = g_strdup_printf("%d", child->id);
        add_to_list(out, id);
    }
    return true;
}

static bool view_mail(const Call *call, const Job *job, GString *out, GError **error) {
    for (GStrv name = job->spec->alert; name && *name; name++) {
        g_autoptr(Channel) channel = store_find_channel(call->store, *name, error);
        if (!channel)
            return false;
        for (GStrv address = channel->to; address && *address; address++)
            add_to_list(out, *address);
    }
    return true;
}

json_t *xxl_view_job(const Call *call, const Job *job, GError **error) {
    g_autoptr(GString) children = g_string_new(NULL);
    g_autoptr(GString) mail = g_string_new(NULL);
    if (!view_children(call, job, children, error) || !view_mail(call, job, mail, error))
        return NULL;
    const char *title = job->description ? job->description : job->name;
    json_t *row = xxl_row_from_job(job);
    json_object_update_new(
        row,
        json_pack("{si si ss ss ss ss ss si so so so ss}", "id", job->id, "jobGroup", job->app_id,
                  "jobDesc", title, "name", title, "author",
                  job->spec->owner ? job->spec->owner : "", "alarmEmail", mail->str, "childJobId",
                  children->str, "triggerStatus", is_started(job), "addTime",
                  xxl_date(job->created_ms), "updateTime", xxl_date(job->scheduled_ms),
                  "glueUpdatetime",
                  xxl_date(job->spec->script ? job->spec->script->changed_ms : job->created_ms),
                  "glueRemark", ""));
    return row;
}

static bool add_row(const Call *call, const JobEntry *entry, json_t *rows, GError **error) {
    const Job *job = entry->job;
    json_t *row = xxl_view_job(call, job, error);
    if (!row)
        return false;
    bool started = is_started(job);
    g_autoptr(Viewer) viewer = viewer_new(call);
    int64_t next_ms = next_firing_ms(viewer, job, &entry->state);
    json_object_set_new(row, "triggerLastTime",
                        json_integer(started ? entry->state.last_ended_ms : 0));
    json_object_set_new(row, "triggerNextTime", json_integer(started ? next_ms : 0));
    json_array_append_new(rows, row);
    return true;
}

static int wanted_status(const json_t *form) {
    return *xxl_row_text(form, "triggerStatus")
               ? (int)CLAMP(xxl_row_number(form, "triggerStatus"), -1, 1)
               : -1;
}

static bool passes_filters(const Job *job, const json_t *form) {
    const char *title = job->description ? job->description : job->name;
    return (wanted_status(form) < 0 || wanted_status(form) == is_started(job)) &&
           xxl_matches(title, form, "jobDesc") && xxl_matches(title, form, "name") &&
           xxl_matches(job->spec->handler, form, "executorHandler") &&
           xxl_matches(job->spec->owner, form, "author");
}

/* The store searches all fields at once, so it only narrows the choice. For each job that passes,
 * gives the id after which the query finds it. */
static GArray *find_places(const Call *call, JobQuery query, const json_t *form, GError **error) {
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(int32_t));
    query.limit = PAGE_MAX;
    for (;;) {
        g_autoptr(GArray) page = store_query_jobs(call->store, &query, error);
        if (!page)
            return NULL;
        for (unsigned i = 0; i < page->len; i++) {
            const Job *job = g_array_index(page, JobEntry, i).job;
            if (passes_filters(job, form))
                g_array_append_val(places, query.after_id);
            query.after_id = job->id;
        }
        if (page->len < PAGE_MAX)
            return g_steal_pointer(&places);
    }
}

static bool add_rows(const Call *call, const JobQuery *query, json_t *rows, GError **error) {
    g_autoptr(GArray) entries = store_query_jobs(call->store, query, error);
    for (unsigned i = entries ? entries->len : 0; i > 0; i--)
        if (!add_row(call, &g_array_index(entries, JobEntry, i - 1), rows, error))
            return false;
    return entries != NULL;
}

static json_t *list_filtered(const Call *call, JobQuery query, XxlWindow window, const json_t *form,
                             GError **error) {
    g_autoptr(GArray) places = find_places(call, query, form, error);
    if (!places)
        return NULL;
    json_auto_t *rows = json_array();
    query.limit = 1;
    for (int64_t i = window.offset; i < places->len && xxl_window_holds(window, i); i++) {
        query.after_id = g_array_index(places, int32_t, places->len - 1 - i);
        if (!add_rows(call, &query, rows, error))
            return NULL;
    }
    return xxl_page(json_incref(rows), places->len);
}

/* The store counts ids upwards, and XXL-JOB downwards. */
static json_t *list_all(const Call *call, JobQuery query, XxlWindow window, GError **error) {
    int64_t total;
    if (!store_count_jobs(call->store, &query, &total, error))
        return NULL;
    int64_t end = MAX(total - window.offset, 0);
    query.skip = MAX(end - window.size, 0);
    query.limit = (int)(end - query.skip);
    json_auto_t *rows = json_array();
    if (query.limit > 0 && !add_rows(call, &query, rows, error))
        return NULL;
    return xxl_page(json_incref(rows), total);
}

json_t *xxl_list_jobs(Call *call, json_t *form, GError **error) {
    static const char *const filters[] = { "author", "jobDesc", "name", "executorHandler" };
    XxlWindow window;
    g_autoptr(GArray) app_ids = NULL;
    if (!xxl_read_window(form, &window, error) || !xxl_app_ids(call, form, &app_ids, error))
        return NULL;
    JobQuery query = {
        .app_ids = app_ids, .workflows = FILTER_WITHOUT, .now_ms = call->now_ms, .order = JOBS_BY_ID
    };
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (*xxl_row_text(form, filters[i]))
            query.search = xxl_row_text(form, filters[i]);
    if (query.search || wanted_status(form) >= 0)
        return list_filtered(call, query, window, form, error);
    return list_all(call, query, window, error);
}

json_t *xxl_preview_schedule(Call *call, json_t *form, GError **error) {
    json_object_set(form, "jobCron", json_object_get(form, "cron")); /* As 2.2 calls it. */
    json_auto_t *fields = json_object();
    bool rewritten;
    if (!xxl_row_read_schedule(form, fields, &rewritten, error))
        return NULL;
    ScheduleSpec spec = { .cron = json_string_value(json_object_get(fields, "cron")),
                          .zone = call->host->zone,
                          .anchor_ms = call->now_ms };
    duration_parse(xxl_row_text(fields, "every"), &spec.every_ms, NULL);
    g_autoptr(Schedule) schedule = schedule_new(&spec, error);
    if (!schedule)
        return NULL;
    json_t *times = json_array();
    int64_t at_ms = call->now_ms;
    for (int i = 0; i < PREVIEW_COUNT && schedule_next(schedule, at_ms, &at_ms); i++) {
        g_autofree char *text = instant_strftime(at_ms, call->host->zone, "%F %T", NULL);
        json_array_append_new(times, json_string(text));
    }
    return times;
}
