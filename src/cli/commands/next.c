#include "cli/commands/next.h"

#include "cli/common/field_flags.h"
#include "cli/common/print.h"
#include "model/file/job_file.h"
#include "model/job/named_calendar.h"
#include "model/job/warnings.h"
#include "model/text/text_file.h"
#include "model/text/yaml.h"
#include "schedule/instant.h"

enum {
    NEXT_COUNT_MAX = 1000000
};

/* The job fields that flags stand for. */
static const struct {
    const char *field, *flag;
} flags[] = {
    { "cron_dialect", "dialect" },
    { "calendar_roll", "calendar-roll" },
    { "open_day", "open-day" },
};

const Zone *zone_of_flag(Cli *cli, GError **error) {
    const char *name = cli_flag(cli, "zone");
    const Zone *zone = name ? zone_find(name, error) : zone_of_machine(error);
    if (!zone)
        cli_misuse_of(cli, name ? "zone" : NULL, error);
    return zone;
}

/* The calendar of that name, or with no name the file's only one. */
static NamedCalendar *calendar_in(const json_t *file, const char *name, GError **error) {
    const json_t *calendars = json_object_get(file, "calendars");
    if (!name && json_array_size(calendars) != 1) {
        error_set(error, BELFRY_ERROR_INVALID, "has %zu calendars; name one with --calendar",
                  json_array_size(calendars));
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(calendars); i++) {
        const json_t *written = json_array_get(calendars, i);
        bool changed;
        if (!name || g_str_equal(string_at(written, "name"), name))
            return named_calendar_revise(NULL, written, &(ReviseContext){ 0 }, &changed, error);
    }
    error_set(error, BELFRY_ERROR_NOT_FOUND, "has no calendar named '%s'", name);
    return NULL;
}

static NamedCalendar *calendar_of_file(const char *path, const char *name, GError **error) {
    g_autoptr(GString) text = text_file_read(path, JOB_FILE_BYTES_MAX, error);
    if (!text)
        return NULL;
    json_auto_t *file = yaml_read(text->str, text->len, error);
    NamedCalendar *calendar = file ? calendar_in(file, name, error) : NULL;
    g_prefix_error(error, "%s: ", path);
    return calendar;
}

/* The flags become a job, so that they are checked and timed exactly as a saved one would be. */
static Job *job_of_flags(Cli *cli, const Zone *zone, const char *calendar, GError **error) {
    const char *cron = cli_argument(cli, 0);
    json_auto_t *written =
        json_pack("{ss ss ss ss ss* ss* ss* so}", "app", "a", "name", "a", "handler", "a", "cron",
                  *cron ? cron : " ", "cron_dialect", cli_flag(cli, "dialect"), "calendar",
                  calendar, "calendar_roll", cli_flag(cli, "calendar-roll"), "open_day",
                  flag_values_to_list(cli_flag_values(cli, "open-day")));
    g_autoptr(GError) fault = NULL;
    bool changed;
    Job *job = job_revise(NULL, written, &(ReviseContext){ .zone = zone }, &changed, &fault);
    if (job)
        return job;
    error_set(error, BELFRY_ERROR_INVALID, "%s", error_cause(fault));
    const char *flag = NULL;
    for (size_t i = 0; error_path(fault) && i < G_N_ELEMENTS(flags); i++)
        if (g_str_has_prefix(error_path(fault), flags[i].field))
            flag = flags[i].flag;
    cli_misuse_of(cli, flag, error);
    return NULL;
}

static void print_job_warnings(const Job *job, const Calendar *calendar, int64_t after_ms) {
    g_auto(GStrv) warnings = job_warnings(job, calendar, after_ms);
    for (char **warning = warnings; *warning; warning++) {
        g_autoptr(GString) text = g_string_new(*warning);
        for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
            g_autofree char *flag = g_strconcat("--", flags[i].flag, NULL);
            g_string_replace(text, flags[i].field, flag, 0);
        }
        print_error("warning: %s", text->str);
    }
}

bool next_run(Cli *cli, GError **error) {
    int64_t count = 5, after_ms = g_get_real_time() / 1000;
    const Zone *zone = zone_of_flag(cli, error);
    if (!zone || !cli_flag_number(cli, "count", NEXT_COUNT_MAX, &count, error))
        return false;
    const char *after = cli_flag(cli, "after");
    if (after && !instant_parse_relative(after, zone, after_ms, &after_ms, error))
        return cli_misuse_of(cli, "after", error);
    const char *path = cli_flag(cli, "file");
    if (!path &&
        (cli_flag(cli, "calendar") || cli_flag(cli, "calendar-roll") || cli_flag(cli, "open-day")))
        return cli_misuse(
            cli, error, "next asks no node, so give --file, a job file that defines the calendar");
    g_autoptr(NamedCalendar) named =
        path ? calendar_of_file(path, cli_flag(cli, "calendar"), error) : NULL;
    if (path && !named)
        return false;
    g_autoptr(Job) job = job_of_flags(cli, zone, named ? named->name : NULL, error);
    if (!job)
        return false;

    const Calendar *calendar = named ? named->calendar : NULL;
    json_auto_t *instants = json_array();
    char text[INSTANT_TEXT_SIZE];
    for (int64_t due_ms = after_ms;
         count > 0 && schedule_next_open(job->schedule, calendar, due_ms, &due_ms); count--)
        if (cli->json)
            json_array_append_new(instants, json_string(instant_format_in(due_ms, zone, text)));
        else
            puts(instant_format_in(due_ms, zone, text));
    print_job_warnings(job, calendar, after_ms);
    return !cli->json || print_json(instants);
}
