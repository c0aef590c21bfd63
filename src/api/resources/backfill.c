/* backfill.c: running a job for past instants, and the instants that wait for that. */
#include "model/batch/backfill.h"

#include "api/call/audit.h"
#include "api/resources/operations.h"
#include "api/resources/shared.h"
#include "api/view/view.h"
#include "schedule/instant.h"
#include "store/format.h"
#include "store/history/runs.h"
#include "store/upkeep/upkeep.h"

typedef struct {
    const Job *job;
    const Calendar *calendar; /* May be NULL. */
    int64_t from_ms, to_ms;   /* Both included. */
} Period;

static bool read_period(const Call *call, Period *period, GError **error) {
    const Zone *zone = period->job->spec->zone;
    return call_time(call, "from", zone, &period->from_ms, error) &&
           call_time(call, "to", zone, &period->to_ms, error) &&
           (period->from_ms <= period->to_ms || error_set_at(error, "to", "is before `from`"));
}

static GArray *instants_in(const Period *period, int64_t now_ms, GError **error) {
    const Job *job = period->job;
    g_autoptr(GArray) instants = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int64_t due_ms = period->from_ms - 1;
    while (schedule_next_open(job->schedule, period->calendar, due_ms, &due_ms) &&
           due_ms <= period->to_ms) {
        char text[INSTANT_TEXT_SIZE];
        if (due_ms > now_ms) {
            error_set_at(error, "to", "%s is not due yet, and would run again when it is",
                         instant_format_in(due_ms, job->spec->zone, text));
            return NULL;
        }
        if (instants->len == BACKFILL_INSTANTS_MAX) {
            error_set_at(error, "to", "a backfill takes at most %d instants: stop before %s",
                         BACKFILL_INSTANTS_MAX, instant_format_in(due_ms, job->spec->zone, text));
            return NULL;
        }
        g_array_append_val(instants, due_ms);
    }
    return g_steal_pointer(&instants);
}

/* Removes the unwanted instants, and gives how many there were. */
static int leave_out(GArray *instants, const GArray *unwanted) {
    g_autoptr(GHashTable) set = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < unwanted->len; i++)
        g_hash_table_add(set, &g_array_index(unwanted, int64_t, i));
    guint total = instants->len, kept = 0;
    for (guint i = 0; i < total; i++)
        if (!g_hash_table_contains(set, &g_array_index(instants, int64_t, i)))
            g_array_index(instants, int64_t, kept++) = g_array_index(instants, int64_t, i);
    g_array_set_size(instants, kept);
    return (int)(total - kept);
}

/* The instants that have an open run, or that the schedule has yet to reach as it catches up. */
static GArray *open_instants(const Call *call, const Period *period, const JobState *state,
                             const GArray *instants, GError **error) {
    const Job *job = period->job;
    RunQuery query = { .job_id = job->id,
                       .states = 1U << RUN_PENDING | 1U << RUN_RUNNING,
                       .since_ms = period->from_ms,
                       .until_ms = period->to_ms + 1 };
    g_autoptr(GArray) runs = store_query_runs(call->store, &query, error);
    if (!runs)
        return NULL;
    GArray *open = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < runs->len; i++)
        g_array_append_val(open, g_array_index(runs, Run, i).due_ms);
    for (guint i = 0; i < instants->len; i++) {
        int64_t due_ms = g_array_index(instants, int64_t, i);
        if (due_ms > MAX(state->cursor_ms, job->scheduled_ms) && !job_is_paused_at(job, due_ms))
            g_array_append_val(open, due_ms);
    }
    return open;
}

typedef struct {
    int waiting, open, succeeded;
} LeftOut;

/* An instant waits, is open and then has succeeded. They are read in that order, so one that moves
 * on between two reads is not missed. */
static bool leave_out_taken(const Call *call, const Period *period, GArray *instants, LeftOut *out,
                            GError **error) {
    JobState state = { 0 };
    if (!store_job_state(call->store, period->job->id, &state, error))
        return false;
    g_autoptr(GArray) waiting = waiting_instants(&state);
    g_autoptr(GArray) open = open_instants(call, period, &state, instants, error);
    job_state_clear(&state);
    g_autoptr(GArray) succeeded =
        open ? store_succeeded_instants(call->store, period->job->id, period->from_ms,
                                        period->to_ms, error)
             : NULL;
    if (!succeeded)
        return false;
    out->succeeded = leave_out(instants, succeeded);
    out->open = leave_out(instants, open);
    out->waiting = leave_out(instants, waiting);
    return true;
}

