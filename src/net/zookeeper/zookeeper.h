/* zookeeper.h: blocking calls to a ZooKeeper ensemble, for the command line and worker threads.
 *
 * A session is over once its connection is lost: open another. Going on with it would hang on an
 * ensemble that has lost its data, which refuses a client that has seen later changes. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#define ZOOKEEPER_ERROR (zookeeper_error_quark())
GQuark zookeeper_error_quark(void);

typedef enum {
    ZOOKEEPER_ERROR_ABSENT,  /* No such node. */
    ZOOKEEPER_ERROR_REFUSED, /* This call failed, and the session goes on. */
    ZOOKEEPER_ERROR_LOST,    /* The session is over. A write may have been made. */
} ZookeeperError;

enum {
    ZOOKEEPER_NODE_BYTES_MAX = 1 << 20
};

typedef struct Zookeeper Zookeeper;

/* Called on another thread, with the path of a node that has changed since it was read, or with
 * NULL when the session is over. It must not use the session. */
typedef void (*ZookeeperNews)(const char *path, void *data);

typedef struct {
    const char *hosts;  /* HOST[:PORT], parted by commas. */
    const char *digest; /* USER:PASSWORD, or NULL. */
    ZookeeperNews news; /* If it is set, each read leaves a watch. */
    void *data;
} ZookeeperOptions;

/* Tries the servers for up to 10 s. */
Zookeeper *zookeeper_open(const ZookeeperOptions *options, GError **error);
void zookeeper_free(Zookeeper *session); /* No news comes after it. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zookeeper, zookeeper_free)

/* The caller owns the results, and an error starts with the path. */
GStrv zookeeper_list(Zookeeper *session, const char *path, GError **error); /* Sorted. */
GString *zookeeper_read(Zookeeper *session, const char *path, GError **error);

/* Each changes all of the nodes or none. New ones get the ACL of the first one's parent, so that
 * those who use the parent are not locked out. */
bool zookeeper_create(Zookeeper *session, const GPtrArray *paths, const char *text, GError **error);
bool zookeeper_delete(Zookeeper *session, const GPtrArray *paths, GError **error);
