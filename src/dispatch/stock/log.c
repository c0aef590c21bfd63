#include "dispatch/stock/log.h"

#include "model/app/mask.h"
#include "model/error.h"
#include "net/client/client.h"
#include "protocol/xxl_executor.h"
#include "roster/apps.h"

enum {
    TIMEOUT_MS = 4000,
    REPLY_LIMIT = 32 * 1024 * 1024
};

/* What xxl-job-executor-go serves as every run's log, until it is given a handler. */
#define GO_PLACEHOLDER "这是日志默认返回，说明没有设置LogHandler"
#define GO_EXPLANATION                                                                             \
    "this Go executor serves no logs, since it has no LogHandler: call `LogHandler` on it with a " \
    "function that returns a run's lines"

static bool ask(HttpSession *session, const App *app, const char *token, const Run *run,
                int32_t from_line, XxlReply *out, GError **error) {
    g_autofree char *url = xxl_url_new(run->executor, "log");
    g_auto(GStrv) headers = xxl_headers_new(app->name, token);
    g_autoptr(GString) body = g_string_new(NULL);
    xxl_log_request_write(
        body,
        &(XxlLogRequest){ .run_id = run->id, .sent_ms = run->started_ms, .from_line = from_line });
    const HttpReply *reply = http_session_send(session, &(HttpRequest){
                                                            .url = url,
                                                            .headers = (const char *const *)headers,
                                                            .body = body->str,
                                                            .timeout_ms = TIMEOUT_MS,
                                                            .reply_limit = REPLY_LIMIT,
                                                        });
    if (reply->outcome != HTTP_ANSWERED)
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "%s", reply->error);
    if (reply->truncated)
        return error_set(error, BELFRY_ERROR_LIMIT, "it sent more than %d MiB at once",
                         REPLY_LIMIT >> 20);
    return xxl_reply_read(reply->status, reply->body, reply->body_size, out, error);
}

bool stock_log_read(const StockLogOptions *options, const App *app, const Run *run,
                    int32_t from_line, StockLog *out, GError **error) {
    g_autoptr(HttpSession) session =
        http_session_new(&(HttpClientOptions){ .ca_file = options->ca_file });
    const char *token = app_outbound_token(app, options->shared_token, false, options->now_ms);
    const char *old_token = app_outbound_token(app, options->shared_token, true, options->now_ms);
    g_auto(XxlReply) reply = { 0 };
    g_autoptr(GError) cause = NULL;
    bool answered = ask(session, app, token, run, from_line, &reply, &cause);
    if (answered && reply.code != XXL_CODE_SUCCESS && old_token != token) {
        xxl_reply_clear(&reply);
        answered = ask(session, app, old_token, run, from_line, &reply, &cause);
    }
    XxlLog log;
    if (!answered || !xxl_log_read(&reply, from_line, &log, &cause))
        return error_set(error, BELFRY_ERROR_UNAVAILABLE,
                         "the log is kept by %s, and cannot be read: %s", run->executor,
                         cause->message);
    if (g_str_has_prefix(*log.text ? log.text : log.notice, GO_PLACEHOLDER))
        log = (XxlLog){ .text = "", .notice = GO_EXPLANATION, .next_line = from_line };
    *out = (StockLog){ .text = mask_text(app->secrets.forms, log.text),
                       .notice = mask_text(app->secrets.forms, log.notice),
                       .next_line = log.next_line };
    return true;
}

void stock_log_clear(StockLog *log) {
    g_clear_pointer(&log->text, g_free);
    g_clear_pointer(&log->notice, g_free);
}
