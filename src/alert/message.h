/* message.h: one message, made of all the news that waits for a channel. It does no I/O. */
#pragma once
#include "model/run.h"
#include "schedule/zone.h"
#include "store/alerts.h"

/* Of the one item that a message shows in full. Any part may be NULL. */
typedef struct {
    const Run *run;
    const char *output; /* Any bytes; the message takes the last lines. */
    size_t output_size;
    const Zone *zone;
    const char *console_url;
    const char *unreadable; /* Why this node cannot read the job's definition, or its app's. */
} Detail;

/* How many of the first items make one message: a step of the clock has one to itself. */
guint message_extent(const GArray *news);

/* The latest item of trouble if there is one, else the latest. `news` has at least one. */
const News *message_sample(const GArray *news);

/* Each returns an object of the fields that docs/alerts.md lists for webhooks, which the caller
 * owns. Its strings are plain text, with no control character but LF and tab. */
json_t *message_new(const GArray *news, const Detail *detail);
json_t *message_new_test(const char *channel, const char *console_url);

/* Cuts text to at most `size` bytes, between characters, marking the cut. */
void message_cut(GString *text, size_t size);
