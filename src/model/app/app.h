/* app.h: a group of executors with a token. Immutable once shared; references are thread-safe. */
#pragma once
#include "model/app/secrets.h"
#include "model/fields/definition.h"

#define APP_LOCAL "local" /* The app of `serve --agent`. */

typedef enum {
    APP_AUTH_TOKEN,
    APP_AUTH_SHARED,
    APP_AUTH_NONE
} AppAuth;
typedef enum {
    EXCLUSIVE_JOB,
    EXCLUSIVE_HANDLER
} Exclusive;
typedef enum {
    DISCOVERY_NONE,
    DISCOVERY_NACOS,
    DISCOVERY_CONSUL,
    DISCOVERY_ZOOKEEPER,
    DISCOVERY_KUBERNETES
} DiscoveryKind;

typedef struct {
    DiscoveryKind kind;
    char *url, *service;
    char *namespace;                   /* Nacos, Kubernetes */
    char *group, *username, *password; /* Nacos */
    GStrv clusters;                    /* Nacos */
    char *token;                       /* Consul, Kubernetes */
    char *datacenter;                  /* Consul */
    GStrv tags;                        /* Consul */
    char *hosts, *root, *digest;       /* ZooKeeper */
    char *ca, *port_name;              /* Kubernetes */
    int32_t port;                      /* 0: the registered one */
} DiscoverySpec;

/* What a caller showed, in a form that may be compared in any time and be mailed to other nodes. */
typedef struct {
    uint64_t digest[2]; /* Of the token. */
    bool shared;        /* It is this installation's shared token. */
} AppKey;

/* Strings and lists are NULL when absent. */
typedef struct App {
    int32_t id;
    int32_t version;
    int64_t revision; /* Of the store's definitions, when this was last written. */
    char *name, *title;
    GStrv alert;
    AppAuth auth;
    char *token;
    char *old_token; /* Still accepted until old_token_until_ms, after a rotation. */
    int64_t old_token_until_ms;
    AppKey key, old_key; /* Derived from the two tokens. */
    GStrv addresses;
    DiscoverySpec discovery;
    GStrv expect_executors;
    Exclusive exclusive;
    int64_t lost_after_ms;
    Secrets secrets;
    char *set;        /* The mark of `apply --set`. */
    char *unreadable; /* Why this is only a stand-in: see definition.h. */
} App;

App *app_ref(App *app);
void app_unref(App *app);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(App, app_unref)

/* Either token may be NULL. */
AppKey app_key_of(const char *token, const char *shared_token);
bool app_accepts(const App *app, const AppKey *key, int64_t now_ms);

/* See definition.h. A new app's id is 0 unless one was written. */
extern const Shape app_shape;
App *app_from_json(const json_t *stored, GError **error);
json_t *app_to_json(const App *app, View view);
App *app_revise(const App *stored, const json_t *written, const ReviseContext *context,
                bool *changed, GError **error);
json_t *app_diff(const App *before, const App *after);

/* Enough of a key to tell an app's tokens apart. Never 0. */
int32_t app_key_mark(const AppKey *key);
/* Whether the mark is of a token that the app has since replaced. */
bool app_has_replaced(const App *app, int32_t token_mark);

/* The next version, with a new random token. The old one is accepted until old_until_ms. */
App *app_rotate_token(const App *stored, int64_t old_until_ms, GError **error);
