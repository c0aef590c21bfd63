#include "check.h"
#include "dispatch/link/poll_reply.h"
#include "model/fields/definition.h"
#include "protocol/link.h"

static PollReply *reply_of_two(void) {
    json_auto_t *json = json_loads("{\"app\": \"billing\", \"name\": \"sweep\", \"id\": 7,"
                                   " \"zone\": \"UTC\", \"handler\": \"h\", \"timeout\": \"2s\","
                                   " \"params\": \"\\\"{{shard_param}}\\\"\","
                                   " \"shards\": {\"count\": 2, \"params\": [\"a\", \"南\"]}}",
                                   0, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Job) job = job_from_json(json, &error);
    assert_no_error(error);
    g_autoptr(GRefString) detail = g_ref_string_new("{\"needs\": {\"load\": \"12 rows\"}}");
    PollReply *written = poll_reply_new();
    poll_reply_add(
        written,
        &(Effect){
            .kind = EFFECT_START,
            .serial = 2,
            .job = job,
            .run = { .id = 901, .firing = 900, .shard = 1, .shard_count = 2, .detail = detail } });
    poll_reply_add(
        written, &(Effect){ .kind = EFFECT_KILL, .run = { .id = 800, .reason = REASON_TIMEOUT } });
    return written;
}

static void assert_reads_as_two(const PollReply *written) {
    g_autofree char *body = poll_reply_to_text(written, 90000, 0);
    g_auto(LinkReply) reply = { 0 };
    g_autoptr(GError) error = NULL;
    link_reply_decode(body, strlen(body), &reply, &error);
    assert_no_error(error);
    assert_int_equal(reply.lease_ms, 90000);
    assert_int_equal(reply.run_count, 1);
    assert_int_equal(reply.runs[0].offer, 2);
    assert_int_equal(reply.runs[0].timeout_ms, 2000);
    assert_string_equal(reply.runs[0].job, "billing/sweep");
    assert_string_equal(reply.runs[0].params, "\"南\"");
    assert_string_equal(json_string_value(json_object_get(reply.runs[0].needs, "load")), "12 rows");
    assert_string_equal(json_string_value(json_object_get(reply.runs[0].task, "handler")), "h");
    assert_int_equal(reply.cancel_count, 1);
    assert_int_equal(reply.cancels[0].why, LINK_CANCEL_TIMED_OUT);
}

static void an_executor_can_read_it(void **state) {
    g_autoptr(PollReply) written = reply_of_two();
    assert_reads_as_two(written);
}

static void it_survives_the_mailbox_unless_it_is_old(void **state) {
    g_autoptr(PollReply) sent = reply_of_two();
    g_autofree char *mail = poll_reply_to_mail(sent, 1000, 1);
    g_autoptr(PollReply) read = poll_reply_new();
    poll_reply_add_mail(read, mail, 1000 + EFFECT_WAIT_MS + 1, 0);
    assert_true(poll_reply_is_empty(read));
    poll_reply_add_mail(read, mail, 1000 + EFFECT_WAIT_MS, 0);
    assert_reads_as_two(read);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_executor_can_read_it),
        cmocka_unit_test(it_survives_the_mailbox_unless_it_is_old),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
