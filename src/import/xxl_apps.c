#include "import/xxl_apps.h"

#include <string.h>

#include "import/xxl_row.h"
#include "model/app/app.h"

static json_t *to_array(GStrv list) {
    json_t *array = json_array();
    for (; *list; list++)
        json_array_append_new(array, json_string(*list));
    return array;
}

/* NULL for a group whose executors register: its list is only a cache. */
static GStrv fixed_addresses(const json_t *group) {
    if (xxl_row_number(group, "addressType") == 0)
        return NULL;
    return draft_split(xxl_row_text(group, "addressList"));
}

static bool same_executors(const json_t *group, const json_t *other) {
    g_auto(GStrv) left = fixed_addresses(group);
    g_auto(GStrv) right = fixed_addresses(other);
    return left && right ? g_strv_equal((const char *const *)left, (const char *const *)right)
                         : left == right;
}

/* Of the groups with one app name, the first whose executors register keeps it, or else the first.
 * Gives each app name with that group. */
static json_t *find_name_holders(const json_t *groups) {
    json_t *holders = json_object();
    size_t index;
    json_t *group;
    json_array_foreach(groups, index, group) {
        const json_t *holder = json_object_get(holders, xxl_row_text(group, "appName"));
        if (!holder ||
            (xxl_row_number(holder, "addressType") && !xxl_row_number(group, "addressType")))
            json_object_set(holders, xxl_row_text(group, "appName"), group);
    }
    return holders;
}

static char *name_app(const json_t *group, const json_t *holder) {
    const char *name = xxl_row_text(group, "appName");
    if (group == holder && name_check(name, NULL) && !g_str_equal(name, APP_LOCAL))
        return g_strdup(name);
    g_autofree char *stem = draft_name(name, "group");
    return g_strdup_printf("%s-%s", stem, xxl_row_text(group, "id"));
}

static void warn_of_strangers(Draft *draft, const char *name, GStrv addresses,
                              const json_t *registry) {
    size_t index;
    json_t *entry;
    json_array_foreach(registry, index, entry) {
        const char *address = xxl_row_text(entry, "registryValue");
        if (g_str_equal(xxl_row_text(entry, "registryKey"), name) &&
            !g_strv_contains((const char *const *)addresses, address))
            draft_warn(draft,
                       "app %s: %s registers for it, and will get work beside its fixed addresses; "
                       "drain it if it should not",
                       name, address);
    }
}

/* Leaves out the fields that `apply` would refuse. */
static void settle_app(Draft *draft, json_t *app) {
    const ReviseContext context = { .zone = zone_utc(), .has_shared_token = true };
    for (;;) {
        g_autoptr(GError) error = NULL;
        bool changed;
        g_autoptr(App) revised = app_revise(NULL, app, &context, &changed, &error);
        if (revised || !error_path(error))
            return;
        g_autofree char *field = g_strndup(error_path(error), strcspn(error_path(error), ".["));
        draft_warn(draft, "app %s is imported without its %s: %s", xxl_row_text(app, "name"), field,
                   error->message);
        if (json_object_del(app, field) != 0)
            return;
    }
}

static void add_app(Draft *draft, const json_t *group, const char *name, const json_t *tables,
                    const XxlImport *options) {
    json_t *app =
        json_pack("{s:s, s:I}", "name", name, "id", (json_int_t)xxl_row_number(group, "id"));
    draft_set_text(app, "title", xxl_row_title(group, "title"));
    const char *token = xxl_row_text(group, "accessToken");
    if (*token)
        draft_set_text(app, "token", token);
    else
        draft_set_text(app, "auth", options->auth);
    g_auto(GStrv) addresses = fixed_addresses(group);
    if (addresses) {
        json_object_set_new(app, "addresses", to_array(addresses));
        warn_of_strangers(draft, name, addresses, json_object_get(tables, "registry"));
    }
    settle_app(draft, app);
    json_array_append_new(draft->apps, app);
}

