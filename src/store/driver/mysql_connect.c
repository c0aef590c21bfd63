#include "store/driver/mysql_connect.h"

#include <fcntl.h>
#include <mysqld_error.h>
#include <poll.h>

#include "store/driver/socket.h"

/* Connector/C exports this for its tracing plugins, and declares it in no header. */
int ma_pvio_register_callback(my_bool add,
                              void (*callback)(int writes, MYSQL *client,
                                               const unsigned char *bytes, size_t size));

/* Connector/C's own timeouts are whole seconds, fixed at connection, and its hooks have no data. */
static _Thread_local int64_t thread_until_us;
static _Thread_local TlsMode thread_signs_in_with = TLS_DISABLE;

void mysql_client_set_deadline(int64_t deadline_ms) {
    thread_until_us = g_get_monotonic_time() + deadline_ms * 1000;
}

const char *mysql_client_failure(MYSQL *client) {
    return g_get_monotonic_time() >= thread_until_us ? "no answer in time" : mysql_error(client);
}

static int await_socket(my_socket socket, my_bool reading, int timeout) {
    (void)timeout;
    return socket_await(socket, reading ? POLLIN : POLLOUT, thread_until_us);
}

static bool offers_tls(const MYSQL *client) {
    return client->server_capabilities & CLIENT_SSL;
}

/* Once asked for TLS, Connector/C signs in to a server without it as if it had it, and so may send
 * the password in the clear. It refuses such a server only if it is to verify the certificate.
 * So `require` starts out verifying, and lets that go here, when the first bytes have been written:
 * after the server's offer, and before the TLS handshake. `prefer` stops pretending here. */
static void after_transfer(int writes, MYSQL *client, const unsigned char *bytes, size_t size) {
    (void)bytes, (void)size;
    const my_bool no = false;
    if (writes && thread_signs_in_with == TLS_REQUIRE && offers_tls(client))
        mysql_options(client, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &no);
    if (writes && thread_signs_in_with == TLS_PREFER && !offers_tls(client))
        mysql_options(client, MYSQL_OPT_SSL_ENFORCE, &no);
}

static void *set_up_library(void *data) {
    mysql_library_init(0, NULL, NULL);
    ma_pvio_register_callback(true, after_transfer);
    return data;
}

static bool sign_in(MYSQL *client, const MysqlUrl *url, TlsMode tls, int64_t deadline_ms) {
    const my_bool uses_tls = tls != TLS_DISABLE, verifies = tls >= TLS_REQUIRE;
    const unsigned off = 0, timeout_s = CLAMP(deadline_ms / 1000, 1, 60);
    const unsigned protocol = url->socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    mysql_options(client, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options(client, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(client, MYSQL_OPT_LOCAL_INFILE, &off);
    /* Without timeouts, Connector/C would not call await_socket. */
    mysql_options(client, MYSQL_OPT_CONNECT_TIMEOUT, &timeout_s);
    mysql_options(client, MYSQL_OPT_READ_TIMEOUT, &timeout_s);
    mysql_options(client, MYSQL_OPT_WRITE_TIMEOUT, &timeout_s);
    mysql_optionsv(client, MARIADB_OPT_IO_WAIT, await_socket);
    if (uses_tls)
        mysql_ssl_set(client, url->key, url->certificate, url->root_certificate, NULL, NULL);
    mysql_options(client, MYSQL_OPT_SSL_ENFORCE, &uses_tls);
    mysql_options(client, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
    thread_signs_in_with = tls;
    bool signed_in = mysql_real_connect(client, url->socket ? NULL : url->host, url->user,
                                        url->password, url->database, url->port, url->socket,
                                        CLIENT_MULTI_STATEMENTS | CLIENT_FOUND_ROWS);
    thread_signs_in_with = TLS_DISABLE;
    return signed_in;
}

MYSQL *mysql_client_open(const MysqlUrl *url, int64_t deadline_ms, GError **error) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, set_up_library, NULL);
    mysql_client_set_deadline(deadline_ms);
    MYSQL *client = mysql_init(NULL);
    bool signed_in = sign_in(client, url, url->tls, deadline_ms);
    bool lacks_tls = signed_in ? !mysql_get_ssl_cipher(client)
                               : client->server_capabilities && !offers_tls(client);
    /* A server without TLS that asks for sha256_password at once refuses the first packet, which
     * was meant for TLS. So the sign-in is repeated without it. */
    if (lacks_tls && url->tls == TLS_PREFER && mysql_errno(client) == ER_ACCESS_DENIED_ERROR) {
        mysql_close(client);
        client = mysql_init(NULL);
        signed_in = sign_in(client, url, TLS_DISABLE, deadline_ms);
    }
    bool is_refused = lacks_tls && url->tls >= TLS_REQUIRE;
    if (signed_in && !is_refused) {
        fcntl(mysql_get_socket(client), F_SETFD, FD_CLOEXEC);
        return client;
    }
    error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: %s",
              is_refused ? "sslmode requires TLS, which the server does not offer"
                         : mysql_client_failure(client));
    mysql_client_close(client);
    return NULL;
}

void mysql_client_close(MYSQL *client) {
    thread_until_us = 0;
    mysql_close(client);
}
