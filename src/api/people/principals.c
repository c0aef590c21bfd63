#include "api/people/principals.h"

#include "api/auth/authenticate.h"
#include "api/auth/groups.h"
#include "api/auth/secret.h"
#include "api/call/audit.h"
#include "api/people/operations.h"
#include "api/people/trigger_tokens.h"
#include "store/definitions/definitions.h"
#include "store/people/memberships.h"

enum {
    PRINCIPAL_NAME_MAX = 100,
    PROVIDED_NAME_MAX = 200,
    ZERO_WIDTH_NON_JOINER = 0x200C, /* Persian and Indic names are spelled with these two. */
    ZERO_WIDTH_JOINER = 0x200D,
    VERSION_DIGITS = 7, /* In hex, they fit the 31 bits of an If-Match. */
};

#define NO_ADMIN_LEFT                                                                              \
    "no user is an admin of all apps now, so nobody can administer from the console; to get "      \
    "back in, run `belfry user add NAME --role admin` on a node's machine, as its account"

static const char *const nouns[] = { [PRINCIPAL_USER] = "user", [PRINCIPAL_TOKEN] = "token" };

/* A user's name allows more than a job's, so that it can be an e-mail address. */
static bool check_name(const char *name, GError **error) {
    bool valid = strlen(name) <= PRINCIPAL_NAME_MAX && g_unichar_isalnum(g_utf8_get_char(name));
    for (const char *at = name; valid && *at; at = g_utf8_next_char(at))
        valid = g_unichar_isalnum(g_utf8_get_char(at)) || strchr("._-@+", *at);
    if (!valid)
        return error_set_at(error, "name",
                            "must start with a letter or digit, hold only those and . _ - @ +, and "
                            "be at most %d bytes",
                            PRINCIPAL_NAME_MAX);
    return !g_str_equal(name, ADMIN_TOKEN_NAME) || error_set_at(error, "name", "is reserved");
}

/* Nobody here chooses a provider's names, so only those are refused that could pass for another in
 * the records, as "token:ci" or "admin " would, or that no path can hold, as "..". */
static bool check_provided_name(const char *name, GError **error) {
    bool valid = strlen(name) <= PROVIDED_NAME_MAX && name[strspn(name, ".")];
    for (const char *at = name; valid && *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool is_within = at != name && *g_utf8_next_char(at);
        if (g_unichar_isspace(letter))
            valid = is_within && g_unichar_type(letter) == G_UNICODE_SPACE_SEPARATOR;
        else if (letter == ZERO_WIDTH_NON_JOINER || letter == ZERO_WIDTH_JOINER)
            valid = at != name && (guchar)at[-1] >= 0x80; /* Not after an ASCII letter. */
        else
            valid = letter != ':' && g_unichar_isprint(letter);
    }
    return valid || error_set_at(error, "name",
                                 "must hold more than dots, no colon, no invisible character and "
                                 "no space at either end, and be at most %d bytes",
                                 PROVIDED_NAME_MAX);
}

static Principal *make_principal(const Call *call, PrincipalKind kind, const char *name,
                                 json_t *roles) {
    Principal *principal = g_new(Principal, 1);
    *principal = (Principal){
        .kind = kind,
        .name = g_strdup(name),
        .roles = json_incref(roles),
        .created_by = g_strdup(call->caller->by),
        .created_ms = call->now_ms,
    };
    return principal;
}

Principal *principal_new(const Call *call, PrincipalKind kind, const char *name, json_t *roles,
                         GError **error) {
    return check_name(name, error) ? make_principal(call, kind, name, roles) : NULL;
}

Principal *principal_new_provided(const Call *call, const char *name, GError **error) {
    json_auto_t *none = json_object();
    return check_provided_name(name, error) ? make_principal(call, PRINCIPAL_USER, name, none)
                                            : NULL;
}

