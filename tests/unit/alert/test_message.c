#include "alert/message.h"
#include "alert/services.h"
#include "check.h"

#define DUE_MS INT64_C(1801418400000)
#define NASTY                                                                                      \
    "<at user_id=\"all\">x</at> <@all> @all <!channel> a&b\r\nLink: "                              \
    "fake\rx\xff\0\033[31mred\033[0m\u200e"

static void add(GArray *news, NewsStatus status, int32_t job_id, Reason reason) {
    g_autofree char *name = g_strdup_printf("billing/job%d", job_id);
    News item = {
        .channel = g_ref_string_new("ops"),
        .job = g_ref_string_new(name),
        .status = status,
        .notice = { .job_id = job_id,
                    .app_id = 1,
                    .run_id = 901,
                    .due_ms = DUE_MS,
                    .reason = reason },
    };
    g_array_append_val(news, item);
}

static const char *field(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static json_t *failure_with(const char *output, size_t size) {
    g_autoptr(GArray) news = news_array_new();
    add(news, NEWS_FIRING, 1, REASON_NONE);
    g_auto(Run) run = { .executor = g_ref_string_new("web-1"),
                        .message = g_ref_string_new("exit\r\nstatus 3") };
    Detail detail = { .run = &run,
                      .output = output,
                      .output_size = size,
                      .zone = zone_find("Asia/Shanghai", NULL),
                      .console_url = "https://jobs.test/" };
    return message_new(news, &detail);
}

static void a_message_tells_the_whole_story(void **state) {
    const char *output = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n\n";
    json_auto_t *message = failure_with(output, strlen(output));
    assert_string_equal(field(message, "text"),
                        "billing/job1 failed\n"
                        "Job: billing/job1\n"
                        "Due: 2027-02-01T02:00:00+08:00\n"
                        "Executor: web-1\n"
                        "Message: exit status 3\n"
                        "Link: https://jobs.test/#/runs/901\n\n"
                        "Output:\n| 3\n| 4\n| 5\n| 6\n| 7\n| 8\n| 9\n| 10\n| 11\n| 12");
}

static void output_becomes_plain_text(void **state) {
    json_auto_t *message = failure_with(NASTY, sizeof NASTY - 1);
    assert_true(g_str_has_suffix(field(message, "text"), "a&b\n| Link: fake\n| x\uFFFD\uFFFDred"));
    json_auto_t *cut_short = failure_with("a\033[", 3);
    assert_string_equal(field(cut_short, "output"), "a");
}

static void many_jobs_make_one_title(void **state) {
    g_autoptr(GArray) news = news_array_new();
    for (int32_t job = 1; job <= 100; job++)
        add(news, NEWS_FIRING, job, REASON_NO_EXECUTOR);
    json_auto_t *group = message_new(news, &(Detail){ 0 });
    assert_string_equal(field(group, "title"), "100 jobs of billing failed (no-executor)");
    assert_contains(field(group, "text"), "- and 90 more");

    for (int32_t job = 1; job <= 98; job++)
        add(news, NEWS_RECOVERED, job, REASON_NO_EXECUTOR);
    json_auto_t *digest = message_new(news, &(Detail){ 0 });
    assert_string_equal(field(digest, "title"), "Digest: 2 in trouble, 98 recovered");
    assert_string_equal(field(digest, "status"), "digest");
    assert_string_equal(field(digest, "job"), "billing/job100");
}

static void signatures_match_the_known_vectors(void **state) {
    json_auto_t *message = message_new_test("ops", NULL);
    Channel channel = { .type = CHANNEL_DINGTALK,
                        .url = "https://h/send?access_token=T",
                        .secret = "SECexample" };
    g_auto(ServiceRequest) dingtalk = channel_request(&channel, message, 1700000000000);
    assert_string_equal(dingtalk.url->str, "https://h/send?access_token=T&timestamp=1700000000000"
                                           "&sign=uroalHrWHORz59talE1o26b8HuX2kOp8WlAN91F9Pj0%3D");
    channel.type = CHANNEL_FEISHU;
    g_auto(ServiceRequest) feishu = channel_request(&channel, message, 1700000000999);
    assert_contains(feishu.body->str, "\"timestamp\":\"1700000000\"");
    assert_contains(feishu.body->str, "\"sign\":\"giaCP81WKcKmxS0uSLlrqVVwRIDJGES6GpFgEr4g4C4=\"");
}

static void text_is_cut_to_each_services_size_between_characters(void **state) {
    static const struct {
        ChannelType type;
        size_t body_limit;
    } cases[] = {
        { CHANNEL_DINGTALK, 20000 },
        { CHANNEL_FEISHU, 20000 },
        { CHANNEL_WECOM, 4096 },
        { CHANNEL_SLACK, 8000 },
    };
    g_autoptr(GString) text = g_string_new(NULL);
    while (text->len < 30000)
        g_string_append(text, "中\"\"\"\"<");
    json_auto_t *message = json_pack("{ss}", "text", text->str);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ServiceRequest) post =
            channel_request(&(Channel){ .type = cases[i].type, .url = "" }, message, 0);
        assert_in_range(post.body->len, 2000, cases[i].body_limit);
        assert_contains(post.body->str, "…\"");
    }
}

