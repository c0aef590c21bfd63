/* retry_runs.c: repeating all that failed or was missed in a period. What has become of each firing
 * is read just before its commands are sent, so the request is safe to repeat. */
#include <inttypes.h>
#include <stdlib.h>

#include "api/call/audit.h"
#include "api/on_call/operations.h"
#include "api/on_call/retry_choice.h"
#include "api/view/view.h"
#include "model/batch/backfill.h"
#include "net/loop.h"
#include "store/history/runs.h"
#include "store/upkeep/upkeep.h"

enum {
    MATCHES_MAX = 50000,
    RUNS_AT_ONCE = 1000,
    REPLY_WITHIN_MS = 5000,
    REPEATABLE_STATES = 1U << RUN_FAILED | 1U << RUN_TIMED_OUT | 1U << RUN_LOST | 1U << RUN_KILLED |
                        1U << RUN_MISSED,
};

typedef struct {
    const Call *call;
    RunQuery query;
    int64_t after_id; /* Earlier replies dealt with the runs up to this one. */
    int64_t trimmed_ms;
    bool dry_run;
    json_t *items, *left_out;
    GArray *trail;
    GAsyncQueue *answers; /* Of Sent. */
    guint unanswered;
} Sweep;

static bool read_states(const Call *call, uint32_t *out_states, GError **error) {
    const char *text = call_text(call, "state");
    g_auto(GStrv) names = g_strsplit(text ? text : run_state_name(RUN_FAILED), ",", -1);
    for (char **name = names; *name; name++) {
        RunState state = RUN_PENDING;
        if (!run_state_parse(g_strstrip(*name), &state, NULL) || !(REPEATABLE_STATES >> state & 1))
            return error_set_at(error, "state",
                                "'%.40s' is none of failed, timed-out, lost, killed and missed",
                                *name);
        *out_states |= 1U << state;
    }
    return *out_states || error_set_at(error, "state", "is empty");
}

/* A cursor also names the first id that did not match at first, so that an attempt which an earlier
 * reply made, and which has failed in its turn, is not taken up. */
static bool read_cursor(Sweep *sweep, GError **error) {
    const char *text = call_text(sweep->call, "cursor");
    if (!text)
        return true;
    g_auto(GStrv) ids = g_strsplit(text, "-", 2);
    return (g_strv_length(ids) == 2 &&
            g_ascii_string_to_signed(ids[0], 10, 1, INT64_MAX, &sweep->after_id, NULL) &&
            g_ascii_string_to_signed(ids[1], 10, 1, INT64_MAX, &sweep->query.before_id, NULL)) ||
           error_set_at(error, "cursor", "is not the `next` of a reply");
}

static GArray *operated_app_ids(const Call *call, GError **error) {
    const char *only = call_text(call, "app");
    if (only && !caller_require(call->caller, only, ROLE_OPERATOR, error))
        return NULL;
    g_autoptr(GPtrArray) apps = call_list_apps(call, error);
    GArray *ids = apps ? g_array_new(FALSE, FALSE, sizeof(int32_t)) : NULL;
    for (guint i = 0; apps && i < apps->len; i++) {
        const App *app = apps->pdata[i];
        if (caller_has(call->caller, app->name, ROLE_OPERATOR))
            g_array_append_val(ids, app->id);
    }
    return ids;
}

static int by_id_falling(const void *a, const void *b) {
    const Run *first = a, *second = b;
    return (first->id < second->id) - (first->id > second->id);
}

/* Of Run, newest first: those that were due in the period, and those that ended in it. A `missed`
 * record counts only by its instants. */
