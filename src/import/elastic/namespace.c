/* A job is NAMESPACE/JOB, and has below it `config`, `instances/IP@-@PID`, `servers/IP` and
 * `sharding/SHARD/disabled`. */
#include "import/elastic/namespace.h"

#include "model/app/registry_checks.h"
#include "model/text/yaml.h"
#include "json/json_text.h"

#define SCHEME "zk://"

void elastic_job_free(ElasticJob *job) {
    g_free(job->name);
    g_free(job->fault);
    g_free(job->type);
    json_decref(job->settings);
    g_free(job->shards);
    g_free(job);
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *elastic_job_setting(const ElasticJob *job, const char *key) {
    return text_at(job->settings, key);
}

const char *elastic_job_property(const ElasticJob *job, const char *key) {
    return text_at(json_object_get(job->settings, "props"), key);
}

bool elastic_job_has(const ElasticJob *job, const char *key) {
    static const char *const truths[] = { "true", "yes", "on", NULL };
    g_autofree char *word = g_ascii_strdown(elastic_job_setting(job, key), -1);
    return g_strv_contains(truths, word);
}

/* A value is read by the type of its Java field, so `jobParameter: 7` is text. */
static void spell_out_values(json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (!json_is_number(value) && !json_is_boolean(value))
            continue;
        char *text = json_dumps(value, JSON_ENCODE_ANY);
        json_object_set_new(object, key, json_string(text));
        free(text);
    }
}

bool elastic_job_configure(ElasticJob *job, const char *text, size_t size, GError **error) {
    const char *start = text + byte_order_mark_size(text);
    bool is_json = start[strspn(start, " \t\r\n")] == '{';
    job->settings = is_json ? json_text_parse(text, size, error) : yaml_read(text, size, error);
    if (!job->settings)
        return false;
    job->has_binary_text = !is_json && strstr(text, ": !!binary |");
    spell_out_values(job->settings);
    spell_out_values(json_object_get(job->settings, "props"));
    int64_t count;
    if (!g_ascii_string_to_signed(elastic_job_setting(job, "shardingTotalCount"), 10, 1,
                                  ELASTIC_SHARDS_MAX, &count, NULL))
        return error_set(error, BELFRY_ERROR_INVALID, "it has no shardingTotalCount from 1 to %d",
                         ELASTIC_SHARDS_MAX);
    job->shard_count = (int)count;
    job->shards = g_new0(ElasticShard, count);
    return true;
}

bool elastic_job_is_disabled(const ElasticJob *job) {
    return job->disabled_servers > 0 && job->enabled_servers == 0;
}

/* A node's data, without what an editor puts around it. The caller owns it. */
static char *read_word(Zookeeper *session, const char *path, GError **error) {
    g_autoptr(GString) data = zookeeper_read(session, path, error);
    if (!data)
        return NULL;
    char *word = g_utf8_make_valid(data->str + byte_order_mark_size(data->str), -1);
    return g_strstrip(word);
}

/* A node that is absent has no children. */
static GStrv list_below(Zookeeper *session, const char *parent, const char *name, GError **error) {
    g_autofree char *path = g_strconcat(parent, "/", name, NULL);
    g_autoptr(GError) fault = NULL;
    GStrv children = zookeeper_list(session, path, &fault);
    if (g_error_matches(fault, ZOOKEEPER_ERROR, ZOOKEEPER_ERROR_ABSENT))
        return g_new0(char *, 1);
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    return children;
}

static bool has_instance(GStrv instances, const char *server) {
    g_autofree char *prefix = g_strconcat(server, "@-@", NULL);
    while (*instances && !g_str_has_prefix(*instances, prefix))
        instances++;
    return *instances;
}

static bool read_servers(Zookeeper *session, const char *path, ElasticJob *job, GError **error) {
    g_auto(GStrv) instances = list_below(session, path, "instances", error);
    g_auto(GStrv) servers = instances ? list_below(session, path, "servers", error) : NULL;
    if (!servers)
        return false;
    job->instances = g_strv_length(instances);
    for (char **server = servers; *server; server++) {
        if (job->instances && !has_instance(instances, *server))
            continue;
        g_autofree char *node = g_strconcat(path, "/servers/", *server, NULL);
        g_autofree char *status = read_word(session, node, error);
        if (!status)
            return false;
        bool is_disabled = g_ascii_strcasecmp(status, "DISABLED") == 0;
        /* 2.1 leaves an enabled one empty. Versions differ on any other word. */
        if (!is_disabled && *status && g_ascii_strcasecmp(status, "ENABLED") != 0)
            return error_set(error, BELFRY_ERROR_INVALID, "%s: it is neither ENABLED nor DISABLED",
                             node);
        job->disabled_servers += is_disabled;
        job->enabled_servers += !is_disabled;
    }
    return true;
}

