/* message.h: one message, made of all the news that waits for a channel. It does no I/O. */
#pragma once
#include "alert/excerpt.h"
#include "model/run/run.h"
#include "schedule/zone.h"
#include "store/alerts/alerts.h"

/* What a message leaves out, after a service has refused its content. */
typedef enum {
    BREVITY_NONE,
    BREVITY_NO_OUTPUT,
    BREVITY_NAMES_ONLY, /* Nor anything else that a run said, nor any address. */
} Brevity;

/* Of the one item that a message shows in full. Any part may be NULL. */
typedef struct {
    const Run *run;
    const char *output; /* Any bytes, and then a NUL. The message takes the last lines. */
    size_t output_size;
    const Zone *zone;
    const char *console_url;
    const char *unreadable; /* Why this node cannot read the job's definition, or its app's. */
    const char *log_notice; /* What a stock executor said in place of its log. */
    Brevity brevity;
} Detail;

/* How many of the first items make one message: a step of the clock has one to itself. */
guint message_extent(const GArray *news);

/* The latest item of trouble if there is one, else the latest. `news` has at least one. */
const News *message_sample(const GArray *news);

/* Each returns an object of the fields that docs/alerts.md lists for webhooks, which the caller
 * owns. Its strings are plain text, with no control character but LF and tab. */
json_t *message_new(const GArray *news, const Detail *whole);
json_t *message_new_test(const char *channel, const char *console_url);
