#include "net/server/listener.h"

#include "net/error.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>

/* Left to itself the kernel takes megabytes of a reply that nobody reads, and asks for more so
 * seldom that a slow reader looks like one that has stopped. */
enum {
    UNSENT_BYTES = 128 << 10
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
} SocketAddress;

static struct addrinfo *resolve(const char *address, GError **error) {
    const char *colon = strrchr(address, ':');
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL)) {
        g_set_error(error, NET_ERROR, NET_ERROR_INVALID,
                    "cannot listen on '%s': expected HOST:PORT, such as 127.0.0.1:8080", address);
        return NULL;
    }
    g_autofree char *host = g_strndup(address, (size_t)(colon - address));
    g_strstrip(g_strdelimit(host, "[]", ' '));
    struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE };
    struct addrinfo *found = NULL;
    int result = getaddrinfo(*host ? host : NULL, colon + 1, &hints, &found);
    if (result != 0)
        g_set_error(error, NET_ERROR, NET_ERROR_INVALID, "cannot listen on '%s': %s", address,
                    gai_strerror(result));
    return found;
}

struct evconnlistener *listener_open(struct event_base *base, const char *address, GError **error) {
    struct addrinfo *found = resolve(address, error);
    if (!found)
        return NULL;
    struct evconnlistener *listener = evconnlistener_new_bind(
        base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        SOMAXCONN, found->ai_addr, (int)found->ai_addrlen);
    int cause = errno;
    freeaddrinfo(found);
    if (!listener) {
        g_set_error(error, NET_ERROR, NET_ERROR_FAILED, "cannot listen on %s: %s", address,
                    g_strerror(cause));
        return NULL;
    }
    /* Accepted sockets inherit both. */
    int fd = evconnlistener_get_fd(listener);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){ UNSENT_BYTES }, sizeof(int));
    return listener;
}

static SocketAddress bound_address(struct evconnlistener *listener) {
    SocketAddress address = { .ipv6 = { 0 } };
    socklen_t size = sizeof address;
    getsockname(evconnlistener_get_fd(listener), &address.any, &size);
    return address;
}

int listener_port(struct evconnlistener *listener) {
    SocketAddress address = bound_address(listener);
    return ntohs(address.any.sa_family == AF_INET ? address.ipv4.sin_port : address.ipv6.sin6_port);
}

bool listener_is_loopback(struct evconnlistener *listener) {
    SocketAddress address = bound_address(listener);
    if (address.any.sa_family == AF_INET)
        return ntohl(address.ipv4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(&address.ipv6.sin6_addr);
}

static SSL_CTX *fail_tls(SSL_CTX *context, const char *what, const char *path, GError **error) {
    unsigned long code = ERR_get_error();
    const char *cause =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    g_set_error(error, NET_ERROR, NET_ERROR_INVALID, "cannot use the TLS %s %s: %s", what, path,
                cause ? cause : "it is not in PEM form");
    ERR_clear_error();
    SSL_CTX_free(context);
    return NULL;
}

SSL_CTX *listener_load_tls(const char *certificate, const char *key, GError **error) {
    if (!certificate || !key) {
        g_set_error(error, NET_ERROR, NET_ERROR_INVALID, "TLS needs both a certificate and a key");
        return NULL;
    }
    ERR_clear_error();
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_default_passwd_cb_userdata(context, ""); /* Never prompt for a passphrase. */
    if (SSL_CTX_use_certificate_chain_file(context, certificate) != 1)
        return fail_tls(context, "certificate", certificate, error);
    if (SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return fail_tls(context, "key", key, error);
    return context;
}
