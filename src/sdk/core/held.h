/* held.h: the runs that an executor has started and that have not ended: the room that they take,
 * their timeouts, and their cancels. */
#pragma once
#include "sdk/core/host.h"

/* For how long a run may go on, by its offer's when_cut_off. */
typedef enum {
    LASTS_WHILE_HEARD,  /* While some node answers. */
    LASTS_WHILE_SHARED, /* While the executor's polls reach the store, and so every node. */
    LASTS_FOR_EVER,
} Lasting;

Lasting offer_lasting(const LinkOffer *offer);

typedef struct Held Held;

/* Borrows both. `limits` gives the capacity, the cores and the memory. */
Held *held_new(const SdkHost *host, const LinkPoll *limits);
void held_free(Held *held);

unsigned held_count(const Held *held);
bool held_contains(const Held *held, int64_t id);
bool held_has_room(const Held *held, const LinkOffer *offer);
void held_start(Held *held, const LinkOffer *offer, SdkTime now); /* Its id must not be held. */

/* These three ignore an id that is not held. A run's first cancel stands. */
void held_remove(Held *held, int64_t id);
void held_reshard(Held *held, int64_t id);
void held_cancel(Held *held, int64_t id, LinkState state, const char *cause);
/* Cancels, as lost, the runs of that Lasting. Returns how many were not cancelled before. */
unsigned held_give_up(Held *held, Lasting lasting, const char *cause);
/* Of int64_t: the runs that last for ever and are not cancelled. The caller owns it. */
GArray *held_list_continuing(const Held *held);

int64_t held_due_ms(const Held *held); /* The first timeout. */
void held_tick(Held *held, SdkTime now);
