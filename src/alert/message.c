#include "alert/message.h"

#include "schedule/duration.h"
#include "schedule/instant.h"

#include <inttypes.h>

enum {
    JOBS_IN_TEXT = 10,
    JOBS_IN_LIST = 1000,
};

static const struct {
    const char *of_one, *of_many;
    const char *explanation; /* In place of a run's message. */
} kinds[NOTICE_KIND_COUNT] = {
    [NOTICE_FAILED] = { "failed", "failed" },
    [NOTICE_TIMED_OUT] = { "timed out", "timed out" },
    [NOTICE_LOST] = { "was lost", "were lost" },
    [NOTICE_MISSED] = { "missed its time", "missed their time" },
    [NOTICE_STALLED] = { "is stalled", "are stalled" },
    [NOTICE_SLOW] = { "is slow", "are slow" },
    [NOTICE_SILENT] = { "has not succeeded in time", "have not succeeded in time" },
    [NOTICE_RECOVERED] = { "recovered", "recovered" },
    [NOTICE_UNHEARD] = { "has a run on an executor that is unheard",
                         "have runs on executors that are unheard",
                         "the run may still be going on, so it stays open and is not repeated" },
    [NOTICE_UNREADABLE] = { "cannot be read by its node", "cannot be read by their node",
                            "a newer release may have stored it, its app or its calendar: run "
                            "`belfry doctor` on each node" },
};

static const char *const status_names[] = {
    [NEWS_FIRING] = "firing",
    [NEWS_REMINDER] = "reminder",
    [NEWS_RECOVERED] = "recovered",
};

static NoticeKind kind_of(const News *news) {
    return news->status == NEWS_RECOVERED ? NOTICE_RECOVERED : news->notice.kind;
}

static const char *reason_of(const News *news) {
    bool has_reason = news->status != NEWS_RECOVERED && news->notice.reason != REASON_NONE;
    return has_reason ? reason_name(news->notice.reason) : "";
}

static char *app_of(const News *news) {
    return g_strndup(news->job, strcspn(news->job, "/"));
}

/* Each job's latest news: first those in trouble, and of each sort the latest first. */
static GPtrArray *latest_of_each_job(const GArray *news) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *troubled = g_ptr_array_new();
    GPtrArray *recovered = g_ptr_array_new();
    for (guint i = news->len; i-- > 0;) {
        News *item = &g_array_index(news, News, i);
        if (g_hash_table_add(seen, GINT_TO_POINTER(notice_subject(&item->notice))))
            g_ptr_array_add(item->status == NEWS_RECOVERED ? recovered : troubled, item);
    }
    g_ptr_array_extend_and_steal(troubled, recovered);
    return troubled;
}

static bool is_of_the_clock(const GArray *news, guint index) {
    return g_array_index(news, News, index).notice.kind == NOTICE_CLOCK_STEPPED;
}

guint message_extent(const GArray *news) {
    guint count = 0;
    while (count < news->len && !is_of_the_clock(news, count))
        count++;
    return count ? count : MIN(news->len, 1);
}

const News *message_sample(const GArray *news) {
    g_autoptr(GPtrArray) jobs = latest_of_each_job(news);
    return jobs->pdata[0];
}

typedef struct {
    const News *sample;
    GPtrArray *jobs; /* Of News. */
    unsigned recovered;
    bool same_status, same_app, same_kind, same_reason;
} Summary;

static Summary summarise(const GArray *news, GPtrArray *jobs) {
    const News *sample = jobs->pdata[0];
    Summary summary = { sample, jobs, 0, true, true, true, true };
    for (guint i = 0; i < news->len; i++)
        summary.same_status &= g_array_index(news, News, i).status == sample->status;
    for (guint i = 0; i < jobs->len; i++) {
        const News *item = jobs->pdata[i];
        summary.recovered += item->status == NEWS_RECOVERED;
        summary.same_app &= item->notice.app_id == sample->notice.app_id;
        summary.same_kind &= kind_of(item) == kind_of(sample);
        summary.same_reason &= g_str_equal(reason_of(item), reason_of(sample));
    }
    return summary;
}

