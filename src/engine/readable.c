#include "engine/readable.h"

#include "engine/notices.h"

static char *find_cause(const Engine *engine, const LiveJob *live) {
    const Job *job = live->job;
    const App *app = live->app->app;
    if (job->unreadable)
        return g_strdup_printf("the job's definition cannot be read: %s", job->unreadable);
    if (!app || app->unreadable)
        return g_strdup_printf("app '%s' cannot be read: %s", job->app,
                               app ? app->unreadable : "it is not in the store");
    if (job->calendar && !calendar_of(engine, job))
        return g_strdup_printf("calendar '%s' cannot be read", job->calendar);
    return NULL;
}

void readable_review(Engine *engine, LiveJob *job) {
    g_autofree char *cause = find_cause(engine, job);
    text_replace(&job->unreadable, text_new(cause));
    notices_set_unreadable(engine, job, cause != NULL);
}
