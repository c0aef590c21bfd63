/* namespace.h: the jobs that Elastic-Job 2.1 and 3.0 keep in one namespace of ZooKeeper. */
#pragma once
#include <jansson.h>

#include "model/error.h"
#include "net/zookeeper/zookeeper.h"

enum {
    ELASTIC_JOBS_MAX = 10000,
    ELASTIC_SHARDS_MAX = 10000,
};

/* The data of a `disabled` node that a cut-over has made. Elastic-Job leaves its own empty. */
#define ELASTIC_MOVED_MARK "moved to Belfry"

/* Nothing in ZooKeeper tells those versions from later ones. */
#define ELASTIC_FAILOVER_RISK                                                                      \
    "before 3.0.2, that runs the shards of an instance that stops, even after a cut-over; on "     \
    "such "                                                                                        \
    "a version, turn failover off first"

typedef enum {
    SHARD_ABSENT, /* It has no node yet, since the job has not fired. */
    SHARD_ENABLED,
    SHARD_DISABLED,
    SHARD_MOVED, /* Disabled by a cut-over. */
} ElasticShard;

typedef struct {
    char *name;
    char *fault; /* Why it cannot be read, or NULL. If it is set, the rest means nothing. */
    char *type;  /* Its class, SCRIPT, HTTP or a custom type. 2.1 has that in `settings`. */
    json_t *settings;
    int shard_count;
    ElasticShard *shards;
    bool has_binary_text; /* Its YAML holds text in base64. */
    bool is_running;
    unsigned instances;
    unsigned enabled_servers, disabled_servers; /* If it has instances, only of theirs. */
} ElasticJob;

void elastic_job_free(ElasticJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElasticJob, elastic_job_free)

/* Takes the text of its `config` node, which is JSON or YAML. */
bool elastic_job_configure(ElasticJob *job, const char *text, size_t size, GError **error);
/* A setting, or with elastic_job_property one of its `props`. "" if it is absent. Borrowed. */
const char *elastic_job_setting(const ElasticJob *job, const char *key);
const char *elastic_job_property(const ElasticJob *job, const char *key);
bool elastic_job_has(const ElasticJob *job, const char *key); /* Whether that setting is true. */
bool elastic_job_is_disabled(const ElasticJob *job);          /* On all of its servers. */

typedef struct {
    Zookeeper *session;
    char *path;
    GPtrArray *jobs; /* Of ElasticJob, by name. */
} ElasticNamespace;

/* `url` is zk://HOSTS/NAMESPACE. The digest is USER:PASSWORD, or NULL. The error quotes neither. */
bool elastic_address_check(const char *url, const char *digest, GError **error);

/* Reads it, and keeps the session open. A lost connection fails all of it. */
ElasticNamespace *elastic_namespace_read(const char *url, const char *digest, GError **error);
void elastic_namespace_free(ElasticNamespace *namespace); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElasticNamespace, elastic_namespace_free)
