#include "net/descriptors.h"

#include <glib.h>
#include <sys/resource.h>

enum {
    KEPT_MIN = 160,
    CALLS_MIN = 16,
    DELIVERIES_MIN = 4,
};

DescriptorShares descriptor_shares(void) {
    struct rlimit descriptors = { 0 };
    getrlimit(RLIMIT_NOFILE, &descriptors);
    int limit = (int)MIN(descriptors.rlim_cur, G_MAXINT);
    int outgoing = limit / 2 - MAX(limit / 8, KEPT_MIN);
    unsigned calls = (unsigned)MAX(outgoing / 2, CALLS_MIN);
    return (DescriptorShares){
        .port = (unsigned)limit / 2,
        .executors = calls,
        .http_jobs = calls,
        .deliveries = (unsigned)MAX(limit / 256, DELIVERIES_MIN),
    };
}
