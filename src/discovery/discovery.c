#include "discovery/announcement.h"

#include "discovery/last_lists.h"
#include "model/fields/field.h"
#include "json/json_text.h"

enum {
    SHORTEST_REFRESH_MS = 100
};

static const Source *const sources[] = {
    [DISCOVERY_NACOS] = &nacos_source,
    [DISCOVERY_CONSUL] = &consul_source,
    [DISCOVERY_ZOOKEEPER] = &zookeeper_source,
    [DISCOVERY_KUBERNETES] = &kubernetes_source,
};

struct Discovery {
    Loop *loop;
    GStringChunk *texts;
    HttpClientOptions options;
    HttpClient *client;
    Ensembles *ensembles;
    const char *account_folder;
    int64_t refresh_ms;
    DiscoveryNews news;
    void *data;
    GHashTable *watches; /* App id to Watch. */
    DiscoverySpec own;   /* Where this node registers, if it has a URL. */
    const char *advertised_url;
    Announcement *announcement;
    LastLists *lists; /* May be NULL. */
};

typedef struct {
    Discovery *discovery;
    App *app;
    const Source *source;
    Registry registry;   /* Of a source that is polled. */
    Following following; /* These two are of one that is followed. */
    void *follower;
    LoopTimer *timer;
    GPtrArray *executors; /* The last good list. */
    bool has_answered;
    bool is_stored, awaits_store;
    char *staleness, *remark;
} Watch;

static void watch_free(void *data) {
    Watch *watch = data;
    if (watch->follower)
        watch->source->unfollow(watch->follower);
    registry_clear(&watch->registry);
    loop_timer_free(watch->timer);
    g_ptr_array_unref(watch->executors);
    app_unref(watch->app);
    g_free(watch->staleness);
    g_free(watch->remark);
    g_free(watch);
}

static GPtrArray *executor_list_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)executor_unref);
}

static int compare_addresses(const void *a, const void *b) {
    return strcmp((*(Executor *const *)a)->name, (*(Executor *const *)b)->name);
}

static bool read_listing(const HttpReply *reply, Listing *listing, GError **error) {
    if (reply->status != 200 || reply->truncated) {
        g_autofree char *said = http_reply_describe(reply);
        return error_set(error, BELFRY_ERROR_UNAVAILABLE, "%s",
                         reply->truncated ? "the answer is larger than 16 MiB" : said);
    }
    json_auto_t *answer = json_text_parse(reply->body, reply->body_size, error);
    return answer && sources[listing->app->discovery.kind]->read(reply, answer, listing, error);
}

/* Sorts executors by address, and keeps each address once. The caller owns the result. */
static GPtrArray *put_in_order(GPtrArray *found) {
    g_ptr_array_sort(found, compare_addresses);
    GPtrArray *executors = executor_list_new();
    for (guint i = 0; i < found->len; i++)
        if (i == 0 || compare_addresses(&found->pdata[i - 1], &found->pdata[i]) != 0)
            g_ptr_array_add(executors, executor_ref(found->pdata[i]));
    return executors;
}

static bool same_executor(const Executor *a, const Executor *b) {
    bool same_labels = a->labels && b->labels ? g_strv_equal((const char *const *)a->labels,
                                                             (const char *const *)b->labels)
                                              : a->labels == b->labels;
    return same_labels && a->weight == b->weight && g_str_equal(a->name, b->name);
}

static bool same_list(const GPtrArray *a, const GPtrArray *b) {
    bool same = a->len == b->len;
    for (guint i = 0; same && i < a->len; i++)
        same = same_executor(a->pdata[i], b->pdata[i]);
    return same;
}

static void tell(const Watch *watch) {
    watch->discovery->news(watch->app->id, watch->executors, watch->staleness,
                           watch->discovery->data);
}

static void note_failure(Watch *watch, const char *source, const char *cause) {
    g_autofree char *before = watch->staleness;
    watch->staleness = g_strdup_printf("%s: %s", source, cause);
    if (!before)
        g_warning("app %s keeps its last list of %u executors: %s", watch->app->name,
                  watch->executors->len, watch->staleness);
    if (g_strcmp0(before, watch->staleness) != 0)
        tell(watch);
}

static void replace_list(Watch *watch, GPtrArray *executors) {
    g_ptr_array_unref(watch->executors);
    watch->executors = g_ptr_array_ref(executors);
}