static bool read_shards(Zookeeper *session, const char *path, ElasticJob *job, GError **error) {
    g_auto(GStrv) numbers = list_below(session, path, "sharding", error);
    g_autofree char *sharding = g_strconcat(path, "/sharding", NULL);
    for (char **number = numbers; number && *number; number++) {
        int64_t shard;
        if (!g_ascii_string_to_signed(*number, 10, 0, job->shard_count - 1, &shard, NULL))
            continue;
        g_auto(GStrv) marks = list_below(session, sharding, *number, error);
        if (!marks)
            return false;
        job->is_running |= g_strv_contains((const char *const *)marks, "running");
        job->shards[shard] = SHARD_ENABLED;
        if (!g_strv_contains((const char *const *)marks, "disabled"))
            continue;
        g_autofree char *node = g_strconcat(sharding, "/", *number, "/disabled", NULL);
        g_autofree char *note = read_word(session, node, error);
        if (!note)
            return false;
        job->shards[shard] = g_str_equal(note, ELASTIC_MOVED_MARK) ? SHARD_MOVED : SHARD_DISABLED;
    }
    return numbers;
}

static bool read_job(const ElasticNamespace *namespace, ElasticJob *job, GError **error) {
    Zookeeper *session = namespace->session;
    g_autofree char *path = g_build_path("/", namespace->path, job->name, NULL);
    g_autofree char *config_path = g_strconcat(path, "/config", NULL);
    job->type = read_word(session, path, error);
    g_autoptr(GString) config = job->type ? zookeeper_read(session, config_path, error) : NULL;
    if (!config)
        return false;
    if (!elastic_job_configure(job, config->str, config->len, error)) {
        g_prefix_error(error, "%s: ", config_path);
        return false;
    }
    return read_servers(session, path, job, error) && read_shards(session, path, job, error);
}

static bool read_jobs(ElasticNamespace *namespace, GError **error) {
    g_auto(GStrv) names = zookeeper_list(namespace->session, namespace->path, error);
    if (!names)
        return false;
    if (g_strv_length(names) > ELASTIC_JOBS_MAX)
        return error_set(error, BELFRY_ERROR_LIMIT, "%s has more than %d jobs", namespace->path,
                         ELASTIC_JOBS_MAX);
    for (char **name = names; *name; name++) {
        ElasticJob *job = g_new0(ElasticJob, 1);
        job->name = g_strdup(*name);
        g_ptr_array_add(namespace->jobs, job);
        g_autoptr(GError) fault = NULL;
        if (read_job(namespace, job, &fault))
            continue;
        if (g_error_matches(fault, ZOOKEEPER_ERROR, ZOOKEEPER_ERROR_LOST))
            return error_set(error, BELFRY_ERROR_UNAVAILABLE, "%s", fault->message);
        job->fault = g_strdup(fault->message);
    }
    return true;
}

/* The caller owns the results. The URL has a scheme and a path. */
static char *hosts_of(const char *url) {
    return g_strndup(url + strlen(SCHEME), strcspn(url + strlen(SCHEME), "/"));
}

static char *path_of(const char *url) {
    char *path = g_strdup(strchr(url + strlen(SCHEME), '/'));
    if (g_str_has_suffix(path, "/"))
        path[strlen(path) - 1] = '\0';
    return path;
}

bool elastic_address_check(const char *url, const char *digest, GError **error) {
    if (digest && !zookeeper_digest_check(digest, error))
        return error_at(error, "BELFRY_ZOOKEEPER_DIGEST");
    bool has_parts = g_str_has_prefix(url, SCHEME) && strchr(url + strlen(SCHEME), '/');
    g_autofree char *hosts = has_parts ? hosts_of(url) : NULL;
    g_autofree char *path = has_parts ? path_of(url) : NULL;
    return (has_parts && zookeeper_hosts_check(hosts, NULL) && zookeeper_path_check(path, NULL)) ||
           error_set(error, BELFRY_ERROR_INVALID,
                     "the URL must be like zk://zk1:2181,zk2:2181/NAMESPACE; a USER:PASSWORD goes "
                     "in BELFRY_ZOOKEEPER_DIGEST");
}

ElasticNamespace *elastic_namespace_read(const char *url, const char *digest, GError **error) {
    if (!elastic_address_check(url, digest, error))
        return NULL;
    g_autofree char *hosts = hosts_of(url);
    g_autoptr(ElasticNamespace) namespace = g_new(ElasticNamespace, 1);
    *namespace = (ElasticNamespace){
        .session = zookeeper_open(&(ZookeeperOptions){ .hosts = hosts, .digest = digest }, error),
        .path = path_of(url),
        .jobs = g_ptr_array_new_with_free_func((GDestroyNotify)elastic_job_free),
    };
    return namespace->session && read_jobs(namespace, error) ? g_steal_pointer(&namespace) : NULL;
}

void elastic_namespace_free(ElasticNamespace *namespace) {
    if (!namespace)
        return;
    zookeeper_free(namespace->session);
    g_free(namespace->path);
    g_ptr_array_unref(namespace->jobs);
    g_free(namespace);
}
