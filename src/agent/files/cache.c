#include "agent/files/cache.h"

#include "agent/files/tree.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRAP_PREFIX "scrap-" /* Of a folder that is being filled or removed. */

struct CacheEntry {
    Cache *cache;
    char *key, *folder;
    int64_t size, used_us;
    unsigned users; /* Those that wait count too. */
    bool is_filling;
    bool is_dropped; /* It could not be filled, and its last user frees it. */
    GError *failure; /* NULL for a dropped one whose run was cancelled. */
};

struct Cache {
    char *folder;
    int64_t size_limit;
    GMutex lock;
    GCond changed;
    GHashTable *entries; /* By key. */
    bool is_read;
};

static void entry_free(void *data) {
    CacheEntry *entry = data;
    g_free(entry->key);
    g_free(entry->folder);
    g_clear_error(&entry->failure);
    g_free(entry);
}

Cache *cache_new(const char *folder, int64_t size_limit) {
    Cache *cache = g_new0(Cache, 1);
    cache->folder = g_canonicalize_filename(folder, NULL);
    cache->size_limit = size_limit;
    cache->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    g_mutex_init(&cache->lock);
    g_cond_init(&cache->changed);
    return cache;
}

void cache_free(Cache *cache) {
    g_hash_table_unref(cache->entries);
    g_mutex_clear(&cache->lock);
    g_cond_clear(&cache->changed);
    g_free(cache->folder);
    g_free(cache);
}

int64_t cache_size_limit(const Cache *cache) {
    return cache->size_limit;
}

const char *cache_entry_folder(const CacheEntry *entry) {
    return entry->folder;
}

bool cache_may_go_on(BelfryRun *run, GError **error) {
    return !belfry_run_cancelled(run) || error_set(error, BELFRY_ERROR_FAILED, "not yet fetched");
}

static CacheEntry *add_locked(Cache *cache, const char *key) {
    CacheEntry *entry = g_new0(CacheEntry, 1);
    entry->cache = cache;
    entry->key = g_strdup(key);
    entry->folder = g_build_filename(cache->folder, key, NULL);
    g_hash_table_insert(cache->entries, entry->key, entry);
    return entry;
}

static void read_folder_locked(Cache *cache) {
    cache->is_read = true;
    g_autoptr(GDir) dir = g_dir_open(cache->folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(cache->folder, name, NULL);
        struct stat status;
        if (g_str_has_prefix(name, SCRAP_PREFIX) || stat(path, &status) != 0) {
            tree_remove(path);
            continue;
        }
        CacheEntry *entry = add_locked(cache, name);
        entry->size = tree_size(path);
        entry->used_us = status.st_mtime * G_USEC_PER_SEC;
    }
}

static char *scrap_path(const Cache *cache) {
    g_autofree char *name = g_uuid_string_random();
    return g_strconcat(cache->folder, "/" SCRAP_PREFIX, name, NULL);
}

static void remove_scrap(void *path) {
    tree_remove(path);
    g_free(path);
}

static int by_use(const void *a, const void *b) {
    const CacheEntry *first = a, *second = b;
    return (first->used_us > second->used_us) - (first->used_us < second->used_us);
}

/* Removing a folder is slow, so each is only moved aside here, and added to `scraps`. */
static bool make_room_locked(Cache *cache, int64_t size, GPtrArray *scraps, GError **error) {
    g_autoptr(GList) entries = g_list_sort(g_hash_table_get_values(cache->entries), by_use);
    int64_t total = size, in_use = 0;
    for (GList *link = entries; link; link = link->next) {
        const CacheEntry *entry = link->data;
        total += entry->size;
        in_use += entry->users > 0 ? entry->size : 0;
    }
    if (size + in_use > cache->size_limit) {
        g_autofree char *needed = g_format_size_full(size, G_FORMAT_SIZE_IEC_UNITS);
        return error_set(error, BELFRY_ERROR_LIMIT,
                         "its %s do not fit in the agent's --cache-size%s", needed,
                         in_use > 0 ? ", beside what other runs use" : "");
    }
    for (GList *link = entries; link && total > cache->size_limit; link = link->next) {
        const CacheEntry *entry = link->data;
        if (entry->users > 0)
            continue;
        g_ptr_array_add(scraps, scrap_path(cache));
        rename(entry->folder, scraps->pdata[scraps->len - 1]);
        total -= entry->size;
        g_hash_table_remove(cache->entries, entry->key);
    }
    return true;
}

