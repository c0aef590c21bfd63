#include "model/app/secrets.h"

#include "model/app/mask.h"
#include "model/fields/field.h"

#define AT(key, kind, member) FIELD_OF(Secret, key, kind, member)

static const Field fields[] = {
    { AT("name", FIELD_TEXT, name), .flags = FIELD_REQUIRED },
    { AT("value", FIELD_TEXT, value), .flags = FIELD_REQUIRED | FIELD_SECRET | FIELD_LINES },
    { AT("previous", FIELD_TEXT, previous), .flags = FIELD_SECRET | FIELD_LINES },
    { AT("version", FIELD_INT32, version) },
    { AT("changed_ms", FIELD_INT64, changed_ms) },
    { AT("changed_by", FIELD_TEXT, changed_by) },
    { 0 },
};

const Shape secret_shape = { .fields = fields, .size = sizeof(Secret) };

void secrets_derive(Secrets *secrets) {
    if (!secrets->all)
        return;
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    g_autoptr(GStrvBuilder) forms = g_strv_builder_new();
    for (unsigned i = 0; i < secrets->all->len; i++) {
        const Secret *secret = secrets->all->pdata[i];
        g_strv_builder_add_many(values, secret->name, secret->value, NULL);
        mask_add_forms(forms, secret->value);
        if (secret->previous)
            mask_add_forms(forms, secret->previous);
    }
    secrets->values = g_strv_builder_end(values);
    g_autofree char *phrase = g_strjoinv("\n", secrets->values);
    secrets->mail_key = seal_key_of(phrase);
    secrets->forms = g_strv_builder_end(forms);
    if (!secrets->forms[0])
        g_clear_pointer(&secrets->forms, g_strfreev);
}

void secrets_clear_derived(Secrets *secrets) {
    g_clear_pointer(&secrets->values, g_strfreev);
    g_clear_pointer(&secrets->forms, g_strfreev);
}

static void *secret_copy(const void *source, void *data G_GNUC_UNUSED) {
    Secret *secret = g_memdup2(source, sizeof *secret);
    secret->name = g_strdup(secret->name);
    secret->value = g_strdup(secret->value);
    secret->previous = g_strdup(secret->previous);
    secret->changed_by = g_strdup(secret->changed_by);
    return secret;
}

Secrets secrets_copy(const Secrets *secrets) {
    Secrets copy = { .all =
                         secrets->all ? g_ptr_array_copy(secrets->all, secret_copy, NULL) : NULL };
    secrets_derive(&copy);
    return copy;
}

const Secret *secrets_find(const Secrets *secrets, const char *name) {
    for (unsigned i = 0; secrets->all && i < secrets->all->len; i++)
        if (g_str_equal(((const Secret *)secrets->all->pdata[i])->name, name))
            return secrets->all->pdata[i];
    return NULL;
}
