/* pulse.h: a thread that keeps this node's lease, reads the store's clock, shares the roster, and
 * takes the partitions of dead nodes. No commit, however slow, holds it up. */
#pragma once
#include "net/clock.h"
#include "net/loop.h"
#include "roster/roster.h"
#include "store/cluster/nodes.h"

typedef struct Pulse Pulse;

/* The store's clock read store_us at some moment between two monotonic times. */
typedef struct {
    int64_t store_us, from_us, until_us;
} ClockReading;

bool clock_reading_take(Store *store, ClockReading *out, GError **error);

typedef struct {
    GError *error; /* If it is set, nothing else is. */
    ClockReading clock;
    int64_t lease_until_us; /* Monotonic. */
    bool has_shared;        /* The roster. */
    PartitionTable table;
    PartitionTable plan; /* Who should own each partition. Its epochs are unused. */
} PulseReport;

/* The struct is copied. All that it points to must outlast the pulse. */
typedef struct {
    Loop *loop;
    StorePool *stores;
    const Clock *clock;
    Roster *roster;
    const char *id, *name, *url;
    void (*report)(void *data, PulseReport *report); /* On the loop. It may take the contents. */
    void *data;
} PulseHost;

Pulse *pulse_start(const PulseHost *host);
void pulse_poke(Pulse *pulse);          /* Brings the next one forward. */
void pulse_mark_stopping(Pulse *pulse); /* From now on, plans give this node nothing. */
void pulse_stop(Pulse *pulse); /* Removes the node's record. Reports may still be posted. */
