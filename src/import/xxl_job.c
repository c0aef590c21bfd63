/* Turns XXL-JOB's jobs into ours, and says where one will not behave as it did. */
#include "import/import.h"

#include <string.h>

#include "import/xxl_apps.h"
#include "import/xxl_row.h"
#include "import/xxl_tables.h"
#include "model/job/placeholder.h"
#include "schedule/duration.h"
#include "schedule/instant.h"
#include "schedule/pasted.h"

/* The old centre goes on numbering its runs until the cut-over ends, and again after a way back. */
#define RUN_ID_HEADROOM INT64_C(1000000000000)

#define ORPHANS_APP "xxl-job-orphans" /* For jobs whose group is gone. */

typedef struct {
    const XxlImport *options;
    Draft draft;
    json_t *app_names; /* By group id. */
    json_t *rows;      /* Of jobs, by id. */
    json_t *children;  /* Its keys are the ids that some job names as a child. */
    json_t *jobs;      /* Those in the draft, by id. */
    bool has_orphans;
} Import;

static char *place_of(const json_t *job) {
    return g_strdup_printf("job %s/%s", xxl_row_text(job, "app"), xxl_row_text(job, "name"));
}

static void set_instant(json_t *object, const char *key, int64_t instant_ms) {
    char text[INSTANT_TEXT_SIZE];
    draft_set_text(object, key, instant_format(instant_ms, text));
}

static void add_schedule(Import *import, const json_t *row, json_t *job, const char *place) {
    g_autoptr(GError) error = NULL;
    bool rewritten;
    bool stopped = xxl_row_number(row, "triggerStatus") == 0;
    bool is_child = json_object_get(import->children, xxl_row_text(row, "id"));
    if (g_str_equal(xxl_row_text(row, "scheduleType"), "NONE"))
        return;
    if (stopped && is_child) {
        /* In XXL-JOB a stopped job still runs as a child, but a paused one here would not. */
        g_autofree char *line =
            g_strconcat("Its schedule was stopped: ", xxl_row_schedule(row), NULL);
        draft_add_to_description(job, line);
        draft_warn(&import->draft,
                   "%s was stopped, but is a child: it is imported with no schedule", place);
        return;
    }
    if (!xxl_row_read_schedule(row, job, &rewritten, &error))
        draft_hold(&import->draft, job, place, error_cause(error));
    else if (rewritten)
        draft_warn(&import->draft, "%s: cron '%s' is written as XXL-JOB reads it: '%s'", place,
                   xxl_row_schedule(row), xxl_row_text(job, "cron"));
    /* XXL-JOB's weekday numbers are Quartz's, so `apply` need not doubt them. */
    g_autofree char *doubt = cron_weekday_doubt(xxl_row_text(job, "cron"), "");
    if (doubt)
        draft_set_text(job, "cron_dialect", "quartz");
    /* A fixed rate keeps its phase. The old centre fires on whole seconds. */
    int64_t next_ms = xxl_row_number(row, "triggerNextTime");
    if (json_object_get(job, "every") && next_ms > 0)
        set_instant(job, "starts", next_ms - next_ms % SECOND_MS);
    if (stopped)
        json_object_set_new(job, "paused", json_true());
}

/* A Java executor kills a job's runs when this stamp changes, the old centre's runs included. */
static void keep_script_stamp(const Import *import, const json_t *row, json_t *job) {
    int64_t changed_ms;
    json_t *script = json_object_get(job, "script");
    if (script && instant_parse(xxl_row_text(row, "glueUpdatetime"), import->options->zone,
                                &changed_ms, NULL))
        set_instant(script, "changed", changed_ms);
}

static bool has_placeholder(const char *text) {
    for (;;) {
        g_autofree char *name = placeholder_find(&text);
        if (!name || placeholder_is_known(name))
            return name;
    }
}

static void warn_of_text(Import *import, const json_t *job, const char *place) {
    if (has_placeholder(xxl_row_text(job, "params")))
        draft_warn(&import->draft, "%s: its params hold a {{placeholder}}, which will be expanded",
                   place);
    g_autofree char *lookalike = pasted_find_lookalike(xxl_row_text(job, "handler"));
    if (lookalike)
        draft_warn(&import->draft, "%s: its handler, if it was pasted, needs mending: it has %s",
                   place, lookalike);
}

