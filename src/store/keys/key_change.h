/* key_change.h: brings the store from one key, or none, to the one that its nodes are given.
 *
 * Once every node wants the same key, one transaction makes it the key to write with, and notes the
 * old one. The rows are then converted a page at a time, and the note is removed last. So a change
 * that is cut off is taken up again by the next node that has both keys. */
#pragma once
#include "store/keys/sealing.h"
#include "store/sql/sql.h"

/* Refuses a store, or a backup with these two counters, that this process could not read. */
bool keyring_check(const Keyring *keyring, int64_t key_id, int64_t old_id, const char *what,
                   GError **error);
bool store_check_key(Store *store, GError **error);

typedef struct KeyChange KeyChange; /* How far this thread has come. */

KeyChange *key_change_new(void);
void key_change_free(KeyChange *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeyChange, key_change_free)

/* Does a short part of what can be done now, and sets *more if the next part can follow at once. */
bool key_change_step(KeyChange *change, Store *store, bool *more, GError **error);

/* Does all that can be done now. For a node that starts. */
bool store_change_key(Store *store, GError **error);

/* Gives a store that has no definitions the wanted key. Call it in a transaction. */
bool store_start_with_key(Store *store, GError **error);

/* The index of the column that is sealed, or -1 for a table that has none. */
int sealed_column(const SqlTable *table);
