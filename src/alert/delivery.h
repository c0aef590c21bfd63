/* delivery.h: one try at sending what waits in a queue of the outbox. Each has a thread of its own,
 * so a channel that hangs delays no other.
 *
 * A channel's queue has the channel's name. A recipient whom the mail server has put off has one
 * too, named "CHANNEL ADDRESS", so that the others neither wait nor get an e-mail twice. */
#pragma once
#include "alert/alerter.h"
#include "alert/channels.h"
#include "alert/message.h"

typedef struct Delivery Delivery;

char *queue_channel_name(const char *queue); /* The caller frees it. */

/* How long to wait and how much to say, as earlier tries have shown. */
typedef struct {
    Patience patience;
    Brevity brevity;
} Manner;

/* Reads what the message needs, and starts to send it. Borrows the host and the flag. NULL with no
 * error if nothing waits, or if the channel or recipient was removed, whose news it then drops. */
Delivery *delivery_start(Store *store, const char *queue, Manner manner, const AlerterHost *host,
                         const atomic_bool *stop, GError **error);
void delivery_free(Delivery *delivery); /* Waits for it. */

/* Borrowed. NULL while it is in flight. */
const Receipt *delivery_receipt(const Delivery *delivery);
const Channel *delivery_channel(const Delivery *delivery);

/* For a delivery that has ended: how to say less than it did, or BREVITY_NONE if it said the least.
 */
Brevity delivery_briefer(const Delivery *delivery);

/* Takes the news that it carried out of its queue, and leaves it for those who were put off. */
bool delivery_settle(const Delivery *delivery, Store *store, GError **error);
