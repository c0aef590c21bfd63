#include "net/zookeeper/zookeeper.h"

#include <netdb.h>

#include "net/zookeeper/library.h"

enum {
    DEFAULT_PORT = 2181,
    SESSION_TIMEOUT_MS = 6000, /* A silent server is given up after two thirds of it. */
    OPEN_SECONDS = 10,
};

struct Zookeeper {
    zhandle_t *handle;
    bool has_digest;
    ZookeeperNews news;
    void *data;
    char *buffer; /* For a node's data. */
    GMutex lock;  /* Of the two flags, which the library's thread sets. */
    GCond changed;
    bool has_connected, is_over;
};

G_DEFINE_QUARK(belfry - zookeeper - error, zookeeper_error)

static void on_event(zhandle_t *handle G_GNUC_UNUSED, int type, int state, const char *path,
                     void *data) {
    Zookeeper *session = data;
    if (type == *libzookeeper.ZOO_SESSION_EVENT) {
        bool is_connected = state == *libzookeeper.ZOO_CONNECTED_STATE;
        g_mutex_lock(&session->lock);
        bool ends = session->has_connected && !session->is_over && !is_connected;
        session->has_connected |= is_connected;
        session->is_over |= ends;
        g_cond_signal(&session->changed);
        g_mutex_unlock(&session->lock);
        if (!ends)
            return;
        path = NULL;
    }
    if (session->news)
        session->news(path, session->data);
}

/* The library would write ten lines a second to standard error while a server is down. */
static void drop_message(const char *message G_GNUC_UNUSED) {
}

static void add_addresses(GString *addresses, const char *server) {
    g_autofree char *url = g_strconcat("zk://", server, NULL);
    g_autofree char *host = NULL;
    int port;
    struct addrinfo *found;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, &port, NULL) ||
        getaddrinfo(host, NULL,
                    &(struct addrinfo){ .ai_socktype = SOCK_STREAM, .ai_flags = AI_ADDRCONFIG },
                    &found) != 0)
        return;
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        char number[NI_MAXHOST];
        if (getnameinfo(each->ai_addr, each->ai_addrlen, number, sizeof number, NULL, 0,
                        NI_NUMERICHOST) == 0)
            g_string_append_printf(addresses, "%s%s:%d", addresses->len ? "," : "", number,
                                   port > 0 ? port : DEFAULT_PORT);
    }
    freeaddrinfo(found);
}

/* The library refuses all servers if one has no address, as a pod that is down has none. */
static char *look_up(const char *hosts) {
    GString *addresses = g_string_new(NULL);
    g_auto(GStrv) servers = g_strsplit(hosts, ",", -1);
    for (char **server = servers; *server; server++)
        add_addresses(addresses, g_strstrip(*server));
    return g_string_free(addresses, addresses->len == 0);
}

static bool await_connection(Zookeeper *session) {
    int64_t deadline = g_get_monotonic_time() + OPEN_SECONDS * G_TIME_SPAN_SECOND;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
    while (!session->has_connected)
        if (!g_cond_wait_until(&session->changed, &session->lock, deadline))
            return false;
    return true;
}

Zookeeper *zookeeper_open(const ZookeeperOptions *options, GError **error) {
    if (!libzookeeper_load(error))
        return NULL;
    g_autofree char *addresses = look_up(options->hosts);
    if (!addresses) {
        g_set_error(error, ZOOKEEPER_ERROR, ZOOKEEPER_ERROR_LOST, "cannot find the address of %s",
                    options->hosts);
        return NULL;
    }
    g_autoptr(Zookeeper) session = g_new(Zookeeper, 1);
    *session = (Zookeeper){ .has_digest = options->digest,
                            .news = options->news,
                            .data = options->data,
                            .buffer = g_malloc(ZOOKEEPER_NODE_BYTES_MAX) };
    g_mutex_init(&session->lock);
    g_cond_init(&session->changed);
    session->handle = libzookeeper.zookeeper_init2(addresses, on_event, SESSION_TIMEOUT_MS, NULL,
                                                   session, ZOO_NO_LOG_CLIENTENV, drop_message);
    if (!session->handle || !await_connection(session)) {
        g_set_error(error, ZOOKEEPER_ERROR, ZOOKEEPER_ERROR_LOST, "cannot connect to %s: %s",
                    options->hosts, session->handle ? "no server answers" : g_strerror(errno));
        return NULL;
    }
    /* The server takes any password, and a wrong one shows when a read is refused. */
    if (options->digest)
        libzookeeper.zoo_add_auth(session->handle, "digest", options->digest,
                                  (int)strlen(options->digest), NULL, NULL);
    return g_steal_pointer(&session);
}

void zookeeper_free(Zookeeper *session) {
    if (!session)
        return;
    if (session->handle)
        libzookeeper.zookeeper_close(session->handle);
    g_mutex_clear(&session->lock);
    g_cond_clear(&session->changed);
    g_free(session->buffer);
    g_free(session);
}

