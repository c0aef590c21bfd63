#include "net/client/keep_alive.h"
#include "net/peer.h"

#include <poll.h>
#include <sys/socket.h>

typedef struct {
    int calls;
    HttpReply reply;
    char body[64], error[256];
} Result;

static Loop *loop;
static KeepAlive *client;
static Peer *peer;

static int set_up(void **state) {
    loop = loop_new();
    client = keep_alive_new(loop, 2);
    peer = peer_new();
    return 0;
}

static int tear_down(void **state) {
    keep_alive_free(client);
    loop_free(loop);
    peer_free(peer);
    return 0;
}

static void keep(const HttpReply *reply, void *data) {
    Result *result = data;
    result->calls++;
    result->reply = *reply;
    g_strlcpy(result->body, reply->body, sizeof result->body);
    g_strlcpy(result->error, reply->error ? reply->error : "", sizeof result->error);
}

static KeepAlivePost post_of(const char *address, const char *body) {
    static const char *const headers[] = { "Token", "secret", NULL };
    return (KeepAlivePost){ .address = address,
                            .path = "run",
                            .headers = headers,
                            .body = body,
                            .body_size = strlen(body),
                            .timeout_ms = PATIENCE_MS,
                            .reply_limit = 8 };
}

static bool try_post(const char *address, const char *body, Result *result) {
    KeepAlivePost post = post_of(address, body);
    bool is_taken = keep_alive_post(client, &post, keep, result);
    assert_int_equal(result->calls, 0);
    return is_taken;
}

static Wire *deliver(const char *body, Result *result) {
    assert_true(try_post(peer->url, body, result));
    return peer_await(peer, loop, body);
}

static Wire *exchange(const char *reply, Result *result) {
    *result = (Result){ 0 };
    Wire *wire = deliver("request", result);
    wire_reply(wire, loop, reply);
    turn_until(loop, result->calls);
    return wire;
}

static void a_request_is_plain_http(void **state) {
    Result result = { 0 };
    g_autofree char *address = g_strconcat(peer->url, "/shop//", NULL);
    assert_true(try_post(address, "{}", &result));
    g_autofree char *expected =
        g_strdup_printf("POST /shop/run HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nToken: secret\r\n"
                        "Accept: */*\r\nContent-Length: 2\r\n\r\n{}",
                        peer->port);
    assert_string_equal(peer_await(peer, loop, "{}")->received->str, expected);
}

