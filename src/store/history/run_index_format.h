/* run_index_format.h: the bytes of the run index, shared by its writer and its reader.
 *
 * A row of the log is a series of entries, each number written as its difference from that of the
 * entry before. A row of lists has, for each value: the value's difference from the one before,
 * the list's length in bytes, and the differences of its ascending ids. */
#pragma once
#include "store/history/run_index.h"

typedef struct {
    int64_t id;
    int64_t fields[FIELD_COUNT];
    int64_t first_second, last_second; /* Of its due instants. */
} IndexEntry;

typedef struct {
    const uint8_t *at, *end;
} Bytes;

/* A number takes seven bits to a byte, with its sign in the lowest bit. */
static inline void put_number(GString *out, int64_t number) {
    uint64_t bits = (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
    for (; bits >= 0x80; bits >>= 7)
        g_string_append_c(out, (char)(bits | 0x80));
    g_string_append_c(out, (char)bits);
}

static inline int64_t take_number(Bytes *bytes) {
    uint64_t bits = 0;
    for (int shift = 0; bytes->at < bytes->end && shift < 64; shift += 7) {
        uint8_t byte = *bytes->at++;
        bits |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return (int64_t)(bits >> 1 ^ -(bits & 1));
}

static inline void put_entry(GString *out, const IndexEntry *entry, const IndexEntry *before) {
    put_number(out, entry->id - before->id);
    for (int field = 0; field < FIELD_COUNT; field++)
        put_number(out, entry->fields[field] - before->fields[field]);
    if (entry->fields[FIELD_DUE] == DUE_SPAN) {
        put_number(out, entry->first_second);
        put_number(out, entry->last_second);
    }
}

/* Reads the next entry into `entry`, which holds the one before, or zeroes. False at the end. */
static inline bool take_entry(Bytes *bytes, IndexEntry *entry) {
    if (bytes->at == bytes->end)
        return false;
    entry->id += take_number(bytes);
    for (int field = 0; field < FIELD_COUNT; field++)
        entry->fields[field] += take_number(bytes);
    bool is_span = entry->fields[FIELD_DUE] == DUE_SPAN;
    entry->first_second = is_span ? take_number(bytes) : entry->fields[FIELD_DUE];
    entry->last_second = is_span ? take_number(bytes) : entry->fields[FIELD_DUE];
    return true;
}

static inline Bytes bytes_at(const SqlRows *rows, int column) {
    size_t length = 0;
    const uint8_t *start = sql_blob_at(rows, column, &length);
    return (Bytes){ start, start + length };
}

#define BUCKETS_PER_FIELD 64

/* Which row of a segment has a value's list. All due times share one, since they are searched by
 * range. */
static inline int64_t bucket_of(IndexField field, int64_t value) {
    uint64_t mixed =
        (uint64_t)value * UINT64_C(0x9e3779b97f4a7c15); /* Spreads ids that come in strides. */
    uint64_t place = field == FIELD_STATE ? (uint64_t)value : mixed >> 58;
    return field * BUCKETS_PER_FIELD +
           (field == FIELD_DUE ? 0 : (int64_t)(place % BUCKETS_PER_FIELD));
}
