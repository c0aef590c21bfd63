#include "store/keys/sealing.h"

#include "store/schema/counters.h"
#include "store/sql/connection.h"

const Keyring *store_keyring(const Store *store) {
    return store->keyring;
}

const SealKey *keyring_find(const Keyring *keyring, int64_t id) {
    static const SealKey none = { 0 };
    if (id == 0)
        return &none;
    if (id == keyring->wanted.id)
        return &keyring->wanted;
    return id == keyring->old.id ? &keyring->old : NULL;
}

int64_t store_wanted_key(const Store *store) {
    return store->keyring->wanted.id;
}

const SealKey *store_sealing_key(Store *store, GError **error) {
    int64_t id = 0;
    if (!counter_read(store, COUNTER_KEY, &id, error))
        return NULL;
    const SealKey *key = keyring_find(store->keyring, id);
    if (!key)
        error_set(
            error, BELFRY_ERROR_UNAVAILABLE,
            "the store is now encrypted with a key that this node lacks; restart it with that "
            "BELFRY_STORE_KEY");
    return key;
}

/* A store keeps a key for as long as any node wants it. */
const SealKey *store_mail_key(Store *store, GError **error) {
    const Keyring *keyring = store->keyring;
    return keyring->is_settled ? &keyring->wanted : store_sealing_key(store, error);
}

char *seal_if_keyed(const SealKey *key, const char *text) {
    return key->id && text ? seal(key, text) : g_strdup(text);
}

char *keyring_open(const Keyring *keyring, const char *stored, GError **error) {
    int64_t id = sealed_by(stored);
    if (id == 0)
        return g_strdup(stored ? stored : "");
    const SealKey *key = keyring_find(keyring, id);
    char *text = key ? unseal(key, stored) : NULL;
    if (!text)
        error_set(error, BELFRY_ERROR_INVALID, "%s",
                  key ? "its encrypted text is damaged"
                      : "it is encrypted with a key that is not BELFRY_STORE_KEY");
    return text;
}
