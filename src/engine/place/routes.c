#include "engine/place/routes.h"

#include <stdlib.h>
#include <string.h>

#include "engine/state/activity.h"

#define RING_POINTS 100 /* For each executor. */

static LiveExecutor *pick_first(Engine *engine G_GNUC_UNUSED, LiveJob *job G_GNUC_UNUSED,
                                const GPtrArray *candidates) {
    return candidates->pdata[0];
}

static LiveExecutor *pick_last(Engine *engine G_GNUC_UNUSED, LiveJob *job G_GNUC_UNUSED,
                               const GPtrArray *candidates) {
    return candidates->pdata[candidates->len - 1];
}

static double weight_at(const GPtrArray *candidates, guint index) {
    return ((const LiveExecutor *)candidates->pdata[index])->executor->weight;
}

/* The candidate that covers `fraction`, in [0, 1), when each has a share as wide as its weight. */
static LiveExecutor *at_fraction(const GPtrArray *candidates, double fraction) {
    double total = 0;
    for (guint i = 0; i < candidates->len; i++)
        total += weight_at(candidates, i);
    double left = fraction * total;
    guint index = 0;
    while (index + 1 < candidates->len && (left -= weight_at(candidates, index)) >= 0)
        index++;
    return candidates->pdata[index];
}

static LiveExecutor *pick_random(Engine *engine, LiveJob *job G_GNUC_UNUSED,
                                 const GPtrArray *candidates) {
    return at_fraction(candidates, g_rand_double(engine->random));
}

static LiveExecutor *pick_round_robin(Engine *engine G_GNUC_UNUSED, LiveJob *job,
                                      const GPtrArray *candidates) {
    uint32_t turn = job->rotation++;
    for (guint i = 1; i < candidates->len; i++)
        if (weight_at(candidates, i) != weight_at(candidates, 0))
            /* Multiples of the golden ratio fall evenly, however few are taken. */
            return at_fraction(candidates, (turn * UINT32_C(2654435769)) / 4294967296.0);
    return candidates->pdata[turn % candidates->len];
}

static double load_of(const LiveExecutor *live) {
    const Executor *executor = live->executor;
    return live->runs.length / (executor->capacity ? executor->capacity : executor->weight);
}

static LiveExecutor *pick_least_load(Engine *engine G_GNUC_UNUSED, LiveJob *job,
                                     const GPtrArray *candidates) {
    guint start = job->rotation++ % candidates->len; /* So that ties go round. */
    LiveExecutor *best = candidates->pdata[start];
    for (guint i = 1; i < candidates->len; i++) {
        LiveExecutor *executor = candidates->pdata[(start + i) % candidates->len];
        if (load_of(executor) < load_of(best))
            best = executor;
    }
    return best;
}

/* For each job, an executor's mark is its number of uses (lfu) or the order of its last (lru). */
typedef struct {
    LiveExecutor *executor; /* With the lowest mark. */
    gsize lowest, highest;
} Marks;

static void release_key(void *key) {
    g_ref_string_release(key);
}

static void set_mark(LiveJob *job, const LiveExecutor *executor, gsize mark) {
    g_hash_table_insert(job->activity->uses, text_share(executor->key), GSIZE_TO_POINTER(mark));
}

/* Marks start at 1. A newcomer gets the lowest of the others, or with `joins_last` a new highest.
 */
static Marks read_marks(LiveJob *job, const GPtrArray *candidates, bool joins_last) {
    if (!job->activity->uses)
        activity_of(job)->uses = g_hash_table_new_full(g_str_hash, g_str_equal, release_key, NULL);
    if (g_hash_table_size(job->activity->uses) >
        2 * job->app->listed->len) /* Most have departed. */
        g_hash_table_remove_all(job->activity->uses);

    Marks marks = { .lowest = G_MAXSIZE };
    for (guint i = 0; i < candidates->len; i++) {
        LiveExecutor *executor = candidates->pdata[i];
        gsize mark = GPOINTER_TO_SIZE(g_hash_table_lookup(job->activity->uses, executor->key));
        marks.highest = MAX(marks.highest, mark);
        if (mark && mark < marks.lowest) {
            marks.lowest = mark;
            marks.executor = executor;
        }
    }
    if (!marks.executor) {
        marks.executor = candidates->pdata[0];
        marks.lowest = 1;
    }
    for (guint i = 0; i < candidates->len; i++) {
        const LiveExecutor *executor = candidates->pdata[i];
        if (!g_hash_table_contains(job->activity->uses, executor->key))
            set_mark(job, executor, joins_last ? ++marks.highest : marks.lowest);
    }
    return marks;
}

static LiveExecutor *pick_lfu(Engine *engine G_GNUC_UNUSED, LiveJob *job,
                              const GPtrArray *candidates) {
    Marks marks = read_marks(job, candidates, false);
    set_mark(job, marks.executor, marks.lowest + 1);
    return marks.executor;
}

static LiveExecutor *pick_lru(Engine *engine G_GNUC_UNUSED, LiveJob *job,
                              const GPtrArray *candidates) {
    Marks marks = read_marks(job, candidates, true);
    set_mark(job, marks.executor, marks.highest + 1);
    return marks.executor;
}

