/* definition_replies.c: the schemas of apps, jobs, channels and calendars, and of their changes. */
#include "api/routes/schemas.h"
#include "model/app/channel.h"
#include "model/file/job_file.h"
#include "model/job/job.h"
#include "model/job/named_calendar.h"

/* One set of routes serves jobs and workflows. */
static json_t *describe_job(void) {
    json_t *job = shape_schema(&job_shape, NULL);
    json_auto_t *workflow = shape_schema(&workflow_shape, NULL);
    json_object_update_missing(json_object_get(job, "properties"),
                               json_object_get(workflow, "properties"));
    return job;
}

static json_t *describe_app(void) {
    return shape_schema(&app_shape, NULL);
}

static json_t *describe_channel(void) {
    return shape_schema(&channel_shape, NULL);
}

static json_t *describe_calendar(void) {
    return shape_schema(&named_calendar_shape, NULL);
}

static json_t *describe_job_file(void) {
    json_t *file = job_file_schema(NULL);
    json_object_del(file, "$schema");
    return file;
}

const Schema job_fields = { "JobFields", .fields = describe_job };
const Schema app_fields = { "AppFields", .fields = describe_app };
const Schema channel_fields = { "ChannelFields", .fields = describe_channel };
const Schema calendar_fields = { "CalendarFields", .fields = describe_calendar };
const Schema job_file_fields = { "JobFile", .fields = describe_job_file };

/* clang-format off */
#define UNREADABLE { "unreadable", TYPE_TEXT, .help = "Why the stored one cannot be read" }

static const Schema backfill_status = { "BackfillStatus", MEMBERS(
    { "count", TYPE_INTEGER, .required = true },
    { "first", TYPE_TIME, .required = true },
    { "last", TYPE_TIME, .required = true },
) };

static const Schema pause_status = { "Pause", MEMBERS(
    { "from", .type = TYPE_TIME },
    { "until", .type = TYPE_TIME },
    { "reason", .type = TYPE_TEXT },
    { "by", .type = TYPE_TEXT },
    { "with_app", TYPE_BOOLEAN, .required = true, .help = "Resuming the app ends it" },
) };

static const Schema job_status = { "JobStatus", MEMBERS(
    { "state", TYPE_TEXT, .required = true, .choices = "active paused ended unreadable",
      .help = "Now. An active job's `pause` is yet to come; an ended one has no instant left." },
    { "next", TYPE_TIME, .help = "The next instant that will not be skipped" },
    { "recent", TYPE_TEXT, .required = true, .list = true, .choices = STATE_CHOICES,
      .help = "The last outcomes, newest first" },
    { "last_firing", .type = TYPE_INTEGER },
    { "last_ended", .type = TYPE_TIME },
    { "last_success", .type = TYPE_TIME },
    { "trouble", TYPE_TEXT, .help = "What its open alert is about" },
    { "pause", TYPE_OBJECT, .schema = &pause_status },
    { "backfill", TYPE_OBJECT, .schema = &backfill_status, .help = "The instants that wait" },
    { "shards", TYPE_TEXT, .list = true, .help = "The executor of each shard" },
    { "set", TYPE_TEXT, .help = "The mark of `apply --set`" },
    { "workflow", TYPE_TEXT, .help = "APP/NAME, whose step defines it; edit or remove it there" },
    { "used_by", TYPE_TEXT, .list = true, .help = "Jobs that name it in `then` or in a step" },
    { "used_by_hidden", TYPE_INTEGER, .help = "How many more, in apps that the caller cannot see" },
    { "warnings", TYPE_TEXT, .list = true },
) };

const Schema job_reply = { "Job", .fields = describe_job, MEMBERS(
    { "id", TYPE_INTEGER, .required = true },
    { "app", TYPE_TEXT, .required = true },
    { "name", TYPE_TEXT, .required = true },
    { "version", TYPE_INTEGER, .required = true },
    { "status", TYPE_OBJECT, .required = true, .schema = &job_status },
    UNREADABLE,
) };

