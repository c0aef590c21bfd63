/* The fields of jobs and workflows. A job's variant is its Work. */
#include "model/fields/field.h"
#include "model/job/job_private.h"
#include "model/job/placeholder.h"
#include "model/job/shard_params.h"
#include "model/text/image_name.h"
#include "schedule/duration.h"

#define AT(key, kind, member) FIELD_OF(Job, key, kind, member)
#define SPEC(key, kind, member) FIELD_OF(JobSpec, key, kind, member), .indirect = true
#define DURATION(key, member) SPEC(key, FIELD_DURATION, member), .max = 3660 * DAY_MS
#define PLACEHOLDERS .check = placeholders_check, .text_since = placeholders_since
#define PART(Type, table)                                                                          \
    .shape = &(const Shape) {                                                                      \
        .fields = (table), .size = sizeof(Type)                                                    \
    }

enum {
    HANDLERS = VARIANT(WORK_HANDLER),
    PROCESSES = VARIANT(WORK_SCRIPT) | VARIANT(WORK_COMMAND),
    JOBS = HANDLERS | PROCESSES | VARIANT(WORK_HTTP),
    WORKFLOWS = VARIANT(WORK_STEPS),
    SHARDS_MAX = 10000,
    STEPS_MAX = 1000,
    REFERENCE_BYTES_MAX = APP_NAME_BYTES_MAX + 1 + NAME_BYTES_MAX,
};

static bool reference_check(const char *text, GError **error) {
    g_auto(GStrv) names = g_strsplit(text, "/", 2);
    return name_check(names[0] ? names[0] : "", error) &&
           (!names[1] || name_check(names[1], error));
}

static bool variable_check(const char *name, GError **error) {
    static const char letters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_";
    return (!g_ascii_isdigit(*name) && !name[strspn(name, letters)]) ||
           error_set(error, BELFRY_ERROR_INVALID, "'%s' is not a variable's name", name);
}

/* Placeholders may stand in the path and the query, but must not choose the host. */
char *target_origin(const char *url) {
    const char *host = url[0] == '/' ? NULL : strstr(url, "://");
    return g_ascii_strdown(url, host ? host + 3 - url + (gssize)strcspn(host + 3, "/?#") : 0);
}

static bool target_check(const char *url, GError **error) {
    if (!placeholders_check(url, error))
        return false;
    if (url[0] == '/')
        return true;
    g_autofree char *origin = target_origin(url);
    if (strstr(origin, "{{"))
        return error_set(error, BELFRY_ERROR_INVALID, "cannot have a placeholder in its host");
    if (!url_check(origin, NULL))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "must be an http:// or https:// URL, or a path that starts with /");
    return shown_url_check(origin, error);
}

static bool method_check(const char *method, GError **error) {
    return !method[strspn(method, G_CSET_A_2_Z G_CSET_a_2_z "-")] ||
           error_set(error, BELFRY_ERROR_INVALID, "'%s' is not a method such as POST", method);
}

static bool digest_check(const char *digest, GError **error) {
    return (strlen(digest) == 64 && !digest[strspn(digest, G_CSET_DIGITS "abcdefABCDEF")]) ||
           error_set(error, BELFRY_ERROR_INVALID, "must be 64 hex digits, as sha256sum prints");
}

static bool absolute_path_check(const char *path, GError **error) {
    return *path == '/' ||
           error_set(error, BELFRY_ERROR_INVALID, "must be an absolute path, such as /srv/reports");
}

static json_t *params_from_text(const char *text, const json_t *shards, GError **error) {
    const json_t *given = json_object_get(shards, "count");
    int64_t count = json_is_string(given) ? g_ascii_strtoll(json_string_value(given), NULL, 10)
                                          : json_integer_value(given);
    /* A bad count is reported as its own field. */
    if (count < 1 || count > SHARDS_MAX)
        return json_array();
    return shard_params_parse(text, (int)count, error);
}

