/* output_room.h: output gives way before scheduling does, where both are on the node's disk.
 *
 * A part of the disk is reserved for scheduling. Output that would reach into it first pushes out
 * older output, and otherwise is dropped. On a database server none of this applies. */
#pragma once
#include "store/store.h"

/* Whether this much more output may be written now. */
bool output_fits(Store *store, int64_t bytes);

/* Deletes the oldest output until this many bytes fit, or no more can be done. */
void output_make_room_for(Store *store, int64_t bytes);

/* For upkeep: a step towards having some room to spare. If the disk is too full even for deleting,
 * or the file of output was removed, all output goes. */
bool output_keep_room(Store *store, bool *out_more, GError **error);