static void note_list(Watch *watch, const char *source, const Listing *listing) {
    if (listing->remark && g_strcmp0(listing->remark, watch->remark) != 0)
        g_warning("app %s: %s", watch->app->name, listing->remark);
    g_free(watch->remark);
    watch->remark = g_strdup(listing->remark);

    g_autoptr(GPtrArray) executors = put_in_order(listing->executors);
    g_autofree char *before = watch->staleness;
    watch->staleness = listing->gap ? g_strdup_printf("%s: %s", source, listing->gap) : NULL;
    bool is_as_before = g_strcmp0(before, watch->staleness) == 0;
    if (watch->has_answered && is_as_before && same_list(watch->executors, executors))
        return;
    if (watch->staleness && !is_as_before)
        g_warning("app %s: %s", watch->app->name, watch->staleness);
    watch->has_answered = true;
    watch->is_stored = false;
    replace_list(watch, executors);
    g_message("app %s has %u executors in %s%s", watch->app->name, executors->len, source,
              executors->len ? "" : ", which also answers so for a service that it does not know");
    tell(watch);
}

/* The watch that awaited the store's answer for this version of the app, or NULL if it has gone. */
static Watch *end_errand(const App *app, const Discovery *discovery) {
    Watch *watch = g_hash_table_lookup(discovery->watches, GINT_TO_POINTER(app->id));
    if (!watch || watch->app != app)
        return NULL;
    watch->awaits_store = false;
    return watch;
}

static void on_saved(const App *app, GPtrArray *list, void *data) {
    Watch *watch = end_errand(app, data);
    if (watch)
        watch->is_stored = list == watch->executors;
}

static void on_recalled(const App *app, GPtrArray *list, void *data) {
    Watch *watch = end_errand(app, data);
    if (!watch || watch->has_answered || !list || same_list(watch->executors, list))
        return;
    replace_list(watch, list);
    g_message("app %s takes its last list of %u executors from the store", app->name, list->len);
    tell(watch);
}

/* Called after each lookup, so a save or read that failed is tried again at that pace. A stored
 * list may be old, so it is read only once the registry has failed. */
static void consult_store(Watch *watch) {
    LastLists *lists = watch->discovery->lists;
    if (!lists || watch->awaits_store || watch->is_stored)
        return;
    watch->awaits_store = true;
    if (watch->has_answered)
        last_lists_save(lists, watch->app, watch->executors, on_saved);
    else
        last_lists_recall(lists, watch->app, on_recalled);
}

static void on_lookup(const Listing *listing, const char *failure, void *data) {
    Watch *watch = data;
    if (listing)
        note_list(watch, watch->source->name, listing);
    else
        note_failure(watch, watch->source->name, failure);
    consult_store(watch);
    loop_timer_start(watch->timer, watch->discovery->refresh_ms);
}

static void on_answer(const HttpReply *reply, void *data) {
    Watch *watch = data;
    g_autoptr(GError) error = NULL;
    g_auto(Listing) listing = listing_new(watch->app);
    if (read_listing(reply, &listing, &error))
        on_lookup(&listing, NULL, watch);
    else
        on_lookup(NULL, error->message, watch);
}

static void refresh(void *data) {
    Watch *watch = data;
    if (watch->source->ask) {
        watch->source->ask(&watch->registry);
        return;
    }
    /* A source that is followed may have no more news, so the store is tried again from here. */
    consult_store(watch);
    if (watch->awaits_store)
        loop_timer_start(watch->timer, watch->discovery->refresh_ms);
}

static void start_following(Watch *watch) {
    const Discovery *discovery = watch->discovery;
    watch->following = (Following){ .app = watch->app,
                                    .loop = discovery->loop,
                                    .refresh_ms = discovery->refresh_ms,
                                    .ca_file = discovery->options.ca_file,
                                    .ensembles = discovery->ensembles,
                                    .account_folder = discovery->account_folder,
                                    .news = on_lookup,
                                    .data = watch };
    watch->follower = watch->source->follow(&watch->following);
}

static bool same_service(const DiscoverySpec *a, const DiscoverySpec *b) {
    return a->kind == b->kind && g_strcmp0(a->service, b->service) == 0 &&
           g_strcmp0(a->namespace, b->namespace) == 0 && g_strcmp0(a->group, b->group) == 0 &&
           g_strcmp0(a->datacenter, b->datacenter) == 0 && g_strcmp0(a->root, b->root) == 0;
}