static GArray *query_period(Store *store, const RunQuery *by_due, GError **error) {
    RunQuery by_end = *by_due;
    by_end.states &= ~(1U << RUN_MISSED);
    by_end.ended_since_ms = by_due->since_ms;
    by_end.ended_until_ms = by_due->until_ms;
    by_end.since_ms = by_end.until_ms = 0;
    g_autoptr(GArray) runs = store_query_runs(store, by_due, error);
    if (!runs || !by_end.states)
        return g_steal_pointer(&runs);
    g_autoptr(GArray) ended = store_query_runs(store, &by_end, error);
    if (!ended)
        return NULL;
    guint due_count = runs->len;
    for (guint i = 0; i < ended->len; i++) {
        const Run *run = &g_array_index(ended, Run, i);
        if (due_count && bsearch(run, runs->data, due_count, sizeof(Run), by_id_falling))
            continue;
        Run copy = run_copy(run);
        g_array_append_val(runs, copy);
    }
    g_array_sort(runs, by_id_falling);
    return g_steal_pointer(&runs);
}

/* Of Run, newest first. */
static GArray *find_matches(Sweep *sweep, GError **error) {
    const Call *call = sweep->call;
    RunQuery *query = &sweep->query;
    const char *name = call_text(call, "job");
    g_autoptr(Job) job = name ? call_find_job(call, name, ROLE_OPERATOR, error) : NULL;
    g_autoptr(GArray) app_ids = job || !name ? operated_app_ids(call, error) : NULL;
    const Zone *zone = job ? job->spec->zone : NULL;
    if (!app_ids || !read_states(call, &query->states, error) || !read_cursor(sweep, error) ||
        !call_time(call, "since", zone, &query->since_ms, error) ||
        !call_time(call, "until", zone, &query->until_ms, error))
        return NULL;
    if (query->since_ms >= (query->until_ms ? query->until_ms : call->now_ms)) {
        error_set_at(error, "since", "must be before %s", query->until_ms ? "`until`" : "now");
        return NULL;
    }
    RunQuery whole = *query;
    whole.app_ids = app_ids;
    whole.job_id = job ? job->id : 0;
    whole.limit = MATCHES_MAX + 1;
    g_autoptr(GArray) runs = query_period(call->store, &whole, error);
    if (!runs || runs->len <= MATCHES_MAX)
        return g_steal_pointer(&runs);
    error_set(error, BELFRY_ERROR_INVALID,
              "more than %d runs match; take a shorter period, or one app at a time", MATCHES_MAX);
    return NULL;
}

