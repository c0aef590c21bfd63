/* discovery.h: finds apps' executors in their registries, and registers this node in Nacos.
 * All of it belongs to the loop's thread. */
#pragma once
#include "model/app/app.h"
#include "model/executor/executor.h"
#include "model/settings/settings.h"
#include "net/loop.h"
#include "store/store.h"

/* Rows for the node's table of settings. */
// clang-format off
#define DISCOVERY_SETTINGS \
    { "discovery-refresh", SETTING_DURATION, "5s", "TIME", "How often to ask registries, or try again" }, \
    { "kubernetes-account", SETTING_TEXT, "/var/run/secrets/kubernetes.io/serviceaccount", "DIR", \
      "The pod's token, ca.crt and namespace" }, \
    { "nacos-url", SETTING_TEXT, NULL, "URL", "Register this node in the Nacos at URL" }, \
    { "nacos-advertise", SETTING_TEXT, NULL, "URL", "The address to register (default: this host)" }, \
    { "nacos-service", SETTING_TEXT, "belfry", "NAME", "The service to register as" }, \
    { "nacos-namespace", SETTING_TEXT, NULL, "ID", "The namespace to register in" }, \
    { "nacos-group", SETTING_TEXT, NULL, "NAME", "The group to register in" }, \
    { "nacos-username", SETTING_TEXT, NULL, "NAME", "The account to register with" }, \
    { "nacos-password", SETTING_SECRET, NULL, NULL, "That account's password" }
// clang-format on

typedef struct Discovery Discovery;

/* Called when an app's list or its staleness changes. `executors` (of Executor, by address) is the
 * last good list, and empty before the first. `staleness` is NULL, or says why the last lookup
 * failed or may lack instances. Both are borrowed. It must not call back into discovery. */
typedef void (*DiscoveryNews)(int32_t app_id, const GPtrArray *executors, const char *staleness,
                              void *data);

/* The CA file may be NULL. Fails on bad settings. */
Discovery *discovery_new(Loop *loop, const Settings *settings, const char *ca_file,
                         DiscoveryNews news, void *data, GError **error);
/* Leaves Nacos first, which blocks for up to 2 s: stop the loop before. Accepts NULL. */
void discovery_free(Discovery *discovery);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Discovery, discovery_free)

/* From now on it stores each good list, and falls back on the stored one until an app's registry
 * has answered. Borrows the pool. */
void discovery_keep_lists(Discovery *discovery, StorePool *stores);

/* For every new or changed app. One whose `discovery` was removed gets an empty list at once. */
void discovery_watch(Discovery *discovery, App *app);
void discovery_forget(Discovery *discovery, int32_t app_id); /* For a removed app; no news. */

/* With --nacos-url, registers the node and keeps it registered. `url` is its own, not a balancer's.
 */
void discovery_announce(Discovery *discovery, const char *url);
