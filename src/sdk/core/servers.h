/* servers.h: which of its servers an executor calls, and how long it pauses after failures. */
#pragma once
#include "sdk/core/host.h"

typedef struct {
    const SdkHost *host;
    const char *const *urls;
    unsigned current;
    bool is_failing;
    GHashTable *troubles; /* Those that were logged since calls last succeeded. */
    GRand *jitter;
} Servers;

Servers servers_make(const SdkHost *host, const char *const *urls, uint32_t seed); /* Borrows. */
void servers_clear(Servers *servers);

/* Logs each kind of failure once for each server. */
void servers_warn_once(Servers *servers, unsigned server, int status, const char *cause);
/* Logs it likewise, and turns to the next server. */
void servers_note_failure(Servers *servers, unsigned server, int status, const char *cause);
void servers_note_success(Servers *servers);
/* The pause after so many failures in a row. It varies, so that a fleet does not return at once. */
int64_t servers_backoff_ms(Servers *servers, unsigned failures);
