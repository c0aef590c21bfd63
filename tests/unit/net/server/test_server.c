#include "net/client/client.h"
#include "net/peer.h"
#include "net/server/server.h"

#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define GET(target) "GET " target " HTTP/1.1\r\nHost: test\r\n\r\n"

static Loop *loop;
static HttpServer *server;
static HttpExchange *held; /* The last request, unless it was for /now. */

static void handle(HttpExchange *exchange, void *data) {
    if (g_str_equal(http_exchange_path(exchange), "/now"))
        http_exchange_reply(exchange, 200, "text/plain", "done", -1);
    else
        held = exchange;
}

static void serve(HttpServerOptions options) {
    g_autoptr(GError) error = NULL;
    options.listen = "127.0.0.1:0";
    server = http_server_new(loop, &options, handle, NULL, &error);
    assert_no_error(error);
}

static int set_up(void **state) {
    loop = loop_new();
    held = NULL;
    return 0;
}

static int tear_down(void **state) {
    g_clear_pointer(&server, http_server_free);
    if (held)
        http_exchange_reply(held, 200, NULL, NULL, 0);
    loop_free(loop);
    return 0;
}

static Wire *send_text(const char *text) {
    Wire *wire = wire_connect(http_server_port(server));
    wire_send(wire, loop, text);
    return wire;
}

static void expect_service(void) {
    g_autoptr(Wire) wire = send_text(GET("/now"));
    turn_until(loop, wire_has(wire, "done"));
}

static void a_request_is_read_as_sent(void **state) {
    serve((HttpServerOptions){ 0 });
    assert_true(http_server_is_loopback(server));
    g_autoptr(Wire) wire =
        send_text("POST //api//a%2Fb?x=1+%E4%B8%AD&flag&x=2&bad=%ff%00%z&Y=q HTTP/1.1\r\n"
                  "cookie: ab=1; a=2=3\r\nContent-Length: 10\r\n\r\nY=%26&e=&&");
    turn_until(loop, held);
    assert_string_equal(http_exchange_method(held), "POST");
    assert_string_equal(http_exchange_path(held), "/api/a%2Fb");
    assert_string_equal(http_exchange_peer(held), "127.0.0.1");
    assert_string_equal(http_exchange_header(held, "CONTENT-LENGTH"), "10");
    assert_string_equal(http_exchange_cookie(held, "a"), "2=3");
    assert_string_equal(http_exchange_query(held, "x"), "1 中");
    assert_string_equal(http_exchange_query(held, "flag"), "");
    assert_string_equal(http_exchange_query(held, "bad"), "\uFFFD\uFFFD%z");
    assert_null(http_exchange_query(held, "y"));
    assert_string_equal(http_exchange_query_pairs(held)[5], "2");
    assert_string_equal(http_exchange_body(held, NULL), "Y=%26&e=&&");
}

static void *reply_from_worker(void *exchange) {
    http_exchange_add_header(exchange, "Good", "yes");
    http_exchange_add_header(exchange, "Bad", "a\r\n Split: b");
    http_exchange_reply(exchange, 201, "text/plain", http_exchange_query(exchange, "q"), -1);
    return NULL;
}

static void another_thread_may_read_and_reply(void **state) {
    serve((HttpServerOptions){ 0 });
    g_autoptr(Wire) wire = send_text(GET("/?q=echo"));
    turn_until(loop, held);
    GThread *worker = g_thread_new("worker", reply_from_worker, g_steal_pointer(&held));
    turn_until(loop, wire_has(wire, "\r\n\r\necho"));
    g_thread_join(worker);
    assert_true(wire_has(wire, "HTTP/1.1 201") && wire_has(wire, "Good: yes"));
    assert_false(wire_has(wire, "Split"));
}

static void note_gone(HttpExchange *exchange, void *gone) {
    ++*(int *)gone;
}

static void a_parked_request_learns_that_its_client_has_gone(void **state) {
    serve((HttpServerOptions){ 0 });
    Wire *wire = send_text(GET("/park?q=kept"));
    turn_until(loop, held);
    int gone = 0;
    http_exchange_on_gone(held, note_gone, &gone);
    wire_send(wire, loop, "more bytes");
    wire_free(wire);
    turn_until(loop, gone);
    assert_string_equal(http_exchange_query(held, "q"), "kept");
    assert_int_equal(http_server_connection_count(server), 0);
}

