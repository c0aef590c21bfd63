#include "discovery/ensembles.h"

#include "net/zookeeper/zookeeper.h"
#include "json/json_text.h"

enum {
    CHILDREN_MAX = 10000,
    CHILDREN_BYTES_MAX = 16 << 20,
    REREADING_MS = 60000,
    READING_GAP_MS = 100, /* So that a burst of changes is read once. */
};

struct Ensembles {
    Loop *loop;
    int64_t retry_ms;
    GHashTable *by_key; /* Of Ensemble, while it has subscriptions. */
};

/* Counted. Its thread may wait long for a name or a server, so it is not joined: it ends by itself
 * once no subscription is left, and posts nothing after that. */
typedef struct {
    Loop *loop;
    int64_t retry_ms;
    char *key, *hosts, *digest;
    GMutex lock; /* Of what follows, and of each subscription's due_us and has_ended. */
    GCond changed;
    GPtrArray *subscriptions;
} Ensemble;

/* Counted. */
struct Subscription {
    Ensembles *ensembles;
    Ensemble *ensemble;
    char *path;
    ChildrenNews news;
    void *data;
    int64_t due_us; /* When to read it next, on the monotonic clock. INT64_MAX: being read. */
    bool has_ended;
};

typedef struct {
    Subscription *subscription;
    json_t *children;
    char *failure;
} Delivery;

static void ensemble_clear(void *data) {
    Ensemble *ensemble = data;
    g_free(ensemble->key);
    g_free(ensemble->hosts);
    g_free(ensemble->digest);
    g_ptr_array_unref(ensemble->subscriptions);
    g_mutex_clear(&ensemble->lock);
    g_cond_clear(&ensemble->changed);
}

static void subscription_clear(void *data) {
    Subscription *subscription = data;
    g_free(subscription->path);
    g_atomic_rc_box_release_full(subscription->ensemble, ensemble_clear);
}

static void subscription_unref(Subscription *subscription) {
    g_atomic_rc_box_release_full(subscription, subscription_clear);
}

static int64_t due_in(int64_t delay_ms) {
    return g_get_monotonic_time() + delay_ms * G_TIME_SPAN_MILLISECOND;
}

static void deliver(void *data) {
    g_autofree Delivery *delivery = data;
    Subscription *subscription = delivery->subscription;
    if (!subscription->has_ended)
        subscription->news(delivery->children, delivery->failure, subscription->data);
    json_decref(delivery->children);
    g_free(delivery->failure);
    subscription_unref(subscription);
}

/* With the lock held. Takes `children`. */
static void report(Subscription *subscription, json_t *children, const GError *error) {
    if (subscription->has_ended) {
        json_decref(children);
        return;
    }
    /* No watch tells of a change to an ACL, nor of a new node that the session may not read. */
    int64_t delay_ms = json_object_size(children) ? REREADING_MS : subscription->ensemble->retry_ms;
    subscription->due_us = error ? due_in(delay_ms) : MIN(subscription->due_us, due_in(delay_ms));
    Delivery delivery = { g_atomic_rc_box_acquire(subscription), children,
                          error ? g_strdup(error->message) : NULL };
    loop_post(subscription->ensemble->loop, deliver, g_memdup2(&delivery, sizeof delivery));
}

static bool is_at_or_below(const char *path, const char *top) {
    return g_str_has_prefix(path, top) && (!path[strlen(top)] || path[strlen(top)] == '/');
}

/* With no path, the session's watches are gone, so everything is read again. */
static void on_change(const char *path, void *data) {
    Ensemble *ensemble = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ensemble->lock);
    for (unsigned i = 0; i < ensemble->subscriptions->len; i++) {
        Subscription *subscription = ensemble->subscriptions->pdata[i];
        if (!path || is_at_or_below(path, subscription->path))
            subscription->due_us = MIN(subscription->due_us, due_in(READING_GAP_MS));
    }
    g_cond_signal(&ensemble->changed);
}

static bool clear_if_absent(GError **error) {
    if (g_error_matches(*error, ZOOKEEPER_ERROR, ZOOKEEPER_ERROR_ABSENT))
        g_clear_error(error);
    return !*error;
}

/* `error` must not be NULL. */
static json_t *read_children(Zookeeper *session, const char *path, GError **error) {
    g_auto(GStrv) names = zookeeper_list(session, path, error);
    if (!clear_if_absent(error))
        return NULL;
    if (names && g_strv_length(names) > CHILDREN_MAX) {
        error_set(error, BELFRY_ERROR_LIMIT, "%s has more than %d instances", path, CHILDREN_MAX);
        return NULL;
    }
    json_auto_t *children = json_object();
    size_t bytes = 0;
    for (size_t i = 0; names && names[i]; i++) {
        g_autofree char *child = g_strconcat(path, "/", names[i], NULL);
        g_autoptr(GString) text = zookeeper_read(session, child, error);
        if (!clear_if_absent(error))
            return NULL;
        if (!text)
            continue;
        bytes += text->len;
        if (bytes > CHILDREN_BYTES_MAX) {
            error_set(error, BELFRY_ERROR_LIMIT, "the instances of %s have more than 16 MiB", path);
            return NULL;
        }
        json_t *value = json_text_parse(text->str, text->len, NULL);
        json_object_set_new(children, names[i], value ? value : json_null());
    }
    return json_incref(children);
}

