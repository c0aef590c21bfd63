#include "net/client/client.h"
#include "net/peer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdatomic.h>

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

static atomic_int stuck_lookups;
static atomic_bool lookups_released;

/* The stand-in resolver: every name is 127.0.0.1, and "slow.test" hangs until it is released. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int getaddrinfo(const char *name, const char *service,
                                                       const struct addrinfo *hints,
                                                       struct addrinfo **out) {
    if (g_str_equal(name, "slow.test")) {
        stuck_lookups++;
        for (int i = 0; i < PATIENCE_MS && !lookups_released; i++)
            g_usleep(1000);
        stuck_lookups--;
        return EAI_AGAIN;
    }
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    return real("127.0.0.1", service, hints, out);
}

typedef struct {
    int calls;
    HttpReply reply;
    char body[64], error[256], header[64];
} Result;

static void keep(const HttpReply *reply, void *data) {
    Result *result = data;
    result->calls++;
    result->reply = *reply;
    g_strlcpy(result->body, reply->body, sizeof result->body);
    g_strlcpy(result->error, reply->error ? reply->error : "", sizeof result->error);
    g_autofree char *header = http_reply_header(reply, "retry-after");
    g_strlcpy(result->header, header ? header : "", sizeof result->header);
}

static Loop *loop;
static HttpClient *client;
static Peer *peer;

static int set_up(void **state) {
    loop = loop_new();
    client = http_client_new(loop, &(HttpClientOptions){ .host_connections = 4 });
    peer = peer_new();
    return 0;
}

static int tear_down(void **state) {
    http_client_free(client);
    loop_free(loop);
    peer_free(peer);
    return 0;
}

static HttpCall *post(const char *url, const char *body, Result *result) {
    HttpRequest request = { .url = url, .body = body, .timeout_ms = PATIENCE_MS };
    return http_client_send(client, &request, keep, result);
}

static Result call(HttpClient *through, HttpRequest request) {
    Result result = { 0 };
    http_client_send(through, &request, keep, &result);
    assert_int_equal(result.calls, 0);
    turn_until(loop, result.calls);
    return result;
}

static Wire *exchange_once(void) {
    Result result = { 0 };
    post(peer->url, "first", &result);
    Wire *wire = peer_await(peer, loop, "first");
    wire_reply(wire, loop, OK_REPLY);
    turn_until(loop, result.calls);
    assert_string_equal(result.body, "ok");
    return wire;
}

static void a_reply_of_any_status_is_an_answer(void **state) {
    Result result = { 0 };
    HttpRequest request = { .method = "PUT", .url = peer->url, .headers = LIST("A: b", "C: ") };
    http_client_send(client, &request, keep, &result);
    Wire *wire = peer_await(peer, loop, "\r\n\r\n");
    assert_contains(wire->received->str, "PUT / HTTP/1.1");
    assert_contains(wire->received->str, "\r\nA: b\r\nC:\r\n");
    assert_contains(wire->received->str, "Content-Length: 0");
    wire_reply(wire, loop, "HTTP/1.1 429 No\r\nRetry-After: 7\r\nContent-Length: 4\r\n\r\nwait");
    turn_until(loop, result.calls);
    assert_int_equal(result.reply.outcome, HTTP_ANSWERED);
    assert_int_equal(result.reply.status, 429);
    assert_string_equal(result.body, "wait");
    assert_string_equal(result.header, "7");
}

static void a_handle_and_its_connection_serve_any_method_next(void **state) {
    for (const char *const *method = LIST("POST", "HEAD", "GET", "HEAD", "POST", "DELETE"); *method;
         method++) {
        Result result = { 0 };
        bool is_head = g_str_equal(*method, "HEAD");
        http_client_send(client, &(HttpRequest){ .method = *method, .url = peer->url }, keep,
                         &result);
        Wire *wire = peer_await(peer, loop, "\r\n\r\n");
        assert_true(g_str_has_prefix(wire->received->str, *method));
        assert_int_equal(wire_has(wire, "Content-Length"), g_str_equal(*method, "POST"));
        wire_reply(wire, loop, is_head ? "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n" : OK_REPLY);
        turn_until(loop, result.calls);
        assert_string_equal(result.body, is_head ? "" : "ok");
    }
    assert_int_equal(peer_connection_count(peer), 1);
}

static void a_post_is_not_sent_again_when_a_reused_connection_closes(void **state) {
    Wire *wire = exchange_once();
    Result result = { 0 };
    post(peer->url, "second", &result);
    assert_ptr_equal(peer_await(peer, loop, "second"), wire);
    shutdown(wire->fd, SHUT_RDWR);
    turn_until(loop, result.calls);
    assert_int_equal(result.reply.outcome, HTTP_IN_DOUBT);
    assert_contains(result.error, "closed with no reply");
    for (unsigned i = 1; i < peer_connection_count(peer); i++)
        assert_false(wire_has(peer->wires->pdata[i], "POST"));
}

static void a_connection_that_closed_while_idle_is_not_used(void **state) {
    shutdown(exchange_once()->fd, SHUT_RDWR);
    exchange_once();
    assert_int_equal(peer_connection_count(peer), 2);
}

static void an_idle_connection_is_retired_before_executors_close_it(void **state) {
    Wire *old = exchange_once();
    g_usleep(4100 * G_TIME_SPAN_MILLISECOND);
    assert_ptr_not_equal(exchange_once(), old);
}

static void idle_connections_make_way_for_other_hosts(void **state) {
    g_autoptr(HttpClient) small = http_client_new(loop, &(HttpClientOptions){ .connections = 2 });
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func((GDestroyNotify)peer_free);
    Wire *wires[3];
    for (size_t i = 0; i < G_N_ELEMENTS(wires); i++) {
        Peer *host = peer_new();
        g_ptr_array_add(hosts, host);
        Result result = { 0 };
        http_client_send(small, &(HttpRequest){ .url = host->url }, keep, &result);
        wires[i] = peer_await(host, loop, "GET");
        wire_reply(wires[i], loop, OK_REPLY);
        turn_until(loop, result.calls);
        assert_int_equal(result.reply.status, 200);
    }
    turn_until(loop, wire_is_closed(wires[0]) || wire_is_closed(wires[1]));
}

static void a_refused_connection_proves_that_nothing_left(void **state) {
    shutdown(peer->fd, SHUT_RDWR); /* It keeps the port, and stops listening. */
    Result result = call(client, (HttpRequest){ .url = peer->url, .body = "x" });
    assert_int_equal(result.reply.outcome, HTTP_NOT_SENT);
    assert_contains(result.error, "connect");
}