static const char *add_orphans_app(Import *import) {
    if (!import->has_orphans)
        json_array_append_new(import->draft.apps, json_pack("{s:s}", "name", ORPHANS_APP));
    import->has_orphans = true;
    return ORPHANS_APP;
}

static void add_job(Import *import, const json_t *row) {
    Draft *draft = &import->draft;
    const char *id = xxl_row_text(row, "id");
    const char *app = xxl_row_text(import->app_names, xxl_row_text(row, "jobGroup"));
    if (!*app)
        app = add_orphans_app(import);
    g_autofree char *stem = xxl_row_name_stem(row);
    json_auto_t *job =
        json_pack("{s:s, s:o, s:I}", "app", app, "name", json_sprintf("%s-%s", stem, id), "id",
                  (json_int_t)xxl_row_number(row, "id"));
    g_autofree char *place = place_of(job);
    draft_set_text(job, "description", xxl_row_title(row, "jobDesc"));
    draft_set_text(job, "owner", xxl_row_text(row, "author"));
    add_schedule(import, row, job, place);
    draft_set_text(job, "zone", zone_name(import->options->zone));

    g_autoptr(GError) error = NULL;
    if (!xxl_row_read_work(row, job, &error)) {
        draft_warn(draft, "%s is left out: %s", place, error->message);
        return;
    }
    keep_script_stamp(import, row, job);
    warn_of_text(import, job, place);
    if (!xxl_row_read_policies(row, job, &error))
        draft_hold(draft, job, place, error->message);
    if (g_str_equal(app, ORPHANS_APP))
        draft_hold(draft, job, place, "its executor group no longer exists");
    draft_add_mail(draft, job, xxl_row_text(row, "alarmEmail"), place);
    if (draft_add_job(draft, job, place))
        json_object_set(import->jobs, id, job);
}

static void index_job(Import *import, json_t *row) {
    const char *id = xxl_row_text(row, "id");
    json_object_set(import->rows, id, row);
    g_auto(GStrv) children = draft_split(xxl_row_text(row, "childJobid"));
    for (char **child = children; *child; child++)
        if (!g_str_equal(*child, id))
            json_object_set_new(import->children, *child, json_true());
}

/* One job on the path of the walk below. */
typedef struct {
    const char *id;
    GStrv children;
    size_t next;
} Visit;

static void begin_visit(Import *import, GArray *path, json_t *on_path, const char *id) {
    const json_t *row = json_object_get(import->rows, id);
    Visit visit = { xxl_row_text(row, "id"), draft_split(xxl_row_text(row, "childJobid")), 0 };
    g_array_append_val(path, visit);
    json_object_set_new(on_path, id, json_true());
}

/* True if the child is kept. */
static bool add_child(Import *import, const Visit *parent, const char *id, const json_t *on_path) {
    json_t *job = json_object_get(import->jobs, parent->id);
    const json_t *child = json_object_get(import->jobs, id);
    g_autofree char *place = place_of(job);
    const char *fault = NULL;
    if (!child)
        fault = "there is no such job";
    else if (json_is_true(json_object_get(on_path, id)))
        fault = "it would close a cycle";
    else if (g_strv_contains((const char *const *)parent->children + parent->next, id))
        fault = "it is named again";
    if (fault) {
        draft_warn(&import->draft, "%s: child %s is dropped: %s", place, id, fault);
        return false;
    }
    if (!json_equal(json_object_get(job, "app"), json_object_get(child, "app")))
        draft_warn(&import->draft, "%s has a child in app %s: cut that app over no later", place,
                   xxl_row_text(child, "app"));
    if (!json_object_get(job, "then")) {
        json_object_set_new(job, "then", json_array());
        if (g_str_equal(xxl_row_text(job, "route"), "broadcast"))
            draft_warn(&import->draft,
                       "%s: its children fire once, when all shards have succeeded, not per shard",
                       place);
    }
    json_array_append_new(
        json_object_get(job, "then"),
        json_sprintf("%s/%s", xxl_row_text(child, "app"), xxl_row_text(child, "name")));
    return true;
}

