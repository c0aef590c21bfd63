/* ${var.NAME} and ${env.NAME}. Any other ${...} is left for whoever reads the text. */
#include "model/fields/field.h"
#include "model/fields/secret.h"
#include "model/file/job_file.h"

typedef struct {
    bool escaping;
    Pairs variables;
    GStrv environment;
    bool any_key_may_be_secret; /* Within a definition that has `secret_keys`. */
} Expansion;

enum {
    PREFIX_LENGTH = sizeof "${var." - 1
};

static const char *reference_value(const Expansion *expansion, const char *reference, bool secret,
                                   GError **error) {
    size_t length = strcspn(reference + PREFIX_LENGTH, "}");
    g_autofree char *name = g_strndup(reference + PREFIX_LENGTH, length);
    bool from_environment = reference[2] == 'e';
    const char *value = from_environment ? g_environ_getenv(expansion->environment, name)
                                         : pairs_find(expansion->variables, name);
    if (!reference[PREFIX_LENGTH + length])
        error_set(error, BELFRY_ERROR_INVALID, "'%.40s' has no closing }", reference);
    else if (!expansion->environment)
        error_set(error, BELFRY_ERROR_INVALID,
                  "only `belfry apply` fills in ${%.3s.%s}; write the value in its place",
                  reference + 2, name);
    else if (!from_environment && !value)
        error_set(error, BELFRY_ERROR_INVALID, "${var.%s} has no value; pass --var %s=VALUE", name,
                  name);
    else if (from_environment && !secret)
        error_set(error, BELFRY_ERROR_INVALID,
                  "is not a secret field, so ${env.%s} would be shown to all; use ${var.%s}", name,
                  name);
    else if (from_environment && (!value || !*value || !g_utf8_validate(value, -1, NULL)))
        error_set(error, BELFRY_ERROR_INVALID, "the variable %s is unset, empty or not UTF-8",
                  name);
    else
        return value;
    return NULL;
}

/* Before a reference, each $$ stands for $. */
static json_t *text_expand(const Expansion *expansion, const char *text, bool secret,
                           GError **error) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *dollar; (dollar = strchr(text, '$'));) {
        gssize count = (gssize)strspn(dollar, "$");
        const char *reference = dollar + count - 1;
        bool ours = strncmp(reference, "${var.", PREFIX_LENGTH) == 0 ||
                    strncmp(reference, "${env.", PREFIX_LENGTH) == 0;
        bool expanding = ours && !expansion->escaping;
        g_string_append_len(out, text, dollar - text + (expanding ? count / 2 : count));
        if (ours && expansion->escaping)
            g_string_append_len(out, dollar, count);
        text = dollar + count;
        if (!expanding || count % 2 == 0)
            continue;
        const char *value = reference_value(expansion, reference, secret, error);
        if (!value)
            return NULL;
        g_string_append(out, value);
        text = strchr(reference, '}') + 1;
    }
    return json_string(g_string_append(out, text)->str);
}

/* Accepts NULL. */
static bool takes_from_environment(const char *text) {
    for (const char *dollar; text && (dollar = strchr(text, '$'));) {
        size_t count = strspn(dollar, "$");
        text = dollar + count;
        if (count % 2 && g_str_has_prefix(text, "{env."))
            return true;
    }
    return false;
}

static json_t *value_expand(const Expansion *expansion, const Field *field, json_t *value,
                            bool secret, GError **error);

/* Adds the keys of those of the pairs that take from the environment, as paths. */
static void list_secret_keys(const Shape *shape, json_t *written, const char *prefix,
                             json_t *keys) {
    const char *name, *key;
    json_t *part, *value;
    json_object_foreach(written, name, part) {
        const Field *field = json_is_object(part) ? shape_find(shape, name) : NULL;
        g_autofree char *inner = field ? g_strconcat(prefix, name, ".", NULL) : NULL;
        if (field && field->shape)
            list_secret_keys(field->shape, part, inner, keys);
        json_object_foreach(field && (field->flags & FIELD_SECRET) ? part : NULL, key, value)
            if (!key_sounds_secret(key) && takes_from_environment(json_string_value(value))) {
                g_autofree char *path = g_strconcat(inner, key, NULL);
                json_object_set_new(keys, path, json_true());
            }
    }
}

/* Whatever came from the environment is a secret, so it joins the definition's `secret_keys`. */
static void fill_secret_keys(const Shape *shape, json_t *written, json_t *expanded) {
    json_auto_t *missing = json_object();
    list_secret_keys(shape, written, "", missing);
    if (json_object_size(missing) == 0)
        return;
    json_t *given = written_value(expanded, "secret_keys");
    json_t *keys = json_is_array(given) ? json_copy(given) : json_pack("[O*]", given);
    if (!given)
        json_array_append_new(keys, json_string(SECRET_KEYS_STORED));
    for (size_t i = 0; i < json_array_size(keys); i++)
        json_object_del(missing, json_string_value(json_array_get(keys, i)));
    const char *path;
    json_t *unused;
    json_object_foreach(missing, path, unused)
        json_array_append_new(keys, json_string(path));
    json_object_set_new(expanded, "secret_keys", keys);
}

static json_t *map_expand(const Expansion *outer, const Field *field, json_t *map, bool secret,
                          GError **error) {
    const Shape *shape = field ? field->shape : NULL;
    bool lists_secrets = shape && !outer->escaping && shape_find(shape, "secret_keys");
    Expansion expansion = *outer;
    expansion.any_key_may_be_secret |= lists_secrets;
    json_auto_t *out = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(map, key, value) {
        const Field *inner = shape ? shape_find(shape, key) : NULL;
        if (shape == &job_file_shape && g_str_has_prefix(key, "x-"))
            continue;
        bool hidden = inner ? inner->flags & FIELD_SECRET
                            : secret && (expansion.any_key_may_be_secret || key_sounds_secret(key));
        json_t *expanded = value_expand(&expansion, inner, value, hidden, error);
        if (!expanded) {
            error_at(error, "%s", key);
            return NULL;
        }
        json_object_set_new(out, key, expanded);
    }
    if (lists_secrets)
        fill_secret_keys(shape, map, out);
    return json_incref(out);
}

/* `field` is NULL for what the tables do not describe. */
static json_t *value_expand(const Expansion *expansion, const Field *field, json_t *value,
                            bool secret, GError **error) {
    if (field && (field->flags & FIELD_VERBATIM))
        return json_incref(value);
    if (json_is_string(value))
        return text_expand(expansion, json_string_value(value), secret, error);
    if (json_is_object(value))
        return map_expand(expansion, field, value, secret, error);
    /* YAML has no way to know that `name: 2027` is text. */
    if (json_is_integer(value) && field && (field->type == FIELD_TEXT || field->type == FIELD_LIST))
        return json_sprintf("%lld", json_integer_value(value));
    if (!json_is_array(value))
        return json_incref(value);
    json_auto_t *out = json_array();
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = value_expand(expansion, field, json_array_get(value, i), secret, error);
        if (!item) {
            error_at(error, "[%zu]", i);
            return NULL;
        }
        json_array_append_new(out, item);
    }
    return json_incref(out);
}

static const Field whole_file = { .type = FIELD_PART, .shape = &job_file_shape };

json_t *job_file_expand(const json_t *file, Pairs variables, GStrv environment, GError **error) {
    Expansion expansion = { .variables = variables, .environment = environment };
    return value_expand(&expansion, &whole_file, (json_t *)file, false, error);
}

json_t *job_file_escape(const json_t *file) {
    return value_expand(&(Expansion){ .escaping = true }, &whole_file, (json_t *)file, false, NULL);
}
