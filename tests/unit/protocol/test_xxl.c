#include "check.h"
#include "protocol/xxl_centre.h"
#include "protocol/xxl_executor.h"

#define SIZED(text) (text), strlen(text)

static XxlReply read_reply(int status, const char *body) {
    XxlReply reply = { 0 };
    g_autoptr(GError) error = NULL;
    xxl_reply_read(status, SIZED(body), &reply, &error);
    assert_no_error(error);
    return reply;
}

static void a_run_has_exactly_twelve_keys_and_no_null(void **state) {
    g_autoptr(GString) out = g_string_new(NULL);
    xxl_run_write(out, &(XxlRun){ .job_id = 7,
                                  .run_id = 901,
                                  .handler = "sync",
                                  .sent_ms = 1767225600000,
                                  .source_version = 5 });
    assert_string_equal(
        out->str,
        "{\"jobId\":7,\"executorHandler\":\"sync\",\"executorParams\":\"\","
        "\"executorBlockStrategy\":\"SERIAL_EXECUTION\",\"executorTimeout\":0,\"logId\":901,"
        "\"logDateTime\":1767225600000,\"glueType\":\"BEAN\",\"glueSource\":\"\","
        "\"glueUpdatetime\":5,\"broadcastIndex\":0,\"broadcastTotal\":1}");
}

static void a_run_is_read_as_it_was_written(void **state) {
    g_autoptr(GString) out = g_string_new(NULL);
    xxl_run_write(out, &(XxlRun){ .job_id = INT32_MAX,
                                  .run_id = INT64_C(1) << 52,
                                  .block = XXL_BLOCK_COVER_EARLY,
                                  .timeout_seconds = 9,
                                  .params = "a\"\n中",
                                  .glue_type = xxl_glue_type("node"),
                                  .source = "x",
                                  .shard = 2,
                                  .shard_count = 3 });
    g_auto(XxlRun) run = { 0 };
    assert_true(xxl_run_read(out->str, out->len, &run, NULL));
    assert_string_equal(run.params, "a\"\n中");
    assert_string_equal(xxl_glue_language(run.glue_type), "node");
    g_autoptr(GString) again = g_string_new(NULL);
    xxl_run_write(again, &run);
    assert_string_equal(again->str, out->str);
}

static void a_run_may_have_nulls_but_needs_its_ids(void **state) {
    g_auto(XxlRun) run = { 0 };
    g_autoptr(GError) error = NULL;
    assert_false(xxl_run_read(SIZED("{\"jobId\":2147483648,\"logId\":1}"), &run, &error));
    assert_contains(error->message, "jobId: must be a whole number from 1 to 2147483647");
    assert_true(
        xxl_run_read(SIZED("{\"jobId\":1,\"logId\":2,\"executorParams\":null}"), &run, NULL));
    assert_string_equal(run.params, "");
    assert_string_equal(run.glue_type, "BEAN");
    assert_int_equal(run.shard_count, 1);
}

