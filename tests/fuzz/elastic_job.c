/* Whatever a job's `config` node holds, its import is a job file, and the job is valid. */
#include "fuzz.h"
#include "import/elastic/jobs.h"
#include "model/file/job_file.h"
#include "model/job/job.h"

static void check_import(const char *type, const char *text, size_t size) {
    GError *error = NULL;
    g_autoptr(ElasticJob) job = g_new(ElasticJob, 1);
    *job = (ElasticJob){ .name = g_strdup("sweep"), .type = g_strdup(type) };
    if (!elastic_job_configure(job, text, size, NULL))
        return;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(jobs, job);
    ElasticImport options = { .jobs = jobs, .app = "a", .zone = zone_utc(), .now_ms = FUZZ_NOW_MS };
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *file = import_elastic_job(&options, warnings, NULL);
    if (!file)
        return;
    job_file_check(file, &error);
    g_assert_no_error(error);

    const ReviseContext context = { .now_ms = FUZZ_NOW_MS, .zone = zone_utc(), .by = "fuzz" };
    bool changed;
    job_unref(job_revise(NULL, json_array_get(json_object_get(file, "jobs"), 0), &context, &changed,
                         &error));
    g_assert_no_error(error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    check_import("", text->str, size);
    check_import("com.example.Sweep", text->str, size);
    return 0;
}
