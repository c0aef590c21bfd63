/* client.h: calls of the REST API, and when one is sent again: "Triggering jobs" in docs/sdk.md. */
#pragma once
#include "net/client/client.h"

#include <belfry.h>
#include <jansson.h>

typedef enum {
    CALL_READ,  /* Each node is tried once. */
    CALL_WRITE, /* It goes on to the next node only if it provably never left. */
    CALL_KEYED, /* The nodes are tried in turn, for a while. */
} ClientCallKind;

/* What came of the last call. */
typedef struct {
    json_t *reply; /* NULL after a failure, and so is its text. */
    char *text;
    char *error;
    int status;
    bool in_doubt;
} ClientCallEnd;

struct BelfryClient {
    char **servers;
    char *token, *ca_file;
    int64_t timeout_ms, repeat_ms;
    GError *mistake; /* The first of the set-up. */

    HttpSession *session; /* From the first call on. */
    unsigned current;     /* A node is kept until it fails. */
    ClientCallEnd last;
};

/* `path` follows /api/v1. A read has no body. Sets `last`, and returns whether it has a reply. */
bool client_call(BelfryClient *client, ClientCallKind kind, const char *path, const json_t *body);
/* Sets `last` for a call that was not made. It takes the error, which is NULL for a success. */
void client_end_call(BelfryClient *client, char *error);
