#include "written.h"

#include "model/text/yaml.h"

json_t *yaml(const char *text) {
    g_autoptr(GError) error = NULL;
    json_t *json = yaml_read(text, strlen(text), &error);
    assert_no_error(error);
    return json;
}

ReviseContext context_at(int64_t now_ms) {
    static const char *const routes[] = { "round-robin", "first", "broadcast", NULL };
    static const char *const strategies[] = { "average", "sticky", NULL };
    return (ReviseContext){ .now_ms = now_ms,
                            .zone = zone_utc(),
                            .by = "ann",
                            .routes = routes,
                            .strategies = strategies };
}

Job *try_job(const Job *stored, const char *fields, const ReviseContext *context, bool *changed,
             GError **error) {
    g_autofree char *text = g_strdup_printf("{app: a, name: j, %s}", fields);
    json_auto_t *json = yaml(text);
    return job_revise(stored, json, context, changed, error);
}

Job *revised(const Job *stored, const char *fields, int64_t now_ms) {
    g_autoptr(GError) error = NULL;
    ReviseContext context = context_at(now_ms);
    bool changed;
    Job *job = try_job(stored, fields, &context, &changed, &error);
    assert_no_error(error);
    return job;
}

void assert_json(json_t *actual, const char *expected_yaml) {
    json_auto_t *expected = yaml(expected_yaml);
    g_autofree char *got = json_dumps(actual, JSON_SORT_KEYS | JSON_ENCODE_ANY);
    g_autofree char *wanted = json_dumps(expected, JSON_SORT_KEYS | JSON_ENCODE_ANY);
    json_decref(actual);
    assert_string_equal(got, wanted);
}