static const char *const languages[] = { "shell",      "python", "python2", "node", "php",
                                         "powershell", "perl",   "groovy",  NULL };
static const char *const overlaps[] = { "queue", "skip", "replace", "allow", NULL };
static const char *const scopes[] = { "cluster", "executor", NULL };
static const char *const misfires[] = { "once", "none", "all", NULL };
static const char *const cut_offs[] = { "stop", "continue", NULL };
static const char *const troubles[] = { "failed", "timed-out", "lost", "missed", "stalled", NULL };
static const char *const conditions[] = { "success", "failure", "always", NULL };
static const char *const senders[] = { "github", "gitlab", "standard", "bearer", NULL };

static const Field pause_fields[] = {
    { FIELD_OF(Pause, "from_ms", FIELD_INT64, from_ms) },
    { FIELD_OF(Pause, "until_ms", FIELD_INT64, until_ms) },
    { FIELD_OF(Pause, "reason", FIELD_TEXT, reason) },
    { FIELD_OF(Pause, "by", FIELD_TEXT, by) },
    { FIELD_OF(Pause, "with_app", FIELD_SWITCH, with_app) },
    { 0 },
};

static const Field script_fields[] = {
    { FIELD_OF(Script, "language", FIELD_CHOICE, language), .flags = FIELD_ALWAYS,
      .choices = languages, .help = "shell is bash; perl needs an agent, and groovy Java" },
    { FIELD_OF(Script, "source", FIELD_TEXT, source),
      .flags = FIELD_REQUIRED | FIELD_LINES | FIELD_VERBATIM, .max = SOURCE_BYTES_MAX,
      .help = "The script's text" },
    { FIELD_OF(Script, "changed", FIELD_INSTANT, changed_ms), .flags = FIELD_UNSTORED,
      .help = "For an import: when XXL-JOB last saw the source change" },
    { FIELD_OF(Script, "changed_ms", FIELD_INT64, changed_ms), .flags = FIELD_KEPT },
    { 0 },
};

static const Field http_fields[] = {
    { FIELD_OF(HttpWork, "url", FIELD_TEXT, url), .flags = FIELD_REQUIRED, .max = URL_BYTES_MAX,
      .check = target_check, .text_since = placeholders_since,
      .help = "A URL, or a path that is routed over the app's addresses" },
    { FIELD_OF(HttpWork, "method", FIELD_TEXT, method), .max = 32, .check = method_check,
      .help = "POST if there is a body, else GET" },
    { FIELD_OF(HttpWork, "headers", FIELD_PAIRS, headers), .flags = FIELD_SECRET,
      .max = URL_BYTES_MAX, .max_items = 64, .check = header_name_check,
      .text_since = placeholders_since, .help = "The request's headers" },
    { FIELD_OF(HttpWork, "body", FIELD_TEXT, body), .flags = FIELD_LINES, .max = SOURCE_BYTES_MAX,
      PLACEHOLDERS, .help = "The request's body" },
    { 0 },
};

static const Field hook_fields[] = {
    { FIELD_OF(Hook, "secret", FIELD_TEXT, secret), .flags = FIELD_REQUIRED | FIELD_SECRET,
      .max = LINE_BYTES_MAX, .help = "What the sender signs with, or sends" },
    { FIELD_OF(Hook, "verify", FIELD_CHOICE, verify), .flags = FIELD_REQUIRED | FIELD_ALWAYS,
      .choices = senders, .help = "How the sender proves itself" },
    { FIELD_OF(Hook, "events", FIELD_LIST, events), .max = NAME_BYTES_MAX, .max_items = 64,
      .help = "The events that fire it; all if omitted" },
    { 0 },
};

