/* job.h: what to do, when, and under which policies. A workflow is a job whose work is `steps`.
 * Immutable once shared; references are thread-safe. */
#pragma once
#include "model/app/app.h"
#include "model/fields/definition.h"
#include "schedule/schedule.h"
#include "schedule/shared.h"
#include "schedule/zone.h"

typedef enum {
    WHEN_ON_DEMAND,
    WHEN_CRON,
    WHEN_EVERY,
    WHEN_FIXED_DELAY,
    WHEN_AT
} When;
typedef enum {
    WORK_HANDLER,
    WORK_SCRIPT,
    WORK_COMMAND,
    WORK_HTTP,
    WORK_STEPS
} Work;
typedef enum {
    OVERLAP_QUEUE,
    OVERLAP_SKIP,
    OVERLAP_REPLACE,
    OVERLAP_ALLOW
} Overlap;
typedef enum {
    OVERLAP_SCOPE_CLUSTER,
    OVERLAP_SCOPE_EXECUTOR
} OverlapScope;
typedef enum {
    MISFIRE_ONCE,
    MISFIRE_NONE,
    MISFIRE_ALL
} Misfire;
typedef enum {
    CUT_OFF_DEFAULT, /* Omitted: it depends on whether the run would be repeated. */
    CUT_OFF_STOP,
    CUT_OFF_CONTINUE
} CutOff;
typedef enum {
    STEP_ON_SUCCESS,
    STEP_ON_FAILURE,
    STEP_ALWAYS
} StepCondition;
typedef enum {
    HOOK_GITHUB,
    HOOK_GITLAB,
    HOOK_STANDARD,
    HOOK_BEARER
} HookVerify;

typedef enum {
    LANGUAGE_SHELL,
    LANGUAGE_PYTHON,
    LANGUAGE_PYTHON2,
    LANGUAGE_NODE,
    LANGUAGE_PHP,
    LANGUAGE_POWERSHELL,
    LANGUAGE_PERL,
    LANGUAGE_GROOVY,
} Language;

typedef enum {
    ALERT_ON_FAILED = 1 << 0,
    ALERT_ON_TIMED_OUT = 1 << 1,
    ALERT_ON_LOST = 1 << 2,
    ALERT_ON_MISSED = 1 << 3,
    ALERT_ON_STALLED = 1 << 4,
} AlertOn;

/* Instants from from_ms up to, but not including, until_ms are skipped. */
typedef struct {
    int64_t from_ms;
    int64_t until_ms; /* 0: no resume has been asked for. */
    char *reason, *by;
    bool with_app; /* By `pause --app` or `apply --paused`, so `resume --app` ends it. */
} Pause;

typedef struct {
    Language language;
    char *source;
    int64_t changed_ms; /* When language or source last changed: XXL-JOB's glueUpdatetime. */
} Script;

typedef struct {
    char *url, *method, *body;
    Pairs headers;
} HttpWork;

typedef struct {
    char *secret;
    HookVerify verify;
    GStrv events; /* NULL: all. */
} Hook;

typedef struct {
    char *url, *sha256;
} Artifact;

typedef struct {
    bool network;
    GStrv write;
} Sandbox;

typedef struct {
    int32_t count;
    GStrv params; /* NULL, or `count` of them; "" for a shard without one. */
    const char *strategy;
    bool reassign;
    GArray *disabled; /* Of int32_t, ascending; may be NULL. */
} Shards;

typedef struct {
    char *name; /* Unique in its workflow; by default the job's name. */
    char *job;  /* Always APP/NAME. */
    char *params;
    GStrv needs;
    StepCondition when;
    Pairs inputs;
    char *for_each; /* STEP.NAME */
    int32_t max_parallel;

    /* With one of the first four, the step defines its job: see job_of_step. */
    char *handler;
    Script *script;
    GStrv command;
    HttpWork *http;
    char *user, *dir, *image;
    Pairs env, labels;
    GStrv secret_keys;
    Artifact *artifact;
    Sandbox *sandbox;
    int64_t timeout_ms, retry_delay_ms;
    int32_t retries;
} Step;

/* `full_name` is APP/NAME. */
static inline bool job_name_is_of_app(const char *full_name, const char *app) {
    return g_str_has_prefix(full_name, app) && full_name[strlen(app)] == '/';
}

static inline bool step_has_work(const Step *step) {
    return step->handler || step->script || step->command || step->http;
}

/* In these two, text, lists and parts are NULL when absent, and numbers 0. Defaults are filled in.
 */

