/* A job file survives being written as YAML, and what is accepted from it can be loaded from the
 * store. */
#include "model/file/job_file.h"
#include "fuzz.h"
#include "model/app/app.h"
#include "model/app/channel.h"
#include "model/job/job.h"
#include "model/job/named_calendar.h"
#include "model/text/yaml.h"

#define DEFINE_CHECK(Type, kind)                                                                   \
    static void check_##kind(const json_t *written, const ReviseContext *context) {                \
        GError *error = NULL;                                                                      \
        bool changed;                                                                              \
        g_autoptr(Type) made = kind##_revise(NULL, written, context, &changed, &error);            \
        if (!fuzz_verdict(made, &error))                                                           \
            return;                                                                                \
        json_auto_t *stored = kind##_to_json(made, VIEW_STORED);                                   \
        g_autoptr(Type) loaded = kind##_from_json(stored, &error);                                 \
        g_assert_no_error(error);                                                                  \
        json_auto_t *again = kind##_to_json(loaded, VIEW_STORED);                                  \
        g_assert_true(json_equal(stored, again));                                                  \
    }
DEFINE_CHECK(App, app)
DEFINE_CHECK(Job, job)
DEFINE_CHECK(Channel, channel)
DEFINE_CHECK(NamedCalendar, named_calendar)

static const struct {
    const char *key;
    void (*check)(const json_t *written, const ReviseContext *context);
} lists[] = {
    { "apps", check_app },
    { "jobs", check_job },
    { "workflows", check_job },
    { "channels", check_channel },
    { "calendars", check_named_calendar },
};

static void check_entries(const json_t *file) {
    const ReviseContext context = { .now_ms = FUZZ_NOW_MS, .zone = zone_utc(), .by = "fuzz" };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const json_t *list = json_object_get(file, lists[i].key);
        for (size_t j = 0; j < json_array_size(list); j++)
            lists[i].check(json_array_get(list, j), &context);
    }
}

static void check_writing(const json_t *file) {
    g_autofree char *written = yaml_write(file);
    GError *error = NULL;
    json_auto_t *again = yaml_read(written, strlen(written), &error);
    g_assert_no_error(error);
    g_assert_true(json_equal(file, again));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    GError *error = NULL;
    json_auto_t *read = yaml_read((const char *)data, size, &error);
    if (!fuzz_verdict(read, &error) || !json_is_object(read))
        return 0;
    check_writing(read);
    yaml_line_of((const char *)data, size, "jobs[0].cron");

    char *variables[] = { "tier", "test", NULL }, *environment[] = { "KEY=secret", NULL };
    json_auto_t *file = job_file_expand(read, variables, environment, &error);
    if (fuzz_verdict(file, &error) && fuzz_verdict(job_file_check(file, &error), &error))
        check_entries(file);
    return 0;
}
