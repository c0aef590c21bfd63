/* Lists a service's EndpointSlices, and then watches them from that list's version. However a watch
 * ends, a new list follows, so no change is missed and an outdated version needs no care. */
#include "discovery/endpoint_slices.h"
#include "json/json_text.h"

enum {
    WATCH_SECONDS = 30 /* An API server that has gone silent is noticed after this long. */
};

typedef struct {
    const Following *following;
    char *url;           /* Of the list, with its query. NULL until the server is known. */
    char *authorization; /* A header line, or NULL. */
    HttpClient *client;
    int64_t listed_ms;
    LoopTimer *list_timer, *event_timer;
    json_t *slices;  /* By name. */
    FILE *stream;    /* Takes the watch's body, */
    GString *events; /* and keeps here what is not yet read: one event on each line. */
    char *refusal;   /* Why the last watch was refused, or NULL. */
} Follower;

static void fail(const Follower *follower, const char *cause) {
    follower->following->news(NULL, cause, follower->following->data);
}

static void tell(const Follower *follower) {
    g_auto(Listing) listing = listing_new(follower->following->app);
    listing.remark = g_strdup(follower->refusal);
    g_autoptr(GError) error = NULL;
    if (endpoint_slices_read(follower->slices, &listing, &error))
        follower->following->news(&listing, NULL, follower->following->data);
    else
        fail(follower, error->message);
}

static void list_again(Follower *follower) {
    int64_t next_ms = follower->listed_ms + follower->following->refresh_ms;
    loop_timer_start(follower->list_timer, next_ms - loop_monotonic_ms());
}

static const char *metadata_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(json_object_get(object, "metadata"), key));
}

/* An event that is not one of these says that the watch has failed, and the server then ends it. */
static void apply_event(Follower *follower, const json_t *event) {
    const char *type = json_string_value(json_object_get(event, "type"));
    json_t *slice = json_object_get(event, "object");
    const char *name = metadata_text(slice, "name");
    if (!type || !name)
        return;
    if (g_str_equal(type, "DELETED"))
        json_object_del(follower->slices, name);
    else if (g_str_equal(type, "ADDED") || g_str_equal(type, "MODIFIED"))
        json_object_set(follower->slices, name, slice);
}

static void read_events(void *data) {
    Follower *follower = data;
    GString *events = follower->events;
    size_t start = 0;
    for (const char *end; (end = memchr(events->str + start, '\n', events->len - start));) {
        size_t size = (size_t)(end - events->str) - start;
        json_auto_t *event = json_text_parse(events->str + start, size, NULL);
        apply_event(follower, event);
        start += size + 1;
    }
    g_string_erase(events, 0, (gssize)start);
    if (start > 0)
        tell(follower);
}

/* libcurl calls it, so the events are read on the next turn. Taking nothing ends the watch. */
static ssize_t on_bytes(void *data, const char *bytes, size_t size) {
    Follower *follower = data;
    if (follower->events->len + size > REGISTRY_REPLY_LIMIT)
        return 0;
    g_string_append_len(follower->events, bytes, (gssize)size);
    loop_timer_start(follower->event_timer, 0);
    return (ssize_t)size;
}

/* The caller frees it. */
static char *describe(const HttpReply *reply) {
    json_auto_t *status = json_text_parse(reply->body, reply->body_size, NULL);
    const char *message = json_string_value(json_object_get(status, "message"));
    if (reply->truncated)
        return g_strdup("the answer is larger than 16 MiB");
    if (!message)
        return http_reply_describe(reply);
    g_autofree char *start = g_utf8_substring(message, 0, MIN(g_utf8_strlen(message, -1), 400));
    return g_strdup_printf("HTTP %d: %s", reply->status, g_strdelimit(start, "\r\n", ' '));
}

static void on_watch_ended(const HttpReply *reply, void *data) {
    Follower *follower = data;
    g_clear_pointer(&follower->refusal, g_free);
    if (reply->outcome == HTTP_ANSWERED && reply->status != 200) {
        g_autofree char *cause = describe(reply);
        follower->refusal =
            g_strconcat("Kubernetes is polled, since it refuses a watch: ", cause, NULL);
    }
    list_again(follower);
}

static void ask(Follower *follower, HttpRequest request, HttpDone done) {
    request.headers = (const char *const[]){ follower->authorization, NULL };
    request.reply_limit = REGISTRY_REPLY_LIMIT;
    http_client_send(follower->client, &request, done, follower);
}

static void watch_from(Follower *follower, const char *version) {
    g_autoptr(GString) url = g_string_new(follower->url);
    g_string_append_printf(url, "&watch=true&timeoutSeconds=%d", WATCH_SECONDS);
    target_add(url, "resourceVersion", version);
    g_string_truncate(follower->events, 0);
    clearerr(follower->stream);
    ask(follower,
        (HttpRequest){ .url = url->str,
                       .timeout_ms = (WATCH_SECONDS * 1000) + REGISTRY_TIMEOUT_MS,
                       .sink = follower->stream },
        on_watch_ended);
}

