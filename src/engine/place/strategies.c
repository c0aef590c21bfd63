#include "engine/place/strategies.h"

#define NOBODY SIZE_MAX

int32_t strategies_hash(const char *name) {
    g_autofree gunichar2 *units = g_utf8_to_utf16(name, -1, NULL, NULL, NULL);
    uint32_t hash = 0;
    for (const gunichar2 *unit = units; unit && *unit; unit++)
        hash = hash * 31 + *unit;
    return (int32_t)hash;
}

/* Equal blocks in order, and then the rest one each. */
static void assign_average(const Deal *deal, size_t *out_executors) {
    size_t count = deal->placement.executor_count;
    size_t block = (size_t)deal->shard_count / count;
    for (size_t shard = 0; shard < (size_t)deal->shard_count; shard++)
        out_executors[shard] = shard < block * count ? shard / block : shard - block * count;
}

static void assign_odevity(const Deal *deal, size_t *out_executors) {
    assign_average(deal, out_executors);
    if (strategies_hash(deal->placement.job) % 2 != 0)
        return;
    for (int32_t shard = 0; shard < deal->shard_count; shard++)
        out_executors[shard] = deal->placement.executor_count - 1 - out_executors[shard];
}

static void assign_by_name_hash(const Deal *deal, size_t *out_executors) {
    assign_average(deal, out_executors);
    int64_t hash = strategies_hash(deal->placement.job);
    for (int32_t shard = 0; shard < deal->shard_count; shard++)
        out_executors[shard] =
            (out_executors[shard] + (size_t)ABS(hash)) % deal->placement.executor_count;
}

static void shuffle(GRand *random, size_t *items, size_t count) {
    for (size_t i = count; i > 1; i--) {
        size_t other = (size_t)g_rand_int_range(random, 0, (gint32)i);
        size_t item = items[i - 1];
        items[i - 1] = items[other];
        items[other] = item;
    }
}

static void assign_shuffled(const Deal *deal, size_t *out_executors) {
    size_t count = deal->placement.executor_count;
    g_autofree size_t *order = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    shuffle(deal->random, order, count);
    for (size_t shard = 0; shard < (size_t)deal->shard_count; shard++)
        out_executors[shard] = order[shard % count];
    shuffle(deal->random, out_executors, (size_t)deal->shard_count);
}

/* Each executor may have `share` shards, and `extras` of them one more. */
typedef struct {
    size_t *loads;
    size_t share, extras;
} Quota;

static bool take_place(Quota *quota, size_t executor) {
    size_t *load = &quota->loads[executor];
    if (*load > quota->share || (*load == quota->share && !quota->extras))
        return false;
    quota->extras -= *load == quota->share;
    (*load)++;
    return true;
}

/* Several incarnations may share the holder's name; they are neighbours in the sorted list. */
static size_t keep_with_holder(const Deal *deal, GHashTable *first_by_name, Quota *quota,
                               const char *holder) {
    void *first = NULL;
    if (!holder || !g_hash_table_lookup_extended(first_by_name, holder, NULL, &first))
        return NOBODY;
    const BelfryPlacement *placement = &deal->placement;
    for (size_t i = GPOINTER_TO_SIZE(first);
         i < placement->executor_count && g_str_equal(placement->executors[i].name, holder); i++)
        if (take_place(quota, i))
            return i;
    return NOBODY;
}