static char *make_title(const Summary *summary) {
    const News *sample = summary->sample;
    unsigned count = summary->jobs->len;
    GString *title = g_string_new(NULL);
    if (!summary->same_status)
        g_string_append(title, "Digest: ");
    else if (sample->status == NEWS_REMINDER)
        g_string_append(title, "Reminder: ");
    g_autofree char *app = app_of(sample);
    if (count == 1)
        g_string_append_printf(title, "%s %s", sample->job, kinds[kind_of(sample)].of_one);
    else if (summary->recovered > 0 && summary->recovered < count)
        g_string_append_printf(title, "%u in trouble, %u recovered", count - summary->recovered,
                               summary->recovered);
    else
        g_string_append_printf(title, "%u jobs%s%s %s", count, summary->same_app ? " of " : "",
                               summary->same_app ? app : "",
                               summary->same_kind ? kinds[kind_of(sample)].of_many
                                                  : "are in trouble");
    if (summary->same_reason && *reason_of(sample))
        g_string_append_printf(title, " (%s)", reason_of(sample));
    return g_string_free(title, false);
}

static char *make_link(const char *console_url, const News *news) {
    if (!console_url)
        return g_strdup("");
    g_autofree char *job = g_uri_escape_string(news->job, "/", false);
    g_autofree char *place = news->notice.run_id && news->status != NEWS_RECOVERED
                                 ? g_strdup_printf("#/runs/%" PRId64, news->notice.run_id)
                                 : g_strconcat("#/jobs/", job, NULL);
    return g_build_path("/", console_url, place, NULL);
}

static void add_job_lines(GString *text, const GPtrArray *jobs) {
    g_string_append_c(text, '\n');
    for (guint i = 0; i < MIN(jobs->len, JOBS_IN_TEXT); i++) {
        const News *item = jobs->pdata[i];
        g_string_append_printf(text, "\n- %s %s", item->job, kinds[kind_of(item)].of_one);
    }
    if (jobs->len > JOBS_IN_TEXT)
        g_string_append_printf(text, "\n- and %u more", jobs->len - JOBS_IN_TEXT);
}

static const char *field(const json_t *message, const char *name) {
    return json_string_value(json_object_get(message, name));
}

static void add_line(GString *text, const char *label, const char *value) {
    if (*value)
        g_string_append_printf(text, "\n%s: %s", label, value);
}

static void add_time(GString *text, const char *label, int64_t instant_ms, const Zone *zone) {
    char time[INSTANT_TEXT_SIZE];
    if (instant_ms)
        add_line(
            text, label,
            instant_format_in(instant_ms / SECOND_MS * SECOND_MS, zone ? zone : zone_utc(), time));
}

/* What may be cut comes last, and what a job printed is indented, so it cannot pass for ours. */
static GString *make_text(const json_t *message, const Summary *summary, const Detail *detail) {
    const Zone *zone = detail->zone;
    const News *sample = summary->sample;
    GString *text = g_string_new(field(message, "title"));
    add_line(text, summary->jobs->len > 1 ? "For example" : "Job", sample->job);
    if (sample->status == NEWS_RECOVERED) {
        add_time(text, "Recovered", sample->at_ms, zone);
        add_line(text, "Trouble", notice_kind_name(sample->notice.kind));
    }
    if (sample->status != NEWS_FIRING)
        add_time(text, "Since", sample->since_ms, zone);
    add_time(text, "Due", sample->notice.due_ms, zone);
    add_line(text, "Executor", field(message, "executor"));
    add_line(text, "Reason", field(message, "reason"));
    add_line(text, "Message", field(message, "message"));
    add_line(text, "Link", field(message, "link"));
    g_autofree char *log_notice = excerpt_line(detail->log_notice);
    add_line(text, "Log",
             detail->brevity ? "left out, since this channel refused a fuller message"
                             : log_notice);
    if (summary->jobs->len > 1)
        add_job_lines(text, summary->jobs);
    if (*field(message, "output")) {
        g_autoptr(GString) output = g_string_new(field(message, "output"));
        g_string_replace(output, "\n", "\n| ", 0);
        g_string_append_printf(text, "\n\nOutput:\n| %s", output->str);
    }
    return text;
}

static json_t *list_jobs(const GPtrArray *jobs) {
    json_t *list = json_array();
    for (guint i = 0; i < MIN(jobs->len, JOBS_IN_LIST); i++) {
        const News *item = jobs->pdata[i];
        json_array_append_new(list,
                              json_pack("{ss ss ss sI}", "job", item->job, "event",
                                        notice_kind_name(kind_of(item)), "reason", reason_of(item),
                                        "run_id", (json_int_t)item->notice.run_id));
    }
    return list;
}

