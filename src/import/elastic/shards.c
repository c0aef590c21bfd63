#include "import/elastic/translation.h"

/* By 3.0's type, or by 2.1's class. */
static const struct {
    const char *type, *java_class, *ours;
} strategies[] = {
    { "AVG_ALLOCATION", "AverageAllocationJobShardingStrategy", NULL },
    { "ODEVITY", "OdevitySortByNameJobShardingStrategy", "odevity" },
    { "ROUND_ROBIN", "RotateServerByNameJobShardingStrategy", "name-hash" },
};

static void translate_strategy(const Translation *translation, json_t *shards) {
    const char *name = elastic_job_setting(translation->from, "jobShardingStrategyType");
    if (!*name)
        name = elastic_job_setting(translation->from, "jobShardingStrategyClass");
    if (!*name)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++) {
        g_autofree char *java_class = g_strconcat(
            "com.dangdang.ddframe.job.lite.api.strategy.impl.", strategies[i].java_class, NULL);
        if (g_ascii_strcasecmp(name, strategies[i].type) == 0 || g_str_equal(name, java_class)) {
            draft_set_text(shards, "strategy", strategies[i].ours);
            return;
        }
    }
    const char *ours = g_str_equal(name, "SINGLE_SHARDING_BALANCE") ? "shuffle" : "average";
    draft_set_text(shards, "strategy", ours);
    draft_warn(translation->draft, "%s: the strategy %.200s has no equal, and becomes %s",
               translation->place, name, ours);
}

/* As Java's String.split, which drops the empty parts at the end. */
static GStrv split_as_java(const char *text, const char *separator) {
    GStrv parts = g_strsplit(text, separator, -1);
    for (unsigned count = g_strv_length(parts); count > 0 && !*parts[count - 1]; count--)
        g_clear_pointer(&parts[count - 1], g_free);
    return parts;
}

/* Reads them as Elastic-Job does, with what it loses: a job must get the values that it got. */
static void translate_params(const Translation *translation, json_t *shards) {
    const ElasticJob *from = translation->from;
    g_auto(GStrv) pairs = split_as_java(elastic_job_setting(from, "shardingItemParameters"), ",");
    json_auto_t *params = json_array();
    for (int i = 0; *pairs && i < from->shard_count; i++)
        json_array_append_new(params, json_string(""));
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) sides = split_as_java(g_strstrip(*pair), "=");
        int64_t shard;
        if (g_strv_length(sides) != 2 ||
            !g_ascii_string_to_signed(g_strstrip(sides[0]), 10, INT32_MIN, INT32_MAX, &shard,
                                      NULL)) {
            g_autofree char *cause = g_strdup_printf("Elastic-Job fails each run, since '%s' in "
                                                     "shardingItemParameters is not like 0=north",
                                                     *pair);
            draft_hold(translation->draft, translation->job, translation->place, cause);
            return;
        }
        bool is_used = shard >= 0 && shard < from->shard_count;
        if (!is_used || json_string_length(json_array_get(params, (size_t)shard)) ||
            g_str_has_suffix(*pair, "="))
            draft_warn(translation->draft,
                       "%s: as in Elastic-Job, '%s' in shardingItemParameters %s",
                       translation->place, *pair,
                       !is_used                       ? "is for no shard"
                       : g_str_has_suffix(*pair, "=") ? "loses the '=' at its end"
                                                      : "replaces an earlier value");
        if (is_used)
            json_array_set_new(params, (size_t)shard, json_string(g_strstrip(sides[1])));
    }
    if (*pairs)
        json_object_set(shards, "params", params);
}

static void translate_failover(const Translation *translation, json_t *shards) {
    const ElasticJob *from = translation->from;
    if (!elastic_job_has(from, "failover"))
        return;
    json_object_set_new(shards, "reassign", json_true());
    draft_warn(translation->draft, "%s has failover: " ELASTIC_FAILOVER_RISK, translation->place);
    if (!elastic_job_has(from, "monitorExecution"))
        draft_warn(translation->draft,
                   "%s: failover did nothing without monitorExecution, but now reruns a lost shard",
                   translation->place);
}

void translate_shards(const Translation *translation) {
    const ElasticJob *from = translation->from;
    json_t *shards = json_pack("{s:i}", "count", from->shard_count);
    json_object_set_new(translation->job, "shards", shards);
    translate_params(translation, shards);
    translate_strategy(translation, shards);
    translate_failover(translation, shards);
    json_auto_t *disabled = json_array();
    for (int shard = 0; shard < from->shard_count; shard++)
        if (from->shards[shard] == SHARD_DISABLED)
            json_array_append_new(disabled, json_integer(shard));
    if (json_array_size(disabled) > 0)
        json_object_set(shards, "disabled", disabled);
}
