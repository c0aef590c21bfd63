#include "model/text/seal.h"

#include <glib.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdbool.h>

#define PREFIX "sealed:"
#define ID_FLOOR (INT64_C(1) << 59)

enum {
    ID_DIGITS = 15,
    HEAD_BYTES = sizeof PREFIX - 1 + ID_DIGITS + 1,
    OVERHEAD = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES,
};

SealKey seal_key_of(const char *phrase) {
    if (sodium_init() < 0)
        g_error("no source of random numbers");
    uint8_t root[crypto_kdf_KEYBYTES], name[crypto_kdf_BYTES_MIN];
    SealKey key = { 0 };
    crypto_generichash(root, sizeof root, (const uint8_t *)phrase, strlen(phrase), NULL, 0);
    crypto_kdf_derive_from_key(key.bytes, sizeof key.bytes, 1, "belfry__", root);
    crypto_kdf_derive_from_key(name, sizeof name, 2, "belfry__", root);
    for (int i = 0; i < 7; i++)
        key.id = key.id << 8 | name[i];
    key.id |= ID_FLOOR;
    return key;
}

char *seal(const SealKey *key, const char *text) {
    size_t length = strlen(text);
    g_autofree uint8_t *box = g_malloc(OVERHEAD + length);
    randombytes_buf(box, crypto_secretbox_NONCEBYTES);
    crypto_secretbox_easy(box + crypto_secretbox_NONCEBYTES, (const uint8_t *)text, length, box,
                          key->bytes);
    g_autofree char *encoded = g_base64_encode(box, OVERHEAD + length);
    return g_strdup_printf(PREFIX "%015" PRIx64 ":%s", key->id, encoded);
}

int64_t sealed_by(const char *text) {
    if (!text || !g_str_has_prefix(text, PREFIX))
        return 0;
    const char *id = text + strlen(PREFIX);
    bool has_id = strspn(id, G_CSET_DIGITS "abcdef") == ID_DIGITS && id[ID_DIGITS] == ':';
    return has_id ? g_ascii_strtoll(id, NULL, 16) : 0;
}

char *unseal(const SealKey *key, const char *sealed) {
    if (!key->id || sealed_by(sealed) != key->id)
        return NULL;
    gsize size = 0;
    g_autofree uint8_t *box = g_base64_decode(sealed + HEAD_BYTES, &size);
    if (size < OVERHEAD)
        return NULL;
    g_autofree char *text = g_malloc0(size - OVERHEAD + 1);
    int failed = crypto_secretbox_open_easy((uint8_t *)text, box + crypto_secretbox_NONCEBYTES,
                                            size - crypto_secretbox_NONCEBYTES, box, key->bytes);
    return failed ? NULL : g_steal_pointer(&text);
}
