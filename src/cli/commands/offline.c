/* Commands that need no node, and the cut-over that follows an import. */
#include "cli/commands/elastic_job.h"
#include "cli/commands/next.h"
#include "cli/common/print.h"
#include "import/elastic/jobs.h"
#include "import/import.h"
#include "model/file/job_file.h"
#include "model/text/text_file.h"

static bool print_import(const Cli *cli, const json_t *file, const GPtrArray *warnings) {
    if (file)
        print_object(cli, file);
    for (unsigned i = 0; i < warnings->len; i++)
        print_error("warning: %s", (const char *)warnings->pdata[i]);
    return file;
}

static bool from_crontab(Cli *cli, GError **error) {
    CrontabImport options = { .app = cli_flag(cli, "app"),
                              .executor = cli_flag(cli, "executor"),
                              .system = cli_flag(cli, "system") };
    if (!options.app)
        return cli_misuse(cli, error, "import crontab needs --app");
    if (!name_check(options.app, error))
        return cli_misuse_of(cli, "app", error);
    options.zone = zone_of_flag(cli, error);
    if (!options.zone)
        return false;
    g_autoptr(GString) text = text_file_read(cli_argument(cli, 0), CRONTAB_BYTES_MAX, error);
    if (!text)
        return false;
    g_autofree char *path = g_canonicalize_filename(cli_argument(cli, 0), NULL);
    options.path = path;
    options.text = text->str;
    options.size = text->len;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *file = import_crontab(&options, warnings, error);
    g_prefix_error(error, "%s: ", cli_argument(cli, 0));
    return print_import(cli, file, warnings);
}

static bool from_xxl_job(Cli *cli, GError **error) {
    XxlImport options = { .url = cli_argument(cli, 0),
                          .password = g_getenv("BELFRY_XXL_JOB_PASSWORD"),
                          .users = cli_flag(cli, "users"),
                          .auth = cli_flag(cli, "auth"),
                          .smtp = cli_flag(cli, "smtp"),
                          .mail_from = cli_flag(cli, "mail-from") };
    if (!cli_flag(cli, "zone"))
        return cli_misuse(cli, error, "import xxl-job needs --zone, the old centre's time zone");
    options.zone = zone_of_flag(cli, error);
    if (!options.zone)
        return false;
    if (options.auth && !g_strv_contains(NAMES("shared", "none"), options.auth))
        return cli_misuse(cli, error, "--auth is shared or none");
    const char *path = g_getenv("BELFRY_XXL_JOB_PASSWORD_FILE");
    g_autofree char *password = path ? secret_file_read(path, error) : NULL;
    if (path && !password)
        return false;
    if (password)
        options.password = password;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *file = import_xxl_job(&options, warnings, error);
    return print_import(cli, file, warnings);
}

static bool from_elastic_job(Cli *cli, GError **error) {
    ElasticImport options = { .app = cli_flag(cli, "app"),
                              .zone = zone_of_flag(cli, error),
                              .is_zone_assumed = !cli_flag(cli, "zone"),
                              .now_ms = g_get_real_time() / 1000 };
    g_autoptr(ElasticNamespace) namespace = options.zone ? namespace_of_argument(cli, error) : NULL;
    if (!namespace)
        return false;
    options.jobs = namespace->jobs;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *file = import_elastic_job(&options, warnings, error);
    return print_import(cli, file, warnings);
}

static void holiday_file_clear(void *file) {
    g_string_free(((HolidayFile *)file)->text, true);
}

static bool from_calendar(Cli *cli, GError **error) {
    CalendarImport options = { .name = cli_flag(cli, "name"),
                               .weekdays = cli_flag(cli, "weekdays"),
                               .now_ms = g_get_real_time() / 1000 };
    if (!options.name)
        return cli_misuse(cli, error, "import calendar needs --name");
    if (!name_check(options.name, error))
        return cli_misuse_of(cli, "name", error);
    options.zone = cli_flag(cli, "zone") ? zone_of_flag(cli, error) : NULL;
    if (cli_flag(cli, "zone") && !options.zone)
        return false;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(HolidayFile));
    g_array_set_clear_func(files, holiday_file_clear);
    for (size_t i = 0; i < cli_argument_count(cli); i++) {
        HolidayFile file = { .path = cli_argument(cli, i) };
        file.text = text_file_read(file.path, HOLIDAYS_BYTES_MAX, error);
        if (!file.text)
            return false;
        g_array_append_val(files, file);
    }
    options.files = (const HolidayFile *)files->data;
    options.file_count = files->len;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *file = import_calendar(&options, warnings, error);
    return print_import(cli, file, warnings);
}

static bool schema(G_GNUC_UNUSED Cli *cli, G_GNUC_UNUSED GError **error) {
    json_auto_t *json = job_file_schema(NULL);
    return print_json(json);
}

