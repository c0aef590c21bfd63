#include "agent/files/registry.h"

#include <netdb.h>
#include <string.h>

enum {
    TAG_LIFE_US = 60 * G_USEC_PER_SEC,
    TAGS_MAX = 4096,
};

/* How long a lookup may take, and how long when there is a digest to go on with. */
#define PATIENCE "30s"
#define SHORT_PATIENCE "4s"

/* How skopeo tells that a registry has said no. Each follows a ": ", which no image's name holds.
 * A bare 404 is not among them, since a proxy gives one while its registry is away. */
#define REFUSALS                                                                                   \
    "(: |\\n)(manifest unknown|name unknown|unknown: (artifact|repository) \\S+ not found"         \
    "|unauthorized|authentication required|invalid username/password"                              \
    "|denied|requested access to the resource is denied|invalid status code from registry 40[13])"

/* A name that is unknown here is left to skopeo, which may reach it through a proxy. */
static bool check_address(const Fetcher *fetcher, const ImageName *name, GError **error) {
    g_autofree char *host = g_strndup(name->registry, strcspn(name->registry, ":"));
    struct addrinfo *addresses;
    if (getaddrinfo(host, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &addresses) != 0)
        return true;
    bool is_allowed = true;
    for (const struct addrinfo *address = addresses; address; address = address->ai_next)
        is_allowed &= guard_allows(fetcher->guard, address->ai_addr);
    freeaddrinfo(addresses);
    return is_allowed || error_set(error, BELFRY_ERROR_FORBIDDEN,
                                   "its address is denied: see the agent's --allow-net and "
                                   "--deny-net");
}

/* `words` is the command and then its operands. */
static GBytes *skopeo(const Fetcher *fetcher, const ImageName *name, const char *const *words,
                      Tool tool, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "skopeo");
    g_strv_builder_addv(builder, (const char **)words);
    if (fetcher->registry_auth)
        g_strv_builder_add_many(builder, "--authfile", fetcher->registry_auth, NULL);
    if (g_strv_contains(fetcher->insecure_registries, name->registry))
        g_strv_builder_add(builder, g_str_equal(*words, "copy") ? "--src-tls-verify=false"
                                                                : "--tls-verify=false");
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    tool.arguments = (const char *const *)arguments;
    tool.ca_file = fetcher->ca_file;
    return check_address(fetcher, name, error) ? tool_run(&tool, error) : NULL;
}

bool registry_pull(const Fetcher *fetcher, const ImageName *name, const char *layout, Tool watch,
                   GError **error) {
    g_autofree char *from =
        g_strdup_printf("docker://%s@sha256:%s", name->repository, name->digest);
    g_autofree char *to = g_strconcat("oci:", layout, NULL);
    const char *words[] = { "copy", "--quiet", "--remove-signatures", "--tmpdir", ".", from,
                            to,     NULL };
    g_autoptr(GBytes) said = skopeo(fetcher, name, words, watch, error);
    return said != NULL;
}

/* What the registry last said of a tag. */
typedef struct {
    char *digest;  /* NULL until it has answered, and once it has refused. */
    char *failure; /* Of the last question, or NULL. */
    int64_t asked_us;
    bool is_being_asked;
} Tag;

static struct {
    GMutex lock;
    GCond answered;
    GHashTable *tags; /* By reference. */
} known;

static void tag_free(void *data) {
    Tag *tag = data;
    g_free(tag->digest);
    g_free(tag->failure);
    g_free(tag);
}

static gboolean is_at_rest(void *key G_GNUC_UNUSED, void *tag, void *data G_GNUC_UNUSED) {
    return !((Tag *)tag)->is_being_asked;
}

static Tag *find_tag_locked(const char *reference) {
    if (!known.tags)
        known.tags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, tag_free);
    if (!g_hash_table_contains(known.tags, reference)) {
        if (g_hash_table_size(known.tags) >= TAGS_MAX)
            g_hash_table_foreach_remove(known.tags, is_at_rest, NULL);
        g_hash_table_insert(known.tags, g_strdup(reference), g_new0(Tag, 1));
    }
    return g_hash_table_lookup(known.tags, reference);
}

/* A failure serves only those who waited for it, unless there is a digest to go on with. */
static bool is_fresh(const Tag *tag, int64_t since_us) {
    return tag->asked_us > 0 && tag->asked_us >= since_us - (tag->digest ? TAG_LIFE_US : 0);
}

static void note_answer_locked(Tag *tag, GBytes *manifest, const GError *trouble) {
    tag->asked_us = g_get_monotonic_time();
    g_free(tag->failure);
    tag->failure = trouble ? g_strdup(trouble->message) : NULL;
    if (trouble && !g_regex_match_simple(REFUSALS, trouble->message, G_REGEX_CASELESS, 0))
        return;
    g_free(tag->digest);
    tag->digest = manifest ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, manifest) : NULL;
}

/* Gives the digest, a failure, or both. Neither if the run is cancelled. */
static char *look_up(const Fetcher *fetcher, ImageName *name, BelfryRun *run, Tool watch) {
    g_autofree char *reference = g_strdup_printf("docker://%s:%s", name->repository, name->tag);
    int64_t since_us = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&known.lock);
    while (!belfry_run_cancelled(run)) {
        Tag *tag = find_tag_locked(reference);
        if (is_fresh(tag, since_us)) {
            name->digest = g_strdup(tag->digest);
            return g_strdup(tag->failure);
        }
        if (tag->is_being_asked) {
            g_cond_wait_until(&known.answered, &known.lock,
                              g_get_monotonic_time() +
                                  CACHE_CANCEL_CHECK_MS * G_TIME_SPAN_MILLISECOND);
            continue;
        }
        const char *patience = tag->digest ? SHORT_PATIENCE : PATIENCE;
        const char *words[] = {
            "inspect", "--raw", "--command-timeout", patience, reference, NULL
        };
        tag->is_being_asked = true;
        g_mutex_unlock(&known.lock);
        g_autoptr(GError) trouble = NULL;
        g_autoptr(GBytes) manifest = skopeo(fetcher, name, words, watch, &trouble);
        g_mutex_lock(&known.lock);
        tag->is_being_asked = false;
        /* A try that outlasts its run counts too, or each run with a short timeout would wait. */
        if (tag->digest || !belfry_run_cancelled(run))
            note_answer_locked(tag, manifest, trouble);
        g_cond_broadcast(&known.answered);
    }
    return NULL;
}

bool registry_resolve(const Fetcher *fetcher, ImageName *name, BelfryRun *run, Tool watch,
                      GError **error) {
    g_autofree char *failure = look_up(fetcher, name, run, watch);
    if (failure && name->digest)
        belfry_run_log(run, "belfry: going on with sha256:%s, which the image's tag last named: %s",
                       name->digest, failure);
    return cache_may_go_on(run, error) &&
           (name->digest || error_set(error, BELFRY_ERROR_FAILED, "%s", failure));
}
