/* sealing.h: encrypts what may hold a secret on its way into the store: each definition's JSON, its
 * changes in the audit trail, and the mail to linked executors. The store names the key that all
 * nodes write with, and key_change.h changes it. */
#pragma once
#include "model/text/seal.h"
#include "store/store.h"

typedef struct Keyring Keyring; /* The keys that this process was given. Threads share it. */

const Keyring *store_keyring(const Store *store);
const SealKey *keyring_find(const Keyring *keyring, int64_t id); /* NULL if it has no such key. */
int64_t store_wanted_key(const Store *store); /* The id of BELFRY_STORE_KEY, or 0. */

/* The key to write with, which is borrowed; its id is 0 for a store in the clear. Within an edit it
 * cannot change. BELFRY_ERROR_UNAVAILABLE if this process lacks it. */
const SealKey *store_sealing_key(Store *store, GError **error);

/* The same for mail, mostly without asking the store. */
const SealKey *store_mail_key(Store *store, GError **error);

/* The caller owns these results. Text that is not sealed is opened as it is. */
char *seal_if_keyed(const SealKey *key, const char *text);
char *keyring_open(const Keyring *keyring, const char *stored, GError **error);