static bool completion(Cli *cli, GError **error) {
    static const char *const shells[] = { "bash", "zsh", "fish", NULL };
    static const char *const scripts[] = {
        "_belfry() {\n"
        "    local words\n"
        "    words=$(belfry --complete \"${COMP_WORDS[@]:1:COMP_CWORD-1}\")\n"
        "    [[ $words == -* && $2 != -* ]] && return\n"
        "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
        "}\n"
        "complete -o default -F _belfry belfry",

        "#compdef belfry\n"
        "_belfry() {\n"
        "    local -a found=(${(f)\"$(belfry --complete ${words[2,CURRENT-1]})\"})\n"
        "    if [[ $found[1] == -* && $PREFIX != -* ]]; then _files; else compadd -a found; fi\n"
        "}\n"
        "compdef _belfry belfry",

        "complete -c belfry -a '(belfry --complete (commandline -opc)[2..])'",
    };
    int shell;
    if (!choice_parse(cli_argument(cli, 0), shells, &shell, error))
        return cli_misuse_of(cli, NULL, error);
    puts(scripts[shell]);
    return true;
}

const Command offline_commands[] = {
    { "next", "EXPR", 1, 1, next_run, "Print when a cron expression fires", .offline = true,
      .flags =
          FLAGS(FLAG_VALUE("zone", "ZONE", "The time zone (default: this machine's)"),
                FLAG_VALUE("after", "TIME", "Start after this time (default: now)"),
                FLAG_VALUE("count", "N", "How many instants (default: 5)"),
                FLAG_VALUE("dialect", "WORD", "quartz, spring or unix (default: recognised)"),
                FLAG_VALUE("file", "FILE", "A job file that defines a calendar to heed"),
                FLAG_VALUE("calendar", "NAME", "Which of the file's calendars"),
                FLAG_VALUE("calendar-roll", "WORD", "On a closed day: skip, previous or next"),
                FLAG_VALUE("open-day", "N,...", "Only these open days of a month; -1 is the last")),
      .examples = "next '0 0 2 * * ?' --zone Asia/Shanghai\nnext '*/15 9-17 * * 1-5' --count 10\n"
                  "next '0 0 9 ? * 1-5' --dialect spring\n"
                  "next '0 18 * * *' --file holidays.yaml --open-day -1" },
    { "import xxl-job", "URL", 1, 1, from_xxl_job, "Print a job file from XXL-JOB's database",
      .offline = true,
      .flags = FLAGS(FLAG_VALUE("zone", "ZONE", "The old centre's time zone (required)"),
                     FLAG_SWITCH("users", "Also bring users and their permissions"),
                     FLAG_VALUE("auth", "shared|none", "For apps that have no token of their own"),
                     FLAG_VALUE("smtp", "HOST[:PORT]", "The server for e-mail channels"),
                     FLAG_VALUE("mail-from", "ADDRESS", "The sender for e-mail channels")),
      .examples = "import xxl-job mysql://reader@db/xxl_job --zone Asia/Shanghai > jobs.yaml"
                  "  # with BELFRY_XXL_JOB_PASSWORD set" },
    { "import elastic-job", "URL", 1, 1, from_elastic_job,
      "Print a job file from Elastic-Job's namespace in ZooKeeper", .offline = true,
      .flags =
          FLAGS(FLAG_VALUE("app", "NAME", "The app for the jobs (required)"),
                FLAG_VALUE("zone", "ZONE", "The instances' time zone (default: this machine's)")),
      .examples = "import elastic-job zk://zk1:2181,zk2:2181/billing --app billing > jobs.yaml" },
    { "import crontab", "FILE", 1, 1, from_crontab, "Print a job file from a crontab",
      .offline = true,
      .flags = FLAGS(FLAG_VALUE("app", "NAME", "The app for the jobs (required)"),
                     FLAG_VALUE("executor", "NAME", "Run them only on this agent"),
                     FLAG_SWITCH("system", "Each line names a user, as in /etc/crontab"),
                     FLAG_VALUE("zone", "ZONE", "The time zone (default: this machine's)")),
      .examples = "import crontab /etc/crontab --system --app ops --executor web-1 > jobs.yaml" },
    { "import calendar", "FILE...", 1, HOLIDAYS_FILES_MAX, from_calendar,
      "Print a calendar from iCalendar or holiday-cn files", .offline = true,
      .flags = FLAGS(FLAG_VALUE("name", "NAME", "The calendar's name (required)"),
                     FLAG_VALUE("weekdays", "DAY,...", "The open weekdays (default: mon to fri)"),
                     FLAG_VALUE("zone", "ZONE", "For events whose times are in UTC")),
      .examples = "import calendar holidays.ics --name workdays > calendar.yaml\n"
                  "import calendar 2026.json 2027.json --name cn > calendar.yaml" },
    { "cut-over elastic-job", "URL", 1, 1, cut_over_run,
      "Stop an app's jobs in Elastic-Job and resume them here, at one moment",
      .flags =
          FLAGS(FLAG_VALUE("app", "NAME", "The app that has the imported jobs (required)"),
                FLAG_VALUE("at", "TIME", "The moment, which it waits for (required)"),
                FLAG_SWITCH("back", "Pause them here, and start them there"),
                FLAG_VALUE("margin", "TIME", "No job may be due this near to it (default: 2s)"),
                FLAG_SWITCH("dry-run", "Only check, and say what would move")),
      .examples =
          "cut-over elastic-job zk://zk1:2181/billing --app billing --at '2027-02-01 02:00:30'" },
    { "schema", .run = schema, .summary = "Print the JSON Schema of job files", .offline = true,
      .examples = "schema > belfry.schema.json" },
    { "completion", "bash|zsh|fish", 1, 1, completion, "Print a script for shell completion",
      .offline = true, .examples = "completion bash > /etc/bash_completion.d/belfry" },
    { 0 },
};
