/* outbox.h: decides when each channel is sent what waits for it. For one thread, except where
 * noted. */
#pragma once
#include "alert/alerter.h"
#include "store/alerts/alerts.h"

typedef struct Outbox Outbox;

Outbox *outbox_new(const AlerterHost *host); /* Borrows it. */
void outbox_free(Outbox *outbox);            /* Breaks off what is in flight. */

/* Learns what the store holds, as after a start, a takeover or an error. */
bool outbox_load(Outbox *outbox, Store *store, GError **error);
/* Drops the news that is never sent alone, if its channel has no message waiting. */
void outbox_sift(Outbox *outbox, GArray *news);
void outbox_note(Outbox *outbox, const GArray *news); /* Of news that has just been stored. */

/* Records the deliveries that have ended. */
bool outbox_collect(Outbox *outbox, Store *store, GError **error);
/* Starts those that are due. */
bool outbox_send(Outbox *outbox, Store *store, GError **error);
bool outbox_is_sending(const Outbox *outbox);

void outbox_write_metrics(Outbox *outbox, bool in_charge, GString *out); /* Any thread. */
