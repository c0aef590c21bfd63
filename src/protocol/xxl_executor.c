#include "protocol/xxl_executor.h"

#include "protocol/xxl_fields.h"

static const char *const block_names[] = {
    [XXL_BLOCK_SERIAL] = "SERIAL_EXECUTION",
    [XXL_BLOCK_DISCARD_LATER] = "DISCARD_LATER",
    [XXL_BLOCK_COVER_EARLY] = "COVER_EARLY",
};

static const struct {
    const char *language, *glue_type;
} glues[] = {
    { "shell", "GLUE_SHELL" },   { "python", "GLUE_PYTHON" }, { "python2", "GLUE_PYTHON2" },
    { "node", "GLUE_NODEJS" },   { "php", "GLUE_PHP" },       { "powershell", "GLUE_POWERSHELL" },
    { "groovy", "GLUE_GROOVY" },
};

const char *xxl_glue_type(const char *language) {
    for (size_t i = 0; i < G_N_ELEMENTS(glues); i++)
        if (g_strcmp0(glues[i].language, language) == 0)
            return glues[i].glue_type;
    return NULL;
}

const char *xxl_glue_language(const char *glue_type) {
    for (size_t i = 0; i < G_N_ELEMENTS(glues); i++)
        if (g_strcmp0(glues[i].glue_type, glue_type) == 0)
            return glues[i].language;
    return NULL;
}

/* Exactly these keys, and no nulls: some executors refuse one more, one less, or a null. */
void xxl_run_write(GString *out, const XxlRun *run) {
    xxl_integer_write(out, "{\"jobId\":", run->job_id);
    xxl_string_write(out, ",\"executorHandler\":", run->handler);
    xxl_string_write(out, ",\"executorParams\":", run->params);
    xxl_string_write(out, ",\"executorBlockStrategy\":", block_names[run->block]);
    xxl_integer_write(out, ",\"executorTimeout\":", run->timeout_seconds);
    xxl_integer_write(out, ",\"logId\":", run->run_id);
    xxl_integer_write(out, ",\"logDateTime\":", run->sent_ms);
    xxl_string_write(out, ",\"glueType\":", run->glue_type ? run->glue_type : "BEAN");
    xxl_string_write(out, ",\"glueSource\":", run->source);
    xxl_integer_write(out, ",\"glueUpdatetime\":", run->source_version);
    xxl_integer_write(out, ",\"broadcastIndex\":", run->shard);
    xxl_integer_write(out, ",\"broadcastTotal\":", MAX(run->shard_count, 1));
    g_string_append_c(out, '}');
}

/* Java takes a strategy that it does not know as serial. */
static XxlBlock find_block(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(block_names); i++)
        if (g_str_equal(block_names[i], name))
            return (XxlBlock)i;
    return XXL_BLOCK_SERIAL;
}

bool xxl_run_read(const char *body, size_t size, XxlRun *out, GError **error) {
    json_auto_t *document = xxl_object_parse(body, size, error);
    XxlRun run = { 0 };
    const char *block = "";
    if (!document || !xxl_int32_read(document, "jobId", 1, &run.job_id, error) ||
        !xxl_integer_read(document, "logId", 1, INT64_MAX, &run.run_id, error) ||
        !xxl_string_read(document, "executorHandler", &run.handler, error) ||
        !xxl_string_read(document, "executorParams", &run.params, error) ||
        !xxl_string_read(document, "executorBlockStrategy", &block, error) ||
        !xxl_int32_read(document, "executorTimeout", INT32_MIN, &run.timeout_seconds, error) ||
        !xxl_integer_read(document, "logDateTime", 0, INT64_MAX, &run.sent_ms, error) ||
        !xxl_string_read(document, "glueType", &run.glue_type, error) ||
        !xxl_string_read(document, "glueSource", &run.source, error) ||
        !xxl_integer_read(document, "glueUpdatetime", 0, INT64_MAX, &run.source_version, error) ||
        !xxl_int32_read(document, "broadcastIndex", 0, &run.shard, error) ||
        !xxl_int32_read(document, "broadcastTotal", 0, &run.shard_count, error))
        return false;
    run.block = find_block(block);
    run.timeout_seconds = MAX(run.timeout_seconds, 0);
    run.shard_count = MAX(run.shard_count, 1);
    if (!*run.glue_type)
        run.glue_type = "BEAN";
    run.document = json_incref(document);
    *out = run;
    return true;
}

void xxl_run_clear(XxlRun *run) {
    json_decref(run->document);
    *run = (XxlRun){ 0 };
}

void xxl_job_id_write(GString *out, int32_t job_id) {
    xxl_integer_write(out, "{\"jobId\":", job_id);
    g_string_append_c(out, '}');
}