static void a_connection_is_kept_only_after_a_clean_reply(void **state) {
    const struct {
        const char *reply, *body;
        bool is_kept;
    } cases[] = {
        { OK_REPLY, "ok", true },
        { "HTTP/1.1 100 Continue\r\n\r\n" OK_REPLY, "ok", true },
        { "HTTP/1.1 204 No Content\r\n\r\n", "", true },
        { "HTTP/1.1 500 No\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n",
          "ab", true },
        { "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok", "ok", false },
        { "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok", "ok", false },
        { "HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\n0123456789", "01234567", false },
        { OK_REPLY OK_REPLY, "ok", false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Result result;
        Wire *wire = exchange(cases[i].reply, &result);
        assert_int_equal(result.reply.outcome, HTTP_ANSWERED);
        assert_string_equal(result.body, cases[i].body);
        assert_int_equal(exchange(OK_REPLY, &result) == wire, cases[i].is_kept);
    }
}

static void a_reply_may_end_with_its_connection(void **state) {
    Result result = { 0 };
    Wire *wire = deliver("request", &result);
    wire_reply(wire, loop, "HTTP/1.0 200 OK\r\n\r\nok");
    shutdown(wire->fd, SHUT_WR);
    turn_until(loop, result.calls);
    assert_string_equal(result.body, "ok");
}

static void a_request_that_has_left_is_never_sent_again(void **state) {
    const char *const replies[] = {
        "",
        "SSH-2.0\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nok",
        "HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: other\r\n\r\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        Result result;
        Wire *wire = exchange(OK_REPLY, &result);
        result = (Result){ 0 };
        assert_ptr_equal(deliver("second", &result), wire);
        wire_reply(wire, loop, replies[i]);
        shutdown(wire->fd, SHUT_WR);
        turn_until(loop, result.calls);
        assert_int_equal(result.reply.outcome, HTTP_IN_DOUBT);
        assert_int_equal(peer_connection_count(peer), i + 1);
    }
}

static void a_close_that_the_loop_has_not_seen_leaves_no_doubt(void **state) {
    Result result;
    Wire *first = exchange(OK_REPLY, &result);
    shutdown(first->fd, SHUT_WR);
    assert_ptr_not_equal(exchange(OK_REPLY, &result), first);
    assert_int_equal(result.reply.outcome, HTTP_ANSWERED);
    assert_false(wire_has(first, "request"));
}

static void a_refused_connection_proves_that_nothing_left(void **state) {
    Result result = { 0 };
    shutdown(peer->fd, SHUT_RDWR);
    /* Over loopback the refusal may come so soon that the post is not taken at all. */
    bool is_taken = try_post(peer->url, "request", &result);
    turn_until(loop, !is_taken || result.calls);
    assert_true(!is_taken || result.reply.outcome == HTTP_NOT_SENT);
}

static void a_connection_that_is_never_made_proves_it_too(void **state) {
    assert_int_equal(listen(peer->fd, 0), 0);
    g_autoptr(Wire) fills_the_backlog = wire_connect(peer->port);
    assert_int_equal(poll(&(struct pollfd){ .fd = peer->fd, .events = POLLIN }, 1, PATIENCE_MS), 1);
    Result result = { 0 };
    KeepAlivePost post = post_of(peer->url, "request");
    post.timeout_ms = 1;
    assert_true(keep_alive_post(client, &post, keep, &result));
    turn_until(loop, result.calls);
    assert_int_equal(result.reply.outcome, HTTP_NOT_SENT);
    assert_contains(result.error, "cannot connect to 127.0.0.1");
}

static void silence_ends_in_doubt(void **state) {
    Result result;
    Wire *wire = exchange(OK_REPLY, &result);
    result = (Result){ 0 };
    KeepAlivePost post = post_of(peer->url, "request");
    post.timeout_ms = 1;
    assert_true(keep_alive_post(client, &post, keep, &result));
    turn_until(loop, result.calls && wire_is_closed(wire));
    assert_int_equal(result.reply.outcome, HTTP_IN_DOUBT);
    assert_true(result.reply.timed_out);
}

static void a_large_request_arrives_whole(void **state) {
    g_autofree char *filling = g_strnfill(8 << 20, 'x');
    g_autofree char *body = g_strconcat(filling, "end", NULL);
    Result result = { 0 };
    assert_true(try_post(peer->url, body, &result));
    Wire *wire = peer_await(peer, loop, "end");
    assert_true(g_str_equal(strstr(wire->received->str, "\r\n\r\n") + 4, body));
    wire_reply(wire, loop, OK_REPLY);
    turn_until(loop, result.calls);
    assert_string_equal(result.body, "ok");
}

static void other_kinds_of_request_are_declined(void **state) {
    Result result = { 0 };
    const char *const forms[] = { "https://127.0.0.1:", "http://localhost:", "http://a@127.0.0.1:",
                                  "http://:",           "127.0.0.1:",        "http://127.0.0.1:x" };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *address = g_strdup_printf("%s%d/", forms[i], peer->port);
        assert_false(try_post(address, "request", &result));
    }
    KeepAlivePost post = post_of(peer->url, "request");
    post.headers = (const char *const[]){ "Token", "two\r\nlines", NULL };
    assert_false(keep_alive_post(client, &post, keep, &result));
    assert_int_equal(peer_connection_count(peer), 0);
}

static void connections_stay_within_their_limit(void **state) {
    Result idle, first = { 0 }, second = { 0 }, third = { 0 };
    Wire *wire = exchange(OK_REPLY, &idle);
    g_autoptr(Peer) other = peer_new();
    assert_true(try_post(other->url, "first", &first));
    assert_false(wire_is_closed(wire));
    assert_true(try_post(other->url, "second", &second));
    turn_until(loop, wire_is_closed(wire));
    assert_false(try_post(other->url, "third", &third));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_request_is_plain_http),
        TEST(a_connection_is_kept_only_after_a_clean_reply),
        TEST(a_reply_may_end_with_its_connection),
        TEST(a_request_that_has_left_is_never_sent_again),
        TEST(a_close_that_the_loop_has_not_seen_leaves_no_doubt),
        TEST(a_refused_connection_proves_that_nothing_left),
        TEST(a_connection_that_is_never_made_proves_it_too),
        TEST(silence_ends_in_doubt),
        TEST(a_large_request_arrives_whole),
        TEST(other_kinds_of_request_are_declined),
        TEST(connections_stay_within_their_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
