#include "model/file/job_file.h"

#include "model/app/channel.h"
#include "model/fields/field.h"
#include "model/file/group.h"
#include "model/job/job.h"
#include "model/job/named_calendar.h"
#include "model/text/pasted_values.h"

typedef struct {
    char *name, *password_digest;
    int32_t role;
    GStrv apps;
} FileUser;

static bool digest_check(const char *digest, GError **error) {
    size_t length = strlen(digest);
    return ((length == 32 || length == 64) && strspn(digest, "0123456789abcdefABCDEF") == length) ||
           error_set(error, BELFRY_ERROR_INVALID, "must be an MD5 or SHA-256 digest in hex");
}

static const Field user_fields[] = {
    { FIELD_OF(FileUser, "name", FIELD_TEXT, name), .flags = FIELD_REQUIRED, .max = NAME_BYTES_MAX,
      .help = "The name to sign in with" },
    { FIELD_OF(FileUser, "role", FIELD_CHOICE, role), .flags = FIELD_REQUIRED,
      .choices = (const char *const[]){ "viewer", "operator", "editor", "admin", NULL },
      .help = "What the user may do" },
    { FIELD_OF(FileUser, "apps", FIELD_LIST, apps), .flags = FIELD_SEQUENCE,
      .max = APP_NAME_BYTES_MAX, .max_items = 10000, .check = name_check,
      .help = "The apps that the role is for" },
    { FIELD_OF(FileUser, "password_digest", FIELD_TEXT, password_digest), .flags = FIELD_SECRET,
      .max = 64, .check = digest_check, .help = "XXL-JOB's digest; replaced at the first sign-in" },
    { 0 },
};
static const Shape user_shape = { .fields = user_fields, .size = sizeof(FileUser) };

#define SECTION(key, entry, text)                                                                  \
    {                                                                                              \
        .name = (key), .type = FIELD_PARTS, .shape = &(entry), .max_items = JOB_FILE_ENTRIES_MAX,  \
        .help = (text)                                                                             \
    }

static const Field fields[] = {
    SECTION("apps", app_shape, "Groups of executors"),
    SECTION("jobs", job_shape, "What to do, when, and under which policies"),
    SECTION("workflows", workflow_shape, "Graphs of jobs"),
    SECTION("channels", channel_shape, "Where alerts go"),
    SECTION("calendars", named_calendar_shape, "The days on which jobs may run"),
    SECTION("groups", group_shape, "Roles for the members of a provider's groups"),
    SECTION("users", user_shape, "For an import: users to add if they are absent"),
    { .name = "run_ids_above",
      .type = FIELD_INT64,
      .max = INT64_C(1) << 52,
      .help = "For an import: the old centre's highest log id" },
    { .name = "$schema", .type = FIELD_TEXT, .max = URL_BYTES_MAX, .help = "For editors" },
    { 0 },
};
const Shape job_file_shape = { .fields = fields };

static bool user_check(const json_t *json, GError **error) {
    if (json_object_get(json, "apps") && !written_value(json, "apps"))
        return error_set_at(error, "apps", "is empty; leave it out to mean all apps");
    FileUser user = { 0 };
    bool good = shape_read(&user_shape, json, &(Reading){ 0 }, &user, error);
    shape_clear(&user_shape, &user);
    return good;
}

static bool identity_check(const Shape *shape, const json_t *entry, const char *key,
                           GError **error) {
    const json_t *value = written_value(entry, key);
    if (!shape_find(shape, key) || json_is_string(value))
        return true;
    return error_set_at(error, key, value ? "must be text; put it in quotes" : "is required");
}

static bool entry_check(const Shape *shape, const json_t *entry, GHashTable *seen, GError **error) {
    if (!shape_check_keys(shape, entry, error) || !identity_check(shape, entry, "app", error) ||
        !identity_check(shape, entry, "name", error))
        return false;
    if (shape == &job_shape && written_value(entry, "steps"))
        return error_set_at(error, "steps", "make it a workflow; move it to 'workflows'");
    if (shape == &workflow_shape && !written_value(entry, "steps"))
        return error_set_at(error, "steps", "is required");
    if (shape == &user_shape && !user_check(entry, error))
        return false;
    json_auto_t *roles = shape == &group_shape ? group_read_roles(entry, error) : NULL;
    if (shape == &group_shape && !roles)
        return false;

    const char *app = json_string_value(json_object_get(entry, "app"));
    const char *name = json_string_value(json_object_get(entry, "name"));
    char *identity = app ? g_strconcat(app, "/", name, NULL) : g_strdup(name);
    return g_hash_table_add(seen, identity) ||
           error_set_at(error, "name", "'%.200s' is defined twice", identity);
}

static bool section_check(const Field *field, const json_t *section, GHashTable *seen,
                          GError **error) {
    if (section && !json_is_array(section))
        return error_set(error, BELFRY_ERROR_INVALID, "must be a list; start each entry with '-'");
    if (json_array_size(section) > field->max_items)
        return error_set(error, BELFRY_ERROR_INVALID, "has more than %zu entries",
                         field->max_items);
    for (size_t i = 0; i < json_array_size(section); i++)
        if (!entry_check(field->shape, json_array_get(section, i), seen, error))
            return error_at(error, "[%zu]", i);
    return true;
}

static bool outline_check(const json_t *file, GError **error) {
    if (!json_is_object(file))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "a job file is a map with keys such as 'apps' and 'jobs'");
    if (!shape_check_keys(&job_file_shape, file, error))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const Field *field = fields; field->shape; field++) {
        if (field->shape != &workflow_shape) /* They share their names with jobs. */
            g_hash_table_remove_all(seen);
        if (!section_check(field, written_value(file, field->name), seen, error))
            return error_at(error, "%s", field->name);
    }
    const Field *floor = shape_find(&job_file_shape, "run_ids_above");
    const json_t *given = written_value(file, floor->name);
    json_int_t id = json_is_integer(given) ? json_integer_value(given) : -1;
    return !given || (id >= 0 && id <= floor->max) ||
           error_set_at(error, floor->name, "must be a whole number from 0 to 2^52");
}

bool job_file_check(const json_t *file, GError **error) {
    if (outline_check(file, error))
        return true;
    pasted_explain(file, error);
    return false;
}

json_t *job_file_schema(const ReviseContext *context) {
    json_t *schema =
        json_pack("{ss ss s{s{}}}", "$schema", "https://json-schema.org/draft/2020-12/schema",
                  "title", "Belfry job file", "patternProperties", "^x-");
    json_object_update_new(schema, shape_schema(&job_file_shape, context));
    return schema;
}