void discovery_watch(Discovery *discovery, App *app) {
    void *key = GINT_TO_POINTER(app->id);
    Watch *old = g_hash_table_lookup(discovery->watches, key);
    if (old && !same_service(&old->app->discovery, &app->discovery)) {
        g_autoptr(GPtrArray) none = executor_list_new();
        if (app->unreadable) /* Nodes that can read it still use the stored list. */
            g_hash_table_remove(discovery->watches, key);
        else
            discovery_forget(discovery, app->id);
        old = NULL;
        discovery->news(app->id, none, NULL, discovery->data);
    }
    if (app->discovery.kind == DISCOVERY_NONE)
        return;
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){
        .discovery = discovery,
        .app = app_ref(app),
        .source = sources[app->discovery.kind],
        .registry = { .client = discovery->client,
                      .spec = &app->discovery,
                      .done = on_answer,
                      .data = watch },
        .timer = loop_timer_new(discovery->loop, refresh, watch),
        .executors = old ? g_ptr_array_ref(old->executors) : executor_list_new(),
    };
    if (watch->source->follow) /* Before the old watch goes, so that their session stays. */
        start_following(watch);
    g_hash_table_insert(discovery->watches, key, watch);
    if (watch->source->ask)
        refresh(watch);
}

void discovery_forget(Discovery *discovery, int32_t app_id) {
    const Watch *watch = g_hash_table_lookup(discovery->watches, GINT_TO_POINTER(app_id));
    if (watch && discovery->lists)
        last_lists_forget(discovery->lists, watch->app);
    g_hash_table_remove(discovery->watches, GINT_TO_POINTER(app_id));
}

void discovery_keep_lists(Discovery *discovery, StorePool *stores) {
    discovery->lists = last_lists_new(discovery->loop, stores, discovery);
}

void discovery_announce(Discovery *discovery, const char *url) {
    if (discovery->advertised_url)
        url = discovery->advertised_url;
    if (discovery->own.url && !discovery->announcement)
        discovery->announcement =
            announcement_new(discovery->loop, discovery->client, &discovery->own, url);
}

static bool check_url(const Settings *settings, const char *name, GError **error) {
    const char *url = settings_text(settings, name);
    return !url || url_check(url, error) || error_at(error, "--%s", name);
}

static bool check_settings(const Settings *settings, GError **error) {
    if (!check_url(settings, "nacos-url", error) || !check_url(settings, "nacos-advertise", error))
        return false;
    if (settings_text(settings, "nacos-username") && !settings_text(settings, "nacos-password"))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "--nacos-username: needs BELFRY_NACOS_PASSWORD too");
    if (settings_number(settings, "discovery-refresh") < SHORTEST_REFRESH_MS)
        return error_set(error, BELFRY_ERROR_INVALID, "--discovery-refresh: must be at least %dms",
                         SHORTEST_REFRESH_MS);
    return true;
}

static char *keep(GStringChunk *texts, const char *text) {
    return text ? g_string_chunk_insert(texts, text) : NULL;
}

Discovery *discovery_new(Loop *loop, const Settings *settings, const char *ca_file,
                         DiscoveryNews news, void *data, GError **error) {
    if (!check_settings(settings, error))
        return NULL;
    GStringChunk *texts = g_string_chunk_new(256);
    Discovery *discovery = g_new(Discovery, 1);
    *discovery = (Discovery){
        .loop = loop,
        .texts = texts,
        .options.ca_file = keep(texts, ca_file),
        .account_folder = keep(texts, settings_text(settings, "kubernetes-account")),
        .refresh_ms = settings_number(settings, "discovery-refresh"),
        .advertised_url = keep(texts, settings_text(settings, "nacos-advertise")),
        .news = news,
        .data = data,
        .watches = g_hash_table_new_full(NULL, NULL, NULL, watch_free),
        .own = {
            .kind = DISCOVERY_NACOS,
            .url = keep(texts, settings_text(settings, "nacos-url")),
            .service = keep(texts, settings_text(settings, "nacos-service")),
            .namespace = keep(texts, settings_text(settings, "nacos-namespace")),
            .group = keep(texts, settings_text(settings, "nacos-group")),
            .username = keep(texts, settings_text(settings, "nacos-username")),
            .password = keep(texts, settings_text(settings, "nacos-password")),
        },
    };
    discovery->client = http_client_new(loop, &discovery->options);
    discovery->ensembles = ensembles_new(loop, discovery->refresh_ms);
    return discovery;
}

void discovery_free(Discovery *discovery) {
    if (!discovery)
        return;
    announcement_end(discovery->announcement, &discovery->options);
    last_lists_close(discovery->lists);
    g_hash_table_unref(discovery->watches);
    ensembles_free(discovery->ensembles);
    http_client_free(discovery->client);
    g_string_chunk_free(discovery->texts);
    g_free(discovery);
}