/* The content is synced before it gets its name, or a power loss could leave an entry of holes. */
static bool fill_scrap(const char *scrap, const CacheWish *wish, GError **error) {
    if (g_mkdir_with_parents(scrap, 0700) != 0)
        return fail_with_errno(error, "cannot write to the agent's cache");
    g_auto(Descriptor) fd = open(scrap, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return wish->fill(scrap, wish->data, error) &&
           (syncfs(fd) == 0 || fail_with_errno(error, "cannot sync the agent's cache"));
}

static void fill(CacheEntry *entry, const CacheWish *wish) {
    Cache *cache = entry->cache;
    g_autoptr(GPtrArray) scraps = g_ptr_array_new_with_free_func(remove_scrap);
    g_autofree char *scrap = scrap_path(cache);
    g_autoptr(GError) error = NULL;
    int64_t size = fill_scrap(scrap, wish, &error) ? tree_size(scrap) : 0;

    g_mutex_lock(&cache->lock);
    if (!error && make_room_locked(cache, size, scraps, &error) &&
        rename(scrap, entry->folder) != 0)
        fail_with_errno(&error, "cannot write to the agent's cache");
    entry->size = error ? 0 : size;
    g_mutex_unlock(&cache->lock);
    tree_remove(scrap);

    g_mutex_lock(&cache->lock);
    entry->is_filling = false;
    entry->is_dropped = error != NULL;
    if (error)
        g_hash_table_steal(cache->entries, entry->key);
    if (error && !belfry_run_cancelled(wish->run))
        entry->failure = g_steal_pointer(&error);
    g_cond_broadcast(&cache->changed);
    g_mutex_unlock(&cache->lock);
}

static char *key_of(const CacheWish *wish) {
    g_autofree char *source = g_compute_checksum_for_string(G_CHECKSUM_SHA256, wish->source, -1);
    return g_strdup_printf("%s-%.16s", wish->content, source);
}

/* Returns with the entry settled, unless the run is cancelled. */
static CacheEntry *join(Cache *cache, const CacheWish *wish, bool *out_is_ready, GError **error) {
    g_autofree char *key = key_of(wish);
    g_mutex_lock(&cache->lock);
    if (!cache->is_read)
        read_folder_locked(cache);
    CacheEntry *entry = g_hash_table_lookup(cache->entries, key);
    bool is_new = !entry;
    if (is_new)
        entry = add_locked(cache, key);
    entry->users++;
    entry->used_us = g_get_real_time();
    /* Somebody may have deleted an entry's folder, to free the disk. */
    if (is_new || (!entry->is_filling && utimensat(AT_FDCWD, entry->folder, NULL, 0) != 0)) {
        entry->is_filling = true;
        entry->size = 0;
        g_mutex_unlock(&cache->lock);
        fill(entry, wish);
        g_mutex_lock(&cache->lock);
    }
    while (entry->is_filling && !belfry_run_cancelled(wish->run))
        g_cond_wait_until(&cache->changed, &cache->lock,
                          g_get_monotonic_time() + CACHE_CANCEL_CHECK_MS * G_TIME_SPAN_MILLISECOND);
    *out_is_ready = !entry->is_filling && !entry->is_dropped;
    if (entry->failure)
        g_propagate_error(error, g_error_copy(entry->failure));
    g_mutex_unlock(&cache->lock);
    return entry;
}

CacheEntry *cache_acquire(Cache *cache, const CacheWish *wish, GError **error) {
    while (cache_may_go_on(wish->run, error)) {
        bool is_ready;
        GError *failure = NULL;
        g_autoptr(CacheEntry) entry = join(cache, wish, &is_ready, &failure);
        if (failure) {
            g_propagate_error(error, failure);
            break;
        }
        if (is_ready)
            return g_steal_pointer(&entry);
    }
    return NULL;
}

void cache_release(CacheEntry *entry) {
    Cache *cache = entry->cache;
    g_mutex_lock(&cache->lock);
    if (--entry->users == 0 && entry->is_dropped)
        entry_free(entry);
    g_mutex_unlock(&cache->lock);
}