static void warn_of_tokens(Draft *draft) {
    size_t own = 0;
    size_t unsaid = 0;
    size_t index;
    json_t *app;
    json_array_foreach(draft->apps, index, app) {
        own += json_object_get(app, "token") != NULL;
        unsaid += !json_object_get(app, "token") && !json_object_get(app, "auth");
    }
    if (own > 0)
        draft_warn(draft, "the file holds apps' tokens: keep it secret, or use ${env.NAME} there");
    if (unsaid > 0)
        draft_warn(draft, "start the node with BELFRY_SHARED_TOKEN set to the executors' token "
                          "before you apply this; if they have none, import with --auth none");
}

json_t *xxl_add_apps(Draft *draft, const json_t *tables, const XxlImport *options) {
    json_auto_t *holders = find_name_holders(json_object_get(tables, "groups"));
    json_t *app_names = json_object();
    size_t index;
    json_t *group;
    json_array_foreach(json_object_get(tables, "groups"), index, group) {
        const char *id = xxl_row_text(group, "id");
        const char *old_name = xxl_row_text(group, "appName");
        const json_t *holder = json_object_get(holders, old_name);
        bool merged = group != holder && same_executors(group, holder);
        g_autofree char *name = name_app(merged ? holder : group, holder);
        while (!merged && !g_str_equal(name, old_name) && json_object_get(holders, name)) {
            g_autofree char *taken = name;
            name = g_strconcat(taken, "-", id, NULL);
        }
        draft_set_text(app_names, id, name);
        if (merged) {
            draft_warn(draft, "group %s has the name and executors of group %s: both are app %s",
                       id, xxl_row_text(holder, "id"), name);
            continue;
        }
        if (!g_str_equal(name, old_name))
            draft_warn(draft, "group %s is app %s, since %s", id, name,
                       group == holder ? "its own name cannot be used; change it on its executors"
                                       : "a group with other executors has its name");
        add_app(draft, group, name, tables, options);
    }
    warn_of_tokens(draft);
    return app_names;
}

static json_t *permitted_apps(const json_t *user, const json_t *app_names) {
    g_auto(GStrv) ids = draft_split(xxl_row_text(user, "permission"));
    json_auto_t *seen = json_object();
    json_t *apps = json_array();
    for (char **id = ids; *id; id++) {
        const char *name = xxl_row_text(app_names, *id);
        if (*name && !json_object_get(seen, name))
            json_array_append_new(apps, json_string(name));
        json_object_set_new(seen, name, json_true());
    }
    return apps;
}

static void add_password(Draft *draft, json_t *user, const char *stored) {
    const char *name = xxl_row_text(user, "name");
    g_autofree char *digest = g_ascii_strdown(stored, -1);
    size_t length = strlen(digest);
    if ((length != 32 && length != 64) || strspn(digest, "0123456789abcdef") != length) {
        draft_warn(draft, "user %s has no password that can be read: set a new one", name);
        return;
    }
    draft_set_text(user, "password_digest", digest);
    g_autofree char *shipped = g_compute_checksum_for_string(
        length == 32 ? G_CHECKSUM_MD5 : G_CHECKSUM_SHA256, "123456", -1);
    if (g_str_equal(digest, shipped))
        draft_warn(draft, "user %s has XXL-JOB's initial password: change it", name);
}

void xxl_add_users(Draft *draft, const json_t *tables, const json_t *app_names) {
    size_t index;
    json_t *row;
    json_array_foreach(json_object_get(tables, "users"), index, row) {
        const char *name = xxl_row_text(row, "username");
        bool admin = xxl_row_number(row, "role") == 1;
        json_auto_t *apps = permitted_apps(row, app_names);
        g_autoptr(GError) error = NULL;
        if (g_str_equal(name, "admin")) {
            draft_warn(draft, "user admin is left out: the node has its own");
        } else if (!admin && json_array_size(apps) == 0) {
            draft_warn(draft, "user %s is left out, having rights on no app", name);
        } else if (!name_check(name, &error)) {
            draft_warn(draft, "user %s is left out: %s", name, error->message);
        } else {
            json_t *user = json_pack("{s:s, s:s, s:O*}", "name", name, "role",
                                     admin ? "admin" : "editor", "apps", admin ? NULL : apps);
            add_password(draft, user, xxl_row_text(row, "password"));
            json_array_append_new(draft->users, user);
        }
    }
    if (json_array_size(draft->users) > 0)
        draft_warn(draft, "the file holds unsalted password digests: delete it once it is applied");
}
