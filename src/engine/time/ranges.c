#include "engine/time/ranges.h"

#include "engine/state/detail.h"

size_t ranges_count(const Detail *detail, const char *key) {
    return json_array_size(detail_get(detail, key));
}

Range ranges_at(const Detail *detail, const char *key, size_t index) {
    const json_t *pair = json_array_get(detail_get(detail, key), index);
    return (Range){ json_integer_value(json_array_get(pair, 0)),
                    json_integer_value(json_array_get(pair, 1)) };
}

/* The index of the first range that ends at the instant or later. */
static size_t find(const Detail *detail, const char *key, int64_t instant_ms) {
    size_t low = 0;
    for (size_t high = ranges_count(detail, key); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ranges_at(detail, key, middle).until_ms < instant_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool begins_by(const Detail *detail, const char *key, size_t index, int64_t instant_ms) {
    return index < ranges_count(detail, key) && ranges_at(detail, key, index).from_ms <= instant_ms;
}

bool ranges_contain(const Detail *detail, const char *key, int64_t instant_ms) {
    return begins_by(detail, key, find(detail, key, instant_ms), instant_ms);
}

static void insert(Detail *detail, const char *key, size_t index, Range range) {
    if (!detail_get(detail, key))
        detail_set(detail, key, json_array());
    json_array_insert_new(detail_get(detail, key), index,
                          json_pack("[II]", (json_int_t)range.from_ms, (json_int_t)range.until_ms));
    detail->changed = true;
}

static Range take(Detail *detail, const char *key, size_t index) {
    Range range = ranges_at(detail, key, index);
    json_array_remove(detail_get(detail, key), index);
    detail->changed = true;
    if (!ranges_count(detail, key))
        detail_set(detail, key, NULL);
    return range;
}

void ranges_add(Detail *detail, const char *key, Range range) {
    size_t index = find(detail, key, range.from_ms - 1);
    while (begins_by(detail, key, index, range.until_ms + 1)) {
        Range touched = take(detail, key, index);
        range =
            (Range){ MIN(range.from_ms, touched.from_ms), MAX(range.until_ms, touched.until_ms) };
    }
    insert(detail, key, index, range);
}

void ranges_remove(Detail *detail, const char *key, Range range) {
    size_t index = find(detail, key, range.from_ms);
    while (begins_by(detail, key, index, range.until_ms)) {
        Range cut = take(detail, key, index);
        if (cut.from_ms < range.from_ms)
            insert(detail, key, index++, (Range){ cut.from_ms, range.from_ms - 1 });
        if (cut.until_ms > range.until_ms)
            insert(detail, key, index++, (Range){ range.until_ms + 1, cut.until_ms });
    }
}