static void a_server_that_stops_accepting_still_replies(void **state) {
    serve((HttpServerOptions){ 0 });
    g_autoptr(Wire) wire = send_text(GET("/park"));
    turn_until(loop, held);
    http_server_stop_accepting(server);
    http_exchange_reply(g_steal_pointer(&held), 200, "text/plain", "last", -1);
    turn_until(loop, wire_is_closed(wire));
    assert_true(wire_has(wire, "Connection: close") && wire_has(wire, "last"));
}

static void a_request_outlives_its_server(void **state) {
    serve((HttpServerOptions){ 0 });
    g_autoptr(Wire) wire = send_text(GET("/park"));
    turn_until(loop, held);
    int gone = 0;
    http_exchange_on_gone(held, note_gone, &gone);
    g_clear_pointer(&server, http_server_free);
    assert_int_equal(gone, 1);
    assert_string_equal(http_exchange_path(held), "/park");
}

static void a_large_reply_to_a_client_that_has_gone_does_no_harm(void **state) {
    serve((HttpServerOptions){ 0 });
    Wire *wire = send_text(GET("/park"));
    turn_until(loop, held);
    wire_free(wire);
    g_autofree char *body = g_strnfill(4 << 20, 'x');
    http_exchange_reply(g_steal_pointer(&held), 200, "text/plain", body, -1);
    turn_until(loop, http_server_connection_count(server) == 0);
    expect_service();
}

static void pipelined_requests_are_answered_in_turn_and_head_has_no_body(void **state) {
    serve((HttpServerOptions){ 0 });
    g_autoptr(Wire) wire = send_text(GET("/park") "HEAD /now HTTP/1.1\r\n\r\n");
    turn_until(loop, held);
    int gone = 0;
    http_exchange_on_gone(held, note_gone, &gone);
    wire_send(wire, loop, GET("/now"));
    loop_turn(loop, 5);
    http_exchange_reply(g_steal_pointer(&held), 304, "text/plain", "never", -1);
    turn_until(loop, wire_has(wire, "done"));
    g_auto(GStrv) parts = g_strsplit(wire->received->str, "\r\n\r\n", -1);
    assert_true(g_str_has_prefix(parts[0], "HTTP/1.1 304"));
    assert_true(g_str_has_prefix(parts[1], "HTTP/1.1 200"));
    assert_contains(parts[1], "Content-Length: 4");
    assert_true(g_str_has_prefix(parts[2], "HTTP/1.1 200"));
}

static Wire *post(size_t declared, size_t sent) {
    g_autofree char *body = g_strnfill(sent, 'x');
    g_autofree char *text =
        g_strdup_printf("POST /now HTTP/1.1\r\nContent-Length: %zu\r\n\r\n%s", declared, body);
    return send_text(text);
}

static void a_body_past_the_limit_is_refused_before_it_is_read(void **state) {
    serve((HttpServerOptions){ .body_limit = 1000 });
    g_autoptr(Wire) fitting = post(1000, 1000);
    g_autoptr(Wire) announced = post(1001, 0);
    g_autoptr(Wire) sent = post(8 << 20, 8 << 20);
    turn_until(loop, wire_has(fitting, "done"));
    turn_until(loop, wire_has(announced, "HTTP/1.1 413") && wire_has(sent, "HTTP/1.1 413"));
    assert_int_equal(send(sent->fd, "x", 1, MSG_NOSIGNAL), 1); /* It was not reset. */
}

static void headers_past_the_limit_are_refused(void **state) {
    serve((HttpServerOptions){ .header_limit = 1000 });
    for (size_t size = 900; size <= 1100; size += 200) {
        g_autofree char *value = g_strnfill(size, 'x');
        g_autofree char *text = g_strdup_printf("GET /now HTTP/1.1\r\nA: %s\r\n\r\n", value);
        g_autoptr(Wire) wire = send_text(text);
        turn_until(loop, wire_has(wire, size < 1000 ? "HTTP/1.1 200" : "HTTP/1.1 400"));
    }
}

