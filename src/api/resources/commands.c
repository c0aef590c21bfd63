/* commands.c: what is asked of a job's owner: a trigger of several jobs, a kill and a retry. */

#include "api/call/audit.h"
#include "api/resources/operations.h"
#include "api/resources/shared.h"
#include "model/batch/batch.h"
#include "store/history/runs.h"

enum {
    BULK_MAX = 1000,
};

Command command_for(const Call *call, CommandKind kind, const Job *job) {
    return (Command){
        .kind = kind, .job_id = job->id, .partition = job->partition, .by = call->caller->by
    };
}

static bool trigger(const Call *call, const Job *job, const Command *command, int64_t *out_firing,
                    GError **error) {
    if (!owner_command(call->host->owner, command, out_firing, error))
        return false;
    g_autofree char *name = job_full_name(job);
    audit_command(call, "trigger", name, *out_firing);
    return true;
}

/* A name that is wrong or forbidden stops all; after that, each job has its own answer. */
json_t *jobs_trigger(Call *call, GError **error) {
    json_t *names = json_object_get(call->input, "jobs");
    if (json_array_size(names) > BULK_MAX) {
        error_set_at(error, "jobs", "at most %d may be triggered at once", BULK_MAX);
        return NULL;
    }
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        Job *job = call_find_job(call, name, ROLE_OPERATOR, error);
        if (!job)
            return NULL;
        g_ptr_array_add(jobs, job);
    }
    json_t *items = json_array();
    g_autoptr(GError) refusal = NULL;
    for (guint i = 0; i < jobs->len; i++) {
        int64_t firing = 0;
        /* After an outage has refused one trigger, the rest are refused without waiting. */
        if (!g_error_matches(refusal, BELFRY_ERROR, BELFRY_ERROR_UNAVAILABLE))
            g_clear_error(&refusal);
        Command command = command_for(call, COMMAND_TRIGGER, jobs->pdata[i]);
        bool done = !refusal && trigger(call, jobs->pdata[i], &command, &firing, &refusal);
        json_array_append_new(items, json_pack("{sO so* ss*}", "job", json_array_get(names, i),
                                               "firing", done ? json_integer(firing) : NULL,
                                               "error", done ? NULL : refusal->message));
    }
    return json_pack("{so}", "items", items);
}

static bool command_run(const Call *call, CommandKind kind, const Run *run, int64_t *out_run_id,
                        GError **error) {
    if (kind == COMMAND_RETRY && run_is_delayed(run))
        return error_set(error, BELFRY_ERROR_CONFLICT, "run %" G_GINT64_FORMAT " is not due yet",
                         run->id);
    Command command = {
        .kind = kind,
        .job_id = run->job_id,
        .partition = run_id_partition(run->id),
        .run_id = run->id,
        .by = call->caller->by,
        .step = call_text(call, "step"),
    };
    return owner_command(call->host->owner, &command, out_run_id, error);
}

/* Runs are killed newest first, so that the end of one does not start the next. */
json_t *job_kill(Call *call, GError **error) {
    g_autoptr(Job) job = call_job(call, error);
    if (!job)
        return NULL;
    RunQuery query = { .job_id = job->id,
                       .states = 1U << RUN_PENDING | 1U << RUN_RUNNING,
                       .limit = BULK_MAX };
    g_autoptr(GArray) runs = store_query_runs(call->store, &query, error);
    if (!runs)
        return NULL;
    g_autofree char *name = call_job_name(call);
    json_auto_t *killed = json_array();
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        g_autoptr(GError) refusal = NULL;
        int64_t ended = 0;
        if (command_run(call, COMMAND_KILL, run, &ended, &refusal)) {
            audit_command(call, "kill", name, run->id);
            json_array_append_new(killed, json_integer(run->id));
        } else if (refusal->code != BELFRY_ERROR_CONFLICT &&
                   refusal->code !=
                       BELFRY_ERROR_NOT_FOUND) { /* Either means that the run has ended. */
            g_propagate_error(error, g_steal_pointer(&refusal));
            return NULL;
        }
    }
    return json_pack("{sO sb}", "killed", killed, "more", runs->len == BULK_MAX);
}

static json_t *act_on_run(Call *call, CommandKind kind, const char *action, GError **error) {
    g_auto(Run) run = { 0 };
    g_autofree char *job = NULL;
    int64_t run_id = 0;
    if (!find_run(call, ROLE_OPERATOR, &run, &job, error) ||
        !command_run(call, kind, &run, &run_id, error))
        return NULL;
    audit_command(call, action, job, run.id);
    return view_run(call, run_id ? run_id : run.id, error);
}

json_t *run_kill(Call *call, GError **error) {
    return act_on_run(call, COMMAND_KILL, "kill", error);
}

json_t *run_retry(Call *call, GError **error) {
    return act_on_run(call, COMMAND_RETRY, "retry", error);
}
