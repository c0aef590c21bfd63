#include "agent/files/artifact.h"

#include "agent/files/download.h"
#include "agent/files/unpack.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SIZE_MAX_BYTES (INT64_C(4) << 30) /* Of the download, and of what it unpacks to. */

/* An entry of the cache holds one of these. */
#define PLAIN_FILE "file"
#define UNPACKED "tree"

typedef enum {
    NAMED_ARCHIVE,
    NAMED_OTHER, /* Such as a jar or a spreadsheet, which are zips too and must stay whole. */
    NAMED_NOTHING,
} Naming;

typedef struct {
    const Fetcher *fetcher;
    BelfryRun *run;
    const char *url, *sha256;
    Naming naming;
} Order;

static char *file_name_of(const char *url) {
    g_autofree char *path = NULL;
    g_uri_split(url, G_URI_FLAGS_ENCODED, NULL, NULL, NULL, NULL, &path, NULL, NULL, NULL);
    const char *slash = path ? strrchr(path, '/') : NULL;
    g_autofree char *name = slash ? g_uri_unescape_string(slash + 1, "/") : NULL;
    bool is_usable = name && name[strspn(name, ".")];
    return g_strdup(is_usable ? name : "artifact");
}

static Naming naming_of(const char *name) {
    if (g_regex_match_simple("\\.(zip|tgz|tbz2?|txz|tar(\\.(gz|bz2|xz|zst))?)$", name,
                             G_REGEX_CASELESS, 0))
        return NAMED_ARCHIVE;
    const char *dot = strrchr(name, '.');
    return dot && g_ascii_isalpha(dot[1]) ? NAMED_OTHER : NAMED_NOTHING;
}

static bool may_go_on(void *run, GError **error) {
    return cache_may_go_on(run, error);
}

static bool fill(const char *folder, void *data, GError **error) {
    const Order *order = data;
    g_autofree char *file = g_build_filename(folder, PLAIN_FILE, NULL);
    g_autofree char *tree = g_build_filename(folder, UNPACKED, NULL);
    int64_t limit = MIN(SIZE_MAX_BYTES, cache_size_limit(order->fetcher->cache));
    Download wanted = { order->url, order->sha256, file, limit };
    if (!download(order->fetcher, &wanted, order->run, error))
        return false;
    chmod(file, 0755);
    if (order->naming == NAMED_OTHER)
        return true;

    g_auto(Descriptor) archive = open(file, O_RDONLY | O_CLOEXEC);
    g_auto(Descriptor) root = mkdir(tree, 0755) == 0 ? open(tree, O_RDONLY | O_CLOEXEC) : -1;
    if (archive < 0 || root < 0)
        return fail_with_errno(error, "cannot write to the agent's cache");
    Unpacking unpacking = { archive, root, limit, UNPACK_ENTRIES_MAX, may_go_on, order->run };
    g_autoptr(GError) trouble = NULL;
    if (unpack(&unpacking, &trouble))
        unlink(file);
    else if (order->naming == NAMED_NOTHING && trouble->code == BELFRY_ERROR_NOT_FOUND)
        rmdir(tree);
    else
        return error_set(error, BELFRY_ERROR_INVALID, "%s", trouble->message);
    return true;
}

static bool copy_entry(const CacheEntry *entry, const char *file_name, int folder, const char *name,
                       Owner owner, GError **error) {
    g_autofree char *tree = g_build_filename(cache_entry_folder(entry), UNPACKED, NULL);
    if (g_file_test(tree, G_FILE_TEST_IS_DIR))
        return tree_copy(tree, folder, name, owner, error);
    if (mkdirat(folder, name, 0755) != 0 || fchownat(folder, name, owner.uid, owner.gid, 0) != 0)
        return fail_with_errno(error, "cannot make the run's copy");
    g_autofree char *file = g_build_filename(cache_entry_folder(entry), PLAIN_FILE, NULL);
    g_autofree char *copy = g_build_filename(name, file_name, NULL);
    return tree_copy(file, folder, copy, owner, error);
}

bool artifact_copy(const Fetcher *fetcher, const json_t *artifact, BelfryRun *run, int folder,
                   const char *name, Owner owner, GError **error) {
    const char *url = json_string_value(json_object_get(artifact, "url"));
    const char *digest = json_string_value(json_object_get(artifact, "sha256"));
    if (!url || !digest || strlen(digest) != 64 || digest[strspn(digest, "0123456789abcdefABCDEF")])
        return error_set(error, BELFRY_ERROR_INVALID, "artifact: needs a url and a sha256");
    g_autofree char *sha256 = g_ascii_strdown(digest, -1);
    g_autofree char *file_name = file_name_of(url);
    Order order = { fetcher, run, url, sha256, naming_of(file_name) };
    g_autofree char *content = g_strconcat("artifact-", sha256, NULL);
    g_autoptr(CacheEntry) entry =
        cache_acquire(fetcher->cache, &(CacheWish){ content, url, run, fill, &order }, error);
    if (entry && copy_entry(entry, file_name, folder, name, owner, error))
        return true;
    g_prefix_error(error, "artifact %.200s: ", file_name);
    return false;
}