static void silence_leaves_a_request_in_doubt(void **state) {
    Result result = call(client, (HttpRequest){ .url = peer->url, .timeout_ms = 1000 });
    assert_int_equal(result.reply.outcome, HTTP_IN_DOUBT);
    assert_true(result.reply.timed_out);
}

static void a_silent_host_takes_only_its_own_connections(void **state) {
    g_autoptr(Peer) silent = peer_new();
    Result results[50] = { 0 };
    HttpCall *calls[G_N_ELEMENTS(results)];
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autofree char *body = g_strdup_printf("call %zu.", i);
        calls[i] = post(silent->url, body, &results[i]);
    }
    peer_await(silent, loop, "call 3.");
    exchange_once();
    assert_int_equal(peer_connection_count(silent), 4);

    Result late = call(client, (HttpRequest){ .url = silent->url, .timeout_ms = 50 });
    assert_int_equal(late.reply.outcome, HTTP_NOT_SENT);
    assert_true(late.reply.timed_out);

    assert_int_equal(http_call_cancel(calls[4]), HTTP_NOT_SENT);
    assert_int_equal(http_call_cancel(calls[3]), HTTP_IN_DOUBT);
    peer_await(silent, loop, "call 5.");
    assert_int_equal(results[3].calls + results[4].calls, 0);
}