static bool check(const Zookeeper *session, int status, const char *path, GError **error) {
    ZookeeperError code = ZOOKEEPER_ERROR_REFUSED;
    const char *cause = libzookeeper.zerror(status);
    switch (status) {
    case ZOK:
        return true;
    case ZNONODE:
        code = ZOOKEEPER_ERROR_ABSENT;
        cause = "there is no such node";
        break;
    case ZNOAUTH:
        cause = session->has_digest ? "its ACL refuses this digest; check the user and password"
                                    : "its ACL refuses a client with no digest";
        break;
    case ZNODEEXISTS:
    case ZNOTEMPTY:
    case ZBADARGUMENTS:
        break;
    default:
        code = ZOOKEEPER_ERROR_LOST;
    }
    g_set_error(error, ZOOKEEPER_ERROR, (int)code, "%s: %s", path, cause);
    return false;
}

/* The library would keep a call waiting until it has a connection again. */
static bool check_alive(Zookeeper *session, const char *path, GError **error) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
    return check(session, session->is_over ? ZCONNECTIONLOSS : ZOK, path, error);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int get_children(Zookeeper *session, const char *path, struct String_vector *children) {
    bool watches = session->news;
    int status = libzookeeper.zoo_get_children(session->handle, path, watches, children);
    if (status != ZNONODE || !watches)
        return status;
    /* Only this call leaves a watch on a node that is absent. */
    status = libzookeeper.zoo_exists(session->handle, path, true, &(struct Stat){ 0 });
    return status == ZOK ? get_children(session, path, children) : status;
}

GStrv zookeeper_list(Zookeeper *session, const char *path, GError **error) {
    struct String_vector children = { 0 };
    if (!check_alive(session, path, error) ||
        !check(session, get_children(session, path, &children), path, error))
        return NULL;
    GStrv names = g_new0(char *, children.count + 1);
    for (int i = 0; i < children.count; i++)
        names[i] = g_utf8_make_valid(children.data[i], -1);
    qsort((void *)names, (size_t)children.count, sizeof *names, compare_names);
    libzookeeper.deallocate_String_vector(&children);
    return names;
}

GString *zookeeper_read(Zookeeper *session, const char *path, GError **error) {
    if (!check_alive(session, path, error))
        return NULL;
    int size = ZOOKEEPER_NODE_BYTES_MAX;
    struct Stat about;
    int status = libzookeeper.zoo_get(session->handle, path, session->news != NULL, session->buffer,
                                      &size, &about);
    if (!check(session, status, path, error))
        return NULL;
    if (about.dataLength <= ZOOKEEPER_NODE_BYTES_MAX)
        return g_string_new_len(session->buffer, MAX(size, 0));
    g_set_error(error, ZOOKEEPER_ERROR, ZOOKEEPER_ERROR_REFUSED, "%s: it is larger than 1 MiB",
                path);
    return NULL;
}

static bool commit(Zookeeper *session, const GPtrArray *paths, const zoo_op_t *operations,
                   GError **error) {
    g_autofree zoo_op_result_t *results = g_new0(zoo_op_result_t, paths->len);
    int status = libzookeeper.zoo_multi(session->handle, (int)paths->len, operations, results);
    unsigned culprit = 0;
    while (culprit < paths->len && results[culprit].err != status)
        culprit++;
    return check(session, status, paths->pdata[culprit < paths->len ? culprit : 0], error);
}

bool zookeeper_create(Zookeeper *session, const GPtrArray *paths, const char *text,
                      GError **error) {
    if (paths->len == 0)
        return true;
    g_autofree char *parent = g_path_get_dirname(paths->pdata[0]);
    struct ACL_vector rights;
    struct Stat about;
    if (!check_alive(session, parent, error) ||
        !check(session, libzookeeper.zoo_get_acl(session->handle, parent, &rights, &about), parent,
               error))
        return false;
    g_autofree zoo_op_t *operations = g_new0(zoo_op_t, paths->len);
    for (unsigned i = 0; i < paths->len; i++)
        libzookeeper.zoo_create_op_init(&operations[i], paths->pdata[i], text, (int)strlen(text),
                                        &rights, 0, NULL, 0);
    bool is_done = commit(session, paths, operations, error);
    libzookeeper.deallocate_ACL_vector(&rights);
    return is_done;
}

bool zookeeper_delete(Zookeeper *session, const GPtrArray *paths, GError **error) {
    if (paths->len == 0)
        return true;
    if (!check_alive(session, paths->pdata[0], error))
        return false;
    g_autofree zoo_op_t *operations = g_new0(zoo_op_t, paths->len);
    for (unsigned i = 0; i < paths->len; i++)
        libzookeeper.zoo_delete_op_init(&operations[i], paths->pdata[i], -1);
    return commit(session, paths, operations, error);
}
