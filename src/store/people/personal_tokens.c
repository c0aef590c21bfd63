#include "store/people/personal_tokens.h"

#include "store/format.h"
#include "store/schema/tables.h"

static void personal_token_clear(void *pointer) {
    PersonalToken *token = pointer;
    g_free(token->hash);
    g_free(token->user);
    g_free(token->label);
}

GArray *store_list_personal_tokens(Store *store, const char *user, int64_t now_ms, GError **error) {
    g_autoptr(SqlRows) rows = sql_query(
        store,
        "SELECT hash, label, created_ms, expires_ms FROM personal_tokens "
        "WHERE user_name = ? AND expires_ms > ? ORDER BY created_ms DESC LIMIT ?",
        SQL_ARGS(sql_text(user), sql_int(now_ms), sql_int(PERSONAL_TOKENS_PER_USER)), error);
    if (!rows)
        return NULL;
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(PersonalToken));
    g_array_set_clear_func(tokens, personal_token_clear);
    while (sql_next(rows)) {
        PersonalToken token = { g_strdup(sql_text_at(rows, 0)), g_strdup(user),
                                g_strdup(sql_text_at(rows, 1)), sql_int_at(rows, 2),
                                sql_int_at(rows, 3) };
        g_array_append_val(tokens, token);
    }
    return tokens;
}

bool store_remove_personal_token(Store *store, const char *hash, GError **error) {
    return sql_exec(store, "DELETE FROM personal_tokens WHERE hash = ?", SQL_ARGS(sql_text(hash)),
                    error);
}

/* A node of the first release would leave the token behind when it removes the user. */
bool store_add_personal_token(Store *store, const PersonalToken *token, GError **error) {
    g_autoptr(GArray) held =
        store_list_personal_tokens(store, token->user, token->created_ms, error);
    if (!held || !store_require_format(store, 2, "a personal token", error))
        return false;
    if (held->len == PERSONAL_TOKENS_PER_USER &&
        !store_remove_personal_token(store, g_array_index(held, PersonalToken, held->len - 1).hash,
                                     error))
        return false;
    return sql_exec(store, "DELETE FROM personal_tokens WHERE expires_ms <= ?",
                    SQL_ARGS(sql_int(token->created_ms)), error) &&
           sql_write(store, &personal_tokens_table, SQL_INSERT,
                     SQL_ARGS(sql_text(token->hash), sql_text(token->user), sql_text(token->label),
                              sql_int(token->created_ms), sql_int(token->expires_ms)),
                     error);
}
