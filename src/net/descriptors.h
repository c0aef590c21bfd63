/* descriptors.h: how the process's limit on open files is divided, so that no use of them can take
 * what another needs. */
#pragma once

/* An eighth of the limit, and at least 160, is in no share. It is kept for the store, and for the
 * few calls that worker threads, alerts and discovery make. */
typedef struct {
    unsigned port;      /* Connections to a server. */
    unsigned executors; /* Calls to stock executors. */
    unsigned http_jobs;
    unsigned deliveries; /* Alerts under way at once. Each takes several of the descriptors kept. */
} DescriptorShares;

DescriptorShares descriptor_shares(void); /* By the soft limit as it is now. */
