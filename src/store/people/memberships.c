#include "store/people/memberships.h"

#include "store/format.h"
#include "store/schema/tables.h"

#define SELECT_MEMBERSHIPS                                                                         \
    "SELECT user_name, method, group_names, proof, checked_ms, until_ms, due_ms FROM memberships "

void membership_free(Membership *membership) {
    if (!membership)
        return;
    g_free(membership->user);
    g_free(membership->method);
    json_decref(membership->groups);
    g_free(membership->proof);
    g_free(membership);
}

static Membership *membership_of_row(const SqlRows *rows) {
    Membership *membership = g_new(Membership, 1);
    *membership = (Membership){
        .user = g_strdup(sql_text_at(rows, 0)),
        .method = g_strdup(sql_text_at(rows, 1)),
        .groups = json_loads(sql_text_at(rows, 2), 0, NULL),
        .proof = g_strdup(sql_text_at(rows, 3)),
        .checked_ms = sql_int_at(rows, 4),
        .until_ms = sql_int_at(rows, 5),
        .due_ms = sql_int_at(rows, 6),
    };
    return membership;
}

bool store_find_membership(Store *store, const char *user, Membership **out, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store, SELECT_MEMBERSHIPS "WHERE user_name = ?", SQL_ARGS(sql_text(user)), error);
    *out = rows && sql_next(rows) ? membership_of_row(rows) : NULL;
    return rows != NULL;
}

bool store_put_membership(Store *store, const Membership *membership, GError **error) {
    g_autofree char *groups = json_dumps(membership->groups, JSON_COMPACT);
    return store_require_format(store, 2, "signing in at a provider", error) &&
           sql_write(store, &memberships_table, SQL_UPSERT,
                     SQL_ARGS(sql_text(membership->user), sql_text(membership->method),
                              sql_text(groups), sql_text(membership->proof),
                              sql_int(membership->checked_ms), sql_int(membership->until_ms),
                              sql_int(membership->due_ms)),
                     error);
}

bool store_renew_membership(Store *store, const Membership *membership, bool *out_renewed,
                            GError **error) {
    g_autofree char *groups = json_dumps(membership->groups, JSON_COMPACT);
    if (!sql_exec(store,
                  "UPDATE memberships SET group_names = ?, checked_ms = ?, until_ms = ? "
                  "WHERE user_name = ? AND proof IS NOT NULL",
                  SQL_ARGS(sql_text(groups), sql_int(membership->checked_ms),
                           sql_int(membership->until_ms), sql_text(membership->user)),
                  error))
        return false;
    *out_renewed = sql_changed(store) == 1;
    return true;
}

bool store_remove_membership(Store *store, const char *user, GError **error) {
    return sql_exec(store, "DELETE FROM memberships WHERE user_name = ?", SQL_ARGS(sql_text(user)),
                    error);
}

GPtrArray *store_due_memberships(Store *store, const char *method, int64_t now_ms,
                                 int64_t latest_ms, GError **error) {
    g_autoptr(SqlRows) rows =
        sql_query(store,
                  SELECT_MEMBERSHIPS
                  "WHERE method = ? AND (due_ms <= ? OR due_ms > ?) ORDER BY due_ms LIMIT 100",
                  SQL_ARGS(sql_text(method), sql_int(now_ms), sql_int(latest_ms)), error);
    if (!rows)
        return NULL;
    GPtrArray *due = g_ptr_array_new_with_free_func((GDestroyNotify)membership_free);
    while (sql_next(rows))
        g_ptr_array_add(due, membership_of_row(rows));
    return due;
}

bool store_update_membership(Store *store, const Membership *membership, int64_t was_due_ms,
                             bool *out_updated, GError **error) {
    g_autofree char *groups = json_dumps(membership->groups, JSON_COMPACT);
    if (!sql_exec(store,
                  "UPDATE memberships SET group_names = ?, proof = ?, checked_ms = ?, "
                  "until_ms = ?, due_ms = ? WHERE user_name = ? AND due_ms = ?",
                  SQL_ARGS(sql_text(groups), sql_text(membership->proof),
                           sql_int(membership->checked_ms), sql_int(membership->until_ms),
                           sql_int(membership->due_ms), sql_text(membership->user),
                           sql_int(was_due_ms)),
                  error))
        return false;
    *out_updated = sql_changed(store) == 1;
    return true;
}

bool store_is_signed_in(Store *store, const char *user, int64_t now_ms, bool *out, GError **error) {
    int64_t found = 0;
    if (!sql_query_int(store,
                       "SELECT 1 FROM sessions WHERE user_name = ? AND expires_ms > ? UNION "
                       "SELECT 1 FROM personal_tokens WHERE user_name = ? AND expires_ms > ?",
                       SQL_ARGS(sql_text(user), sql_int(now_ms), sql_text(user), sql_int(now_ms)),
                       &found, error))
        return false;
    *out = found != 0;
    return true;
}
