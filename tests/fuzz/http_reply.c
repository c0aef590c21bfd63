/* A reply reads the same whether its bytes come at once or one by one. */
#include "fuzz.h"
#include "net/client/reply_reader.h"

enum {
    BODY_LIMIT = 64
};

static HttpReply read_in_steps(ReplyReader *reader, const char *bytes, size_t size, size_t step) {
    reply_reader_init(reader, BODY_LIMIT);
    bool is_over = false;
    for (size_t at = 0; at < size && !is_over; at += step)
        is_over = reply_reader_feed(reader, bytes + at, step);
    g_assert_true(is_over || reply_reader_feed(reader, "", 0));
    HttpReply reply = reply_reader_reply(reader);
    g_assert_cmpint(reply.outcome, ==, reply.error ? HTTP_IN_DOUBT : HTTP_ANSWERED);
    g_assert_cmpuint(reply.body_size, <=, BODY_LIMIT);
    g_assert_false(reader->may_reuse && (reply.error || reply.truncated));
    return reply;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_auto(ReplyReader) first = { 0 };
    g_auto(ReplyReader) second = { 0 };
    HttpReply whole = read_in_steps(&first, (const char *)data, size, size);
    HttpReply bytewise = read_in_steps(&second, (const char *)data, size, 1);
    g_assert_cmpint(whole.outcome, ==, bytewise.outcome);
    g_assert_cmpint(whole.status, ==, bytewise.status);
    g_assert_cmpmem(whole.body, whole.body_size, bytewise.body, bytewise.body_size);
    return 0;
}
