/* Adding and changing jobs. */
#include "api/xxl/actions.h"

#include "api/apply/plan.h"
#include "api/xxl/job_view.h"
#include "import/draft.h"
#include "store/definitions/definitions.h"

enum {
    ADDRESSES_MAX = 100
};

static bool read_children(const Call *call, const json_t *form, json_t *job, GError **error) {
    g_auto(GStrv) ids = draft_split(xxl_row_text(form, "childJobId"));
    json_auto_t *names = json_array();
    for (GStrv id = ids; *id; id++) {
        json_auto_t *one = json_pack("{ss}", "childJobId", *id);
        g_autoptr(Job) child = xxl_find_job(call, one, "childJobId", error);
        if (!child)
            return false;
        json_array_append_new(names, json_sprintf("%s/%s", child->app, child->name));
    }
    json_object_del(job, "then");
    if (*ids)
        json_object_set(job, "then", names);
    return true;
}

/* Gives the channel that mails this address alone, or else plans `wanted`, on the mail server of
 * another e-mail channel. Only an admin may make one. */
static const char *ensure_channel(Plan *plan, const GPtrArray *channels, const char *address,
                                  json_t *wanted, GError **error) {
    const Channel *model = NULL;
    for (unsigned i = 0; i < channels->len; i++) {
        const Channel *channel = channels->pdata[i];
        if (channel->to && !channel->to[1] && g_str_equal(channel->to[0], address))
            return channel->name;
        if (channel->to && !model)
            model = channel;
    }
    if (!caller_has(plan->call->caller, ALL_APPS, ROLE_ADMIN)) {
        error_set(error, BELFRY_ERROR_FORBIDDEN,
                  "alarmEmail: no channel mails %s, and only an admin may add one", address);
        return NULL;
    }
    if (model) {
        json_auto_t *settings = channel_to_json(model, VIEW_SECRETS);
        json_object_del(settings, "description");
        json_object_update_missing(wanted, settings);
    }
    Entry *entry = plan_entry(plan, DEFINITION_CHANNEL, xxl_row_text(wanted, "name"), error);
    if (entry && entry->before.channel) {
        error_set_at(error, "alarmEmail", "the channel %s no longer mails just %s", entry->name,
                     address);
        return NULL;
    }
    return entry && plan_put(plan, entry, wanted, error) ? entry->name : NULL;
}

/* The job's channels that send no e-mail, which `alarmEmail` leaves alone. */
static json_t *channels_without_mail(const json_t *job, const GPtrArray *channels) {
    json_t *kept = json_array();
    size_t index;
    json_t *name;
    json_array_foreach(json_object_get(job, "alert"), index, name)
        for (unsigned i = 0; i < channels->len; i++) {
            const Channel *channel = channels->pdata[i];
            if (!channel->to && g_str_equal(channel->name, json_string_value(name)))
                json_array_append(kept, name);
        }
    return kept;
}

static bool plan_mail(Plan *plan, const char *list, json_t *job, GError **error) {
    g_autoptr(GPtrArray) channels = store_list_channels(plan->call->store, error);
    if (!channels)
        return false;
    json_auto_t *names = channels_without_mail(job, channels);
    g_auto(GStrv) addresses = draft_split(list);
    if (g_strv_length(addresses) > ADDRESSES_MAX)
        return error_set_at(error, "alarmEmail", "has more than %d addresses", ADDRESSES_MAX);
    for (GStrv address = addresses; *address; address++) {
        if (g_strv_contains((const char *const *)address + 1, *address))
            continue;
        json_auto_t *wanted = draft_mail_channel(*address, NULL);
        if (!wanted)
            return error_set_at(error, "alarmEmail", "'%.100s' is not an address", *address);
        const char *name = ensure_channel(plan, channels, *address, wanted, error);
        if (!name)
            return false;
        json_array_append_new(names, json_string(name));
    }
    json_object_del(job, "alert");
    if (json_array_size(names) > 0)
        json_object_set(job, "alert", names);
    return true;
}

/* Reads all of a form but the schedule, the children and the addresses for alarms. */
static bool read_fields(const json_t *form, json_t *job, GError **error) {
    draft_set_text(job, "description", xxl_row_title(form, "jobDesc"));
    draft_set_text(job, "owner", xxl_row_text(form, "author"));
    return xxl_row_read_work(form, job, error) && xxl_row_read_policies(form, job, error);
}

typedef struct {
    const Job *stored; /* NULL for a new one. */
    json_t *job;
    const char *addresses; /* For alarms; NULL leaves them as they are. */
} Saving;

static Entry *entry_of(Plan *plan, const json_t *job, GError **error) {
    g_autofree char *name =
        g_strconcat(xxl_row_text(job, "app"), "/", xxl_row_text(job, "name"), NULL);
    return plan_entry(plan, DEFINITION_JOB, name, error);
}

static bool plan_saving(Plan *plan, void *data, GError **error) {
    const Saving *saving = data;
    json_auto_t *job = json_copy(saving->job);
    if (!caller_require(plan->call->caller, xxl_row_text(job, "app"), ROLE_EDITOR, error) ||
        (saving->addresses && !plan_mail(plan, saving->addresses, job, error)))
        return false;
    Entry *entry = entry_of(plan, job, error);
    /* A job has no id before it is stored, so a second one of a handler gets a random suffix.
     */
    if (entry && entry->before.job && !saving->stored) {
        json_object_set_new(job, "name",
                            json_sprintf("%s-%08x", xxl_row_text(job, "name"), g_random_int()));
        entry = entry_of(plan, job, error);
    }
    return entry && call_check_version(plan->call, definition_version(entry->before), error) &&
           plan_put(plan, entry, job, error);
}