static const Schema app_status = { "AppStatus", MEMBERS(
    { "executors", TYPE_INTEGER, .required = true },
    { "jobs", TYPE_INTEGER, .required = true },
    { "workflows", TYPE_INTEGER, .required = true },
    { "paused", TYPE_INTEGER, .required = true },
    { "failing", TYPE_INTEGER, .required = true },
    { "handlers", TYPE_TEXT, .required = true, .list = true,
      .help = "Those that its executors announce" },
    { "stale", TYPE_TEXT, .help = "Why its discovered executors may be out of date" },
    { "set", .type = TYPE_TEXT },
    { "warnings", TYPE_TEXT, .required = true, .list = true },
) };

const Schema app_reply = { "App", .fields = describe_app, MEMBERS(
    { "id", TYPE_INTEGER, .required = true },
    { "name", TYPE_TEXT, .required = true },
    { "version", TYPE_INTEGER, .required = true },
    { "status", TYPE_OBJECT, .required = true, .schema = &app_status },
    UNREADABLE,
) };

const Schema channel_reply = { "Channel", .fields = describe_channel, MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "type", TYPE_TEXT, .required = true },
    { "version", TYPE_INTEGER, .required = true },
    UNREADABLE,
) };

static const Schema calendar_status = { "CalendarStatus", MEMBERS(
    { "runs_out", .type = TYPE_TIME },
    { "warnings", TYPE_TEXT, .required = true, .list = true },
) };

const Schema calendar_reply = { "Calendar", .fields = describe_calendar, MEMBERS(
    { "name", TYPE_TEXT, .required = true },
    { "version", TYPE_INTEGER, .required = true },
    { "status", TYPE_OBJECT, .required = true, .schema = &calendar_status },
    UNREADABLE,
) };

const Schema version_reply = { "JobVersion", MEMBERS(
    { "version", TYPE_INTEGER, .required = true },
    { "at", TYPE_TIME, .required = true },
    { "by", .type = TYPE_TEXT },
    { "job", TYPE_OBJECT, .required = true, .schema = &job_fields },
) };

const Schema yaml_reply = { "Yaml", MEMBERS(
    { "yaml", TYPE_TEXT, .required = true },
) };

static const Schema field_change = { "FieldChange", MEMBERS(
    { "field", TYPE_TEXT, .required = true },
    { "before", TYPE_ANY, .required = true, .help = "Null where it was absent" },
    { "after", TYPE_ANY, .required = true },
    { "secret", TYPE_BOOLEAN, .help = "A secret changes, and is shown as its mask" },
) };

const Schema diff_reply = { "JobDiff", MEMBERS(
    { "fields", TYPE_OBJECT, .required = true, .list = true, .schema = &field_change },
) };

static const Schema change = { "Change", MEMBERS(
    { "action", TYPE_TEXT, .required = true, .choices = "create update remove" },
    { "kind", TYPE_TEXT, .required = true, .choices = "app job workflow channel calendar group user" },
    { "name", TYPE_TEXT, .required = true },
    { "fields", TYPE_OBJECT, .list = true, .schema = &field_change,
      .help = "For the first 10,000 changes" },
) };

const Schema apply_reply = { "Applied", MEMBERS(
    { "changes", TYPE_OBJECT, .required = true, .list = true, .schema = &change },
    { "unchanged", TYPE_INTEGER, .required = true },
    { "warnings", TYPE_TEXT, .required = true, .list = true },
) };

const Schema audit_reply = { "AuditEntry", MEMBERS(
    { "id", TYPE_INTEGER, .required = true },
    { "at", TYPE_TIME, .required = true },
    { "by", TYPE_TEXT, .required = true },
    { "action", TYPE_TEXT, .required = true },
    { "kind", TYPE_TEXT, .required = true },
    { "name", TYPE_TEXT, .required = true },
    { "app", .type = TYPE_TEXT },
    { "fields", TYPE_OBJECT, .required = true, .list = true, .schema = &field_change },
) };
/* clang-format on */
