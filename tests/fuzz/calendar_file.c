/* What the import of a calendar gives is a job file. */
#include "fuzz.h"
#include "import/import.h"
#include "model/file/job_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    CalendarImport options = {
        .files = &(HolidayFile){ "fuzz", text }, .file_count = 1, .name = "a", .now_ms = FUZZ_NOW_MS
    };
    GError *error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *file = import_calendar(&options, warnings, &error);
    if (!fuzz_verdict(file, &error))
        return 0;
    job_file_check(file, &error);
    g_assert_no_error(error);
    return 0;
}
