#include "api/auth/secret.h"

#include <sodium.h>

#include "model/error.h"

#define DIGEST_PREFIX "digest:"

enum {
    TOKEN_BYTES = 24,
    PASSWORD_BYTES = 10,
    MD5_DIGITS = 32,
    SHA256_DIGITS = 64,
    /* OWASP's smallest Argon2id setting, which a node of modest memory can afford. */
    ARGON_PASSES = 2,
    ARGON_MEMORY = 19 * 1024 * 1024,
};

static char *random_hex(const char *prefix, size_t size) {
    unsigned char bytes[TOKEN_BYTES];
    char hex[2 * TOKEN_BYTES + 1];
    randombytes_buf(bytes, size);
    return g_strconcat(prefix, sodium_bin2hex(hex, sizeof hex, bytes, size), NULL);
}

char *secret_new_token(const char *prefix) {
    return random_hex(prefix, TOKEN_BYTES);
}

char *secret_new_password(void) {
    return random_hex("", PASSWORD_BYTES);
}

char *secret_hash_token(const char *token) {
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
}

bool secret_equal(const char *a, const char *b) {
    if (!a || !b)
        return false;
    g_autofree char *hash_a = secret_hash_token(a);
    g_autofree char *hash_b = secret_hash_token(b);
    return sodium_memcmp(hash_a, hash_b, SHA256_DIGITS) == 0;
}

char *password_hash(const char *password, GError **error) {
    char hash[crypto_pwhash_STRBYTES];
    if (crypto_pwhash_str_alg(hash, password, strlen(password), ARGON_PASSES, ARGON_MEMORY,
                              crypto_pwhash_ALG_ARGON2ID13) != 0) {
        error_set(error, BELFRY_ERROR_UNAVAILABLE, "there is no memory to hash a password");
        return NULL;
    }
    return g_strdup(hash);
}

char *password_hash_of_digest(const char *digest, GError **error) {
    g_autofree char *lower = g_ascii_strdown(digest, -1);
    size_t digits = strspn(lower, "0123456789abcdef");
    if (lower[digits] || (digits != MD5_DIGITS && digits != SHA256_DIGITS)) {
        error_set(error, BELFRY_ERROR_INVALID, "must be 32 (MD5) or 64 (SHA-256) hex digits");
        return NULL;
    }
    /* Hashed again, so that the digest alone, which signs in to XXL-JOB, is not in the store. */
    g_autofree char *hash = secret_hash_token(lower);
    return g_strconcat(DIGEST_PREFIX, hash, NULL);
}

bool password_hash_is_digest(const char *hash) {
    return g_str_has_prefix(hash, DIGEST_PREFIX);
}

static bool digest_matches(const char *hash, GChecksumType type, const char *password) {
    g_autofree char *digest = g_compute_checksum_for_string(type, password, -1);
    g_autofree char *expected = password_hash_of_digest(digest, NULL);
    return secret_equal(hash, expected);
}

bool password_matches(const char *hash, const char *password) {
    if (hash && !password_hash_is_digest(hash))
        return crypto_pwhash_str_verify(hash, password, strlen(password)) == 0;
    g_free(password_hash(password, NULL));
    return digest_matches(hash, G_CHECKSUM_MD5, password) ||
           digest_matches(hash, G_CHECKSUM_SHA256, password);
}
