/* An exported file's masks, turned into references to the environment. */
#include "model/fields/field.h"
#include "model/file/job_file.h"

typedef struct {
    GHashTable *uses; /* A name to how often it has been wanted. */
    GStrvBuilder *names;
} Naming;

static void replace_mask(Naming *naming, json_t *object, const char *key, const char *owner) {
    if (g_strcmp0(json_string_value(json_object_get(object, key)), SECRET_MASK) != 0)
        return;
    g_autofree char *words =
        g_strconcat(g_ascii_isalpha(*owner) ? "" : "SECRET_", owner, key, NULL);
    char *name = g_strcanon(g_ascii_strup(words, -1), G_CSET_A_2_Z G_CSET_DIGITS, '_');
    for (int uses; (uses = GPOINTER_TO_INT(g_hash_table_lookup(naming->uses, name)));) {
        char *numbered = g_strdup_printf("%s_%d", name, uses + 1);
        g_hash_table_insert(naming->uses, name, GINT_TO_POINTER(uses + 1));
        name = numbered;
    }
    g_strv_builder_add(naming->names, name);
    json_object_set_new(object, key, json_sprintf("${env.%s}", name));
    g_hash_table_insert(naming->uses, name, GINT_TO_POINTER(1));
}

static void replace_masks(Naming *naming, const Shape *shape, json_t *object, const char *owner) {
    for (const Field *field = shape->fields; field->name; field++) {
        json_t *value = json_object_get(object, field->name);
        if (field->shape && json_is_object(value))
            replace_masks(naming, field->shape, value, owner);
        for (size_t i = 0; field->shape && i < json_array_size(value); i++)
            replace_masks(naming, field->shape, json_array_get(value, i), owner);
        if (!(field->flags & FIELD_SECRET))
            continue;
        const char *key;
        json_t *item;
        json_object_foreach(value, key, item)
            replace_mask(naming, value, key, owner);
        replace_mask(naming, object, field->name, owner);
    }
}

GStrv job_file_secrets_as_env(json_t *file) {
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const Field *section = job_file_shape.fields; section->shape; section++) {
        const json_t *entries = json_object_get(file, section->name);
        for (size_t i = 0; i < json_array_size(entries); i++) {
            json_t *entry = json_array_get(entries, i);
            const char *app = json_string_value(json_object_get(entry, "app"));
            g_autofree char *owner =
                g_strconcat(app ? app : "", app ? "_" : "",
                            json_string_value(json_object_get(entry, "name")), "_", NULL);
            replace_masks(&(Naming){ uses, names }, section->shape, entry, owner);
        }
    }
    return g_strv_builder_end(names);
}
