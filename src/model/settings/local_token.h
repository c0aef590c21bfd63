/* local_token.h: the file through which a node lets its own account's CLI in. There is one for each
 * port, $XDG_STATE_HOME/belfry/token-PORT, with mode 0600. */
#pragma once
#include "model/error.h"

/* `host` is the address that the node listens on. Call it once the port is bound. */
bool local_token_write(const char *host, int port, const char *token, GError **error);
void local_token_remove(int port);

/* The token for a server's URL, which the caller owns. NULL unless that is a loopback address on
 * which the node that wrote the file listens, and that node is still running. */
char *local_token_read(const char *server_url);
