/* field.h: the description of a struct's fields, from which reading, checking, writing, freeing,
 * the schema and the CLI's flags all follow. */
#pragma once
#include "model/fields/definition.h"

typedef enum {
    FIELD_TEXT,     /* char *. Empty text counts as absent. */
    FIELD_NAME,     /* GRefString * */
    FIELD_SWITCH,   /* bool */
    FIELD_INT32,    /* int32_t */
    FIELD_INT64,    /* int64_t */
    FIELD_REAL,     /* double */
    FIELD_CORES,    /* int64_t, in thousandths. */
    FIELD_DURATION, /* int64_t */
    FIELD_INSTANT,  /* int64_t */
    FIELD_SIZE,     /* int64_t */
    FIELD_ZONE,     /* const Zone * */
    FIELD_CHOICE,   /* An enum in the order of `choices`. */
    FIELD_CHOICES,  /* An enum of bits in that order. */
    FIELD_LIST,     /* GStrv */
    FIELD_NUMBERS,  /* GArray of int32_t, ascending. */
    FIELD_PAIRS,    /* Pairs */
    FIELD_GROUP,    /* An object whose fields lie in the same struct. */
    FIELD_PART,     /* A pointer to a struct of its own. */
    FIELD_PARTS,    /* GPtrArray of those. */
} FieldType;

typedef enum {
    FIELD_REQUIRED = 1 << 0,
    FIELD_SECRET = 1 << 1,        /* Of pairs: the values whose keys sound like secrets. */
    FIELD_LINES = 1 << 2,         /* It may hold control characters. */
    FIELD_KEPT = 1 << 3,          /* The node's: users cannot write it. */
    FIELD_ONE_TIME = 1 << 4,      /* An instruction, which is neither stored nor shown. */
    FIELD_UNSTORED = 1 << 5,      /* Read, but never written. */
    FIELD_ALWAYS = 1 << 6,        /* Written even at its default. */
    FIELD_MAY_BE_EMPTY = 1 << 7,  /* An empty list differs from none. */
    FIELD_SEQUENCE = 1 << 8,      /* Items may repeat or be empty, and one alone is not a list. */
    FIELD_VERBATIM = 1 << 9,      /* ${...} means nothing in it. */
    FIELD_ZERO_DEFAULT = 1 << 10, /* 0 is its default, and not its absence. */
    FIELD_INTERNED = 1 << 11,     /* A short text that many jobs share. It is never freed. */
    FIELD_OPTIONAL = 1 << 12,     /* A choice with no default: 0 is absent, and 1 the first. */
    FIELD_STAND_IN = 1 << 13,     /* Marks a stand-in: kept, yet shown in every view. */
    FIELD_GUARD = 1 << 14,        /* A part that protects, so a blank must not pass as absent. */
} FieldFlags;

/* A kind may come in variants, such as a channel's types. Bit n stands for variant n. */
#define VARIANT(n) (1U << (n))
#define VARIANTS_ALL (~0U)

typedef struct {
    const char *name;
    FieldType type;
    size_t offset;
    bool indirect; /* The offset is into the struct that the shape's first member points to. */
    FieldFlags flags;
    unsigned variants; /* Those that have it. 0: all. */
    int64_t min, max;  /* Of a number; for texts, max is the bytes in each. */
    size_t max_items;
    int64_t fallback;
    const char *fallback_text;
    const char *const *choices; /* Ends with NULL. */
    const Shape *shape;
    /* Of a text, each item of a list, or each key of pairs. */
    bool (*check)(const char *text, GError **error);
    /* Turns a list's spelling as one text into the list. `owner` is the object that holds it. */
    json_t *(*from_text)(const char *text, const json_t *owner, GError **error);
    const char *help;

    /* The first format of the store whose nodes can read it; 0 stands for 1. A definition that
     * needs a later format than a live node reads is refused: see shape_format. */
    int since;                           /* Of the field, with all that lies in it. */
    const uint8_t *choice_since;         /* Of each choice: CHOICES_SINCE([CHANNEL_X] = 2). */
    int (*text_since)(const char *text); /* Of a text, a list's item or a pair's value. */
} Field;

#define CHOICES_SINCE(...) .choice_since = ((const uint8_t[32]){ __VA_ARGS__ })