static void unfinished_bodies_share_one_bound(void **state) {
    serve((HttpServerOptions){ .buffer_limit = 100000 });
    g_autoptr(Wire) large = post(90000, 80000);
    g_autoptr(Wire) small = post(40000, 30000);
    turn_until(loop, wire_is_closed(large));
    g_autofree char *rest = g_strnfill(10000, 'x');
    wire_send(small, loop, rest);
    turn_until(loop, wire_has(small, "done"));
}

static void idle_connections_make_way_for_new_ones(void **state) {
    serve((HttpServerOptions){ .connections = 3 });
    g_autoptr(Wire) parked = send_text(GET("/park"));
    turn_until(loop, held);
    g_autoptr(Wire) oldest = send_text("");
    g_autoptr(Wire) newer = send_text("");
    expect_service();
    turn_until(loop, wire_is_closed(oldest));
    assert_false(wire_is_closed(newer) || wire_is_closed(parked));
}

static Wire *ask_for(const char *request, size_t size) {
    Wire *wire = send_text(request);
    turn_until(loop, held);
    http_exchange_reply_bytes(g_steal_pointer(&held), 200, "text/plain",
                              g_bytes_new_take(g_strnfill(size, 'x'), size));
    return wire;
}

static bool has_ended(Wire *wire, size_t size) {
    return wire_is_closed(wire) || wire->received->len > size;
}

static void a_reply_that_is_not_read_makes_way(void **state) {
    serve((HttpServerOptions){ .reply_limit = 32 << 20 });
    g_autoptr(Wire) first = ask_for(GET("/park"), 16 << 20);
    g_autoptr(Wire) second = ask_for(GET("/park"), 16 << 20);
    for (int64_t end_ms = loop_monotonic_ms() + PATIENCE_MS;
         http_server_connection_count(server) > 1;) {
        assert_true(loop_monotonic_ms() < end_ms);
        g_autoptr(Wire) next = ask_for("GET /park HTTP/1.0\r\n\r\n", 2 << 20);
        turn_until(loop, wire_is_closed(next));
        loop_turn(loop, 5);
    }
    turn_until(loop, has_ended(first, 16 << 20) && has_ended(second, 16 << 20));
    assert_int_equal(first->closed + second->closed, 1);
}

static void replies_that_are_being_read_keep_out_only_a_large_get(void **state) {
    serve((HttpServerOptions){ .reply_limit = 8 << 20 });
    const char *requests[] = { GET("/park"), GET("/park"), GET("/park"), GET("/park"),
                               "POST /park HTTP/1.1\r\nContent-Length: 0\r\n\r\n" };
    const size_t sizes[] = { 9 << 20, 4 << 20, 2 << 20, 1 << 20, 2 << 20 };
    enum {
        COUNT = G_N_ELEMENTS(sizes),
        REFUSED = 2
    };
    Wire *wires[COUNT];
    HttpExchange *exchanges[COUNT];
    for (int i = 0; i < COUNT; i++) {
        wires[i] = send_text(requests[i]);
        turn_until(loop, held);
        exchanges[i] = g_steal_pointer(&held);
    }
    for (int i = 0; i < COUNT; i++)
        http_exchange_reply_bytes(exchanges[i], 200, "text/plain",
                                  g_bytes_new_take(g_strnfill(sizes[i], 'x'), sizes[i]));
    for (int i = 0; i < COUNT; i++) {
        turn_until(loop,
                   i == REFUSED ? wire_has(wires[i], "try again") : has_ended(wires[i], sizes[i]));
        assert_false(wires[i]->closed);
        assert_true(wire_has(wires[i], i == REFUSED ? "HTTP/1.1 503" : "HTTP/1.1 200"));
        wire_free(wires[i]);
    }
}

static void a_connection_that_closes_with_no_request_is_forgotten(void **state) {
    serve((HttpServerOptions){ 0 });
    Wire *wire = send_text("GET /no");
    turn_until(loop, http_server_connection_count(server) == 1);
    wire_free(wire);
    turn_until(loop, http_server_connection_count(server) == 0);
}

static void a_trickling_client_is_closed_and_a_parked_one_is_not(void **state) {
    serve((HttpServerOptions){ .idle_ms = 500, .header_limit = 1 << 30 }); /* Time must end it. */
    g_autoptr(Wire) parked = send_text(GET("/park"));
    turn_until(loop, held);
    g_autoptr(Wire) slow = send_text("GET /");
    turn_until(loop, (wire_send(slow, loop, "x"), wire_is_closed(slow)));
    assert_int_equal(slow->received->len, 0);
    assert_false(wire_is_closed(parked));
}

