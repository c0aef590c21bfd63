/* secret.h: tokens and passwords, and the hashes under which they are stored.
 * The caller owns every text that is returned. */
#pragma once
#include <glib.h>
#include <stdbool.h>

enum {
    PASSWORD_MIN = 8, /* Bytes. */
    PASSWORD_MAX = 1024,
};

#define TOKEN_PREFIX "belfry_"
#define PERSONAL_TOKEN_PREFIX TOKEN_PREFIX "personal_"
#define PASSWORD_HASH_NONE "none" /* Matches no password. */

/* 192 random bits after the prefix, which tells people and secret scanners what they have found. */
char *secret_new_token(const char *prefix);
char *secret_new_password(void);

/* A fast hash, which is enough for what is too random to guess. */
char *secret_hash_token(const char *token);
/* Takes the same time wherever the two differ. False if either is NULL. */
bool secret_equal(const char *a, const char *b);

/* Argon2id: slow on purpose. */
char *password_hash(const char *password, GError **error);
/* The stored form of XXL-JOB's unsalted MD5 or SHA-256 digest, given as hex. */
char *password_hash_of_digest(const char *digest, GError **error);
bool password_hash_is_digest(const char *hash);
/* A NULL hash matches nothing, and takes as long, so that timing shows no user's name. */
bool password_matches(const char *hash, const char *password);
