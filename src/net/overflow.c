#include "net/overflow.h"

#include "net/loop.h"

#include <stdatomic.h>

enum {
    WARNING_INTERVAL_MS = 60000
};

static const char *const warnings[OVERFLOW_KIND_COUNT] = {
    [OVERFLOW_CALLS] = "descriptors for outgoing calls are short, so hosts that do not answer get "
                       "fewer calls; look for those, or raise the hard limit on open files",
    [OVERFLOW_CONNECTIONS] = "the port has too many connections, so idle ones are closed; if they "
                             "are all wanted, raise the hard limit on open files",
    [OVERFLOW_REPLIES] = "too many large replies wait to be read, so some are cut off or refused",
};

static _Atomic int64_t counts[OVERFLOW_KIND_COUNT], quiet_until_ms[OVERFLOW_KIND_COUNT];

void overflow_note(Overflow kind, int64_t count) {
    counts[kind] += count;
    int64_t now_ms = loop_monotonic_ms();
    if (!warnings[kind] || now_ms < quiet_until_ms[kind])
        return;
    quiet_until_ms[kind] = now_ms + WARNING_INTERVAL_MS;
    g_warning("%s", warnings[kind]);
}

int64_t overflow_count(Overflow kind) {
    return counts[kind];
}