static void a_template_is_filled_once_and_escaped_for_its_type(void **state) {
    json_auto_t *message = json_pack("{ss si}", "output", "\"a\" {{count}} <&\n", "count", 2);
    Channel channel = { .url = "", .body = "{\"m\":{\"o\":\"{{output}}\",\"n\":{{count}}}}" };
    g_auto(ServiceRequest) json = channel_request(&channel, message, 0);
    assert_string_equal(json.body->str, "{\"m\":{\"o\":\"\\\"a\\\" {{count}} <&\\n\",\"n\":2}}");

    channel.body = "o={{output}}";
    channel.headers = (char *[]){ "content-type", "application/x-www-form-urlencoded", NULL };
    g_auto(ServiceRequest) form = channel_request(&channel, message, 0);
    assert_string_equal(form.body->str, "o=%22a%22%20%7B%7Bcount%7D%7D%20%3C%26%0A");
    assert_int_equal(g_strv_length((GStrv)form.headers->pdata), 1);
}

static void a_failure_inside_a_200_is_a_failure(void **state) {
    static const struct {
        ChannelType type;
        int status;
        const char *body;
        Verdict verdict;
    } cases[] = {
        { CHANNEL_DINGTALK, 200, "{\"errcode\":0}", VERDICT_DELIVERED },
        { CHANNEL_DINGTALK, 200, "{\"errcode\":\"0\"}", VERDICT_DELIVERED },
        { CHANNEL_DINGTALK, 200, "{\"errcode\":410100}", VERDICT_RETRY },
        { CHANNEL_DINGTALK, 200, "{\"errcode\":310000}", VERDICT_REFUSED },
        { CHANNEL_DINGTALK, 200, "{}", VERDICT_RETRY },
        { CHANNEL_WECOM, 200, "{\"errcode\":45009}", VERDICT_RETRY },
        { CHANNEL_WECOM, 200, "{\"errcode\":93000}", VERDICT_REFUSED },
        { CHANNEL_FEISHU, 200, "{\"StatusCode\":0,\"code\":19021}", VERDICT_REFUSED },
        { CHANNEL_FEISHU, 400, "{\"code\":11232}", VERDICT_RETRY },
        { CHANNEL_SLACK, 200, "ok", VERDICT_DELIVERED },
        { CHANNEL_SLACK, 200, "<html>", VERDICT_RETRY },
        { CHANNEL_SLACK, 429, "", VERDICT_RETRY },
        { CHANNEL_SLACK, 410, "channel_is_archived", VERDICT_REFUSED },
        { CHANNEL_WEBHOOK, 204, "", VERDICT_DELIVERED },
        { CHANNEL_WEBHOOK, 302, "", VERDICT_REFUSED },
        { CHANNEL_WEBHOOK, 503, "", VERDICT_RETRY },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        HttpReply reply = { .outcome = HTTP_ANSWERED,
                            .status = cases[i].status,
                            .body = cases[i].body,
                            .body_size = strlen(cases[i].body) };
        assert_int_equal(channel_judge(&(Channel){ .type = cases[i].type }, &reply),
                         cases[i].verdict);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_tells_the_whole_story),
        cmocka_unit_test(output_becomes_plain_text),
        cmocka_unit_test(many_jobs_make_one_title),
        cmocka_unit_test(signatures_match_the_known_vectors),
        cmocka_unit_test(text_is_cut_to_each_services_size_between_characters),
        cmocka_unit_test(a_template_is_filled_once_and_escaped_for_its_type),
        cmocka_unit_test(a_failure_inside_a_200_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