static void slow_lookups_block_nothing_and_are_bounded(void **state) {
    Result results[20] = { 0 };
    HttpRequest request = { .url = "http://slow.test/", .timeout_ms = 300 };
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        http_client_send(client, &request, keep, &results[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
        turn_until(loop, results[i].calls);
        assert_int_equal(results[i].reply.outcome, HTTP_NOT_SENT);
        assert_true(results[i].reply.timed_out);
    }
    exchange_once();
    turn_until(loop, stuck_lookups > 0);
    assert_int_equal(stuck_lookups, 1); /* So all of that happened while it hung. */
    lookups_released = true;
    turn_until(loop, stuck_lookups == 0);
}

static void what_is_not_a_plain_http_request_is_refused(void **state) {
    const HttpRequest requests[] = {
        { .url = "file://" TEST_DATA },
        { .url = "127.0.0.1:1" },
        { .url = "http://bad host/secret" },
        { .url = peer->url, .headers = LIST("A: b\r\nC: d") },
        { .url = peer->url, .method = "GET / HTTP/1.1\r\n" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        Result result = call(client, requests[i]);
        assert_int_equal(result.reply.outcome, HTTP_NOT_SENT);
        assert_null(strstr(result.error, "secret"));
    }
    assert_int_equal(peer_connection_count(peer), 0);
}

static void a_call_that_never_connected_does_not_hold_up_its_host(void **state) {
    Result lasting = { 0 };
    HttpCall *held = post(peer->url, "lasting", &lasting);
    peer_await(peer, loop, "lasting");
    g_autofree char *malformed = g_strconcat(peer->url, "/a b", NULL);
    assert_int_equal(call(client, (HttpRequest){ .url = malformed }).reply.outcome, HTTP_NOT_SENT);
    exchange_once();
    assert_int_equal(lasting.calls, 0);
    http_call_cancel(held);
}

static void only_a_success_goes_to_the_sink(void **state) {
    char written[8] = "";
    FILE *sink = fmemopen(written, sizeof written, "w");
    const char *replies[] = { "HTTP/1.1 500 No\r\nContent-Length: 1\r\n\r\n!", OK_REPLY };
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        Result result = { 0 };
        HttpRequest request = { .url = peer->url, .reply_limit = 1, .sink = sink };
        http_client_send(client, &request, keep, &result);
        wire_reply(peer_await(peer, loop, "\r\n\r\n"), loop, replies[i]);
        turn_until(loop, result.calls);
        assert_string_equal(result.body, i == 0 ? "!" : "");
    }
    assert_int_equal(fclose(sink), 0);
    assert_string_equal(written, "ok");
}

static void children_do_not_inherit_its_sockets(void **state) {
    exchange_once();
    int found = 0;
    for (int fd = 0; fd < 256; fd++) {
        struct sockaddr_in address = { 0 };
        socklen_t size = sizeof address;
        if (getpeername(fd, (struct sockaddr *)&address, &size) == 0 &&
            address.sin_family == AF_INET && ntohs(address.sin_port) == peer->port)
            found += fcntl(fd, F_GETFD) & FD_CLOEXEC;
    }
    assert_int_equal(found, 1);
}

static void an_endless_reply_is_cut(void **state) {
    Result result = { 0 };
    http_client_send(client, &(HttpRequest){ .url = peer->url, .reply_limit = 4 }, keep, &result);
    wire_reply(peer_await(peer, loop, "GET"), loop, "HTTP/1.1 200 OK\r\n\r\n123456");
    turn_until(loop, result.calls);
    assert_int_equal(result.reply.status, 200);
    assert_true(result.reply.truncated);
    assert_string_equal(result.body, "1234");
}

static void a_proxy_in_the_environment_is_used_only_on_request(void **state) {
    g_autoptr(Peer) proxy = peer_new();
    g_setenv("http_proxy", proxy->url, true);
    g_setenv("no_proxy", "none.test", true);
    exchange_once();
    assert_int_equal(peer_connection_count(proxy), 0);

    Result result = { 0 };
    g_autoptr(HttpClient) proxied =
        http_client_new(loop, &(HttpClientOptions){ .proxy_from_environment = true });
    http_client_send(proxied, &(HttpRequest){ .url = peer->url }, keep, &result);
    peer_await(proxy, loop, "GET http://127.0.0.1");
    g_unsetenv("http_proxy");
}

static void the_guard_judges_the_resolved_address(void **state) {
    g_autoptr(Guard) guard = guard_new(NULL, NULL, NULL);
    g_autoptr(HttpClient) guarded = http_client_new(loop, &(HttpClientOptions){ .guard = guard });
    g_autofree char *url = g_strdup_printf("http://harmless.test:%d/", peer->port);
    Result result = call(guarded, (HttpRequest){ .url = url });
    assert_int_equal(result.reply.outcome, HTTP_NOT_SENT);
    assert_true(result.reply.denied);
    assert_contains(result.error, "--allow-net");
    assert_int_equal(peer_connection_count(peer), 0);
}

static void redirect(Wire *wire, int status, const char *location) {
    g_autofree char *reply = g_strdup_printf(
        "HTTP/1.1 %d Moved\r\nLocation: %s\r\nContent-Length: 0\r\n\r\n", status, location);
    wire_reply(wire, loop, reply);
}

static void a_redirect_takes_no_header_to_another_host(void **state) {
    g_autoptr(Peer) other = peer_new();
    Result result = { 0 };
    HttpRequest request = {
        .url = peer->url, .body = "data", .headers = LIST("Key: s"), .follow_redirects = true
    };
    http_client_send(client, &request, keep, &result);
    redirect(peer_await(peer, loop, "data"), 307, "/next");
    Wire *wire = peer_await(peer, loop, "data");
    assert_true(wire_has(wire, "POST /next") && wire_has(wire, "Key: s"));
    redirect(wire, 302, other->url);
    wire = peer_await(other, loop, "\r\n\r\n");
    assert_true(wire_has(wire, "GET /"));
    assert_false(wire_has(wire, "Key"));
    redirect(wire, 302, "file://" TEST_DATA);
    turn_until(loop, result.calls);
    assert_int_equal(result.reply.outcome, HTTP_IN_DOUBT);
}

static void redirects_end(void **state) {
    Result result = { 0 };
    HttpRequest request = { .url = peer->url, .follow_redirects = true };
    http_client_send(client, &request, keep, &result);
    for (int i = 0; i < 6; i++)
        redirect(peer_await(peer, loop, "\r\n\r\n"), 302, "/again");
    turn_until(loop, result.calls);
    assert_int_equal(result.reply.status, 302);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_reply_of_any_status_is_an_answer, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_handle_and_its_connection_serve_any_method_next, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_post_is_not_sent_again_when_a_reused_connection_closes,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_connection_that_closed_while_idle_is_not_used, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(an_idle_connection_is_retired_before_executors_close_it,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(idle_connections_make_way_for_other_hosts, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_refused_connection_proves_that_nothing_left, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(silence_leaves_a_request_in_doubt, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_silent_host_takes_only_its_own_connections, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(slow_lookups_block_nothing_and_are_bounded, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(what_is_not_a_plain_http_request_is_refused, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_call_that_never_connected_does_not_hold_up_its_host,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_a_success_goes_to_the_sink, set_up, tear_down),
        cmocka_unit_test_setup_teardown(children_do_not_inherit_its_sockets, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_endless_reply_is_cut, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_proxy_in_the_environment_is_used_only_on_request, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_guard_judges_the_resolved_address, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_redirect_takes_no_header_to_another_host, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(redirects_end, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
