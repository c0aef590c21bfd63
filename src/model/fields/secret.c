/* Secrets in definitions: masks that come back, and differences that do not show them. */
#include "model/fields/secret.h"

#include "model/fields/field.h"

enum {
    STARS_MIN = 4 /* Fewer are a pattern, such as *, and not the rest of a mask. */
};

bool key_sounds_secret(const char *key) {
    static const char *const words[] = { "auth",   "cookie", "credential", "key",      "pass",
                                         "secret", "token",  "dsn",        "signature" };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strcasestr(key, words[i]))
            return true;
    return false;
}

/* The mask with something typed beside it, or with some of its stars deleted. */
static bool is_edited_mask(const char *text) {
    size_t stars = text ? strspn(text, "*") : 0;
    return text && !g_str_equal(text, SECRET_MASK) &&
           (strstr(text, SECRET_MASK) || (stars >= STARS_MIN && !text[stars]));
}

bool has_edited_mask(const json_t *written) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)written, key, value)
        if (has_edited_mask(value))
            return true;
    return is_edited_mask(json_string_value(written));
}

bool check_masks_whole(const json_t *written, const json_t *plain, const json_t *masked,
                       GError **error) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)written, key, value)
        if (!check_masks_whole(value, json_object_get(plain, key), json_object_get(masked, key),
                               error))
            return error_at(error, "%s", key);
    bool is_secret = json_is_string(plain) && !json_equal(plain, masked);
    if (!is_secret || json_equal(written, plain) || !is_edited_mask(json_string_value(written)))
        return true;
    return error_set(error, BELFRY_ERROR_INVALID,
                     "holds stars of the mask, which is not the secret; give the whole new value, "
                     "or just " SECRET_MASK " to keep the stored one");
}

static bool unmask_key(json_t *object, const char *key, const json_t *stored, GError **error) {
    if (g_strcmp0(json_string_value(json_object_get(object, key)), SECRET_MASK) != 0)
        return true;
    json_t *secret = json_object_get(stored, key);
    if (!secret)
        return error_set_at(error, key, "is masked, and there is no stored value to keep");
    json_object_set(object, key, secret);
    return true;
}

/* Sets of the paths of values, such as env.DATABASE_URL. Those in `secret_keys` are secret though
 * their keys do not sound so. */
typedef struct {
    json_t *stored, *wanted;
    json_t *possible; /* Each that the definition has. */
} SecretKeys;

static json_t *set_of(const json_t *list) {
    json_t *set = json_object();
    for (size_t i = 0; i < json_array_size(list); i++)
        json_object_set_new(set, json_string_value(json_array_get(list, i)), json_true());
    return set;
}

static bool is_listed(const json_t *set, const char *path) {
    return json_object_get(set, path) != NULL;
}

static bool unmask_pairs(json_t *pairs, const json_t *stored, const char *prefix, SecretKeys *keys,
                         GError **error) {
    const char *key;
    json_t *value;
    json_object_foreach(pairs, key, value) {
        g_autofree char *path = g_strconcat(prefix, key, NULL);
        json_object_set_new(keys->possible, path, json_true());
        if (is_listed(keys->stored, path) && !key_sounds_secret(key) &&
            !is_listed(keys->wanted, path) && g_strcmp0(json_string_value(value), SECRET_MASK) == 0)
            return error_set_at(error, key,
                                "is masked, and would be shown to all; keep it in secret_keys, or "
                                "give its value again");
        if (!unmask_key(pairs, key, stored, error))
            return false;
    }
    return true;
}

static bool unmask(const Shape *shape, json_t *object, const json_t *stored, const char *prefix,
                   SecretKeys *keys, GError **error) {
    for (const Field *field = shape->fields; field->name; field++) {
        json_t *value = json_object_get(object, field->name);
        if (!value || !(field->shape || (field->flags & FIELD_SECRET)))
            continue;
        const json_t *old = json_object_get(stored, field->name);
        g_autofree char *inner = g_strconcat(prefix, field->name, ".", NULL);
        if (field->shape ? !unmask(field->shape, value, old, inner, keys, error)
                         : !unmask_pairs(value, old, inner, keys, error))
            return error_at(error, "%s", field->name);
        if (!field->shape && !unmask_key(object, field->name, stored, error))
            return false;
    }
    return true;
}

/* A key goes when its value does. A new one that names nothing is a slip, which would leave the
 * value that was meant in plain sight. */