static void on_listed(const HttpReply *reply, void *data) {
    Follower *follower = data;
    bool is_whole = reply->status == 200 && !reply->truncated;
    json_auto_t *list = is_whole ? json_text_parse(reply->body, reply->body_size, NULL) : NULL;
    const char *version = metadata_text(list, "resourceVersion");
    if (!version || !json_is_array(json_object_get(list, "items"))) {
        g_autofree char *cause = describe(reply);
        fail(follower, is_whole ? "the answer is not a list of EndpointSlices" : cause);
        list_again(follower);
        return;
    }
    json_object_clear(follower->slices);
    size_t i;
    json_t *slice;
    json_array_foreach(json_object_get(list, "items"), i, slice)
        json_object_set(follower->slices, metadata_text(slice, "name"), slice);
    tell(follower);
    watch_from(follower, version);
}

/* A file of the pod's service account, which lies in memory. The caller frees the text. */
static char *read_account(const Follower *follower, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(follower->following->account_folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) ? g_strstrip(text) : NULL;
}

static void aim_at(Follower *follower, const char *server, const char *namespace,
                   const HttpClientOptions *options) {
    g_autofree char *path = g_build_path("/", server, "apis/discovery.k8s.io/v1/namespaces/", NULL);
    GString *url = g_string_new(path);
    g_string_append_uri_escaped(url, namespace, NULL, false);
    g_string_append(url, "/endpointslices");
    g_autofree char *selector = g_strconcat(
        "kubernetes.io/service-name=", follower->following->app->discovery.service, NULL);
    target_add(url, "labelSelector", selector);
    follower->url = g_string_free(url, false);
    follower->client = http_client_new(follower->following->loop, options);
}

static bool aim_at_own_cluster(Follower *follower, GError **error) {
    const char *host = g_getenv("KUBERNETES_SERVICE_HOST");
    const char *port = g_getenv("KUBERNETES_SERVICE_PORT");
    guint64 number;
    if (!host || !port || !g_ascii_string_to_unsigned(port, 10, 1, UINT16_MAX, &number, NULL))
        return error_set(error, BELFRY_ERROR_FAILED,
                         "this node runs in no pod, so it needs `url`, `token` and `ca`");
    const char *given = follower->following->app->discovery.namespace;
    g_autofree char *namespace =
        given ? g_strdup(given) : read_account(follower, "namespace", error);
    if (!namespace)
        return false;
    g_autofree char *server =
        g_uri_join(G_URI_FLAGS_NONE, "https", NULL, host, (int)number, "", NULL, NULL);
    g_autofree char *ca_file =
        g_build_filename(follower->following->account_folder, "ca.crt", NULL);
    aim_at(follower, server, namespace, &(HttpClientOptions){ .ca_file = ca_file });
    return true;
}

/* The pod's token goes only to the pod's own cluster. It is read each time, since it is rotated. */
static bool sign_in_as_pod(Follower *follower, GError **error) {
    if (!follower->url && !aim_at_own_cluster(follower, error))
        return false;
    g_autofree char *token = read_account(follower, "token", error);
    if (!token)
        return false;
    g_free(follower->authorization);
    follower->authorization = g_strconcat("Authorization: Bearer ", token, NULL);
    return true;
}

static void list_slices(void *data) {
    Follower *follower = data;
    follower->listed_ms = loop_monotonic_ms();
    g_autoptr(GError) error = NULL;
    if (!follower->following->app->discovery.url && !sign_in_as_pod(follower, &error)) {
        fail(follower, error->message);
        list_again(follower);
        return;
    }
    ask(follower, (HttpRequest){ .url = follower->url, .timeout_ms = REGISTRY_TIMEOUT_MS },
        on_listed);
}

static void *follow(Following *following) {
    const DiscoverySpec *spec = &following->app->discovery;
    Follower *follower = g_new(Follower, 1);
    *follower = (Follower){
        .following = following,
        .authorization =
            spec->token ? g_strconcat("Authorization: Bearer ", spec->token, NULL) : NULL,
        .list_timer = loop_timer_new(following->loop, list_slices, follower),
        .event_timer = loop_timer_new(following->loop, read_events, follower),
        .slices = json_object(),
        .stream = fopencookie(follower, "w", (cookie_io_functions_t){ .write = on_bytes }),
        .events = g_string_new(NULL),
    };
    setvbuf(follower->stream, NULL, _IONBF, 0);
    if (spec->url)
        aim_at(follower, spec->url, spec->namespace ? spec->namespace : "default",
               &(HttpClientOptions){ .ca_file = following->ca_file, .ca_text = spec->ca });
    loop_timer_start(follower->list_timer, 0);
    return follower;
}

static void unfollow(void *data) {
    Follower *follower = data;
    http_client_free(follower->client);
    fclose(follower->stream);
    loop_timer_free(follower->list_timer);
    loop_timer_free(follower->event_timer);
    json_decref(follower->slices);
    g_string_free(follower->events, true);
    g_free(follower->url);
    g_free(follower->authorization);
    g_free(follower->refusal);
    g_free(follower);
}

const Source kubernetes_source = { .name = "Kubernetes", .follow = follow, .unfollow = unfollow };
