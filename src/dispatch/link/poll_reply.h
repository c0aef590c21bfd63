/* poll_reply.h: effects as the reply to a linked executor's poll. No I/O. */
#pragma once
#include "engine/effect.h"

/* An effect waits for at most this long on each of two nodes, which keeps an offer within the life
 * that the link allows it. */
#define LETTER_LIFE_MS 4000

typedef struct Letter Letter;

Letter *letter_new(void);
void letter_free(Letter *letter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Letter, letter_free)

bool letter_is_empty(const Letter *letter);
bool letter_is_full(const Letter *letter); /* Well within the link's limits. */
size_t letter_size(const Letter *letter);  /* Bytes of its offers. */

void letter_add(Letter *letter, const Effect *effect);

/* As mail between nodes. One that is unreadable, or too old to be handed out, adds nothing. */
char *letter_to_mail(const Letter *letter, int64_t made_ms);
void letter_add_mail(Letter *letter, const char *mail, int64_t now_ms);

void letter_set_unshared(Letter *letter, int64_t unshared_ms); /* For a reply: see docs/link.md. */
char *letter_to_reply(const Letter *letter, int64_t lease_ms);
