/* registry.h: the sources of executors, and calls to one Nacos or Consul, one at a time. Private to
 * this layer. */
#pragma once
#include "discovery/discovery.h"
#include "discovery/ensembles.h"
#include "net/client/client.h"

enum {
    REGISTRY_TIMEOUT_MS = 5000,
    REGISTRY_REPLY_LIMIT = 16 << 20
};

typedef enum {
    NACOS_V1,
    NACOS_V3,
    NACOS_VERSION_COUNT
} NacosVersion;

/* One operation, as each version spells it. */
typedef struct {
    const char *method;
    const char *target; /* Path and query, below the server's prefix. */
} NacosRoute;

typedef struct Registry Registry;

/* It may begin the next call, but not free the registry. */
typedef void (*RegistryDone)(const HttpReply *reply, void *data);

struct Registry {
    HttpClient *client;
    const DiscoverySpec *spec; /* Borrowed. */
    RegistryDone done;
    void *data;
    HttpCall *call; /* In flight, or NULL. */

    /* The rest is for Nacos. Its sign-in and its naming may be of different versions. */
    NacosVersion version, login_version;
    char *authorization; /* A header line, or NULL. */
    int64_t renew_ms;    /* On the monotonic clock. */
    struct {
        const char *methods[NACOS_VERSION_COUNT];
        char *targets[NACOS_VERSION_COUNT];
        bool signed_in, switched, switched_login; /* Each is tried once for one operation. */
    } operation;
};

void registry_cancel(Registry *registry);
void registry_clear(Registry *registry);

/* Appends "name=value" to a target, escaped, unless the value is NULL. */
void target_add(GString *target, const char *name, const char *value);

/* Signs in and finds the server's version as needed. Borrows the routes. */
void nacos_call(Registry *registry, const NacosRoute routes[static NACOS_VERSION_COUNT]);
/* A path with the parameters that name the service. */
GString *nacos_target(const DiscoverySpec *spec, const char *path);

/* What one answer comes to. */
typedef struct {
    const App *app;
    GPtrArray *executors; /* One for each instance that may take work. */
    const char *gap;      /* Why instances may be missing, or NULL. */
    char *remark;         /* On the first instance whose metadata looks wrong, or NULL. */
} Listing;

Listing listing_new(const App *app);
void listing_clear(Listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

/* What a source needs to follow an app's service by itself. All of it is borrowed. */
typedef struct {
    const App *app;
    Loop *loop;
    int64_t refresh_ms;
    const char *ca_file; /* May be NULL. */
    Ensembles *ensembles;
    const char *account_folder; /* Of the pod's service account. */
    /* Gets a listing, or NULL and why there is none. It must not stop the following. */
    void (*news)(const Listing *listing, const char *failure, void *data);
    void *data;
} Following;

/* One is either polled, by `ask` and `read`, or followed. */
typedef struct {
    const char *name;
    void (*ask)(Registry *registry);
    /* `answer` is the reply's body. */
    bool (*read)(const HttpReply *reply, json_t *answer, Listing *listing, GError **error);
    /* Borrows `following` until its result is given to `unfollow`. No news comes from in here. */
    void *(*follow)(Following *following);
    void (*unfollow)(void *follower);
} Source;

extern const Source nacos_source, consul_source, zookeeper_source, kubernetes_source;

typedef struct {
    const char *host;
    int64_t port;
    bool is_secure; /* The registry says that this port is HTTPS. */
    double weight;
    json_t *metadata;
} Instance;

/* Leaves out one that has no usable address, or no weight. */
void listing_add(Listing *listing, const Instance *instance);
