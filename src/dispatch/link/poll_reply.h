/* poll_reply.h: effects as the reply to a linked executor's poll. Pure. */
#pragma once
#include "engine/effect.h"

/* An effect waits for at most this long on each of two nodes, which keeps an offer within the life
 * that the link allows it (LINK_OFFER_LIFE_MS). */
#define EFFECT_WAIT_MS 4000

typedef struct PollReply PollReply;

PollReply *poll_reply_new(void);
void poll_reply_free(PollReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PollReply, poll_reply_free)

bool poll_reply_is_empty(const PollReply *reply);
bool poll_reply_is_full(const PollReply *reply); /* Well within the link's limits. */
size_t poll_reply_size(const PollReply *reply);  /* Bytes of its offers. */

void poll_reply_add(PollReply *reply, const Effect *effect);

/* As mail between nodes. Mail adds nothing if it is unreadable, or may be too old to be handed
 * out. roster/stamps.c explains the stamps. */
char *poll_reply_to_mail(const PollReply *reply, int64_t made_ms, int64_t stamp);
void poll_reply_add_mail(PollReply *reply, const char *mail, int64_t now_ms, int64_t doubted_stamp);

/* As the executor gets it. docs/link.md explains both times. */
char *poll_reply_to_text(const PollReply *reply, int64_t lease_ms, int64_t unshared_ms);
