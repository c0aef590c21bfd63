/* poller.h: the executor's polls: what they say, the offers and cancels that they bring, and the
 * lease that they renew. docs/link.md gives the rules. */
#pragma once
#include "sdk/core/held.h"
#include "sdk/core/ledger.h"
#include "sdk/core/reporter.h"

/* An orderly stop passes through these in order. */
typedef enum {
    SDK_WORKING,
    SDK_DRAINING,  /* The runs are ending. */
    SDK_REPORTING, /* Their results are being delivered. */
    SDK_LEAVING,   /* The last poll is being made. */
    SDK_STOPPED,
} SdkPhase;

/* The parts of the core that the poller works with. */
typedef struct {
    SdkHost host;
    LinkPoll description;
    SdkPhase phase;
    Servers servers;
    Held *held;
    Ledger *ledger;
    Outbox *outbox;
    Reporter *reporter;
} SdkParts;

typedef struct Poller Poller;

Poller *poller_new(SdkParts *parts);
void poller_free(Poller *poller);

int64_t poller_due_ms(const Poller *poller);
void poller_tick(Poller *poller, SdkTime now);
void poller_note_phase(Poller *poller,
                       SdkTime now); /* It has become SDK_DRAINING or SDK_LEAVING. */
/* `reply` is NULL unless the call succeeded. Returns true if the executor has now left. */
bool poller_call_ended(Poller *poller, int64_t sequence, const SdkCallEnd *end,
                       const LinkReply *reply, SdkTime now);

int64_t poller_lease_ms(const Poller *poller); /* As a node last gave it; 0 before that. */
bool poller_is_in_touch(const Poller *poller);
