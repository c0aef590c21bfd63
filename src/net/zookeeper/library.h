/* library.h: libzookeeper, loaded on first use, since few installations need it. Private to this
 * folder. */
#pragma once
#define THREADED /* Declares the blocking calls. */
#include <zookeeper/zookeeper.h>

#include <glib.h>
#include <stdbool.h>

#define LIBZOOKEEPER_SYMBOLS(X)                                                                    \
    X(zookeeper_init2)                                                                             \
    X(zookeeper_close)                                                                             \
    X(zoo_set_debug_level)                                                                         \
    X(zoo_add_auth)                                                                                \
    X(zoo_exists)                                                                                  \
    X(zoo_get)                                                                                     \
    X(zoo_get_children)                                                                            \
    X(zoo_get_acl)                                                                                 \
    X(zoo_create_op_init)                                                                          \
    X(zoo_delete_op_init)                                                                          \
    X(zoo_multi)                                                                                   \
    X(zerror)                                                                                      \
    X(deallocate_String_vector)                                                                    \
    X(deallocate_ACL_vector)                                                                       \
    X(ZOO_SESSION_EVENT)                                                                           \
    X(ZOO_CONNECTED_STATE)

/* libzookeeper.NAME points to the library's NAME, once libzookeeper_load has succeeded. */
typedef struct {
#define MEMBER(name) __typeof__(name) *(name);
    LIBZOOKEEPER_SYMBOLS(MEMBER)
#undef MEMBER
} Libzookeeper;

extern Libzookeeper libzookeeper;

bool libzookeeper_load(GError **error); /* Any thread. After a failure it may be tried again. */
