/* services.h: what each type of channel must be sent, and what its answers mean. No I/O. */
#pragma once
#include "model/app/channel.h"
#include "net/client/client.h"

typedef enum {
    VERDICT_DELIVERED,
    VERDICT_RETRY,
    VERDICT_REFUSED,         /* Any message would be refused again. */
    VERDICT_CONTENT_REFUSED, /* One that says less may be taken. */
    VERDICT_UNCLEAR,         /* A failure with a code that is not known here. */
} Verdict;

/* The pause between messages that keeps a channel under its service's rate. */
int64_t channel_spacing_ms(const Channel *channel);

/* The rest is for any channel but e-mail. */

typedef struct {
    GString *url, *body;
    GPtrArray *headers; /* Of lines, ending in NULL. */
} ServiceRequest;

ServiceRequest channel_request(const Channel *channel, const json_t *message, int64_t now_ms);
void service_request_clear(ServiceRequest *post);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServiceRequest, service_request_clear)

Verdict channel_judge(const Channel *channel, const HttpReply *reply);
