/* ledger.h: the runs that must not start, because they ended or were refused. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* An entry lasts so long after the node has heard of it: longer than a node keeps an offer. */
enum {
    LEDGER_MEMORY_MS = 15000
};

typedef struct Ledger Ledger;

Ledger *ledger_new(void);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

void ledger_note_ended(Ledger *ledger, int64_t id);
bool ledger_has_ended(const Ledger *ledger, int64_t id);
void ledger_note_refused(Ledger *ledger, int64_t id, int64_t offer);
bool ledger_has_refused(const Ledger *ledger, int64_t id, int64_t offer); /* Or a later one. */

/* Forgets what is old. The counts are of all results so far: those made, and those of them that the
 * node has acknowledged. Between two calls, the node must have heard all refusals before the first.
 */
void ledger_age(Ledger *ledger, int64_t now_ms, size_t made, size_t acknowledged);