/* The job and its new channels, together or not at all. Gives the job's id, or 0. */
static int32_t save(Call *call, Saving saving, GError **error) {
    call->expected_version = saving.stored ? saving.stored->version : EXPECT_ABSENT;
    g_autoptr(Plan) plan = plan_perform(call, plan_saving, &saving, error);
    return plan ? entry_outcome(plan->written->pdata[plan->written->len - 1]).job->id : 0;
}

static bool has_schedule(const json_t *job) {
    return json_object_get(job, "cron") || json_object_get(job, "every");
}

json_t *xxl_add_job(Call *call, json_t *form, GError **error) {
    g_autoptr(App) app = xxl_find_app(call, form, "jobGroup", error);
    if (!app)
        return NULL;
    g_autofree char *name = xxl_row_name_stem(form);
    json_auto_t *job = json_pack("{ss ss}", "app", app->name, "name", name);
    bool rewritten;
    if (!xxl_row_read_schedule(form, job, &rewritten, error) || !read_fields(form, job, error) ||
        !read_children(call, form, job, error))
        return NULL;
    bool stopped = has_schedule(job) && xxl_row_number(form, "triggerStatus") != 1;
    json_object_set_new(job, "paused", json_boolean(stopped));
    int32_t id = save(call, (Saving){ NULL, job, xxl_row_text(form, "alarmEmail") }, error);
    return id ? json_sprintf("%d", id) : NULL;
}

static bool differs(const json_t *form, const json_t *shown, const char *key) {
    return !g_str_equal(xxl_row_text(form, key), xxl_row_text(shown, key));
}

static bool update_schedule(const json_t *form, const json_t *shown, const Job *stored, json_t *job,
                            GError **error) {
    static const char *const whens[] = { "cron", "every", "fixed_delay", "at", "cron_dialect" };
    bool same_type =
        !json_object_get(form, "scheduleType") || !differs(form, shown, "scheduleType");
    if (same_type && g_str_equal(xxl_row_schedule(form), xxl_row_schedule(shown)))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(whens); i++)
        json_object_del(job, whens[i]);
    bool rewritten;
    if (!xxl_row_read_schedule(form, job, &rewritten, error))
        return false;
    if (!json_object_get(job, "cron") && !json_object_get(job, "every")) {
        json_object_del(job, "calendar_roll");
        json_object_del(job, "open_day");
    }
    /* In XXL-JOB a job without a schedule counts as stopped, and yet runs as a child. */
    if (has_schedule(job) == (stored->when == WHEN_ON_DEMAND))
        json_object_set_new(job, "paused", json_boolean(has_schedule(job)));
    return true;
}

/* Only what differs from the list's row is changed, so a job keeps what XXL-JOB has no word for. */
static bool update_fields(json_t *form, json_t *shown, json_t *job, GError **error) {
    json_object_set(form, "glueType", json_object_get(shown, "glueType"));
    json_object_set(form, "glueSource", json_object_get(shown, "glueSource"));
    json_auto_t *before = json_object();
    json_auto_t *after = json_object();
    if (!read_fields(shown, before, error) || !read_fields(form, after, error))
        return false;
    const char *key;
    json_t *value;
    json_object_foreach(before, key, value)
        if (!json_object_get(after, key))
            json_object_del(job, key);
    json_object_foreach(after, key, value)
        if (!json_equal(value, json_object_get(before, key)))
            json_object_set(job, key, value);
    return true;
}

json_t *xxl_update_job(Call *call, json_t *form, GError **error) {
    g_autoptr(Job) stored = xxl_find_job(call, form, "id", error);
    json_auto_t *row = stored ? xxl_view_job(call, stored, error) : NULL;
    if (!row)
        return NULL;
    if (*xxl_row_text(form, "jobGroup") && xxl_row_number(form, "jobGroup") != stored->app_id) {
        error_set_at(error, "jobGroup", "is %d, and cannot change", stored->app_id);
        return NULL;
    }
    json_auto_t *shown = xxl_row_of_json(row);
    json_auto_t *job = job_to_json(stored, VIEW_BRIEF);
    json_object_del(job, "paused");
    if (!update_schedule(form, shown, stored, job, error) ||
        !update_fields(form, shown, job, error) ||
        (differs(form, shown, "childJobId") && !read_children(call, form, job, error)))
        return NULL;
    const char *addresses =
        differs(form, shown, "alarmEmail") ? xxl_row_text(form, "alarmEmail") : NULL;
    return save(call, (Saving){ stored, job, addresses }, error) ? json_null() : NULL;
}

json_t *xxl_save_source(Call *call, json_t *form, GError **error) {
    g_autoptr(Job) stored = xxl_find_job(call, form, "id", error);
    if (!stored)
        return NULL;
    json_auto_t *row = xxl_row_from_job(stored);
    if (g_str_equal(xxl_row_text(row, "glueType"), "BEAN")) {
        error_set(error, BELFRY_ERROR_CONFLICT, "job %d is not a GLUE job", stored->id);
        return NULL;
    }
    json_object_set_new(row, "glueSource", json_string(xxl_row_text(form, "glueSource")));
    json_auto_t *job = job_to_json(stored, VIEW_BRIEF);
    json_object_del(job, "paused");
    bool saved =
        xxl_row_read_work(row, job, error) && save(call, (Saving){ stored, job, NULL }, error);
    return saved ? json_null() : NULL;
}
