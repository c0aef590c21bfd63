#include "schedule/shared.h"

#include <glib.h>
#include <string.h>

static GMutex lock;
static GHashTable *in_use; /* A set of Shared. */

static guint hash_key(const void *pointer) {
    const Shared *value = pointer;
    const uint8_t *key = (const uint8_t *)(value + 1);
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (uint32_t i = 0; i < value->key_size; i++)
        hash = (hash ^ key[i]) * 16777619U;
    return hash;
}

static gboolean same_key(const void *first, const void *second) {
    const Shared *a = first, *b = second;
    return a->key_size == b->key_size && memcmp(a + 1, b + 1, a->key_size) == 0;
}

void *shared_take(Shared *made, uint32_t key_size) {
    made->key_size = key_size;
    g_mutex_lock(&lock);
    if (!in_use)
        in_use = g_hash_table_new(hash_key, same_key);
    Shared *value = g_hash_table_lookup(in_use, made);
    if (value)
        made->key_size = 0;
    else
        g_hash_table_add(in_use, value = made);
    value->users++;
    g_mutex_unlock(&lock);
    return value;
}

bool shared_release(Shared *value) {
    if (!value->key_size)
        return true;
    g_mutex_lock(&lock);
    bool was_last = --value->users == 0;
    if (was_last)
        g_hash_table_remove(in_use, value);
    g_mutex_unlock(&lock);
    return was_last;
}