/* For a message that is of no job. */
static json_t *bare_message(const char *status, const char *event, const char *title,
                            const char *text, const char *console_url) {
    // clang-format off
    return json_pack("{ss ss ss si ss ss ss ss ss si ss ss ss s[] ss}",
        "status", status, "title", title, "link", console_url ? console_url : "", "count", 0,
        "job", "", "app", "", "event", event, "reason", "", "due", "", "run_id", 0,
        "executor", "", "message", "", "output", "", "jobs", "text", text);
    // clang-format on
}

static json_t *clock_message(const Notice *notice, const char *console_url) {
    int64_t step_ms = notice->at_ms - notice->due_ms;
    int64_t size_ms = (ABS(step_ms) + SECOND_MS / 2) / SECOND_MS * SECOND_MS;
    char size[DURATION_TEXT_SIZE];
    g_autofree char *title =
        g_strdup_printf("The clock stepped %s by %s", step_ms > 0 ? "forward" : "back",
                        duration_format(size_ms, size));
    g_autoptr(GString) text = g_string_new(title);
    add_time(text, "From", notice->due_ms, NULL);
    add_time(text, "To", notice->at_ms, NULL);
    add_line(text, "Link", console_url ? console_url : "");
    g_string_append(text,
                    "\nJobs follow the clock of the store's machine. Check that it is right.");
    json_t *message = bare_message(status_names[NEWS_FIRING], notice_kind_name(notice->kind), title,
                                   text->str, console_url);
    json_object_set_new(message, "step_ms", json_integer(step_ms));
    return message;
}

static char *explain(const News *sample, const Detail *detail) {
    NoticeKind kind = kind_of(sample);
    if (kind == NOTICE_UNREADABLE && detail->unreadable)
        return excerpt_line(detail->unreadable);
    if (kinds[kind].explanation)
        return g_strdup(kinds[kind].explanation);
    return excerpt_message(detail->run ? detail->run->message : NULL, detail->output);
}

json_t *message_new(const GArray *news, const Detail *whole) {
    const Detail *detail = whole->brevity == BREVITY_NAMES_ONLY
                               ? &(Detail){ .zone = whole->zone, .brevity = whole->brevity }
                               : whole;
    if (is_of_the_clock(news, 0))
        return clock_message(&g_array_index(news, News, 0).notice, detail->console_url);
    g_autoptr(GPtrArray) jobs = latest_of_each_job(news);
    Summary summary = summarise(news, jobs);
    const News *sample = summary.sample;
    char due[INSTANT_TEXT_SIZE] = "";
    if (sample->notice.due_ms)
        instant_format(sample->notice.due_ms, due);
    g_autofree char *title = make_title(&summary);
    g_autofree char *link = make_link(detail->console_url, sample);
    g_autofree char *app = app_of(sample);
    g_autofree char *executor = excerpt_line(detail->run ? detail->run->executor : NULL);
    g_autofree char *said = explain(sample, detail);
    g_autofree char *output =
        excerpt_tail(detail->output, detail->brevity ? 0 : detail->output_size);
    // clang-format off
    json_t *message = json_pack("{ss ss ss si ss ss ss ss ss sI ss ss ss so}",
        "status", summary.same_status ? status_names[sample->status] : "digest",
        "title", title, "link", link, "count", (int)jobs->len,
        "job", sample->job, "app", app, "event", notice_kind_name(kind_of(sample)),
        "reason", reason_of(sample), "due", due, "run_id", (json_int_t)sample->notice.run_id,
        "executor", executor, "message", said, "output", output, "jobs", list_jobs(jobs));
    // clang-format on
    g_autoptr(GString) text = make_text(message, &summary, detail);
    json_object_set_new(message, "text", json_string(text->str));
    return message;
}

json_t *message_new_test(const char *channel, const char *console_url) {
    g_autofree char *title = g_strdup_printf("Test of the channel %s", channel);
    g_autofree char *text = g_strconcat(title, "\nBelfry's alerts will arrive here.", NULL);
    return bare_message("test", "test", title, text, console_url);
}
