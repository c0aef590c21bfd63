/* What a crontab's import gives is a job file, and its jobs are valid. */
#include "fuzz.h"
#include "import/import.h"
#include "model/file/job_file.h"
#include "model/job/job.h"

static void check_import(const CrontabImport *options) {
    GError *error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *file = import_crontab(options, warnings, &error);
    if (!fuzz_verdict(file, &error))
        return;
    job_file_check(file, &error);
    g_assert_no_error(error);

    const ReviseContext context = { .now_ms = FUZZ_NOW_MS, .zone = zone_utc(), .by = "fuzz" };
    const json_t *jobs = json_object_get(file, "jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        bool changed;
        job_unref(job_revise(NULL, json_array_get(jobs, i), &context, &changed, &error));
        g_assert_no_error(error);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    CrontabImport options = {
        .text = (const char *)data, .size = size, .app = "cron", .zone = zone_utc()
    };
    check_import(&options);
    options.system = true;
    check_import(&options);
    return 0;
}
