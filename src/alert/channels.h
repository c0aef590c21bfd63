/* channels.h: sends one message to a channel. */
#pragma once
#include "alert/services.h"

typedef struct {
    Verdict verdict;
    char *answer;           /* For people. */
    int64_t retry_after_ms; /* What the service asked for, or 0. */
    bool timed_out;         /* After the message had left, so the service may have it. */
    bool left_some_out;     /* Of an e-mail that was delivered: the answer says whom. */
    GStrv deferred;         /* Those of them for whom it must be tried again, or NULL. */
} Receipt;

void receipt_clear(Receipt *receipt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Receipt, receipt_clear)

typedef enum {
    PATIENCE_SHORT, /* Somebody is waiting for the answer. */
    PATIENCE_USUAL,
    PATIENCE_LONG, /* The service has timed out before. */
} Patience;

typedef struct {
    const Guard *guard;
    const char *ca_file;
    const atomic_bool *stop;
    Patience patience;
    const char *const *recipients; /* Of an e-mail, in place of all the channel's. May be NULL. */
} SendOptions;

/* Blocks. `message` is from message.h. The caller clears the result. */
Receipt channel_send(const Channel *channel, const json_t *message, const SendOptions *options);