/* Walks depth first from one job. In on_path, a job that has been left again is false. */
static void add_descendants(Import *import, const char *root, json_t *on_path) {
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Visit));
    begin_visit(import, path, on_path, root);
    while (path->len > 0) {
        Visit *visit = &g_array_index(path, Visit, path->len - 1);
        const char *child = visit->children[visit->next++];
        if (!child) {
            json_object_set_new(on_path, visit->id, json_false());
            g_strfreev(visit->children);
            g_array_set_size(path, path->len - 1);
        } else if (add_child(import, visit, child, on_path) && !json_object_get(on_path, child)) {
            begin_visit(import, path, on_path, child);
        }
    }
}

static void add_jobs(Import *import, const json_t *rows) {
    size_t index;
    json_t *row;
    json_array_foreach(rows, index, row)
        index_job(import, row);
    json_array_foreach(rows, index, row)
        add_job(import, row);
    json_auto_t *on_path = json_object();
    const char *id;
    json_t *job;
    json_object_foreach(import->jobs, id, job)
        if (!json_object_get(on_path, id))
            add_descendants(import, id, on_path);
}

static void set_mail_server(Draft *draft, const XxlImport *options, GUri *server) {
    const char *address;
    json_t *channel;
    json_object_foreach(draft->channels, address, channel) {
        draft_set_text(channel, "from", options->mail_from);
        draft_set_text(channel, "host", server ? g_uri_get_host(server) : NULL);
        if (server && g_uri_get_port(server) > 0)
            json_object_set_new(channel, "port", json_integer(g_uri_get_port(server)));
    }
    if (!server && json_object_size(draft->channels) > 0)
        draft_warn(draft, "the e-mail channels use the node's own host as their mail server: "
                          "import with --smtp HOST[:PORT] for another");
}

static bool check_options(const XxlImport *options, GUri *mail_server, GError **error) {
    if (options->auth && !g_str_equal(options->auth, "shared") &&
        !g_str_equal(options->auth, "none"))
        return error_set(error, BELFRY_ERROR_INVALID, "--auth is shared or none");
    if (options->smtp &&
        (!mail_server || *g_uri_get_path(mail_server) || g_uri_get_userinfo(mail_server)))
        return error_set(error, BELFRY_ERROR_INVALID, "--smtp takes HOST or HOST:PORT");
    json_auto_t *sender = options->mail_from ? draft_mail_channel(options->mail_from, NULL) : NULL;
    if (options->mail_from && !sender)
        return error_set(error, BELFRY_ERROR_INVALID, "--mail-from takes an e-mail address");
    return true;
}

static void import_clear(Import *import) {
    draft_clear(&import->draft);
    json_decref(import->app_names);
    json_decref(import->rows);
    json_decref(import->children);
    json_decref(import->jobs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

json_t *import_xxl_job(const XxlImport *options, GPtrArray *warnings, GError **error) {
    g_autofree char *mail_url = options->smtp ? g_strconcat("smtp://", options->smtp, NULL) : NULL;
    g_autoptr(GUri) mail_server = mail_url ? g_uri_parse(mail_url, G_URI_FLAGS_NONE, NULL) : NULL;
    if (!check_options(options, mail_server, error))
        return NULL;
    json_auto_t *tables = xxl_tables_read(options, error);
    if (!tables)
        return NULL;

    g_auto(Import) import = { .options = options,
                              .draft = draft_new(warnings),
                              .rows = json_object(),
                              .children = json_object(),
                              .jobs = json_object() };
    import.app_names = xxl_add_apps(&import.draft, tables, options);
    xxl_add_users(&import.draft, tables, import.app_names);
    add_jobs(&import, json_object_get(tables, "jobs"));
    set_mail_server(&import.draft, options, mail_server);

    int64_t last_run_id = xxl_row_number(json_array_get(json_object_get(tables, "log"), 0), "id");
    json_int_t above = (last_run_id / RUN_ID_HEADROOM + 2) * RUN_ID_HEADROOM;
    json_t *file = json_pack("{s:I}", "run_ids_above", above);
    json_object_update_new(file, draft_finish(&import.draft));
    return file;
}
