/* schema.h: the members of a request or a reply, described once. Requests are checked against
 * these tables, and the OpenAPI document is made from them. */
#pragma once
#include <inttypes.h>
#include <jansson.h>

#include "model/error.h"

typedef struct Schema Schema;

typedef enum {
    TYPE_TEXT,
    TYPE_TIME,
    TYPE_DURATION,
    TYPE_INTEGER,
    TYPE_NUMBER,
    TYPE_BOOLEAN,
    TYPE_OBJECT,
    TYPE_ANY,
} MemberType;

typedef struct {
    const char *name;
    MemberType type;
    bool required;
    bool list, map;       /* It holds many of its type: in an array, or in an object. */
    const Schema *schema; /* Of a TYPE_OBJECT. */
    const char *choices;  /* Of a TYPE_TEXT, with spaces between. */
    int64_t min, max;     /* Of a request's integer, or the bytes of its text. 0: the default. */
    const char *help;
} Member;

enum {
    MEMBER_TEXT_MAX = 1024,
    MEMBER_ITEMS_MAX = 10000,
};

struct Schema {
    const char *name;
    const Member *members; /* Ends with a NULL name. May be NULL. */
    /* For a definition: the JSON Schema of the fields that the model describes and checks. */
    json_t *(*fields)(void);
};

/* For a Schema's initialiser. Each member, the last too, ends with a comma. */
#define MEMBERS(...) .members = ((const Member[]){ __VA_ARGS__{ 0 } })

/* Refuses an unknown key, a wrong type and a missing member, with its path. A null is absent. */
bool schema_check(const Schema *schema, json_t *object, GError **error);

/* Gives a query's values (name, value, ..., NULL) their types. The caller owns the result. */
json_t *schema_read_query(const Schema *schema, const char *const *pairs);

/* JSON Schema. Each Schema that it refers to is added to `components`. The caller owns these. */
json_t *schema_reference(const Schema *schema, json_t *components);
json_t *member_describe(const Member *member, json_t *components);
