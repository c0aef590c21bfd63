/* hook_senders.h: how each kind of webhook sender proves itself, and names its deliveries. */
#pragma once
#include "model/job/job.h"

#define HOOK_TOLERANCE_S 300 /* How far a signed timestamp may be from the clock. */

/* One request. It borrows everything. */
typedef struct {
    const char *(*header)(const void *request, const char *name); /* NULL if absent. */
    const void *request;
    const char *body;
    size_t size;
    int64_t now_ms;
} Delivery;

/* Whether whoever sent it knows the hook's secret. The comparisons take constant time. */
bool delivery_is_genuine(const Delivery *delivery, const Hook *hook);

/* What stays the same when the sender repeats it. The caller owns it; NULL if there is none. */
char *delivery_id(const Delivery *delivery, const Hook *hook);

/* Why the delivery starts nothing, or NULL if it does. The text is static. */
const char *delivery_why_ignored(const Delivery *delivery, const Hook *hook);