static bool settle_secret_keys(json_t *definition, const json_t *wanted, const SecretKeys *keys,
                               GError **error) {
    json_auto_t *kept = json_array();
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        json_t *key = json_array_get(wanted, i);
        const char *path = json_string_value(key);
        if (!path || is_listed(keys->possible, path))
            json_array_append(kept, key);
        else if (!is_listed(keys->stored, path))
            return error_set_at(error, "secret_keys",
                                "there is no value '%.200s'; write its whole path, such as "
                                "env.DATABASE_URL",
                                path);
    }
    if (json_array_size(kept))
        json_object_set(definition, "secret_keys", kept);
    else if (json_is_array(wanted))
        json_object_del(definition, "secret_keys");
    return true;
}

/* The list that `given` means. The caller owns it. */
static json_t *secret_keys_meant(json_t *given, json_t *stored) {
    json_auto_t *list =
        json_is_string(given) ? json_pack("[O]", given) : json_incref(given ? given : stored);
    json_auto_t *named = set_of(list);
    if (!is_listed(named, SECRET_KEYS_STORED))
        return json_incref(list);
    json_t *all = stored ? json_copy(stored) : json_array();
    json_auto_t *known = set_of(stored);
    json_object_set_new(known, SECRET_KEYS_STORED, json_true());
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!is_listed(known, json_string_value(json_array_get(list, i))))
            json_array_append(all, json_array_get(list, i));
    return all;
}

json_t *shape_unmask(const Shape *shape, const json_t *written, const json_t *stored,
                     GError **error) {
    if (!shape_check_keys(shape, written, error))
        return NULL;
    json_auto_t *copy = json_deep_copy(written);
    json_t *old = json_object_get(stored, "secret_keys");
    json_auto_t *list = secret_keys_meant(written_value(written, "secret_keys"), old);
    json_auto_t *was = set_of(old);
    json_auto_t *wanted = set_of(list);
    json_auto_t *possible = json_object();
    SecretKeys keys = { .stored = was, .wanted = wanted, .possible = possible };
    bool good = unmask(shape, copy, stored, "", &keys, error) &&
                settle_secret_keys(copy, list, &keys, error);
    return good ? json_incref(copy) : NULL;
}

/* One side of a difference: the true value decides, and the masked one is shown. */
typedef struct {
    json_t *plain, *masked;
} Side;

static Side side_at(Side side, const char *key) {
    return (Side){ json_object_get(side.plain, key), json_object_get(side.masked, key) };
}

static bool is_map_or_absent(const json_t *value) {
    return !value || json_is_object(value);
}

static bool is_hidden(Side side) {
    return side.plain && !json_equal(side.plain, side.masked);
}

static void diff_add(json_t *changes, const char *path, Side before, Side after) {
    if (json_equal(before.plain, after.plain))
        return;
    if (!is_map_or_absent(before.plain) || !is_map_or_absent(after.plain)) {
        bool secret = is_hidden(before) || is_hidden(after);
        json_array_append_new(changes, json_pack("{ss sO? sO? so*}", "field", path, "before",
                                                 before.masked, "after", after.masked, "secret",
                                                 secret ? json_true() : NULL));
        return;
    }
    json_auto_t *keys = json_object();
    json_object_update(keys, after.plain);
    json_object_update(keys, before.plain);
    const char *key;
    json_t *value;
    json_object_foreach(keys, key, value) {
        g_autofree char *inner = g_strconcat(path, *path ? "." : "", key, NULL);
        diff_add(changes, inner, side_at(before, key), side_at(after, key));
    }
}

static json_t *write_if_any(DefinitionWriter write, const void *definition, View view) {
    return definition ? write(definition, view) : NULL;
}

json_t *fields_diff(DefinitionWriter write, const void *before, const void *after) {
    View view = before && after ? VIEW_DEFAULTS : VIEW_BRIEF;
    json_auto_t *old_plain = write_if_any(write, before, view | VIEW_SECRETS);
    json_auto_t *old_masked = write_if_any(write, before, view);
    json_auto_t *new_plain = write_if_any(write, after, view | VIEW_SECRETS);
    json_auto_t *new_masked = write_if_any(write, after, view);
    json_t *changes = json_array();
    diff_add(changes, "", (Side){ old_plain, old_masked }, (Side){ new_plain, new_masked });
    /* The mark is the one kept field that users change. */
    json_auto_t *old_kept = write_if_any(write, before, VIEW_KEPT);
    json_auto_t *new_kept = write_if_any(write, after, VIEW_KEPT);
    diff_add(changes, "set", side_at((Side){ old_kept, old_kept }, "set"),
             side_at((Side){ new_kept, new_kept }, "set"));
    return changes;
}

bool fields_differ(DefinitionWriter write, const void *before, const void *after) {
    json_auto_t *old = write_if_any(write, before, VIEW_STORED);
    json_auto_t *new = write_if_any(write, after, VIEW_STORED);
    return !json_equal(old, new);
}