static bool warn_of_retention(const Call *call, const Job *job, const GArray *instants,
                              json_t *warnings, GError **error) {
    int64_t trimmed_ms = 0;
    if (!store_trimmed_until(call->store, &trimmed_ms, error))
        return false;
    guint unknown = 0;
    while (unknown < instants->len && g_array_index(instants, int64_t, unknown) <= trimmed_ms)
        unknown++;
    char text[INSTANT_TEXT_SIZE];
    if (unknown && job->created_ms <= trimmed_ms)
        warn(warnings,
             "retention has trimmed the history up to %s, so it cannot be known whether the first "
             "%u of these instants have succeeded before; they are not left out",
             instant_format_in(trimmed_ms, job->spec->zone, text), unknown);
    return true;
}

static void warn_of_last_day(const Call *call, const Period *period, json_t *warnings) {
    const char *to = call_text(call, "to");
    int64_t missed_ms = instant_later_that_day(period->job, period->calendar, to);
    char text[INSTANT_TEXT_SIZE];
    if (missed_ms)
        warn(warnings,
             "`to` is the start of %s, so %s is left out; for the whole day, give '%s 23:59:59'",
             to, instant_format_in(missed_ms, period->job->spec->zone, text), to);
}

static json_t *view_instants(const GArray *instants) {
    json_t *times = json_array();
    for (guint i = 0; i < instants->len; i++)
        json_array_append_new(times, json_time(g_array_index(instants, int64_t, i)));
    return times;
}

/* The owner looks again at what waits and is open, since another request may have come between. */
static bool queue(const Call *call, const Job *job, const GArray *instants, json_t *warnings,
                  GError **error) {
    Command command = command_for(call, COMMAND_BACKFILL, job);
    command.instants = (const int64_t *)instants->data;
    command.instant_count = instants->len;
    command.force = call_flag(call, "force");
    int64_t taken = 0;
    if (!owner_command(call->host->owner, &command, &taken, error))
        return false;
    if (taken)
        warn(warnings,
             "%" G_GINT64_FORMAT " of these instants have just been queued or run, and do not run "
             "again",
             taken);
    g_autofree char *name = job_full_name(job);
    audit_command(call, "backfill", name, 0);
    return true;
}

static bool check_has_instants(const Job *job, const NamedCalendar *calendar, GError **error) {
    if (job->unreadable || (calendar && calendar->unreadable))
        return error_set(error, BELFRY_ERROR_CONFLICT, "the job%s cannot be read: %s",
                         job->unreadable ? "" : "'s calendar",
                         job->unreadable ? job->unreadable : calendar->unreadable);
    if (job->when == WHEN_ON_DEMAND || job->when == WHEN_FIXED_DELAY)
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "only a job with cron, every or at has instants to backfill; trigger this "
                         "one with a due time");
    return true;
}

json_t *job_backfill(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    if (!job)
        return NULL;
    g_autoptr(NamedCalendar) named =
        job->spec->calendar ? store_find_calendar(call->store, job->spec->calendar, error) : NULL;
    Period period = { .job = job, .calendar = named ? named->calendar : NULL };
    if ((job->spec->calendar && !named) || !check_has_instants(job, named, error) ||
        !read_period(call, &period, error))
        return NULL;
    g_autoptr(GArray) instants = instants_in(&period, call->now_ms, error);
    if (!instants)
        return NULL;
    json_auto_t *warnings = json_array();
    warn_of_last_day(call, &period, warnings);
    LeftOut left_out = { 0 };
    if (!call_flag(call, "force") && (!leave_out_taken(call, &period, instants, &left_out, error) ||
                                      !warn_of_retention(call, job, instants, warnings, error)))
        return NULL;
    if (instants->len && !call_flag(call, "dry_run") &&
        !queue(call, job, instants, warnings, error))
        return NULL;
    return json_pack("{so si si si sO}", "instants", view_instants(instants), "succeeded",
                     left_out.succeeded, "open", left_out.open, "waiting", left_out.waiting,
                     "warnings", warnings);
}

json_t *job_get_backfill(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    JobState state = { 0 };
    if (!job || !store_job_state(call->store, job->id, &state, error))
        return NULL;
    g_autoptr(GArray) waiting = waiting_instants(&state);
    job_state_clear(&state);
    return json_pack("{so}", "instants", view_instants(waiting));
}

json_t *job_cancel_backfill(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    Period period = { .job = job, .from_ms = 1, .to_ms = INT64_MAX };
    /* An owner of the first release would answer that it had done it. */
    if (!job || !read_period(call, &period, error) ||
        !store_check_nodes(call->store, 2, "cancelling a backfill", error))
        return NULL;
    Command command = command_for(call, COMMAND_CANCEL_BACKFILL, job);
    command.from_ms = period.from_ms;
    command.until_ms = period.to_ms;
    int64_t cancelled = 0;
    if (!owner_command(call->host->owner, &command, &cancelled, error))
        return NULL;
    g_autofree char *name = job_full_name(job);
    audit_command(call, "cancel-backfill", name, 0);
    json_t *warnings = json_array();
    warn_of_last_day(call, &period, warnings);
    return json_pack("{sI so}", "cancelled", (json_int_t)cancelled, "warnings", warnings);
}