/* The fields that many jobs have in common. Stored jobs whose specs are equal share one. */
typedef struct {
    Shared shared;
    uint8_t digest[32]; /* The key under which it is shared. */

    const Zone *zone;
    CronDialect cron_dialect;
    CalendarRoll calendar_roll;
    int64_t every_ms, fixed_delay_ms, at_ms;
    int64_t initial_delay_ms, starts_ms, ends_ms, jitter_ms;
    char *calendar;
    GArray *open_day; /* Of int32_t, ascending. */
    bool resident;
    Hook *hook;

    const char *handler;
    Pairs properties; /* For a custom job type. */
    Script *script;
    GStrv command;
    HttpWork *http;
    GPtrArray *steps; /* Of Step. */
    Pairs inputs;     /* Names, with their defaults. */

    char *user, *dir;
    Pairs env;
    int64_t cpu_millis, memory_bytes, output_limit_bytes;
    bool context_argument;
    Artifact *artifact;
    Sandbox *sandbox;
    char *image;
    GStrv secret_keys; /* Further values to mask, such as env.DATABASE_URL. */

    const char *route; /* NULL with shards. A name, since plugins add their own. */
    Pairs labels;
    char *executor;
    Shards *shards;

    Overlap overlap;
    OverlapScope overlap_scope;
    int32_t queue_limit;
    Misfire misfire;
    int64_t misfire_after_ms, start_within_ms, timeout_ms;
    int32_t retries;
    int64_t retry_delay_ms;
    double retry_backoff;
    CutOff when_cut_off;
    GStrv then; /* Always APP/NAME. */

    GStrv alert; /* NULL: the app's. */
    AlertOn alert_on;
    int64_t warn_after_ms, expect_success_within_ms, remind_every_ms;
    bool metrics;

    char *owner;
    GStrv tags;
    char *set;  /* The mark of `apply --set`. */
    char *task; /* For job_task, which fills it. */

    char *workflow; /* The name of the one whose step defines this job, and which owns it. */
    /* Without it, {{secret.*}} and {{outputs.*}} are text that an earlier release stored. */
    bool names_values;
} JobSpec;

/* What tells one job from the next. A node may hold a million, so it is kept small. */
typedef struct Job {
    const JobSpec *spec; /* First, for Field.indirect. */
    int32_t id, app_id;
    int32_t version;
    int32_t partition; /* Chosen at creation, and never changed. */
    int64_t revision;  /* Of the store's definitions, when this was last written. */
    int64_t created_ms;
    int64_t scheduled_ms; /* When its "when" last changed. No earlier instant is due. */
    const char *app;
    char *name, *description, *params;
    const char *cron;
    Schedule *schedule; /* For cron, every and at; it knows starts, ends and initial_delay. */
    Pause *pause;       /* The latest, which may be over or yet to come. */
    char *unreadable;   /* Why this is only a stand-in: see definition.h. */

    /* Only in what job_on_calendar gives: the calendar, and the job that owns all the rest. */
    Calendar *open_days;
    struct Job *original;

    When when : 8;
    Work work : 8;
    bool paused; /* It has a pause with no end. To decide anything, ask job_is_paused_at. */
    bool has_packed_name; /* `name` is `packed_name`, which saves an allocation. */
    gatomicrefcount references;
    char packed_name[];
} Job;

Job *job_ref(Job *job);
void job_unref(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_unref)

const char *language_name(Language language);

bool job_is_paused_at(const Job *job, int64_t instant_ms);

/* The job with its calendar (which may be NULL) at hand: its schedule then heeds `calendar_roll`
 * and `open_day`, and its placeholders can count open days. The caller owns the result. */
Job *job_on_calendar(Job *job, Calendar *calendar);

/* Whether a change of its calendar can change its instants, and not only skip them. */
bool job_follows_calendar(const Job *job);

/* The instant to wait for, or 0, when all up to cursor_ms is accounted for and planned_ms (or 0)
 * was the one before this job or its calendar was read anew. */
int64_t job_plan_next(const Job *job, int64_t cursor_ms, int64_t planned_ms, int64_t now_ms);

/* What a linked executor needs to do the work: the `task` of docs/link.md, as JSON. It lasts as
 * long as the job. Thread-safe. */
const char *job_task(const Job *job);

/* See definition.h. Each takes a job or a workflow. The caller finds `stored` by name or else by
 * job_renamed_from, and checks that the apps, jobs, calendars and channels that it names exist. */
extern const Shape job_shape, workflow_shape;
Job *job_from_json(const json_t *stored, GError **error);
json_t *job_to_json(const Job *job, View view);
Job *job_revise(const Job *stored, const json_t *written, const ReviseContext *context,
                bool *changed, GError **error);
json_t *job_diff(const Job *before, const Job *after);

/* The same, masking on both sides what is secret in either, or in the job's newest version. */
json_t *job_diff_versions(const Job *before, const Job *after, const Job *newest);

/* APP/NAME, or NULL if it was not renamed. The caller owns it. */
char *job_renamed_from(const json_t *written);

/* The job that a step with work of its own defines, as job_revise would make it. */
Job *job_of_step(const Job *stored, const Job *workflow, const Step *step,
                 const ReviseContext *context, bool *changed, GError **error);

/* Gives a new job, before it is stored or shared, its id, its app's id and its partition. */
void job_place(Job *job, int32_t id, const App *app);

typedef struct {
    int64_t now_ms;
    int64_t at_ms; /* 0: now. */
    const char *reason, *by;
    bool with_app; /* Asked of the whole app. A resume then leaves a job paused on its own alone. */
} PauseRequest;

/* The job to store, with the same version. The caller owns it, also if nothing changed. */
Job *job_pause(const Job *stored, const PauseRequest *request, bool *changed, GError **error);
Job *job_resume(const Job *stored, const PauseRequest *request, bool *changed, GError **error);

/* Gives a new reference to the job APP/NAME, or NULL. */
typedef Job *(*JobFinder)(const char *name, void *data);

/* What a run may be given, by the `inputs` that its job declares. Errors have the path `inputs`. */
bool job_check_input_name(const Job *job, const char *name, GError **error);
bool job_check_given_inputs(const Job *job, const json_t *given, GError **error); /* Or NULL. */

/* Refuses, by name, any cycle of `then` and steps that the jobs lead to. The finder is asked only
 * for other jobs, once for each. */
bool job_check_cycles(const Job *const *jobs, size_t count, JobFinder find, void *data,
                      GError **error);