static int by_due_and_firing(const void *a, const void *b) {
    const Run *first = a, *second = b;
    if (first->due_ms != second->due_ms)
        return first->due_ms < second->due_ms ? -1 : 1;
    if (first->firing != second->firing)
        return first->firing < second->firing ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

/* What is known of a job's instants in a period. */
typedef struct {
    GArray *waiting;         /* Of int64_t: for a backfill. */
    GHashTable *waiting_set; /* It borrows from `waiting`. */
    GArray *runs;            /* Of Run, by due time, firing and id. */
    guint next;              /* The first of them that take_due has not passed. */
    int64_t firing;          /* The one that it was read for, if any. */
} History;

static void history_clear(History *history) {
    g_clear_pointer(&history->waiting_set, g_hash_table_unref);
    g_clear_pointer(&history->waiting, g_array_unref);
    g_clear_pointer(&history->runs, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(History, history_clear)

/* An instant waits before it has a run. They are read in that order, so one that moves on between
 * the two reads is not missed. */
static bool history_read(History *history, Store *store, int32_t job_id, int64_t from_ms,
                         int64_t to_ms, GError **error) {
    JobState state = { 0 };
    if (!store_job_state(store, job_id, &state, error))
        return false;
    history->waiting = waiting_instants(&state);
    job_state_clear(&state);
    history->waiting_set = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < history->waiting->len; i++)
        g_hash_table_add(history->waiting_set, &g_array_index(history->waiting, int64_t, i));
    RunQuery query = { .job_id = job_id, .since_ms = from_ms, .until_ms = to_ms + 1 };
    history->runs = store_query_runs(store, &query, error);
    if (history->runs)
        g_array_sort(history->runs, by_due_and_firing);
    return history->runs != NULL;
}

/* The runs with that due time, which must rise from call to call. */
static const Run *take_due(History *history, int64_t due_ms, size_t *out_count) {
    const Run *runs = (const Run *)history->runs->data;
    while (history->next < history->runs->len && runs[history->next].due_ms < due_ms)
        history->next++;
    guint first = history->next;
    while (history->next < history->runs->len && runs[history->next].due_ms == due_ms)
        history->next++;
    *out_count = history->next - first;
    return runs + first;
}

static void leave_out(const Sweep *sweep, RetryChoice choice) {
    const char *name = retry_choice_name(choice);
    if (name)
        json_object_set_new(
            sweep->left_out, name,
            json_integer(json_integer_value(json_object_get(sweep->left_out, name)) + 1));
}

static json_t *add_item(const Sweep *sweep, const Job *job, const Run *run) {
    json_t *item = json_pack(
        "{sI so ss ss so si}", "run", (json_int_t)run->id, "job",
        json_sprintf("%s/%s", job->app, job->name), "state", run_state_name(run->state), "action",
        run->state == RUN_MISSED ? "backfill" : "retry", "due", json_time(run->due_ms), "count", 1);
    json_array_append_new(sweep->items, item);
    return item;
}

/* A command that has been sent for an item. */
typedef struct {
    json_t *item;
    GAsyncQueue *answers;
    CommandResult result;
    GError *refusal;
} Sent;

static void on_answer(CommandResult result, const GError *error, void *data) {
    Sent *sent = data;
    g_autoptr(GAsyncQueue) answers = sent->answers;
    sent->result = result;
    sent->refusal = error ? g_error_copy(error) : NULL;
    g_async_queue_push(answers, sent);
}

static void send_command(Sweep *sweep, const Job *job, Command command, json_t *item) {
    if (sweep->dry_run)
        return;
    command.job_id = job->id;
    command.partition = job->partition;
    command.by = sweep->call->caller->by;
    Sent *sent = g_new(Sent, 1);
    *sent = (Sent){ .item = item, .answers = g_async_queue_ref(sweep->answers) };
    sweep->unanswered++;
    owner_command_start(sweep->call->host->owner, &command, on_answer, sent);
}

static void note_done(const Sweep *sweep, json_t *item, int64_t result) {
    const char *action = json_text_at(item, "action");
    audit_append_command(sweep->trail, sweep->call, action, json_text_at(item, "job"),
                         json_integer_value(json_object_get(item, "run")));
    json_t *count = json_object_get(item, "count");
    if (g_str_equal(action, "retry"))
        json_object_set_new(item, "new_run", json_integer(result));
    else /* The owner left out that many, which another request had queued meanwhile. */
        json_integer_set(count, json_integer_value(count) - result);
}

/* Waits for all. A refusal goes into its item. False only if the store or a job's node is away. */
static bool await_answers(Sweep *sweep, GError **error) {
    for (; sweep->unanswered; sweep->unanswered--) {
        g_autofree Sent *sent = g_async_queue_pop(sweep->answers);
        g_autoptr(GError) refusal = sent->refusal;
        if (!refusal)
            note_done(sweep, sent->item, sent->result.number);
        else if (refusal->code != BELFRY_ERROR_UNAVAILABLE)
            json_object_set_new(sent->item, "error", json_string(refusal->message));
        else if (!*error)
            g_propagate_error(error, g_steal_pointer(&refusal));
    }
    return !*error;
}

static bool has_ended_workflow(const Sweep *sweep, const Run *step, bool *out, GError **error) {
    g_auto(Run) workflow = { 0 };
    if (!store_find_run(sweep->call->store, step->parent, &workflow, error))
        return false;
    *out = run_state_is_final(workflow.state);
    return true;
}

/* The shards of a firing follow each other, and share one read: each would read them all. */
static bool history_read_for(History *history, Store *store, const Run *run, GError **error) {
    if (history->firing == run->firing)
        return true;
    history_clear(history);
    history->firing = run->firing;
    return history_read(history, store, run->job_id, run->due_ms, run->due_ms, error);
}

static bool retry(Sweep *sweep, const Job *job, const Run *run, History *history, GError **error) {
    bool is_past_step = false;
    if (!history_read_for(history, sweep->call->store, run, error))
        return false;
    RetryChoice choice = retry_choose(run, (const Run *)history->runs->data, history->runs->len);
    if (choice == CHOICE_REPEAT && g_hash_table_contains(history->waiting_set, &run->due_ms))
        choice = CHOICE_OPEN;
    if (choice == CHOICE_REPEAT && run->cause == CAUSE_WORKFLOW &&
        !has_ended_workflow(sweep, run, &is_past_step, error))
        return false;
    if (choice != CHOICE_REPEAT || is_past_step) {
        leave_out(sweep, is_past_step ? CHOICE_STEP : choice);
        return true;
    }
    send_command(sweep, job, (Command){ .kind = COMMAND_RETRY, .run_id = run->id },
                 add_item(sweep, job, run));
    return true;
}

/* Why the instants of the record cannot be backfilled, or NULL. */
static const char *obstacle_to_backfill(const Job *job, const Run *record) {
    if (job->unreadable)
        return "the job cannot be read";
    if (job->when == WHEN_ON_DEMAND || job->when == WHEN_FIXED_DELAY ||
        (record->cause != CAUSE_SCHEDULE && record->cause != CAUSE_BACKFILL))
        return "only instants of cron, every or at are backfilled; use trigger";
    if (record->count > 1 && record->due_ms < job->scheduled_ms)
        return "the schedule has changed since, so these instants are not known; use backfill";
    return NULL;
}

/* Of int64_t: the record's instants within the period. */
static GArray *missed_instants(const Sweep *sweep, const Job *job, const Run *record,
                               GError **error) {
    g_autoptr(GArray) instants = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (record->count <= 1)
        return g_array_append_val(g_steal_pointer(&instants), record->due_ms);
    const char *name = job->spec->calendar;
    g_autoptr(NamedCalendar) named =
        name ? store_find_calendar(sweep->call->store, name, error) : NULL;
    if (name && !named)
        return NULL;
    if (named && named->unreadable) {
        error_set(error, BELFRY_ERROR_CONFLICT, "the calendar '%s' cannot be read", name);
        return NULL;
    }
    const RunQuery *query = &sweep->query;
    int64_t due_ms = MAX(record->due_ms, query->since_ms) - 1;
    int64_t last_ms = MIN(record->due_until_ms, query->until_ms ? query->until_ms - 1 : INT64_MAX);
    while (instants->len <= BACKFILL_INSTANTS_MAX &&
           schedule_next_open(job->schedule, named ? named->calendar : NULL, due_ms, &due_ms) &&
           due_ms <= last_ms)
        g_array_append_val(instants, due_ms);
    return g_steal_pointer(&instants);
}

static bool keep_untried(const Sweep *sweep, const Job *job, GArray *instants, GError **error) {
    int64_t *all = (int64_t *)instants->data;
    g_auto(History) history = { 0 };
    if (instants->len &&
        !history_read(&history, sweep->call->store, job->id, all[0], all[instants->len - 1], error))
        return false;
    guint kept = 0;
    for (guint i = 0; i < instants->len; i++) {
        size_t count = 0;
        const Run *same_due = take_due(&history, all[i], &count);
        RetryChoice choice = g_hash_table_contains(history.waiting_set, &all[i])
                                 ? CHOICE_OPEN
                                 : retry_choose_missed(same_due, count);
        if (choice == CHOICE_REPEAT)
            all[kept++] = all[i];
        else
            leave_out(sweep, choice);
    }
    g_array_set_size(instants, kept);
    return true;
}

static bool refuse(const Sweep *sweep, const Job *job, const Run *record, const char *why) {
    json_object_set_new(add_item(sweep, job, record), "error", json_string(why));
    return true;
}

static bool backfill(Sweep *sweep, const Job *job, const Run *record, GError **error) {
    const char *obstacle = obstacle_to_backfill(job, record);
    if (obstacle)
        return refuse(sweep, job, record, obstacle);
    g_autoptr(GArray) instants = missed_instants(sweep, job, record, error);
    if (instants && instants->len > BACKFILL_INSTANTS_MAX)
        return refuse(sweep, job, record,
                      "it has more instants than one backfill takes; take a shorter period");
    if (!instants || !keep_untried(sweep, job, instants, error))
        return false;
    if (instants->len == 0)
        return true;
    const int64_t *due = (const int64_t *)instants->data;
    json_t *item = add_item(sweep, job, record);
    json_object_update_new(item,
                           json_pack("{so so si}", "due", json_time(due[0]), "due_until",
                                     json_time(due[instants->len - 1]), "count", instants->len));
    Command command = { .kind = COMMAND_BACKFILL, .instants = due, .instant_count = instants->len };
    send_command(sweep, job, command, item);
    return true;
}

/* A job is paused on purpose, so only a request that names it runs it. */
static RetryChoice choose_by_job(const Sweep *sweep, const Job *job, const Run *run) {
    if (!job)
        return CHOICE_REMOVED;
    if (job->spec->resident)
        return CHOICE_RESIDENT;
    if (!call_text(sweep->call, "job") && job_is_paused_at(job, sweep->call->now_ms))
        return CHOICE_PAUSED;
    return run->ended_ms < sweep->trimmed_ms ? CHOICE_TRIMMED : CHOICE_REPEAT;
}

static bool repeat(Sweep *sweep, const Run *run, History *last_read, GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(Job) job = store_find_job_id(sweep->call->store, run->job_id, &failure);
    if (!job && failure->code != BELFRY_ERROR_NOT_FOUND) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    RetryChoice choice = choose_by_job(sweep, job, run);
    leave_out(sweep, choice);
    if (!job || choice != CHOICE_REPEAT)
        return true;
    return run->state == RUN_MISSED ? backfill(sweep, job, run, error)
                                    : retry(sweep, job, run, last_read, error);
}

/* Goes from the oldest run on. Sets *out_next if the reply is due before the newest is reached. */
static bool repeat_all(Sweep *sweep, const GArray *runs, char **out_next, GError **error) {
    int64_t end_ms = loop_monotonic_ms() + REPLY_WITHIN_MS;
    g_auto(History) last_read = { 0 };
    for (guint i = runs->len, done = 0; i-- > 0;) {
        const Run *run = &g_array_index(runs, Run, i);
        if (run->id <= sweep->after_id)
            continue;
        /* A firing's shards go together. One by one, each might reopen and rewrite it whole. */
        if ((run->firing != last_read.firing && !await_answers(sweep, error)) ||
            !repeat(sweep, run, &last_read, error))
            break;
        if (i > 0 && (++done == RUNS_AT_ONCE || loop_monotonic_ms() > end_ms)) {
            *out_next = g_strdup_printf("%" PRId64 "-%" PRId64, run->id,
                                        g_array_index(runs, Run, 0).id + 1);
            break;
        }
    }
    return await_answers(sweep, error);
}

json_t *runs_retry(Call *call, GError **error) {
    json_auto_t *items = json_array();
    json_auto_t *left_out = json_object();
    g_autoptr(GArray) trail = audit_array_new();
    g_autoptr(GAsyncQueue) answers = g_async_queue_new();
    Sweep sweep = { .call = call,
                    .dry_run = call_flag(call, "dry_run"),
                    .items = items,
                    .left_out = left_out,
                    .trail = trail,
                    .answers = answers };
    g_autoptr(GArray) runs = find_matches(&sweep, error);
    g_autofree char *next = NULL;
    bool done = runs && store_trimmed_until(call->store, &sweep.trimmed_ms, error) &&
                repeat_all(&sweep, runs, &next, error);
    if (trail->len)
        audit_note_all(call->store, trail);
    return done ? json_pack("{sO sO ss*}", "items", items, "left_out", left_out, "next", next)
                : NULL;
}