static void every_dialect_of_result_is_read(void **state) {
    static const struct {
        const char *body;
        int code;
        const char *message;
    } cases[] = {
        { "[{\"logId\":9,\"logDateTim\":1,\"handleCode\":200,\"handleMsg\":\"done\"}]", 200,
          "done" },
        { "[{\"logId\":9,\"executeResult\":{\"code\":500,\"msg\":\"old\"}}]", 500, "old" },
        { "[{\"logId\":9,\"handleCode\":0,\"executeResult\":{\"code\":200}}]", 200, "" },
        { "[{\"logId\":9,\"handleCode\":502,\"executeResult\":{\"code\":200}}]", 502, "" },
        { "{\"callbackList\":[{\"logId\":9,\"handleCode\":407,\"handleMsg\":null}]}", 407, "" },
        { "[{\"logId\":9,\"handleCode\":200,\"handleMsg\":{\"n\":[0.1,true]}}]", 200,
          "{\"n\":[0.1,true]}" },
        { "[{\"logId\":9,\"handleCode\":200,\"handleMsg\":NaN}]", 200, "NaN" },
        { "[{\"logId\":9,\"handleCode\":200,\"handleMsg\":\"\\u0000\\ud800\"}]", 200,
          "\uFFFD\uFFFD" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(XxlCallback) callback = { 0 };
        assert_true(xxl_callback_read(SIZED(cases[i].body), &callback, NULL));
        assert_int_equal(callback.count, 1);
        assert_int_equal(callback.results[0].run_id, 9);
        assert_int_equal(callback.results[0].code, cases[i].code);
        assert_string_equal(callback.results[0].message, cases[i].message);
    }
}

static void one_bad_result_does_not_spoil_its_batch(void **state) {
    g_auto(XxlCallback) callback = { 0 };
    const char *body =
        "[{\"logId\":1,\"handleCode\":200},{\"logId\":\"x\"},{\"logId\":3,\"handleCode\":500}]";
    assert_true(xxl_callback_read(SIZED(body), &callback, NULL));
    assert_int_equal(callback.count, 2);
    assert_int_equal(callback.results[1].run_id, 3);
    assert_contains(callback.complaint, "result 2: logId");
}

static void a_malformed_callback_names_the_field(void **state) {
    static const char *const cases[][2] = {
        { "{}", "callbackList" },
        { "[", "line 1" },
        { "[7]", "result 1: must be a JSON object" },
        { "[{\"handleCode\":200}]", "logId: is missing" },
        { "[{\"logId\":1}]", "handleCode: is missing" },
        { "[{\"logId\":1,\"executeResult\":{\"code\":1.5}}]", "executeResult.code: must be" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(XxlCallback) callback = { 0 };
        g_autoptr(GError) error = NULL;
        assert_false(xxl_callback_read(SIZED(cases[i][0]), &callback, &error));
        assert_contains(error->message, cases[i][1]);
    }
    g_auto(XxlCallback) empty = { 0 };
    assert_true(xxl_callback_read(SIZED("[]"), &empty, NULL));
}

static void a_long_message_is_cut_between_characters(void **state) {
    g_autoptr(GString) message = g_string_new(NULL);
    while (message->len <= XXL_MESSAGE_LIMIT)
        g_string_append(message, "中");
    XxlResult results[] = { { .run_id = 1, .code = 200, .message = message->str },
                            { .run_id = 2, .code = 500 } };
    for (int wrapped = 0; wrapped < 2; wrapped++) {
        g_autoptr(GString) out = g_string_new(NULL);
        xxl_callback_write(out, results, 2, wrapped);
        assert_int_equal(out->str[0], wrapped ? '{' : '[');
        g_auto(XxlCallback) callback = { 0 };
        assert_true(xxl_callback_read(out->str, out->len, &callback, NULL));
        assert_int_equal(callback.count, 2);
        assert_int_equal(strlen(callback.results[0].message), XXL_MESSAGE_LIMIT / 3 * 3);
    }
}

static void a_registration_keeps_its_exact_address(void **state) {
    static const struct {
        const char *address, *error;
    } cases[] = {
        { "http://10.0.0.1:9999/", NULL },
        { "https://my_host:9/php-xxl-job/", NULL },
        { "http://[::1]:9999", NULL },
        { " ", "registryValue: is missing or blank" },
        { "file:///tmp", "registryValue: must be" },
        { "10.0.0.1:9999", "registryValue: must be" },
        { "http://host/other?", "registryValue: must be" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        xxl_registration_write(out, "billing", cases[i].address);
        g_auto(XxlRegistration) registration = { 0 };
        g_autoptr(GError) error = NULL;
        bool read = xxl_registration_read(out->str, out->len, &registration, &error);
        assert_int_equal(read, !cases[i].error);
        if (read)
            assert_string_equal(registration.address, cases[i].address);
        else
            assert_contains(error->message, cases[i].error);
    }
}

static void urls_have_exactly_one_slash(void **state) {
    const char *addresses[] = { "http://h:1/x", "http://h:1/x/", "http://h:1/x//" };
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
        g_autofree char *url = xxl_url_new(addresses[i], "run");
        assert_string_equal(url, "http://h:1/x/run");
    }
}

static void every_dialect_of_reply_is_read(void **state) {
    static const struct {
        int status;
        const char *body;
        int code;
        XxlIdleness idleness;
        bool is_unknown_call;
    } cases[] = {
        { 200, XXL_SUCCESS_REPLY, 200, XXL_IDLE, false },
        { 200, "{\"code\":200,\"msg\":\"Success\",\"data\":null}", 200, XXL_IDLE, false },
        { 200, "{\"code\":500,\"msg\":\"busy\"}", 500, XXL_BUSY, false },
        { 200, "[{\"logId\":9,\"handleCode\":500,\"handleMsg\":\"busy\"}]", 500, XXL_BUSY, false },
        { 402, "{\"code\":402}", 402, XXL_BUSY, false },
        { 200, "{\"code\":500,\"msg\":\"wrong access token\"}", 500, XXL_IDLE_UNKNOWN, false },
        { 200, "{\"code\":500,\"msg\":\"no uri-mapping(/run)\"}", 500, XXL_IDLE_UNKNOWN, true },
        { 404, "404 page not found", 404, XXL_IDLE_UNKNOWN, true },
        { 401, "", 401, XXL_IDLE_UNKNOWN, false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(XxlReply) reply = read_reply(cases[i].status, cases[i].body);
        assert_int_equal(reply.code, cases[i].code);
        assert_int_equal(xxl_reply_idleness(&reply), cases[i].idleness);
        assert_int_equal(xxl_reply_is_unknown_call(&reply), cases[i].is_unknown_call);
    }
}

static void a_refusal_can_show_that_an_executor_runs_no_scripts(void **state) {
    static const struct {
        const char *message;
        bool shows;
    } cases[] = {
        { "Task not registered", true },
        { "handler  not found.", true },
        { "handler None not found.", true },
        { "fail, current glue type [GLUE(Shell)] not supported.", true },
        { "glueType[GLUE_POWERSHELL] is not valid.", true },
        { "There are tasks running", false },
        { "startup failed: handler class not found", false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *body = g_strdup_printf("{\"code\":500,\"msg\":\"%s\"}", cases[i].message);
        g_auto(XxlReply) reply = read_reply(200, body);
        assert_int_equal(xxl_reply_runs_no_scripts(&reply), cases[i].shows);
    }
}

static void a_proxys_error_page_says_nothing_of_the_run(void **state) {
    XxlReply reply = { 0 };
    assert_false(xxl_reply_read(504, SIZED("<html>"), &reply, NULL));
    assert_false(xxl_reply_read(200, SIZED("{}"), &reply, NULL));
    assert_false(xxl_reply_read(200, SIZED("[]"), &reply, NULL));
}

static void the_log_cursor_moves_only_with_text(void **state) {
    static const struct {
        const char *payload, *text, *notice;
        int32_t next_line;
    } cases[] = {
        { "\"content\":{\"toLineNum\":4,\"logContent\":\"c\\nd\\n\"}", "c\nd\n", "", 5 },
        { "\"data\":{\"toLineNum\":0,\"logContent\":\"\"}", "", "", 3 },
        { "\"content\":{\"toLineNum\":3,\"logContent\":\"\",\"isEnd\":true}", "", "", 3 },
        { "\"content\":{\"toLineNum\":0,\"logContent\":\"no file\"}", "", "no file", 3 },
        { "\"data\":{\"toLineNum\":3,\"logContent\":\"No such logid logs.\"}", "",
          "No such logid logs.", 3 },
        { "\"content\":null", "", "this executor does not serve logs", 3 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *body = g_strdup_printf("{\"code\":200,%s}", cases[i].payload);
        g_auto(XxlReply) reply = read_reply(200, body);
        XxlLog log;
        assert_true(xxl_log_read(&reply, 3, &log, NULL));
        assert_string_equal(log.text, cases[i].text);
        assert_string_equal(log.notice, cases[i].notice);
        assert_int_equal(log.next_line, cases[i].next_line);
    }
}

static void log_messages_carry_both_spellings(void **state) {
    g_autoptr(GString) out = g_string_new(NULL);
    xxl_log_request_write(out, &(XxlLogRequest){ .run_id = 9, .sent_ms = 5, .from_line = 2 });
    assert_string_equal(out->str,
                        "{\"logId\":9,\"logDateTim\":5,\"logDateTime\":5,\"fromLineNum\":2}");
    XxlLogRequest request;
    assert_true(xxl_log_request_read(SIZED("{\"logId\":9,\"logDateTim\":5}"), &request, NULL));
    assert_int_equal(request.sent_ms, 5);

    xxl_log_reply_write(g_string_truncate(out, 0),
                        &(XxlLog){ .text = "a\n", .from_line = 2, .next_line = 3 });
    assert_contains(out->str,
                    "\"content\":{\"fromLineNum\":2,\"toLineNum\":2,\"logContent\":\"a\\n\"");
    assert_contains(out->str,
                    "\"data\":{\"fromLineNum\":2,\"toLineNum\":2,\"logContent\":\"a\\n\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_has_exactly_twelve_keys_and_no_null),
        cmocka_unit_test(a_run_is_read_as_it_was_written),
        cmocka_unit_test(a_run_may_have_nulls_but_needs_its_ids),
        cmocka_unit_test(every_dialect_of_result_is_read),
        cmocka_unit_test(one_bad_result_does_not_spoil_its_batch),
        cmocka_unit_test(a_malformed_callback_names_the_field),
        cmocka_unit_test(a_long_message_is_cut_between_characters),
        cmocka_unit_test(a_registration_keeps_its_exact_address),
        cmocka_unit_test(urls_have_exactly_one_slash),
        cmocka_unit_test(every_dialect_of_reply_is_read),
        cmocka_unit_test(a_refusal_can_show_that_an_executor_runs_no_scripts),
        cmocka_unit_test(a_proxys_error_page_says_nothing_of_the_run),
        cmocka_unit_test(the_log_cursor_moves_only_with_text),
        cmocka_unit_test(log_messages_carry_both_spellings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
