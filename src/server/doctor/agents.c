/* Whether an app's agents can make the sandboxes that its jobs ask for. */
#include "model/executor/executor.h"
#include "server/doctor/doctor.h"
#include "store/definitions/jobs.h"

enum {
    PAGE_SIZE = 1000,
};

/* The name of one job of each kind, or NULL. */
typedef struct {
    char *sandboxed, *with_image;
} Needs;

static bool find_needs(Doctor *doctor, const App *app, Needs *needs, GError **error) {
    g_autoptr(GArray) app_ids = g_array_new(false, false, sizeof(int32_t));
    g_array_append_val(app_ids, app->id);
    JobQuery query = { .app_ids = app_ids, .order = JOBS_BY_ID, .limit = PAGE_SIZE };
    for (unsigned count = PAGE_SIZE; count == PAGE_SIZE && !needs->with_image;) {
        g_autoptr(GArray) page = store_query_jobs(doctor->store, &query, error);
        if (!page)
            return false;
        count = page->len;
        for (unsigned i = 0; i < count; i++) {
            const Job *job = g_array_index(page, JobEntry, i).job;
            if (!needs->sandboxed && (job->spec->sandbox || job->spec->image))
                needs->sandboxed = g_strdup(job->name);
            if (!needs->with_image && job->spec->image)
                needs->with_image = g_strdup(job->name);
            query.after_id = job->id;
        }
    }
    return true;
}

static void judge(Doctor *doctor, const App *app, const Executor *agent, const Needs *needs) {
    if (!agent->makes_sandboxes && needs->sandboxed)
        doctor_warn(doctor,
                    "Install bubblewrap there, and permit user namespaces. The agent logs the "
                    "cause at its start.",
                    "app %s: %s cannot make a sandbox, which job %s needs", app->name, agent->name,
                    needs->sandboxed);
    else if (!agent->runs_images && needs->with_image)
        doctor_warn(doctor, "Install skopeo and umoci there, and restart the agent.",
                    "app %s: %s cannot run images, which job %s needs", app->name, agent->name,
                    needs->with_image);
    else if (!agent->makes_sandboxes)
        doctor_approve(doctor, "app %s: %s cannot make a sandbox, and no job needs one", app->name,
                       agent->name);
}

static gboolean lacks_something(const void *agent, const void *unused G_GNUC_UNUSED) {
    return !((const Executor *)agent)->runs_images;
}

void doctor_check_agents(Doctor *doctor, const App *app, const GPtrArray *agents) {
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)agents, NULL, lacks_something, NULL))
        return;
    Needs needs = { 0 };
    g_autoptr(GError) error = NULL;
    if (!find_needs(doctor, app, &needs, &error))
        doctor_object_to_store(doctor, error);
    for (unsigned i = 0; !error && i < agents->len; i++)
        judge(doctor, app, agents->pdata[i], &needs);
    g_free(needs.sandboxed);
    g_free(needs.with_image);
}
