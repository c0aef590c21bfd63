/* seal.h: text that is encrypted and authenticated, by libsodium's XSalsa20-Poly1305. It is written
 * as sealed:KEY_ID:BASE64, so it fits wherever the text did. The caller owns each result. */
#pragma once
#include <stdint.h>

typedef struct {
    int64_t id; /* Names the key without giving it away. 0 for no key; else at least 2^59. */
    uint8_t bytes[32];
} SealKey;

/* The phrase is hashed, and not stretched: it must be as hard to guess as a key. */
SealKey seal_key_of(const char *phrase);

char *seal(const SealKey *key, const char *text);

int64_t sealed_by(const char *text); /* The key's id; 0 if the text is not sealed. Accepts NULL. */

/* NULL if the text was not sealed by this key, or has been changed since. */
char *unseal(const SealKey *key, const char *sealed);