static const Field artifact_fields[] = {
    { FIELD_OF(Artifact, "url", FIELD_TEXT, url), .flags = FIELD_REQUIRED, .max = URL_BYTES_MAX,
      .check = shown_url_check, .help = "Where the agent fetches a file, tar or zip" },
    { FIELD_OF(Artifact, "sha256", FIELD_TEXT, sha256), .flags = FIELD_REQUIRED, .max = 128,
      .check = digest_check, .help = "Its SHA-256 digest" },
    { 0 },
};

static const Field sandbox_fields[] = {
    { FIELD_OF(Sandbox, "network", FIELD_SWITCH, network), .flags = FIELD_ALWAYS, .fallback = 1,
      .help = "Let the run use the network" },
    { FIELD_OF(Sandbox, "write", FIELD_LIST, write), .max = 4096, .max_items = 64,
      .check = absolute_path_check,
      .help = "Folders of the agent's machine that the run may write to" },
    { 0 },
};

static const Field resource_fields[] = {
    { SPEC("cpu", FIELD_CORES, cpu_millis), .min = 1, .max = 4096000,
      .help = "Cores, such as 0.5" },
    { SPEC("memory", FIELD_SIZE, memory_bytes), .min = 1 << 20, .max = INT64_C(64) << 40,
      .help = "Memory, such as 512MB" },
    { 0 },
};

static const Field shard_fields[] = {
    { FIELD_OF(Shards, "count", FIELD_INT32, count), .flags = FIELD_REQUIRED, .min = 1,
      .max = SHARDS_MAX, .help = "How many shards a firing has" },
    { FIELD_OF(Shards, "params", FIELD_LIST, params), .flags = FIELD_SEQUENCE,
      .max = LINE_BYTES_MAX, .max_items = SHARDS_MAX, .from_text = params_from_text,
      .help = "One for each shard: a list, or 0=a,1=b" },
    { FIELD_OF(Shards, "strategy", FIELD_TEXT, strategy), .flags = FIELD_INTERNED,
      .max = NAME_BYTES_MAX, .fallback_text = "average",
      .help = "How shards are spread over executors" },
    { FIELD_OF(Shards, "reassign", FIELD_SWITCH, reassign),
      .help = "Rerun a lost shard at once on another executor" },
    { FIELD_OF(Shards, "disabled", FIELD_NUMBERS, disabled), .max = SHARDS_MAX - 1,
      .max_items = SHARDS_MAX, .help = "Shards that are skipped" },
    { 0 },
};

#define OWN(key, kind, member) FIELD_OF(Step, key, kind, member), .since = 2
#define AS_OF_A_JOB "As for a job; only in a step with work of its own"