bool principal_find(Store *store, PrincipalKind kind, const char *name, Principal **out,
                    GError **error) {
    g_autoptr(GError) failure = NULL;
    *out = store_find_principal(store, kind, name, &failure);
    if (*out || failure->code == BELFRY_ERROR_NOT_FOUND)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* What a principal is given, or what is taken away with it, for the audit trail. */
static json_t *audit_rights(const Principal *principal, bool given) {
    json_auto_t *rights =
        principal->jobs ? trigger_jobs_names(principal->jobs) : json_incref(principal->roles);
    return audit_field(principal->jobs ? "jobs" : "roles", given ? NULL : rights,
                       given ? rights : NULL);
}

bool principal_put(const Call *call, const Principal *before, const Principal *after,
                   GError **error) {
    json_t *fields = json_array();
    json_auto_t *mask = json_string(SECRET_MASK);
    if (!before)
        json_array_append_new(fields, audit_rights(after, true));
    else if (!json_equal(before->roles, after->roles))
        json_array_append_new(fields, audit_field("roles", before->roles, after->roles));
    if (before && !g_str_equal(before->hash, after->hash))
        json_array_append_new(
            fields, audit_field(after->kind == PRINCIPAL_USER ? "password" : "token", mask, mask));
    Act act = { before ? "update" : "create", nouns[after->kind], after->name, NULL, fields };
    return audit_write(call, act, error) && store_put_principal(call->store, after, error);
}

static bool is_admin_of_all(const Principal *principal) {
    return principal && principal->kind == PRINCIPAL_USER &&
           g_strcmp0(json_text_at(principal->roles, ALL_APPS), role_name(ROLE_ADMIN)) == 0;
}

/* What showing users and tokens needs to know of the rest. */
typedef struct {
    json_t *apps; /* A set of names, with ALL_APPS. */
    int admins;   /* Users who are admins of all apps. */
} Census;

static void census_clear(Census *census) {
    json_decref(census->apps);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Census, census_clear)

static bool census_take(Store *store, Census *out, GError **error) {
    g_autoptr(GPtrArray) apps = store_list_apps(store, error);
    g_autoptr(GPtrArray) users =
        apps ? store_list_principals(store, PRINCIPAL_USER, NULL, INT_MAX, error) : NULL;
    if (!users)
        return false;
    out->apps = json_pack("{sb}", ALL_APPS, true);
    for (guint i = 0; i < apps->len; i++)
        json_object_set_new(out->apps, ((App *)apps->pdata[i])->name, json_true());
    for (guint i = 0; i < users->len; i++)
        out->admins += is_admin_of_all(users->pdata[i]);
    return true;
}

/* A user's version is a digest, so that it also changes when an older node edits the user. */
static int32_t version_of(const Principal *user) {
    if (!user)
        return 0;
    json_auto_t *parts =
        json_pack("[O s I]", user->roles, user->hash, (json_int_t)user->created_ms);
    g_autofree char *text = json_dumps(parts, JSON_SORT_KEYS);
    g_autofree char *digest = secret_hash_token(text);
    digest[VERSION_DIGITS] = '\0';
    return (int32_t)g_ascii_strtoll(digest, NULL, 16) + 1;
}

static json_t *view_principal(const Call *call, const Principal *principal, const Census *census) {
    json_t *view = json_pack("{ss sO so* ss* so*}", "name", principal->name, "roles",
                             principal->roles, "created", json_time(principal->created_ms), "by",
                             principal->created_by, "expires", json_time(principal->expires_ms));
    if (principal->kind == PRINCIPAL_USER)
        json_object_set_new(view, "version", json_integer(version_of(principal)));
    if (is_admin_of_all(principal) && census->admins == 1)
        json_object_set_new(view, "last_admin", json_true());
    if (principal->expires_ms && principal->expires_ms <= call->now_ms)
        json_object_set_new(view, "expired", json_true());
    json_auto_t *removed = json_array();
    const char *app = NULL;
    json_t *role = NULL;
    json_object_foreach(principal->roles, app, role)
        if (!json_object_get(census->apps, app))
            json_array_append_new(removed, json_string(app));
    json_set_unless_empty(view, "removed_apps", removed);
    return view;
}

/* A provider's user has groups, and so roles, only while signed in. */
static bool show_groups(Store *store, const Principal *user, json_t *view, GError **error) {
    json_object_set_new(view, "provider", json_string(provider_of_user(user)));
    g_autoptr(Membership) membership = NULL;
    if (!store_find_membership(store, user->name, &membership, error))
        return false;
    if (!membership)
        return true;
    json_object_set(view, "groups", membership->groups);
    json_object_set_new(view, "checked", json_time(membership->checked_ms));
    return json_object_set_new(view, "roles", roles_of_groups(store, membership->groups, error)) ==
           0;
}

/* As view_principal, with what other tables say of it. */
static json_t *view_stored(const Call *call, const Principal *principal, const Census *census,
                           GError **error) {
    json_auto_t *view = view_principal(call, principal, census);
    if (principal->jobs && !trigger_jobs_show(call->store, principal->jobs, view, error))
        return NULL;
    if (provider_of_user(principal) && !show_groups(call->store, principal, view, error))
        return NULL;
    return json_incref(view);
}

static json_t *list_principals(const Call *call, PrincipalKind kind, GError **error) {
    g_auto(Census) census = { 0 };
    g_autoptr(GPtrArray) principals = store_list_principals(
        call->store, kind, call_text(call, "cursor"), call_limit(call) + 1, error);
    if (!principals || !census_take(call->store, &census, error))
        return NULL;
    json_auto_t *items = json_array();
    for (guint i = 0; i < principals->len; i++) {
        json_t *view = view_stored(call, principals->pdata[i], &census, error);
        if (!view)
            return NULL;
        json_array_append_new(items, view);
    }
    return call_page(call, json_incref(items), NULL, "name");
}

json_t *users_list(Call *call, GError **error) {
    return list_principals(call, PRINCIPAL_USER, error);
}

json_t *tokens_list(Call *call, GError **error) {
    return list_principals(call, PRINCIPAL_TOKEN, error);
}

json_t *user_get(Call *call, GError **error) {
    g_auto(Census) census = { 0 };
    g_autoptr(Principal) user =
        store_find_principal(call->store, PRINCIPAL_USER, call->name, error);
    return user && census_take(call->store, &census, error)
               ? view_stored(call, user, &census, error)
               : NULL;
}

/* A role on an app that has been removed may stay, but no new one is given. */
static bool check_roles(const Principal *stored, const Principal *given, const Census *census,
                        GError **error) {
    const char *app = NULL;
    json_t *role = NULL;
    json_object_foreach(given->roles, app, role)
        if (!json_object_get(census->apps, app) &&
            !(stored && json_object_get(stored->roles, app))) {
            error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no app '%.64s'", app);
            return error_at(error, "roles");
        }
    return true;
}

static bool check_user_version(const Call *call, const Principal *stored, GError **error) {
    if (call_check_version(call, version_of(stored), NULL))
        return true;
    const char *state = stored ? "was changed since you read it" : "was removed since you read it";
    if (call->expected_version < EXPECT_ANYTHING)
        state = stored ? "already exists" : "does not exist";
    return error_set(error, BELFRY_ERROR_STALE, "user '%s' %s", call->name, state);
}

static bool check_is_local(const Principal *stored, GError **error) {
    return !provider_of_user(stored) ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "'%s' signs in through %s, so has no password here, and roles only by groups",
                     stored->name, provider_of_user(stored));
}