uint32_t routes_hash(const char *text) {
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(md5, (const guchar *)text, -1);
    guint8 digest[16];
    gsize size = sizeof digest;
    g_checksum_get_digest(md5, digest, &size);
    uint32_t hash;
    memcpy(&hash, digest, sizeof hash);
    return GUINT32_FROM_LE(hash);
}

static int compare_points(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* How far round the ring the executor's next point is. Each keeps its own points, so no ring has to
 * be rebuilt when one comes, goes or rests. */
static uint32_t distance_to(LiveExecutor *executor, uint32_t hash) {
    if (!executor->points) {
        executor->points = g_new(uint32_t, RING_POINTS);
        for (int i = 0; i < RING_POINTS; i++) {
            g_autofree char *point =
                g_strdup_printf("SHARD-%s-NODE-%d", executor->executor->name, i);
            executor->points[i] = routes_hash(point);
        }
        qsort(executor->points, RING_POINTS, sizeof(uint32_t), compare_points);
    }
    int low = 0;
    for (int high = RING_POINTS; low < high;) {
        int middle = (low + high) / 2;
        if (executor->points[middle] < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return executor->points[low % RING_POINTS] - hash;
}

static LiveExecutor *pick_by_hash(Engine *engine G_GNUC_UNUSED, LiveJob *job,
                                  const GPtrArray *candidates) {
    char id[16];
    g_snprintf(id, sizeof id, "%d", job->job->id);
    uint32_t hash = routes_hash(id);
    LiveExecutor *best = NULL;
    uint32_t shortest = UINT32_MAX;
    for (guint i = 0; i < candidates->len; i++) {
        uint32_t distance = distance_to(candidates->pdata[i], hash);
        if (distance <= shortest) { /* As in XXL-JOB, the later one wins a collision. */
            shortest = distance;
            best = candidates->pdata[i];
        }
    }
    return best;
}

const Route routes[] = {
    { .name = "round-robin", .pick = pick_round_robin, .is_flexible = true },
    { .name = "first", .pick = pick_first },
    { .name = "last", .pick = pick_last },
    { .name = "random", .pick = pick_random, .is_flexible = true },
    { .name = "consistent-hash", .pick = pick_by_hash },
    { .name = "lfu", .pick = pick_lfu, .is_flexible = true },
    { .name = "lru", .pick = pick_lru, .is_flexible = true },
    { .name = "failover", .probe = EFFECT_BEAT },
    { .name = "busy-over", .probe = EFFECT_IDLE_BEAT },
    { .name = "least-load", .pick = pick_least_load, .is_flexible = true },
    { .name = "broadcast", .pick = pick_first }, /* Each of its runs names its executor. */
    { .name = NULL },
};

static GList *added_routes; /* Of BelfryRoute. Global, as the code that plugins load is. */

void routes_add(const BelfryRoute *route) {
    added_routes = g_list_append(added_routes, (void *)route);
}

static const BelfryRoute *find_added(const char *name) {
    for (const GList *link = added_routes; link; link = link->next)
        if (g_str_equal(((const BelfryRoute *)link->data)->name, name))
            return link->data;
    return NULL;
}

GStrv routes_names(void) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const Route *route = routes; route->name; route++)
        g_strv_builder_add(names, route->name);
    for (const GList *link = added_routes; link; link = link->next)
        g_strv_builder_add(names, ((const BelfryRoute *)link->data)->name);
    return g_strv_builder_end(names);
}

const Route *routes_find(const char *name) {
    for (const Route *route = routes; route->name; route++)
        if (!name || g_str_equal(route->name, name))
            return route;
    return NULL;
}

bool routes_is_broadcast(const Job *job) {
    return g_strcmp0(job->spec->route, "broadcast") == 0;
}

BelfryPlacement routes_describe(const LiveRun *run, const GPtrArray *candidates) {
    static const char *const no_labels[] = { NULL };
    BelfryCandidate *executors = g_new(BelfryCandidate, candidates->len);
    for (guint i = 0; i < candidates->len; i++) {
        const LiveExecutor *live = candidates->pdata[i];
        const Executor *executor = live->executor;
        executors[i] = (BelfryCandidate){
            .name = executor->name,
            .labels = executor->labels ? (const char *const *)executor->labels : no_labels,
            .open_runs = (int32_t)live->runs.length,
            .capacity = executor->capacity,
            .weight = executor->weight,
        };
    }
    const Job *job = job_of(run);
    return (BelfryPlacement){
        .app = job->app,
        .job = job->name,
        .job_id = job->id,
        .due_ms = run->run.due_ms,
        .executors = executors,
        .executor_count = candidates->len,
    };
}

LiveExecutor *routes_pick_with_plugin(const LiveRun *run, const GPtrArray *candidates,
                                      GError **error) {
    const char *name = job_of(run)->spec->route;
    const BelfryRoute *route = find_added(name);
    if (!route) {
        error_set(error, BELFRY_ERROR_NOT_FOUND, "no plugin of this node has the route '%s'", name);
        return NULL;
    }
    BelfryPlacement placement = routes_describe(run, candidates);
    size_t index = route->pick(&placement);
    g_free((void *)placement.executors);
    if (index < candidates->len)
        return candidates->pdata[index];
    error_set(error, BELFRY_ERROR_INVALID, "route '%s' picked executor %zu, but there are only %u",
              name, index, candidates->len);
    return NULL;
}
