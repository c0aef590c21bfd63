#include "store/people/access.h"

#include "store/format.h"
#include "store/people/memberships.h"
#include "store/schema/tables.h"

#define SELECT_PRINCIPALS                                                                          \
    "SELECT a.kind, a.name, a.hash, a.roles, a.created_by, a.created_ms, a.expires_ms "            \
    "FROM principals a "

void principal_free(Principal *principal) {
    if (!principal)
        return;
    g_free(principal->name);
    g_free(principal->hash);
    json_decref(principal->roles);
    json_decref(principal->jobs);
    g_free(principal->created_by);
    g_free(principal);
}

/* The column `roles` holds an object of roles, or a trigger token's list of jobs. */
static Principal *principal_of_row(const SqlRows *rows) {
    json_t *rights = json_loads(sql_text_at(rows, 3), 0, NULL);
    Principal *principal = g_new(Principal, 1);
    *principal = (Principal){
        .kind = (PrincipalKind)sql_int_at(rows, 0),
        .name = g_strdup(sql_text_at(rows, 1)),
        .hash = g_strdup(sql_text_at(rows, 2)),
        .roles = json_is_array(rights) ? json_object() : rights,
        .jobs = json_is_array(rights) ? rights : NULL,
        .created_by = g_strdup(sql_text_at(rows, 4)),
        .created_ms = sql_int_at(rows, 5),
        .expires_ms = sql_int_at(rows, 6),
    };
    return principal;
}

static Principal *find_one(Store *store, const char *query, SqlArgs args, const char *what,
                           GError **error) {
    g_autoptr(SqlRows) rows = sql_query(store, query, args, error);
    if (!rows)
        return NULL;
    if (sql_next(rows))
        return principal_of_row(rows);
    error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no %s", what);
    return NULL;
}

Principal *store_find_principal(Store *store, PrincipalKind kind, const char *name,
                                GError **error) {
    static const char *const nouns[] = { "user", "token", "group" };
    g_autofree char *what = g_strdup_printf("%s '%s'", nouns[kind], name);
    return find_one(store, SELECT_PRINCIPALS "WHERE kind = ? AND name = ?",
                    SQL_ARGS(sql_int(kind), sql_text(name)), what, error);
}

Principal *store_find_hash(Store *store, PrincipalKind kind, const char *hash, GError **error) {
    return find_one(store, SELECT_PRINCIPALS "WHERE hash = ? AND kind = ?",
                    SQL_ARGS(sql_text(hash), sql_int(kind)), "such hash", error);
}

GPtrArray *store_list_principals(Store *store, PrincipalKind kind, const char *after, int limit,
                                 GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, SELECT_PRINCIPALS "WHERE kind = ? AND name > ? ORDER BY name LIMIT ?",
                  SQL_ARGS(sql_int(kind), sql_text(after ? after : ""), sql_int(limit)), error);
    if (!rows)
        return NULL;
    GPtrArray *principals = g_ptr_array_new_with_free_func((GDestroyNotify)principal_free);
    while (sql_next(rows))
        g_ptr_array_add(principals, principal_of_row(rows));
    return principals;
}

bool store_put_principal(Store *store, const Principal *principal, GError **error) {
    if (principal->jobs && !store_require_format(store, 2, "a trigger token", error))
        return false;
    g_autofree char *roles =
        json_dumps(principal->jobs ? principal->jobs : principal->roles, JSON_COMPACT);
    return sql_write(store, &principals_table, SQL_UPSERT,
                     SQL_ARGS(sql_int(principal->kind), sql_text(principal->name),
                              sql_text(principal->hash), sql_text(roles),
                              sql_text(principal->created_by), sql_int(principal->created_ms),
                              sql_int(principal->expires_ms)),
                     error);
}

bool store_remove_principal(Store *store, PrincipalKind kind, const char *name, GError **error) {
    return (kind != PRINCIPAL_USER || (store_remove_sessions(store, name, NULL, error) &&
                                       store_remove_membership(store, name, error))) &&
           sql_exec(store, "DELETE FROM principals WHERE kind = ? AND name = ?",
                    SQL_ARGS(sql_int(kind), sql_text(name)), error);
}

bool store_add_session(Store *store, const char *hash, const char *user, int64_t now_ms,
                       int64_t expires_ms, GError **error) {
    int64_t oldest_kept_ms = 0;
    return sql_query_int(store,
                         "SELECT created_ms FROM sessions WHERE user_name = ? "
                         "ORDER BY created_ms DESC LIMIT 1 OFFSET ?",
                         SQL_ARGS(sql_text(user), sql_int(SESSIONS_PER_USER - 2)), &oldest_kept_ms,
                         error) &&
           sql_exec(store, "DELETE FROM sessions WHERE user_name = ? AND created_ms < ?",
                    SQL_ARGS(sql_text(user), sql_int(oldest_kept_ms)), error) &&
           sql_exec(store, "DELETE FROM sessions WHERE expires_ms <= ?", SQL_ARGS(sql_int(now_ms)),
                    error) &&
           sql_write(store, &sessions_table, SQL_INSERT,
                     SQL_ARGS(sql_text(hash), sql_text(user), sql_int(now_ms), sql_int(expires_ms)),
                     error);
}

Principal *store_find_session_user(Store *store, const char *hash, int64_t now_ms, GError **error) {
    return find_one(store,
                    SELECT_PRINCIPALS "JOIN sessions s ON s.user_name = a.name "
                                      "WHERE a.kind = ? AND s.hash = ? AND s.expires_ms > ?",
                    SQL_ARGS(sql_int(PRINCIPAL_USER), sql_text(hash), sql_int(now_ms)),
                    "such session", error);
}

Principal *store_find_token_owner(Store *store, const char *hash, int64_t now_ms, GError **error) {
    return find_one(store,
                    SELECT_PRINCIPALS "JOIN personal_tokens t ON t.user_name = a.name "
                                      "WHERE a.kind = ? AND t.hash = ? AND t.expires_ms > ?",
                    SQL_ARGS(sql_int(PRINCIPAL_USER), sql_text(hash), sql_int(now_ms)),
                    "such token", error);
}

bool store_remove_session(Store *store, const char *hash, GError **error) {
    return sql_exec(store, "DELETE FROM sessions WHERE hash = ?", SQL_ARGS(sql_text(hash)), error);
}

bool store_remove_sessions(Store *store, const char *user, const char *kept_hash, GError **error) {
    return sql_exec(store, "DELETE FROM sessions WHERE user_name = ? AND hash <> ?",
                    SQL_ARGS(sql_text(user), sql_text(kept_hash ? kept_hash : "")), error) &&
           sql_exec(store, "DELETE FROM personal_tokens WHERE user_name = ?",
                    SQL_ARGS(sql_text(user)), error);
}
