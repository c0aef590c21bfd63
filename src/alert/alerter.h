/* alerter.h: makes messages of the engine's notices, and delivers them, on a thread of its own.
 * Any thread may call these. */
#pragma once
#include "model/app/channel.h"
#include "net/client/guard.h"
#include "store/store.h"

typedef struct Alerter Alerter;

/* The struct and its texts are copied. The rest must outlive the Alerter. */
typedef struct {
    StorePool *stores;
    const Guard *guard;
    const char *ca_file;      /* May be NULL. */
    const char *shared_token; /* To read stock executors' logs. May be NULL. */
    const char *console_url;  /* Where people reach the console, for links. May be NULL. */
} AlerterHost;

Alerter *alerter_new(const AlerterHost *host); /* It starts disabled. */
void alerter_free(Alerter *alerter);           /* Gives sends in flight 2 s to end. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Alerter, alerter_free)

/* Enable it on one node of a cluster. Never blocks. */
void alerter_enable(Alerter *alerter, bool enabled);

/* Sends a test message, enabled or not, and blocks for up to 25 s. Returns whether the service took
 * it. *out_answer is what it said, or why it could not be reached; the caller frees it. */
bool alerter_test(Alerter *alerter, const Channel *channel, char **out_answer);

void alerter_write_metrics(Alerter *alerter, GString *out); /* In Prometheus's text format. */
