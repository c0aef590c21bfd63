/* ensembles.h: follows the children of nodes in ZooKeeper. Private to this layer.
 *
 * Those who name the same servers and digest share a session and a thread, since a server takes
 * only 60 connections from one machine. The functions belong to the loop's thread. */
#pragma once
#include "model/app/app.h"
#include "net/loop.h"

typedef struct Ensembles Ensembles;
typedef struct Subscription Subscription;

/* `children` has each child's data under its name: parsed, or null if that is not JSON. A node that
 * is absent has none. If they cannot be read it is NULL, and `failure` says why. Both are
 * borrowed. */
typedef void (*ChildrenNews)(json_t *children, const char *failure, void *data);

/* What fails is tried again after retry_ms. */
Ensembles *ensembles_new(Loop *loop, int64_t retry_ms);
void ensembles_free(Ensembles *ensembles); /* End its subscriptions first. */

/* The news comes on the loop, at first, after each change and once a minute; never from in here. */
Subscription *ensembles_subscribe(Ensembles *ensembles, const DiscoverySpec *spec, const char *path,
                                  ChildrenNews news, void *data);
void subscription_end(Subscription *subscription); /* Waits for nothing. No news follows. */