/* Counts the change, in which either side may be NULL. A script may mean to leave no admin. */
static bool recount_admins(const Call *call, const Principal *before, const Principal *after,
                           Census *census, GError **error) {
    census->admins += is_admin_of_all(after) - is_admin_of_all(before);
    return census->admins > 0 || !is_admin_of_all(before) || !call_flag(call, "keep_admin") ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "'%s' is the only admin of all apps; make another first", call->name);
}

/* A new password signs the user out everywhere. */
static bool put_user(const Call *call, const Principal *stored, Principal *user, GError **error) {
    if (stored) {
        user->created_ms = stored->created_ms;
        g_free(user->created_by);
        user->created_by = g_strdup(stored->created_by);
    }
    if (stored && !user->hash) {
        user->hash = g_strdup(stored->hash);
        return json_equal(stored->roles, user->roles) || principal_put(call, stored, user, error);
    }
    return store_remove_sessions(call->store, user->name, NULL, error) &&
           principal_put(call, stored, user, error);
}

json_t *user_put(Call *call, GError **error) {
    g_autoptr(Principal) user =
        make_principal(call, PRINCIPAL_USER, call->name, json_object_get(call->input, "roles"));
    const char *given = call_text(call, "password");
    g_autofree char *made = given ? NULL : secret_new_password();
    /* The password is hashed before the edit, which others wait for, even if it goes unused. */
    g_autofree char *hash = password_hash(given ? given : made, error);
    g_autoptr(Edit) edit =
        hash ? store_edit(call->store, call->caller->by, call->now_ms, error) : NULL;
    g_autoptr(Principal) stored = NULL;
    g_auto(Census) census = { 0 };
    if (!edit || !principal_find(call->store, PRINCIPAL_USER, call->name, &stored, error) ||
        (!stored && !check_name(call->name, error)) || !check_user_version(call, stored, error) ||
        !check_is_local(stored, error) || !census_take(call->store, &census, error) ||
        !check_roles(stored, user, &census, error))
        return NULL;
    if (!user->roles)
        user->roles = stored ? json_incref(stored->roles) : json_object();
    if (given || !stored)
        user->hash = g_steal_pointer(&hash);
    if (!recount_admins(call, stored, user, &census, error) ||
        !put_user(call, stored, user, error) || !edit_commit(edit, NULL, error))
        return NULL;
    call->created = !stored;
    json_t *view = view_principal(call, user, &census);
    if (is_admin_of_all(stored) && census.admins == 0)
        json_object_set_new(view, "warnings", json_pack("[s]", NO_ADMIN_LEFT));
    if (made && !stored)
        json_object_set_new(view, "password", json_string(made));
    return view;
}

