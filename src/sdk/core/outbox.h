/* outbox.h: results, output and progress that the node has yet to acknowledge, in bounded memory.
 * Each run's are kept in order, and runs take turns. Any thread may use it. */
#pragma once
#include "protocol/link.h"

enum {
    OUTBOX_OUTPUT_LIMIT = 32 * 1024 * 1024, /* Bytes past which output waits or is dropped. */
    OUTBOX_LIMIT = 48 * 1024 * 1024,        /* Bytes past which no run is to be taken. */
};

typedef struct Outbox Outbox;

/* One encoded report. It counts against the limits until it is released. */
typedef struct {
    char *text;
    size_t weight;
    GPtrArray *items; /* The outbox's own; NULL for a batch that an earlier process left. */
    bool is_saved;    /* In the data folder, as far as there was room. */
    char *path;       /* Of its copy in the data folder, or NULL. */
} OutboxBatch;

/* Borrows the sender. Calls `filled` when the first item comes after a seal. */
Outbox *outbox_open(const LinkSender *sender, void (*filled)(void *data), void *data);
void outbox_close(Outbox *outbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outbox, outbox_close)
const LinkSender *outbox_sender(const Outbox *outbox);

/* Waits for room unless the node is away. False if there was none. A run that holds little has
 * room of its own. */
bool outbox_add_output(Outbox *outbox, int64_t id, int64_t offset, const char *text, size_t size);
/* Replaces the run's earlier progress, if that is not sealed yet. */
void outbox_set_progress(Outbox *outbox, const LinkProgress *progress);
/* A result is never dropped. */
void outbox_add_result(Outbox *outbox, const LinkResult *result);

void outbox_set_away(Outbox *outbox, bool away);
bool outbox_has_room(Outbox *outbox); /* For output. */
bool outbox_is_full(Outbox *outbox);
bool outbox_is_empty(Outbox *outbox);    /* Of items that are in no batch. */
bool outbox_has_results(Outbox *outbox); /* That are in no batch. */
bool outbox_is_urgent(Outbox *outbox);   /* It holds a result, or enough for a whole batch. */

/* Of results so far: all of them, and those before the first that is not released. */
size_t outbox_results_made(Outbox *outbox);
size_t outbox_results_settled(Outbox *outbox);

/* Sealing puts items into a batch. This takes those of ended runs first; NULL if there are none. */
OutboxBatch *outbox_seal(Outbox *outbox);
/* Takes only ended runs that hold little and are in no other batch, so it may overtake those. */
OutboxBatch *outbox_seal_quick(Outbox *outbox);
/* Takes all of one ended run, as batches of its own, in order. There must be a result to seal. */
GQueue *outbox_seal_ended(Outbox *outbox);
void outbox_release(Outbox *outbox, OutboxBatch *batch); /* Frees the batch. */
