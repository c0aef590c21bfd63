/* secrets.h: an app's named secrets. They are stored with the app, as a field that users can
 * neither read nor write. app_secrets.h changes them. */
#pragma once
#include "model/fields/definition.h"
#include "model/text/seal.h"

enum {
    SECRETS_MAX = 256, /* In one app. */
    SECRET_VALUE_MAX = 16 << 10,
    SECRET_VALUES_MAX = 256 << 10, /* The bytes of all in one app. */
};

typedef struct {
    char *name, *value;
    char *previous; /* Runs that began before the change may still print it. May be NULL. */
    int32_t version;
    int64_t changed_ms;
    char *changed_by;
} Secret;

/* All is 0 or NULL for an app that has none. */
typedef struct {
    GPtrArray *all; /* Of Secret, by name. The rest is derived from it. */
    Pairs values;
    GStrv forms; /* What to mask: see model/app/mask.h. */
    SealKey mail_key;
} Secrets;

extern const Shape secret_shape;

void secrets_derive(Secrets *secrets);
void secrets_clear_derived(Secrets *secrets); /* `all` is cleared with the app's other fields. */
Secrets secrets_copy(const Secrets *secrets);

const Secret *secrets_find(const Secrets *secrets, const char *name); /* Borrowed, or NULL. */