/* As even as `average`, with the fewest moves that allows. */
static void assign_sticky(const Deal *deal, size_t *out_executors) {
    size_t count = deal->placement.executor_count;
    g_autoptr(GHashTable) first_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = count; i-- > 0;)
        g_hash_table_insert(first_by_name, (char *)deal->placement.executors[i].name,
                            GSIZE_TO_POINTER(i));
    g_autofree size_t *loads = g_new0(size_t, count);
    Quota quota = { loads, (size_t)deal->shard_count / count, (size_t)deal->shard_count % count };

    for (int32_t shard = 0; shard < deal->shard_count; shard++)
        out_executors[shard] = keep_with_holder(deal, first_by_name, &quota, deal->holders[shard]);
    /* Jobs start at different executors, so that those with few shards do not pile up on one. */
    size_t next = (size_t)deal->placement.job_id % count;
    for (int32_t shard = 0; shard < deal->shard_count; shard++) {
        if (out_executors[shard] != NOBODY)
            continue;
        while (!take_place(&quota, next))
            next = (next + 1) % count;
        out_executors[shard] = next;
    }
}

const Strategy strategies[] = {
    { "average", assign_average },        { "odevity", assign_odevity },
    { "name-hash", assign_by_name_hash }, { "sticky", assign_sticky },
    { "shuffle", assign_shuffled },       { NULL, NULL },
};

static GList *added_strategies; /* Of BelfryStrategy. Global, as the code that plugins load is. */

void strategies_add(const BelfryStrategy *strategy) {
    added_strategies = g_list_append(added_strategies, (void *)strategy);
}

static const BelfryStrategy *find_added(const char *name) {
    for (const GList *link = added_strategies; link; link = link->next)
        if (g_str_equal(((const BelfryStrategy *)link->data)->name, name))
            return link->data;
    return NULL;
}

GStrv strategies_names(void) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const Strategy *strategy = strategies; strategy->name; strategy++)
        g_strv_builder_add(names, strategy->name);
    for (const GList *link = added_strategies; link; link = link->next)
        g_strv_builder_add(names, ((const BelfryStrategy *)link->data)->name);
    return g_strv_builder_end(names);
}

static bool assign_with_plugin(const BelfryStrategy *strategy, const Deal *deal,
                               size_t *out_executors, GError **error) {
    size_t shard_count = (size_t)deal->shard_count;
    g_autofree BelfryAssignment *answer = g_new0(BelfryAssignment, shard_count);
    size_t count = strategy->assign(&deal->placement, deal->shard_count, answer);
    if (count > shard_count)
        return error_set(error, BELFRY_ERROR_INVALID, "it made %zu assignments for %zu shards",
                         count, shard_count);
    for (size_t shard = 0; shard < shard_count; shard++)
        out_executors[shard] = NOBODY;
    for (size_t i = 0; i < count; i++) {
        int32_t shard = answer[i].shard;
        if (shard < 0 || shard >= deal->shard_count)
            return error_set(error, BELFRY_ERROR_INVALID, "there is no shard %d", shard);
        if (out_executors[shard] != NOBODY)
            return error_set(error, BELFRY_ERROR_INVALID, "it repeated shard %d", shard);
        if (answer[i].executor >= deal->placement.executor_count)
            return error_set(error, BELFRY_ERROR_INVALID,
                             "it gave shard %d to executor %zu, but there are only %zu", shard,
                             answer[i].executor, deal->placement.executor_count);
        out_executors[shard] = answer[i].executor;
    }
    for (size_t shard = 0; shard < shard_count; shard++)
        if (out_executors[shard] == NOBODY)
            return error_set(error, BELFRY_ERROR_INVALID, "it missed shard %zu", shard);
    return true;
}

bool strategies_assign(const char *name, const Deal *deal, size_t *out_executors, GError **error) {
    for (const Strategy *strategy = strategies; strategy->name; strategy++) {
        if (!name || g_str_equal(strategy->name, name)) {
            strategy->assign(deal, out_executors);
            return true;
        }
    }
    const BelfryStrategy *added = find_added(name);
    if (!added)
        return error_set(error, BELFRY_ERROR_NOT_FOUND,
                         "no plugin of this node has the strategy '%s'", name);
    if (assign_with_plugin(added, deal, out_executors, error))
        return true;
    g_prefix_error(error, "the answer of strategy '%s' was refused: ", name);
    return false;
}
