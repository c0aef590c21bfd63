#include "discovery/announcement.h"

#include "json/json_text.h"

#define V1_PATH "/v1/ns/instance"
#define V3_PATH "/v3/client/ns/instance"

enum {
    BEAT_MS = 5000,
    LEAVE_MS = 2000,
    V1_BEAT_HEARD = 10200,
};

struct Announcement {
    Registry registry;
    LoopTimer *timer;
    char *host, *port;
    bool is_secure;
    bool registered, failing;
};

static GString *own_target(const Announcement *announcement, const char *path) {
    GString *target = nacos_target(announcement->registry.spec, path);
    target_add(target, "ip", announcement->host);
    target_add(target, "port", announcement->port);
    return target;
}

static void enter(Announcement *announcement) {
    const char *metadata = announcement->is_secure ? "{\"secure\":\"true\"}" : NULL;
    g_autoptr(GString) v1 = own_target(announcement, V1_PATH);
    g_autoptr(GString) v3 = own_target(announcement, V3_PATH);
    target_add(v1, "metadata", metadata);
    target_add(v3, "metadata", metadata);
    nacos_call(&announcement->registry, (NacosRoute[]){ { "POST", v1->str }, { "POST", v3->str } });
}

static void beat(Announcement *announcement) {
    g_autoptr(GString) v1 = own_target(announcement, V1_PATH "/beat");
    g_autoptr(GString) v3 = own_target(announcement, V3_PATH);
    target_add(v3, "heartBeat", "true");
    nacos_call(&announcement->registry, (NacosRoute[]){ { "PUT", v1->str }, { "POST", v3->str } });
}

static void on_timer(void *data) {
    Announcement *announcement = data;
    if (announcement->registered)
        beat(announcement);
    else
        enter(announcement);
}

static void on_answer(const HttpReply *reply, void *data) {
    Announcement *announcement = data;
    json_auto_t *answer = json_text_parse(reply->body, reply->body_size, NULL);
    json_int_t code = json_integer_value(json_object_get(answer, "code"));
    bool was_beat = announcement->registered;
    announcement->registered = reply->status == 200 && (code == 0 || code == V1_BEAT_HEARD);
    if (was_beat && !announcement->registered) { /* Nacos may have forgotten us. */
        enter(announcement);
        return;
    }
    g_autofree char *said = http_reply_describe(reply);
    if (announcement->registered && !was_beat)
        g_message("registered in Nacos as %s", announcement->registry.spec->service);
    else if (!announcement->registered && !announcement->failing)
        g_warning("cannot register in Nacos: %s", said);
    announcement->failing = !announcement->registered;
    loop_timer_start(announcement->timer, BEAT_MS);
}

Announcement *announcement_new(Loop *loop, HttpClient *client, const DiscoverySpec *spec,
                               const char *url) {
    static const char *const unusable[] = { "", "0.0.0.0", "::", NULL };
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *host = parts ? g_uri_get_host(parts) : NULL;
    if (!host || g_strv_contains(unusable, host)) {
        g_warning("not registering in Nacos: others cannot reach %s; set --nacos-advertise", url);
        return NULL;
    }
    bool is_secure = g_str_equal(g_uri_get_scheme(parts), "https");
    int usual_port = is_secure ? 443 : 80;
    int port = g_uri_get_port(parts);
    Announcement *announcement = g_new(Announcement, 1);
    *announcement = (Announcement){
        .registry = { .client = client, .spec = spec, .done = on_answer, .data = announcement },
        .timer = loop_timer_new(loop, on_timer, announcement),
        .host = g_strdup(host),
        .port = g_strdup_printf("%d", port > 0 ? port : usual_port),
        .is_secure = is_secure,
    };
    enter(announcement);
    return announcement;
}

static void on_left(const HttpReply *reply G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
}

/* Leaving runs on a loop of its own, since the node's must not turn while the node is taken apart.
 */
static void leave(Announcement *announcement, const HttpClientOptions *options) {
    Registry *registry = &announcement->registry;
    g_autoptr(Loop) loop = loop_new();
    g_autoptr(HttpClient) client = http_client_new(loop, options);
    registry->client = client;
    registry->done = on_left;
    g_autoptr(GString) v1 = own_target(announcement, V1_PATH);
    g_autoptr(GString) v3 = own_target(announcement, V3_PATH);
    nacos_call(registry, (NacosRoute[]){ { "DELETE", v1->str }, { "DELETE", v3->str } });
    int64_t end_ms = loop_monotonic_ms() + LEAVE_MS;
    while (registry->call && loop_monotonic_ms() < end_ms)
        loop_turn(loop, end_ms - loop_monotonic_ms());
    registry_cancel(registry);
}

void announcement_end(Announcement *announcement, const HttpClientOptions *options) {
    if (!announcement)
        return;
    registry_cancel(&announcement->registry);
    if (!announcement->failing)
        leave(announcement, options);
    registry_clear(&announcement->registry);
    loop_timer_free(announcement->timer);
    g_free(announcement->host);
    g_free(announcement->port);
    g_free(announcement);
}
