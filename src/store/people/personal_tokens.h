/* personal_tokens.h: the tokens that act as a user. Only their hashes are stored. */
#pragma once
#include "store/store.h"

enum {
    PERSONAL_TOKENS_PER_USER = 100
};

/* It owns its texts. */
typedef struct {
    char *hash, *user;
    char *label; /* May be NULL. */
    int64_t created_ms, expires_ms;
} PersonalToken;

/* Of PersonalToken: those that have not expired, newest first. The caller owns it. */
GArray *store_list_personal_tokens(Store *store, const char *user, int64_t now_ms, GError **error);

/* Deletes the expired ones, and the user's oldest beyond PERSONAL_TOKENS_PER_USER. */
bool store_add_personal_token(Store *store, const PersonalToken *token, GError **error);
bool store_remove_personal_token(Store *store, const char *hash, GError **error);