bool xxl_job_id_read(const char *body, size_t size, int32_t *out_job_id, GError **error) {
    json_auto_t *document = xxl_object_parse(body, size, error);
    return document && xxl_int32_read(document, "jobId", 1, out_job_id, error);
}

/* Executors word "busy" in many ways, so it is whatever is not a refusal of the question. */
XxlIdleness xxl_reply_idleness(const XxlReply *reply) {
    enum {
        JS_BUSY = 402
    };
    if (reply->code == XXL_CODE_SUCCESS)
        return XXL_IDLE;
    if (reply->code == JS_BUSY)
        return XXL_BUSY;
    bool is_refusal = reply->code != XXL_CODE_FAILURE || xxl_reply_is_unknown_call(reply) ||
                      strcasestr(reply->message, "token") || strcasestr(reply->message, "appname");
    return is_refusal ? XXL_IDLE_UNKNOWN : XXL_BUSY;
}

bool xxl_reply_runs_no_scripts(const XxlReply *reply) {
    static const char *const refusals[] = {
        "Task not registered*",                  /* Go */
        "handler *not found*",                   /* pyxxl */
        "*current glue type [*] not supported*", /* Java, with glueenabled=false */
        "glueType[*] is not valid*",
    };
    for (size_t i = 0; reply->code != XXL_CODE_SUCCESS && i < G_N_ELEMENTS(refusals); i++)
        if (g_pattern_match_simple(refusals[i], reply->message))
            return true;
    return false;
}

void xxl_log_request_write(GString *out, const XxlLogRequest *request) {
    xxl_integer_write(out, "{\"logId\":", request->run_id);
    xxl_integer_write(out, ",\"logDateTim\":", request->sent_ms);
    xxl_integer_write(out, ",\"logDateTime\":", request->sent_ms);
    xxl_integer_write(out, ",\"fromLineNum\":", request->from_line);
    g_string_append_c(out, '}');
}

bool xxl_log_request_read(const char *body, size_t size, XxlLogRequest *out, GError **error) {
    json_auto_t *document = xxl_object_parse(body, size, error);
    const char *time_key = json_object_get(document, "logDateTime") ? "logDateTime" : "logDateTim";
    XxlLogRequest request = { 0 };
    if (!document || !xxl_integer_read(document, "logId", 1, INT64_MAX, &request.run_id, error) ||
        !xxl_integer_read(document, time_key, 0, INT64_MAX, &request.sent_ms, error) ||
        !xxl_int32_read(document, "fromLineNum", 0, &request.from_line, error))
        return false;
    request.from_line = MAX(request.from_line, 1);
    *out = request;
    return true;
}

bool xxl_log_read(const XxlReply *reply, int32_t from_line, XxlLog *out, GError **error) {
    XxlLog log = { .text = "", .notice = "", .from_line = from_line, .next_line = from_line };
    if (reply->code != XXL_CODE_SUCCESS)
        return xxl_fail(error, "the executor has no log to give (code %d): %s", reply->code,
                        reply->message);
    if (!json_is_object(reply->payload)) {
        log.is_end = true;
        log.notice = "this executor does not serve logs";
        *out = log;
        return true;
    }
    const char *text = "";
    int32_t to_line = 0;
    if (!xxl_string_read(reply->payload, "logContent", &text, error) ||
        !xxl_int32_read(reply->payload, "toLineNum", INT32_MIN, &to_line, error))
        return false;
    log.is_end = json_is_true(json_object_get(reply->payload, "isEnd"));
    /* Text that covers no line asked for is a notice, such as Java's that the file is missing. */
    bool is_pythons_notice = g_str_equal(text, "No such logid logs.");
    if (*text && to_line >= from_line && to_line < INT32_MAX && !is_pythons_notice) {
        log.text = text;
        log.next_line = to_line + 1;
    } else {
        log.notice = text;
    }
    *out = log;
    return true;
}

static void write_log(GString *out, const char *lead, const XxlLog *log) {
    xxl_integer_write(g_string_append(out, lead), "{\"fromLineNum\":", log->from_line);
    xxl_integer_write(out, ",\"toLineNum\":", (int64_t)log->next_line - 1);
    xxl_string_write(out, ",\"logContent\":", log->text);
    g_string_append(out, log->is_end ? ",\"isEnd\":true}" : ",\"isEnd\":false}");
}

void xxl_log_reply_write(GString *out, const XxlLog *log) {
    write_log(out, "{\"code\":200,\"msg\":null,\"content\":", log);
    write_log(out, ",\"data\":", log);
    g_string_append_c(out, '}');
}
