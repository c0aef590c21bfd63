/* send_queues.h: decides which call to a stock executor leaves next, and which is taken back.
 *
 * Each address has a queue of its own and only a share of the descriptors, so one that hangs delays
 * no other. It does no I/O and reads no clock. Its caller adds effects, does what `next` says until
 * that is nothing, and reports the end of each call. Times are monotonic. */
#pragma once
#include "dispatch/stock/call.h"
#include "model/partition.h"

enum {
    SEND_QUEUE_CALLS = 32 /* On the wire to one address. */
};

typedef struct SendQueues SendQueues;

/* Whether this node holds, at this very moment, the lease of the run's partition. */
typedef bool (*LeaseCheck)(void *data, int64_t run_id);

SendQueues *send_queues_new(unsigned descriptors, LeaseCheck may_send, void *data);
void send_queues_free(SendQueues *queues); /* Also frees the calls that are on the wire. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SendQueues, send_queues_free)

/* Takes over the effect's contents. Exactly one event answers it, from `next` or from `end`. */
void send_queues_add(SendQueues *queues, Effect *effect, int64_t now_ms);

/* A call on the wire. It belongs to the queues, and lasts until send_queues_end. */
typedef struct {
    Effect effect;
    bool as_trigger; /* For stock_call_write. */
    void *data;      /* For the caller's use. */
} StockCall;

typedef struct {
    StockCall *call; /* To send at once, since its lease has just been checked. Or, if NULL: */
    Event withheld;  /* The answer to an effect that never left. Its message is static. */
} SendStep;

/* False if there is nothing to do before the next `add`, `end` or send_queues_wake_ms. */
bool send_queues_next(SendQueues *queues, int64_t now_ms, SendStep *out);
int64_t send_queues_wake_ms(const SendQueues *queues); /* INT64_MAX if no call waits. */

/* Gives the event for the engine, which borrows the answer's message. Returns false, with no event,
 * if the executor knew no such call: then `next` brings the start again, under its other name. */
bool send_queues_end(SendQueues *queues, StockCall *call, const StockAnswer *answer, int64_t now_ms,
                     Event *out);

/* Whether the roster should hear that this call was answered, or was not: at each change, and
 * otherwise once a second for an address. Ask before send_queues_end. */
bool send_queues_take_news(StockCall *call, bool was_answered, int64_t now_ms);

/* The partitions with a start that waits or is on the wire. A hand-over waits for those. */
PartitionSet send_queues_starting(const SendQueues *queues);
unsigned send_queues_count(const SendQueues *queues);
