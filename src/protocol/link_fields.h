/* link_fields.h: describes a message as a table of fields, and encodes and decodes by that table.
 */
#pragma once
#include "protocol/link.h"

#include <stddef.h>

#define MAX_NUMBER ((INT64_C(1) << 53) - 1)

typedef enum {
    KIND_NUMBER,
    KIND_REAL,
    KIND_FLAG,
    KIND_TEXT,
    KIND_WORD,    /* An enum, spelled by `words`. */
    KIND_OBJECT,  /* Kept as JSON, like the next two. */
    KIND_STRINGS, /* An object of strings. */
    KIND_ARRAY,
    KIND_RECORD, /* A struct, described by `fields`. */
    KIND_LIST,   /* A pointer and a count; `fields` describes one item. */
} Kind;

typedef struct Field {
    const char *key;
    size_t key_size;
    Kind kind;
    size_t offset;
    int64_t limit; /* Of a number's value, a text's bytes or a container's entries. */
    bool required;
    const char *const *words;
    const struct Field *fields;
    size_t count_offset;
    size_t size; /* Of a whole message, or of a list's item. */
} Field;

#define AT(Type, base, offset) G_STRUCT_MEMBER(Type, base, offset)
#define FIELD(Type, member, ...)                                                                   \
    .key = #member, .key_size = sizeof #member - 1, .offset = offsetof(Type, member), __VA_ARGS__
#define NUMBER(Type, member) FIELD(Type, member, .kind = KIND_NUMBER, .limit = MAX_NUMBER)
#define TEXT(Type, member, bytes) FIELD(Type, member, .kind = KIND_TEXT, .limit = (bytes))
#define FLAG(Type, member) FIELD(Type, member, .kind = KIND_FLAG)
#define LIST(Type, member, count, item)                                                            \
    FIELD(Type, member, .kind = KIND_LIST, .limit = LINK_MAX_BATCH, .fields = &(item),             \
          .count_offset = offsetof(Type, count), .size = sizeof *((Type *)0)->member)
#define RECORD(...)                                                                                \
    .kind = KIND_RECORD, .fields = (const Field[]) {                                               \
        __VA_ARGS__, {                                                                             \
            0                                                                                      \
        }                                                                                          \
    }

char *link_fields_encode(const Field *message, const void *base);
/* Checks and stores one value, which the result borrows. */
bool link_fields_decode_value(const Field *field, json_t *value, void *base, GError **error);
/* The quick way for a well-formed message. False, and no reason, for one that it does not take.
 * Either way it fills in `backing`. */
bool link_scan(const Field *message, const char *body, size_t length, void *base,
               LinkBacking *backing);