static bool read_rights(const Call *call, Principal *token, GError **error) {
    const json_t *names = json_object_get(call->input, "jobs");
    if (!json_is_array(names))
        return json_is_object(token->roles) ||
               error_set_at(error, "roles", "is required, unless `jobs` is given");
    if (json_object_size(token->roles))
        return error_set_at(error, "jobs", "makes a trigger token, which can have no `roles`");
    json_decref(token->roles);
    token->roles = json_object();
    token->jobs = trigger_jobs_find(call, names, error);
    return token->jobs != NULL;
}

json_t *token_create(Call *call, GError **error) {
    const char *name = call_text(call, "name");
    g_autoptr(Principal) token =
        principal_new(call, PRINCIPAL_TOKEN, name, json_object_get(call->input, "roles"), error);
    if (!token || !read_rights(call, token, error) ||
        !call_time(call, "expires", NULL, &token->expires_ms, error))
        return NULL;
    if (token->expires_ms && token->expires_ms <= call->now_ms) {
        error_set_at(error, "expires", "is in the past");
        return NULL;
    }
    g_autofree char *secret = secret_new_token(TOKEN_PREFIX);
    token->hash = secret_hash_token(secret);

    g_autoptr(Edit) edit = store_edit(call->store, call->caller->by, call->now_ms, error);
    g_autoptr(Principal) stored = NULL;
    g_auto(Census) census = { 0 };
    if (!edit || !census_take(call->store, &census, error) ||
        !check_roles(NULL, token, &census, error) ||
        !principal_find(call->store, PRINCIPAL_TOKEN, name, &stored, error))
        return NULL;
    if (stored) {
        error_set(error, BELFRY_ERROR_CONFLICT, "token '%s' already exists", name);
        return NULL;
    }
    if (!principal_put(call, NULL, token, error) || !edit_commit(edit, NULL, error))
        return NULL;
    call->created = true;
    json_t *view = view_principal(call, token, &census);
    json_object_set_new(view, "token", json_string(secret));
    if (token->jobs)
        json_object_set_new(view, "jobs", trigger_jobs_names(token->jobs));
    return view;
}

static bool remove_principal(const Call *call, const Principal *stored, Edit *edit,
                             GError **error) {
    json_t *fields = json_pack("[o]", audit_rights(stored, false));
    Act act = { "remove", nouns[stored->kind], stored->name, NULL, fields };
    return audit_write(call, act, error) &&
           store_remove_principal(call->store, stored->kind, stored->name, error) &&
           edit_commit(edit, NULL, error);
}

json_t *user_delete(Call *call, GError **error) {
    g_autoptr(Edit) edit = store_edit(call->store, call->caller->by, call->now_ms, error);
    g_autoptr(Principal) stored =
        edit ? store_find_principal(call->store, PRINCIPAL_USER, call->name, error) : NULL;
    g_auto(Census) census = { 0 };
    if (!stored || !check_user_version(call, stored, error) ||
        !census_take(call->store, &census, error) ||
        !recount_admins(call, stored, NULL, &census, error) ||
        !remove_principal(call, stored, edit, error))
        return NULL;
    if (is_admin_of_all(stored) && census.admins == 0)
        call_warn(call, NO_ADMIN_LEFT);
    return json_object();
}

json_t *token_delete(Call *call, GError **error) {
    g_autoptr(Edit) edit = store_edit(call->store, call->caller->by, call->now_ms, error);
    g_autoptr(Principal) stored =
        edit ? store_find_principal(call->store, PRINCIPAL_TOKEN, call->name, error) : NULL;
    return stored && remove_principal(call, stored, edit, error) ? json_object() : NULL;
}