static const Field step_fields[] = {
    { FIELD_OF(Step, "job", FIELD_TEXT, job), .flags = FIELD_REQUIRED, .max = REFERENCE_BYTES_MAX,
      .check = reference_check, .help = "The job to run: NAME or APP/NAME" },
    { FIELD_OF(Step, "name", FIELD_TEXT, name), .max = NAME_BYTES_MAX, .check = name_check,
      .help = "What other steps call it; the job's name if omitted" },
    { FIELD_OF(Step, "needs", FIELD_LIST, needs), .max = REFERENCE_BYTES_MAX,
      .max_items = STEPS_MAX, .help = "Steps that must end first" },
    { FIELD_OF(Step, "when", FIELD_CHOICE, when), .choices = conditions,
      .help = "Run if all that it needs succeeded, if any failed, or always" },
    { FIELD_OF(Step, "params", FIELD_TEXT, params), .flags = FIELD_LINES, .max = TEXT_BYTES_MAX,
      PLACEHOLDERS, .help = "In place of the job's params" },
    { FIELD_OF(Step, "inputs", FIELD_PAIRS, inputs), .flags = FIELD_LINES, .max = TEXT_BYTES_MAX,
      .max_items = 64, .since = 2, .help = "Values for its job's inputs" },
    { FIELD_OF(Step, "for_each", FIELD_TEXT, for_each), .max = 2 * NAME_BYTES_MAX + 1, .since = 2,
      .help = "STEP.NAME, an output that is a JSON array: each item is one shard" },
    { FIELD_OF(Step, "max_parallel", FIELD_INT32, max_parallel), .min = 1, .max = SHARDS_MAX,
      .since = 2, .help = "How many items run at a time" },

    { OWN("handler", FIELD_TEXT, handler), .max = LINE_BYTES_MAX,
      .help = "The handler to call; the step then defines its job" },
    { OWN("script", FIELD_PART, script), PART(Script, script_fields),
      .help = "A script to run; the step then defines its job" },
    { OWN("command", FIELD_LIST, command), .flags = FIELD_SEQUENCE | FIELD_LINES,
      .max = TEXT_BYTES_MAX, .max_items = 1024,
      .help = "A program and its arguments; the step then defines its job" },
    { OWN("http", FIELD_PART, http), PART(HttpWork, http_fields),
      .help = "A call that the node makes; the step then defines its job" },
    { OWN("user", FIELD_TEXT, user), .max = NAME_BYTES_MAX, .help = AS_OF_A_JOB },
    { OWN("dir", FIELD_TEXT, dir), .max = 4096, .help = AS_OF_A_JOB },
    { OWN("env", FIELD_PAIRS, env), .flags = FIELD_LINES | FIELD_SECRET, .max = TEXT_BYTES_MAX,
      .max_items = 256, .check = variable_check, .help = AS_OF_A_JOB },
    { OWN("secret_keys", FIELD_LIST, secret_keys), .max = 2 * NAME_BYTES_MAX, .max_items = 512,
      .help = AS_OF_A_JOB },
    { OWN("artifact", FIELD_PART, artifact), PART(Artifact, artifact_fields), .help = AS_OF_A_JOB },
    { OWN("sandbox", FIELD_PART, sandbox), .flags = FIELD_GUARD, PART(Sandbox, sandbox_fields),
      .help = AS_OF_A_JOB },
    { OWN("image", FIELD_TEXT, image), .max = LINE_BYTES_MAX, .check = image_name_check,
      .help = AS_OF_A_JOB },
    { OWN("labels", FIELD_PAIRS, labels), .max = LINE_BYTES_MAX, .max_items = 64,
      .help = AS_OF_A_JOB },
    { OWN("timeout", FIELD_DURATION, timeout_ms), .max = 3660 * DAY_MS, .help = AS_OF_A_JOB },
    { OWN("retries", FIELD_INT32, retries), .max = 1000, .help = AS_OF_A_JOB },
    { OWN("retry_delay", FIELD_DURATION, retry_delay_ms), .min = 1, .max = 3660 * DAY_MS,
      .help = AS_OF_A_JOB },
    { 0 },
};

