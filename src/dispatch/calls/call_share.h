/* call_share.h: divides a fixed number of descriptors among the hosts that are called, so that
 * those which do not answer cannot take them from those which do. No I/O and no clock. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* The message of the EVENT_WITHHELD for a start that found no room. */
#define CALL_SHARE_FULL "the node is short of descriptors for calls"

typedef struct CallShare CallShare;
typedef struct Callee Callee; /* A host, as one app calls it. It lasts while it has a call open. */

CallShare *call_share_new(unsigned descriptors);
void call_share_free(CallShare *share);

/* Counts one more call as open. NULL if it must not be made now. The times never go back. */
Callee *call_share_take(CallShare *share, int32_t app_id, const char *host, int64_t now_ms);
void call_share_give_back(CallShare *share, Callee *callee, bool was_answered, int64_t now_ms);
