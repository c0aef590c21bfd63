/* node.h: one node, wired together. */
#pragma once
#include "alert/alerter.h"
#include "api/wire/wire.h"
#include "discovery/discovery.h"
#include "server/local_agent.h"
#include "server/notify.h"
#include "store/upkeep/upkeep.h"

typedef struct {
    const Settings *settings;
    const Setting *known_settings; /* Their variables are kept from the agent's scripts. */
    char *id;
    char *data_dir;
    char *own_url;  /* By which this machine reaches it. */
    char *peer_url; /* By which others may. */
    int port;
    const Zone *zone;
    GStrv routes, strategies;

    Loop *loop;
    Clock clock;
    Guard *guard;
    HttpServer *server;
    StorePool *stores;
    Roster *roster;
    Metrics *metrics;
    Discovery *discovery;
    Alerter *alerter;
    Upkeep *upkeep;
    Owner *owner;
    Api *api;
    Wire wire;
    LocalAgent *agent;
    Notifier *notifier;
    LoopTimer *lingering;
    bool has_token_file, is_handing_over;
} Node;

/* Opens the store and the port. Borrows its arguments. */
Node *node_new(const Settings *settings, const Setting *known_settings, GError **error);
void node_run(Node *node); /* Until SIGTERM or SIGINT, and the orderly stop that follows. */
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* From a valid --listen; host_for_any stands in for 0.0.0.0. The caller owns it. */
char *node_url(const Settings *settings, const char *host_for_any, int port);

/* provision.c: the first admin, this account's token file, and the agent of --agent. */
bool node_provision(Node *node, GError **error);