static void the_descriptor_limit_causes_no_spin(void **state) {
    serve((HttpServerOptions){ 0 });
    g_autoptr(Wire) wire = send_text(GET("/now"));
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    int first_free = dup(wire->fd);
    close(first_free);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ (rlim_t)first_free, usual.rlim_max });
    int turns = 0;
    for (int64_t end_ms = loop_monotonic_ms() + 300; loop_monotonic_ms() < end_ms; turns++)
        loop_turn(loop, 100);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_false(wire_has(wire, "done"));
    assert_in_range(turns, 1, 20);
    turn_until(loop, wire_has(wire, "done"));
}

static void a_bad_address_is_named(void **state) {
    g_autoptr(Peer) taken = peer_new();
    const char *addresses[] = { "8080", "127.0.0.1:70000", taken->url + strlen("http://") };
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
        g_autoptr(GError) error = NULL;
        HttpServerOptions options = { .listen = addresses[i] };
        assert_null(http_server_new(loop, &options, handle, NULL, &error));
        assert_contains(error->message, addresses[i]);
    }
}

static void *fetch_over_tls(void *ca_file) {
    g_autoptr(HttpSession) session = http_session_new(&(HttpClientOptions){ .ca_file = ca_file });
    g_autofree char *url = g_strdup_printf("https://127.0.0.1:%d/now", http_server_port(server));
    HttpRequest request = { .url = url, .connect_timeout_ms = PATIENCE_MS };
    http_session_send(session, &request);
    const HttpReply *reply = http_session_send(session, &request);
    char *said = g_strdup(reply->outcome == HTTP_NOT_SENT ? reply->error : reply->body);
    loop_stop(loop);
    return said;
}

static void expect_over_tls(char *ca_file, const char *part) {
    GThread *thread = g_thread_new("client", fetch_over_tls, ca_file);
    loop_run(loop);
    g_autofree char *said = g_thread_join(thread);
    assert_contains(said, part);
}

static void certificates_are_verified_and_can_be_reloaded(void **state) {
    g_autofree char *folder = g_dir_make_tmp("belfry-tls-XXXXXX", NULL);
    g_autofree char *certificate = g_build_filename(folder, "certificate.pem", NULL);
    g_autofree char *key = g_build_filename(folder, "key.pem", NULL);
    write_certificate(certificate, key);
    serve((HttpServerOptions){ .tls_certificate = certificate, .tls_key = key });
    expect_over_tls(certificate, "done");
    expect_over_tls(NULL, "certificate");

    write_certificate(certificate, key);
    expect_over_tls(certificate, "certificate");
    assert_true(http_server_reload_tls(server, NULL));
    expect_over_tls(certificate, "done");

    g_autoptr(GError) error = NULL;
    g_remove(key);
    assert_false(http_server_reload_tls(server, &error));
    assert_contains(error->message, "key.pem: No such file");
    expect_over_tls(certificate, "done");
    g_remove(certificate);
    g_rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_request_is_read_as_sent, set_up, tear_down),
        cmocka_unit_test_setup_teardown(another_thread_may_read_and_reply, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_parked_request_learns_that_its_client_has_gone, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_server_that_stops_accepting_still_replies, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_request_outlives_its_server, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_large_reply_to_a_client_that_has_gone_does_no_harm,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            pipelined_requests_are_answered_in_turn_and_head_has_no_body, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_body_past_the_limit_is_refused_before_it_is_read, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(headers_past_the_limit_are_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(unfinished_bodies_share_one_bound, set_up, tear_down),
        cmocka_unit_test_setup_teardown(idle_connections_make_way_for_new_ones, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_reply_that_is_not_read_makes_way, set_up, tear_down),
        cmocka_unit_test_setup_teardown(replies_that_are_being_read_keep_out_only_a_large_get,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_connection_that_closes_with_no_request_is_forgotten,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_trickling_client_is_closed_and_a_parked_one_is_not,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_descriptor_limit_causes_no_spin, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_bad_address_is_named, set_up, tear_down),
        cmocka_unit_test_setup_teardown(certificates_are_verified_and_can_be_reloaded, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
