/* listener.h: a server's socket and certificate. Private to this layer. */
#pragma once
#include <event2/listener.h>
#include <glib.h>
#include <openssl/ssl.h>
#include <stdbool.h>

struct evconnlistener *listener_open(struct event_base *base, const char *address, GError **error);
int listener_port(struct evconnlistener *listener);
bool listener_is_loopback(struct evconnlistener *listener);

SSL_CTX *listener_load_tls(const char *certificate, const char *key, GError **error);
