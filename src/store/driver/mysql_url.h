/* mysql_url.h: mysql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with libpq's option names. */
#pragma once
#include "model/error.h"

typedef enum {
    TLS_DISABLE,
    TLS_PREFER,
    TLS_REQUIRE,
    TLS_VERIFY_FULL,
} TlsMode;

/* Texts are NULL when absent. */
typedef struct {
    char *user, *password, *host, *database;
    int port;
    char *socket;
    TlsMode tls;
    char *root_certificate, *certificate, *key;
    bool needs_replica; /* Where the server is semi-synchronous, a commit counts only with it. */
} MysqlUrl;

/* The caller owns the result. No error quotes the password. */
MysqlUrl *mysql_url_parse(const char *text, GError **error);
void mysql_url_free(MysqlUrl *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MysqlUrl, mysql_url_free)
