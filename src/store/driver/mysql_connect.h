/* mysql_connect.h: opens a connection of Connector/C, with the TLS that its URL asks for. */
#pragma once
#include <mysql.h>
#include <stdint.h>

#include "store/driver/mysql_url.h"

/* The caller owns the result. */
MYSQL *mysql_client_open(const MysqlUrl *url, int64_t deadline_ms, GError **error);
void mysql_client_close(MYSQL *client); /* It does not wait for the server. */

/* Bounds all that this thread waits for from now on. */
void mysql_client_set_deadline(int64_t deadline_ms);

/* Why the last call failed. Borrowed from the client. */
const char *mysql_client_failure(MYSQL *client);