static const Field fields[] = {
    { AT("app", FIELD_TEXT, app), .flags = FIELD_REQUIRED | FIELD_INTERNED,
      .max = APP_NAME_BYTES_MAX, .check = name_check, .help = "The app that owns it" },
    { AT("name", FIELD_TEXT, name), .flags = FIELD_REQUIRED, .max = NAME_BYTES_MAX,
      .check = name_check, .help = "Unique in its app" },
    { AT("id", FIELD_INT32, id), .min = 1, .max = INT32_MAX,
      .help = "Assigned, unless it is given at creation" },
    { .name = "renamed_from",
      .type = FIELD_TEXT,
      .flags = FIELD_ONE_TIME,
      .max = REFERENCE_BYTES_MAX,
      .check = reference_check,
      .help = "Its former name, whose id and history it keeps" },
    { AT("description", FIELD_TEXT, description), .flags = FIELD_LINES, .max = TEXT_BYTES_MAX,
      .help = "What it is for" },
    { SPEC("owner", FIELD_TEXT, owner), .max = LINE_BYTES_MAX, .help = "Whom to ask about it" },
    { SPEC("tags", FIELD_LIST, tags), .max = NAME_BYTES_MAX, .max_items = 64,
      .help = "Words to find it by" },

    { AT("cron", FIELD_TEXT, cron), .flags = FIELD_INTERNED, .max = LINE_BYTES_MAX,
      .help = "A Quartz, Spring or Unix cron expression" },
    { SPEC("cron_dialect", FIELD_CHOICE, cron_dialect), .flags = FIELD_OPTIONAL,
      .choices = cron_dialect_names, .since = 2,
      .help = "How to read cron; recognised from the expression if omitted" },
    { DURATION("every", every_ms), .min = 10, .help = "A fixed rate, aligned to starts if given" },
    { DURATION("fixed_delay", fixed_delay_ms), .min = 10,
      .help = "The wait after each firing ends" },
    { SPEC("at", FIELD_INSTANT, at_ms), .help = "Fire once, at this time" },
    { SPEC("resident", FIELD_SWITCH, resident), .variants = HANDLERS | PROCESSES, .since = 2,
      .help = "Keep each shard running, in place of a schedule" },
    { SPEC("hook", FIELD_PART, hook), PART(Hook, hook_fields), .since = 2,
      .help = "Let a webhook trigger it" },
    { SPEC("zone", FIELD_ZONE, zone), .help = "Its time zone; the node's if omitted at creation" },
    { DURATION("initial_delay", initial_delay_ms),
      .help = "The wait before the first firing of a new schedule" },
    { SPEC("starts", FIELD_INSTANT, starts_ms), .help = "Nothing is due before this time" },
    { SPEC("ends", FIELD_INSTANT, ends_ms), .help = "Nothing is due after this time" },
    { SPEC("calendar", FIELD_TEXT, calendar), .max = NAME_BYTES_MAX, .check = name_check,
      .help = "Skip the days on which this calendar is closed" },
    { SPEC("calendar_roll", FIELD_CHOICE, calendar_roll), .choices = calendar_roll_names,
      .since = 2,
      .help = "Skip an instant on a closed day, or move it to the previous or next open day" },
    { SPEC("open_day", FIELD_NUMBERS, open_day), .min = -OPEN_DAY_MAX, .max = OPEN_DAY_MAX,
      .max_items = 2 * OPEN_DAY_MAX, .since = 2,
      .help = "Fire only on these open days of each month; -1 is the last" },
    { DURATION("jitter", jitter_ms), .help = "Start up to this much later, always by the same" },
    { AT("paused", FIELD_SWITCH, paused), .help = "Skip its instants" },

    { SPEC("handler", FIELD_TEXT, handler), .flags = FIELD_INTERNED, .variants = HANDLERS,
      .max = LINE_BYTES_MAX, .help = "The executor's handler to call" },
    { SPEC("script", FIELD_PART, script), .variants = VARIANT(WORK_SCRIPT),
      PART(Script, script_fields), .help = "A script to run" },
    { SPEC("command", FIELD_LIST, command), .variants = VARIANT(WORK_COMMAND),
      .flags = FIELD_SEQUENCE | FIELD_LINES, .max = TEXT_BYTES_MAX, .max_items = 1024,
      .help = "A program and its arguments, run by an agent with no shell" },
    { SPEC("http", FIELD_PART, http), .variants = VARIANT(WORK_HTTP), PART(HttpWork, http_fields),
      .help = "A call that the node makes; 2xx succeeds" },
    { SPEC("steps", FIELD_PARTS, steps), .variants = WORKFLOWS, .flags = FIELD_SEQUENCE,
      .max_items = STEPS_MAX, PART(Step, step_fields), .help = "The jobs of a workflow" },
    { AT("params", FIELD_TEXT, params), .flags = FIELD_LINES, .max = TEXT_BYTES_MAX, PLACEHOLDERS,
      .help = "Text for the work, with placeholders such as {{due}}" },
    { SPEC("inputs", FIELD_PAIRS, inputs), .flags = FIELD_LINES, .max = TEXT_BYTES_MAX,
      .max_items = 64, .since = 2, .help = "The names that a trigger may give, with defaults" },
    { SPEC("properties", FIELD_PAIRS, properties), .variants = HANDLERS,
      .flags = FIELD_LINES | FIELD_SECRET, .max = TEXT_BYTES_MAX, .max_items = 256,
      .help = "Settings for a custom job type" },
    { SPEC("context_argument", FIELD_SWITCH, context_argument), .variants = VARIANT(WORK_COMMAND),
      .help = "Add Elastic-Job's JSON context as the last argument" },

    { SPEC("user", FIELD_TEXT, user), .variants = PROCESSES, .max = NAME_BYTES_MAX,
      .help = "The account to run as, if the agent allows it" },
    { SPEC("dir", FIELD_TEXT, dir), .variants = PROCESSES, .max = 4096,
      .help = "The working folder on the agent" },
    { SPEC("env", FIELD_PAIRS, env), .variants = PROCESSES, .flags = FIELD_LINES | FIELD_SECRET,
      .max = TEXT_BYTES_MAX, .max_items = 256, .check = variable_check,
      .help = "Environment variables on the agent" },
    { SPEC("secret_keys", FIELD_LIST, secret_keys), .variants = JOBS, .since = 2,
      .max = 2 * NAME_BYTES_MAX, .max_items = 512,
      .help = "Further values that are secret, such as env.DATABASE_URL" },
    { SPEC("artifact", FIELD_PART, artifact), .variants = PROCESSES,
      PART(Artifact, artifact_fields), .since = 2,
      .help = "A file or archive, in a private copy of which the run starts" },
    { SPEC("sandbox", FIELD_PART, sandbox), .variants = PROCESSES, PART(Sandbox, sandbox_fields),
      .flags = FIELD_GUARD, .since = 2,
      .help = "Give the run its own processes and /tmp, and a read-only root" },
    { SPEC("image", FIELD_TEXT, image), .variants = PROCESSES, .max = LINE_BYTES_MAX, .since = 2,
      .check = image_name_check, .help = "An OCI image, as the sandbox's root" },
    { .name = "resources",
      .type = FIELD_GROUP,
      .indirect = true,
      .variants = HANDLERS | PROCESSES,
      PART(Job, resource_fields),
      .help = "What a run needs, and is limited to" },
    { SPEC("output_limit", FIELD_SIZE, output_limit_bytes), .variants = HANDLERS | PROCESSES,
      .min = 1, .max = 1 << 30, .fallback = 10 << 20, .help = "How much output a run may keep" },

    { SPEC("route", FIELD_TEXT, route), .flags = FIELD_INTERNED, .variants = JOBS,
      .max = NAME_BYTES_MAX, .fallback_text = "round-robin", .help = "How the executor is chosen" },
    { SPEC("labels", FIELD_PAIRS, labels), .variants = JOBS, .max = LINE_BYTES_MAX, .max_items = 64,
      .help = "Only executors with all of these" },
    { SPEC("executor", FIELD_TEXT, executor), .variants = JOBS, .max = LINE_BYTES_MAX,
      .help = "Only the executor with this name or address" },
    { SPEC("shards", FIELD_PART, shards), .variants = JOBS, PART(Shards, shard_fields),
      .help = "Split each firing over the executors, in place of route" },

    { SPEC("overlap", FIELD_CHOICE, overlap), .choices = overlaps,
      .help = "What a firing does if the last has not ended" },
    { SPEC("overlap_scope", FIELD_CHOICE, overlap_scope), .variants = JOBS, .choices = scopes,
      .help = "Where overlap is judged; executor if the route is broadcast" },
    { SPEC("queue_limit", FIELD_INT32, queue_limit), .max = 100000, .fallback = 10,
      .help = "How many scheduled firings may wait" },
    { SPEC("misfire", FIELD_CHOICE, misfire), .choices = misfires,
      .help = "Which instants run of those that are found late" },
    { DURATION("misfire_after", misfire_after_ms), .min = 1, .fallback = 10 * SECOND_MS,
      .help = "When an instant counts as late" },
    { DURATION("start_within", start_within_ms), .variants = JOBS, .fallback = MINUTE_MS,
      .help = "How long a run waits for an executor to exist" },
    { DURATION("timeout", timeout_ms), .help = "How long a run may take" },
    { SPEC("retries", FIELD_INT32, retries), .variants = JOBS, .flags = FIELD_ZERO_DEFAULT,
      .max = 1000, .help = "Attempts after the first" },
    { DURATION("retry_delay", retry_delay_ms), .variants = JOBS, .fallback = 10 * SECOND_MS,
      .help = "The wait before the first retry" },
    { SPEC("retry_backoff", FIELD_REAL, retry_backoff), .variants = JOBS, .min = 1, .max = 100,
      .fallback = 2, .help = "What each further wait is multiplied by" },
    { SPEC("when_cut_off", FIELD_CHOICE, when_cut_off), .variants = HANDLERS | PROCESSES,
      .flags = FIELD_OPTIONAL, .choices = cut_offs, .since = 2,
      .help = "What a linked executor does with a run when its lease runs out" },
    { SPEC("then", FIELD_LIST, then), .max = REFERENCE_BYTES_MAX, .max_items = 256,
      .check = reference_check, .help = "Jobs to trigger when a firing has succeeded" },

    { SPEC("alert", FIELD_LIST, alert), .flags = FIELD_MAY_BE_EMPTY, .max = NAME_BYTES_MAX,
      .max_items = 32, .check = name_check, .help = "Channels to tell; the app's if omitted" },
    { SPEC("alert_on", FIELD_CHOICES, alert_on), .choices = troubles, .max_items = 32,
      .fallback = ALERT_ON_STALLED * 2 - 1, .help = "The troubles to tell of" },
    { DURATION("warn_after", warn_after_ms), .help = "Alert if a run takes longer" },
    { DURATION("expect_success_within", expect_success_within_ms),
      .help = "Alert if no firing has succeeded for this long" },
    { DURATION("remind_every", remind_every_ms), .min = SECOND_MS, .fallback = HOUR_MS,
      .help = "How often to repeat an alert while the trouble lasts" },
    { SPEC("metrics", FIELD_SWITCH, metrics), .since = 2,
      .help = "Export its last success, duration and state as metrics" },

    { AT("app_id", FIELD_INT32, app_id), .flags = FIELD_KEPT },
    { AT("partition", FIELD_INT32, partition), .flags = FIELD_KEPT },
    { AT("created_ms", FIELD_INT64, created_ms), .flags = FIELD_KEPT },
    { AT("scheduled_ms", FIELD_INT64, scheduled_ms), .flags = FIELD_KEPT },
    { AT("pause", FIELD_PART, pause), .flags = FIELD_KEPT, PART(Pause, pause_fields) },
    { AT("unreadable", FIELD_TEXT, unreadable), .flags = FIELD_KEPT | FIELD_STAND_IN },
    { SPEC("set", FIELD_TEXT, set), .flags = FIELD_KEPT },
    { SPEC("workflow", FIELD_TEXT, workflow), .flags = FIELD_KEPT, .since = 2 },
    { SPEC("names_values", FIELD_SWITCH, names_values), .flags = FIELD_KEPT, .since = 2 },
    { AT("version", FIELD_INT32, version), .flags = FIELD_KEPT | FIELD_UNSTORED },
    { 0 },
};

const Shape job_shape = { .fields = fields, .size = sizeof(Job), .variants = JOBS };
const Shape workflow_shape = { .fields = fields, .size = sizeof(Job), .variants = WORKFLOWS };

const char *language_name(Language language) {
    return languages[language];
}
