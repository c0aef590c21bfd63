#include "model/file/group.h"

#include "model/fields/field.h"

typedef struct {
    char *name;
    Pairs roles;
} FileGroup;

static bool app_or_all_check(const char *name, GError **error) {
    return g_str_equal(name, "*") || name_check(name, error);
}

static const Field fields[] = {
    { FIELD_OF(FileGroup, "name", FIELD_TEXT, name), .flags = FIELD_REQUIRED, .max = 512,
      .help = "As the provider spells it" },
    { FIELD_OF(FileGroup, "roles", FIELD_PAIRS, roles), .flags = FIELD_REQUIRED,
      .max = APP_NAME_BYTES_MAX, .max_items = 10000, .check = app_or_all_check,
      .help = "By app, or * for all apps: viewer, operator, editor or admin" },
    { 0 },
};
const Shape group_shape = { .fields = fields, .size = sizeof(FileGroup) };

static json_t *roles_of(Pairs pairs, GError **error) {
    static const char *const names[] = { "viewer", "operator", "editor", "admin", NULL };
    json_auto_t *roles = json_object();
    for (; pairs && *pairs; pairs += 2) {
        int role = 0;
        if (!choice_parse(pairs[1], names, &role, error)) {
            error_at(error, "roles.%s", pairs[0]);
            return NULL;
        }
        json_object_set_new(roles, pairs[0], json_string(names[role]));
    }
    return json_incref(roles);
}

json_t *group_read_roles(const json_t *written, GError **error) {
    FileGroup group = { 0 };
    json_t *roles = shape_read(&group_shape, written, &(Reading){ 0 }, &group, error)
                        ? roles_of(group.roles, error)
                        : NULL;
    shape_clear(&group_shape, &group);
    return roles;
}
