#include "import/elastic/translation.h"

#include "model/fields/field.h"
#include "schedule/duration.h"

enum {
    CONNECT_TIMEOUT_MS = 3000, /* Elastic-Job's defaults. */
    READ_TIMEOUT_MS = 5000,
};

/* As Commons Exec splits it: at spaces outside quotes, with no escapes. */
static json_t *split_command(const char *line, GError **error) {
    json_auto_t *words = json_array();
    g_autoptr(GString) word = g_string_new(NULL);
    char quote = '\0';
    bool has_word = false;
    for (const char *at = line; *at; at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = (char)(quote ? '\0' : *at);
            has_word = true;
        } else if (quote || *at != ' ') {
            g_string_append_c(word, *at);
            has_word = true;
        }
        if (has_word && !quote && (!at[1] || at[1] == ' ')) {
            json_array_append_new(words, json_string(word->str));
            g_string_truncate(word, 0);
            has_word = false;
        }
    }
    if (!quote && json_array_size(words) > 0)
        return json_incref(words);
    error_set(error, BELFRY_ERROR_INVALID, "its command line %s",
              quote ? "has a quote that is not closed" : "is empty");
    return NULL;
}

static bool translate_script(const Translation *translation, const char *line, GError **error) {
    g_autofree char *trimmed = g_strdup(line);
    json_t *words = split_command(g_strstrip(trimmed), error);
    if (!words)
        return false;
    json_object_set_new(translation->job, "command", words);
    json_object_set_new(translation->job, "context_argument", json_true());
    for (size_t i = 1; i < json_array_size(words); i++)
        if (strpbrk(json_string_value(json_array_get(words, i)), " \"'"))
            draft_warn(translation->draft,
                       "%s: argument %zu arrives as it is, without the quotes that Elastic-Job "
                       "put around it",
                       translation->place, i);
    const char *program = json_string_value(json_array_get(words, 0));
    if (strchr(program, '/') && !g_path_is_absolute(program))
        draft_warn(translation->draft,
                   "%s: its program's path is relative, so give the job a `dir`",
                   translation->place);
    return true;
}

/* 0 means no limit. */
static int64_t timeout_of(const ElasticJob *from, const char *key, int64_t fallback_ms) {
    int64_t timeout_ms = fallback_ms;
    g_ascii_string_to_signed(elastic_job_property(from, key), 10, 0, INT32_MAX, &timeout_ms, NULL);
    return timeout_ms;
}

static bool translate_http(const Translation *translation, GError **error) {
    static const char *const with_body[] = { "POST", "PUT", "DELETE", NULL };
    const ElasticJob *from = translation->from;
    const char *url = elastic_job_property(from, "http.uri");
    g_autofree char *method = g_ascii_strup(elastic_job_property(from, "http.method"), -1);
    if (!*url || !*method)
        return error_set(error, BELFRY_ERROR_INVALID, "it lacks http.uri or http.method");
    json_t *http = json_pack("{s:s, s:s}", "url", url, "method", method);
    const char *body =
        g_strv_contains(with_body, method) ? elastic_job_property(from, "http.data") : "";
    const char *type = elastic_job_property(from, "http.content.type");
    if (*body && !*type && !g_str_equal(method, "PUT"))
        type = "application/x-www-form-urlencoded"; /* Java's default, except for a PUT. */
    if (*type)
        json_object_set_new(http, "headers", json_pack("{s:s}", "Content-Type", type));
    else if (*body)
        draft_warn(translation->draft, "%s: its body had no Content-Type, and now gets one",
                   translation->place);
    draft_set_text(http, "body", body);
    json_object_set_new(translation->job, "http", http);

    int64_t connect_ms = timeout_of(from, "http.connect.timeout.milliseconds", CONNECT_TIMEOUT_MS);
    int64_t read_ms = timeout_of(from, "http.read.timeout.milliseconds", READ_TIMEOUT_MS);
    char text[DURATION_TEXT_SIZE];
    if (read_ms)
        draft_set_text(translation->job, "timeout", duration_format(connect_ms + read_ms, text));
    draft_warn(translation->draft,
               "%s: the node makes its call, and a status that is not 2xx now fails the run",
               translation->place);
    return true;
}

static bool is_for_error_handler(const char *key) {
    return g_str_has_prefix(key, "email.") || g_str_has_prefix(key, "wechat.") ||
           g_str_has_prefix(key, "dingtalk.");
}

static void translate_handler(const Translation *translation, const char *type) {
    json_t *job = translation->job;
    json_object_set(job, "handler", json_object_get(job, "name"));
    json_auto_t *properties = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(translation->from->settings, "props"), key, value)
        if (json_string_length(value) > 0 && !is_for_error_handler(key))
            json_object_set(properties, key, value);
    if (elastic_job_has(translation->from, "streamingProcess"))
        draft_set_text(properties, "streaming.process", "true");
    if (json_object_size(properties) > 0)
        json_object_set(job, "properties", properties);
    if (!*type)
        return;
    g_autofree char *line = g_strconcat("In Elastic-Job: ", type, NULL);
    draft_add_to_description(job, line);
    bool is_class = strchr(type, '.') || *elastic_job_setting(translation->from, "jobClass");
    if (!is_class)
        draft_warn(translation->draft, "%s: its type %s needs a handler, which gets `properties`",
                   translation->place, type);
}

bool translate_work(const Translation *translation, GError **error) {
    const ElasticJob *from = translation->from;
    const char *old_type = elastic_job_setting(from, "jobType");
    if (g_ascii_strcasecmp(old_type, "SCRIPT") == 0)
        return translate_script(translation, elastic_job_setting(from, "scriptCommandLine"), error);
    const char *type = *old_type ? elastic_job_setting(from, "jobClass") : from->type;
    /* The job's node has no type if something other than an instance has written its settings. */
    const char *line = elastic_job_property(from, "script.command.line");
    if (g_ascii_strcasecmp(type, "SCRIPT") == 0 || (!*type && *line))
        return translate_script(translation, line, error);
    if (g_ascii_strcasecmp(type, "HTTP") == 0 ||
        (!*type && *elastic_job_property(from, "http.uri")))
        return translate_http(translation, error);
    translate_handler(translation, type);
    return true;
}

void mask_properties(const Translation *translation) {
    json_t *properties = json_object_get(translation->job, "properties");
    const char *key;
    json_t *value;
    json_object_foreach(properties, key, value)
        if (key_sounds_secret(key))
            draft_set_text(properties, key, SECRET_MASK);
}
