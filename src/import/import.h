/* import.h: turns another scheduler's jobs, or a list of holidays, into a job file. Changes
 * nothing.
 *
 * Each importer adds lines for people to `warnings`, an array that frees its strings. The caller
 * owns the result, which has been through job_file_escape and is ready to print. */
#pragma once
#include <jansson.h>

#include "schedule/zone.h"

enum {
    CRONTAB_BYTES_MAX = 4 << 20,
    CRONTAB_VARIABLES_MAX = 200,
    HOLIDAYS_BYTES_MAX = 4 << 20, /* In each file. */
    HOLIDAYS_FILES_MAX = 200,
};

typedef struct {
    const char *text; /* As text_file_read gives it, so with no byte order mark. */
    size_t size;
    const char *path; /* Absolute, and only for a warning. May be NULL. */
    const char *app;
    const char *executor; /* NULL: any of the app's. */
    bool system;          /* Each line names a user, as in /etc/crontab. */
    const Zone *zone;     /* Of the lines that no CRON_TZ is above. */
} CrontabImport;

/* An error about the text starts with "line N: ". */
json_t *import_crontab(const CrontabImport *options, GPtrArray *warnings, GError **error);

typedef struct {
    const char *url;       /* mysql://USER[:PASSWORD]@HOST[:PORT]/DATABASE */
    const char *password;  /* For a URL that has none. May be NULL. */
    const Zone *zone;      /* The old centre's. */
    bool users;            /* Also bring users and their permissions. */
    const char *auth;      /* "shared" or "none", for apps without a token. May be NULL. */
    const char *smtp;      /* HOST[:PORT] for e-mail channels. May be NULL. */
    const char *mail_from; /* May be NULL. */
} XxlImport;

json_t *import_xxl_job(const XxlImport *options, GPtrArray *warnings, GError **error);

typedef struct {
    const char *path;
    GString *text; /* iCalendar or holiday-cn's JSON, as text_file_read gives it. */
} HolidayFile;

typedef struct {
    const HolidayFile *files; /* A later one overrules an earlier one. */
    size_t file_count;
    const char *name;
    const char *weekdays; /* Such as "mon,tue". NULL: Monday to Friday. */
    const Zone *zone;     /* For times in UTC. NULL: the file's own, if it names one. */
    int64_t now_ms;       /* From which an event with no end is repeated. */
} CalendarImport;

/* An error about a file starts with its path. */
json_t *import_calendar(const CalendarImport *options, GPtrArray *warnings, GError **error);