/* Waits for the subscription that is due first, and gives a reference. NULL once none is left. */
static Subscription *await_due(Ensemble *ensemble) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ensemble->lock);
    while (ensemble->subscriptions->len > 0) {
        Subscription *first = ensemble->subscriptions->pdata[0];
        for (unsigned i = 1; i < ensemble->subscriptions->len; i++) {
            Subscription *other = ensemble->subscriptions->pdata[i];
            first = other->due_us < first->due_us ? other : first;
        }
        if (first->due_us <= g_get_monotonic_time()) {
            first->due_us = INT64_MAX;
            return g_atomic_rc_box_acquire(first);
        }
        g_cond_wait_until(&ensemble->changed, &ensemble->lock, first->due_us);
    }
    return NULL;
}

/* Frees a session that turns out to be over. */
static json_t *read_in(Zookeeper **session, const char *path, GError **error) {
    json_t *children = *session ? read_children(*session, path, error) : NULL;
    if (g_error_matches(*error, ZOOKEEPER_ERROR, ZOOKEEPER_ERROR_LOST))
        g_clear_pointer(session, zookeeper_free);
    return children;
}

/* The loss of a session is no failure if another server answers. */
static void refresh(Subscription *subscription, Zookeeper **session) {
    Ensemble *ensemble = subscription->ensemble;
    g_autoptr(GError) error = NULL;
    json_t *children = read_in(session, subscription->path, &error);
    if (!*session) {
        g_clear_error(&error);
        on_change(NULL, ensemble);
        ZookeeperOptions options = { ensemble->hosts, ensemble->digest, on_change, ensemble };
        *session = zookeeper_open(&options, &error);
        children = read_in(session, subscription->path, &error);
    }

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ensemble->lock);
    if (*session)
        report(subscription, children, error);
    for (unsigned i = 0; !*session && i < ensemble->subscriptions->len; i++)
        report(ensemble->subscriptions->pdata[i], NULL, error);
}

static void *serve(void *data) {
    Ensemble *ensemble = data;
    Zookeeper *session = NULL;
    for (Subscription *due; (due = await_due(ensemble)); subscription_unref(due))
        refresh(due, &session);
    zookeeper_free(session);
    g_atomic_rc_box_release_full(ensemble, ensemble_clear);
    return NULL;
}

static Ensemble *ensemble_new(const Ensembles *ensembles, const DiscoverySpec *spec,
                              const char *key) {
    Ensemble *ensemble = g_atomic_rc_box_new(Ensemble);
    *ensemble = (Ensemble){ .loop = ensembles->loop,
                            .retry_ms = ensembles->retry_ms,
                            .key = g_strdup(key),
                            .hosts = g_strdup(spec->hosts),
                            .digest = g_strdup(spec->digest),
                            .subscriptions = g_ptr_array_new() };
    g_mutex_init(&ensemble->lock);
    g_cond_init(&ensemble->changed);
    return ensemble;
}

Subscription *ensembles_subscribe(Ensembles *ensembles, const DiscoverySpec *spec, const char *path,
                                  ChildrenNews news, void *data) {
    g_autofree char *key = g_strconcat(spec->hosts, "\n", spec->digest, NULL);
    Ensemble *known = g_hash_table_lookup(ensembles->by_key, key);
    Ensemble *ensemble = known ? known : ensemble_new(ensembles, spec, key);
    Subscription *subscription = g_atomic_rc_box_new(Subscription);
    *subscription = (Subscription){ .ensembles = ensembles,
                                    .ensemble = g_atomic_rc_box_acquire(ensemble),
                                    .path = g_strdup(path),
                                    .news = news,
                                    .data = data };
    g_mutex_lock(&ensemble->lock);
    g_ptr_array_add(ensemble->subscriptions, subscription);
    g_cond_signal(&ensemble->changed);
    g_mutex_unlock(&ensemble->lock);
    if (!known) {
        g_hash_table_insert(ensembles->by_key, ensemble->key, ensemble);
        g_thread_unref(g_thread_new("zookeeper", serve, ensemble));
    }
    return subscription;
}

void subscription_end(Subscription *subscription) {
    Ensemble *ensemble = subscription->ensemble;
    g_mutex_lock(&ensemble->lock);
    subscription->has_ended = true;
    g_ptr_array_remove_fast(ensemble->subscriptions, subscription);
    if (ensemble->subscriptions->len == 0)
        g_hash_table_remove(subscription->ensembles->by_key, ensemble->key);
    g_cond_signal(&ensemble->changed);
    g_mutex_unlock(&ensemble->lock);
    subscription_unref(subscription);
}

Ensembles *ensembles_new(Loop *loop, int64_t retry_ms) {
    Ensembles *ensembles = g_new(Ensembles, 1);
    *ensembles = (Ensembles){ loop, retry_ms, g_hash_table_new(g_str_hash, g_str_equal) };
    return ensembles;
}

void ensembles_free(Ensembles *ensembles) {
    g_hash_table_unref(ensembles->by_key);
    g_free(ensembles);
}