struct Shape {
    const Field *fields; /* Ends with a NULL name. */
    size_t size;
    unsigned variants; /* Those that the schema describes. 0: all. */
};

typedef struct {
    bool stored;      /* Takes kept fields, and trusts what was checked when it was saved. */
    const Zone *zone; /* For instants without an offset. */
} Reading;

typedef struct {
    View view;
    unsigned variant;
    const Zone *zone;
} Writing;

/* Fills a zeroed struct. After a failure it must still be cleared. */
bool shape_read(const Shape *shape, const json_t *json, const Reading *reading, void *target,
                GError **error);
json_t *shape_write(const Shape *shape, const void *source, const Writing *writing);
/* Leaves indirect fields alone if the pointer to them is NULL. */
void shape_clear(const Shape *shape, void *target);

/* The format that a definition in VIEW_STORED needs. If that is above 1, *path is the field that
 * needs it, which the caller owns. What is left at its default is not stored, and needs nothing. */
int shape_format(const Shape *shape, const json_t *stored, char **path);

const Field *shape_find(const Shape *shape, const char *name);
bool shape_check_keys(const Shape *shape, const json_t *json, GError **error);
/* Refuses a field that the variant lacks. `what` names it, such as "a workflow". */
bool shape_check_variant(const Shape *shape, const json_t *json, unsigned variant, const char *what,
                         GError **error);

/* A copy of `written` in which each SECRET_MASK has become the value in `stored` (or NULL). */
json_t *shape_unmask(const Shape *shape, const json_t *written, const json_t *stored,
                     GError **error);

/* Where the field lies, for a struct of its shape. */
static inline void *field_member(const Field *field, const void *owner) {
    return (field->indirect ? *(char *const *)owner : (char *)owner) + field->offset;
}

static inline bool field_in_variant(const Field *field, unsigned variant) {
    return !field->variants || (field->variants & variant);
}

/* For other numbers, 0 means absent. */
static inline bool field_has_default(const Field *field) {
    if (field->flags & FIELD_OPTIONAL)
        return false;
    return field->fallback || field->type == FIELD_SWITCH || field->type == FIELD_CHOICE ||
           (field->flags & FIELD_ZERO_DEFAULT);
}

/* A number, choice or switch as users write it. */
json_t *field_number_write(const Field *field, int64_t number);
json_t *texts_to_json(const char *const *texts); /* NULL gives an empty list. */

bool key_sounds_secret(const char *key);

/* The value of a key, or NULL if it is absent, null or empty text. */
json_t *written_value(const json_t *object, const char *key);

/* What every KIND_diff and KIND_revise is made of. Either definition may be NULL. */
typedef json_t *(*DefinitionWriter)(const void *definition, View view);
json_t *fields_diff(DefinitionWriter write, const void *before, const void *after);
bool fields_differ(DefinitionWriter write, const void *before, const void *after);

/* Checks, for the `check` of a field. */
bool url_check(const char *url, GError **error);
bool shown_url_check(const char *url, GError **error); /* For one that is not a secret field. */
bool header_name_check(const char *name, GError **error);

/* Finds a word in any letter case. The error suggests the near one, or lists them all. */
bool choice_parse(const char *word, const char *const *choices, int *out, GError **error);
bool switch_parse(const char *word, bool *out, GError **error);

enum {
    NAME_BYTES_MAX = 128,
    APP_NAME_BYTES_MAX = 64,
    LINE_BYTES_MAX = 1024,
    URL_BYTES_MAX = 8192,
    TEXT_BYTES_MAX = 64 << 10,
    SOURCE_BYTES_MAX = 1 << 20,
};

/* Rows that several tables have. */
#define FIELD_OF(Type, key, kind, member)                                                          \
    .name = (key), .type = (kind), .offset = offsetof(Type, member)
#define FIELDS_KEPT_BY_STORE(Type)                                                                 \
    { FIELD_OF(Type, "unreadable", FIELD_TEXT, unreadable),                                        \
      .flags = FIELD_KEPT | FIELD_STAND_IN },                                                      \
        { FIELD_OF(Type, "set", FIELD_TEXT, set), .flags = FIELD_KEPT }, {                         \
        FIELD_OF(Type, "version", FIELD_INT32, version), .flags = FIELD_KEPT | FIELD_UNSTORED      \
    }
