#include "store/history/output_room.h"

#include "store/history/output_quota.h"
#include "store/schema/create.h"
#include "store/sql/connection.h"

enum {
    STEP_BYTES = 1 << 20, /* Deleted before the next look at the disk. */
    KEPT_BYTES = 1 << 20, /* Deleting less output than this would gain nothing. */
};

static OutputRoom room_of(const Store *store) {
    return store->driver->output_room ? store->driver->output_room(store->site)
                                      : (OutputRoom){ .spare_bytes = INT64_MAX };
}

/* Output goes to the log first, and from there into its file. */
static int64_t room_taken_by(int64_t bytes) {
    return 2 * bytes;
}

bool output_fits(Store *store, int64_t bytes) {
    return room_of(store).spare_bytes >= room_taken_by(bytes);
}

static bool give_way(Store *store, int64_t wanted_bytes, bool *out_more, GError **error) {
    *out_more = false;
    if (room_of(store).spare_bytes >= wanted_bytes)
        return true;
    if (!store->driver->shrink_output(store_for_output(store), out_more, error))
        return false;
    OutputRoom room = room_of(store);
    return *out_more || room.spare_bytes >= wanted_bytes || room.used_bytes < KEPT_BYTES ||
           store_delete_oldest_output(store, STEP_BYTES, out_more, error);
}

void output_make_room_for(Store *store, int64_t bytes) {
    int64_t until_us = g_get_monotonic_time() + G_USEC_PER_SEC; /* A result may be waiting. */
    for (bool more = true; more && g_get_monotonic_time() < until_us;)
        if (!give_way(store, room_taken_by(bytes), &more, NULL))
            return;
}

static bool start_afresh(Store *store, GError **error) {
    store->lacks_output_tables = true;
    if (!store->driver->discard_output(store->site, error) ||
        !schema_create_output_tables(store, error))
        return false;
    store->lacks_output_tables = false;
    return true;
}

bool output_keep_room(Store *store, bool *out_more, GError **error) {
    OutputRoom room = room_of(store);
    *out_more = false;
    if (room.is_gone && !store->lacks_output_tables)
        g_warning("output.db was removed or replaced, so an empty one takes its place");
    if (room.is_gone || store->lacks_output_tables)
        return start_afresh(store, error);
    if (give_way(store, room.wanted_bytes, out_more, error))
        return true;
    if (!room_of(store).is_wedged)
        return false;
    g_clear_error(error);
    g_warning(OUTPUT_DISCARDED);
    return start_afresh(store, error);
}
