/* Whatever a placeholder gives stays text, in a header and in JSON. */
#include "fuzz.h"
#include "model/job/placeholder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    if (!g_utf8_validate(text, -1, NULL)) /* It only ever comes from a JSON string. */
        return 0;
    GError *error = NULL;
    fuzz_verdict(placeholders_check(text, &error), &error);

    const Job job = { .spec = &(JobSpec){ .zone = zone_find("Europe/Berlin", NULL) } };
    const Run run = { .due_ms = FUZZ_NOW_MS, .detail = "{\"needs\":{\"a\":\"\\\"\\r\\n\\\\\"}}" };
    g_autofree char *header = placeholders_expand(text, &job, &run, ESCAPE_HEADER);
    g_assert_true(g_utf8_validate(header, -1, NULL));
    g_assert_true(strpbrk(text, "\r\n") || !strpbrk(header, "\r\n"));

    g_autofree char *quoted = g_strdup_printf("\"%s\"", text);
    json_auto_t *before = json_loads(quoted, JSON_DECODE_ANY, NULL);
    g_autofree char *body = placeholders_expand(quoted, &job, &run, ESCAPE_JSON);
    json_auto_t *after = json_loads(body, JSON_DECODE_ANY, NULL);
    g_assert_true(after || !before);
    return 0;
}
