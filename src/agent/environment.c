#include "agent/environment.h"

#include "agent/run_folder.h"
#include "schedule/instant.h"
#include "sdk/run.h"

#include <string.h>

static const char *const inherited[] = {
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TMPDIR", NULL,
};

/* An image has its own programs, accounts and locales. */
static bool is_passed(const Host *host, const char *name, bool is_image) {
    if (g_str_has_prefix(name, "BELFRY_"))
        return false;
    if (g_strv_contains(host->passed_variables, name) || g_str_equal(name, "TZ"))
        return true;
    return !is_image && (g_strv_contains(inherited, name) || g_str_has_prefix(name, "LC_"));
}

static void put(GHashTable *variables, const char *name, const char *value) {
    if (value)
        g_hash_table_insert(variables, g_strdup(name), g_strconcat(name, "=", value, NULL));
}

static void put_number(GHashTable *variables, const char *name, int64_t number) {
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, number);
    put(variables, name, text);
}

static void put_run(GHashTable *variables, const LinkOffer *offer, const char *folder) {
    char due[INSTANT_TEXT_SIZE];
    g_autofree char *needs = offer->needs ? json_dumps(offer->needs, JSON_COMPACT) : NULL;
    g_autofree char *inputs = offer->inputs ? json_dumps(offer->inputs, JSON_COMPACT) : NULL;
    g_autofree char *body = g_build_filename(folder, RUN_FOLDER_BODY, NULL);
    g_autofree char *outputs = g_build_filename(folder, RUN_FOLDER_OUTPUTS, NULL);
    put_number(variables, "BELFRY_RUN_ID", offer->id);
    put_number(variables, "BELFRY_RUN_FIRING", offer->firing);
    put(variables, "BELFRY_RUN_DUE", instant_format(offer->due_ms, due));
    put(variables, "BELFRY_RUN_JOB", offer->job);
    put(variables, "BELFRY_RUN_PARAMS", offer->params);
    put_number(variables, "BELFRY_RUN_SHARD", offer->shard);
    put_number(variables, "BELFRY_RUN_SHARD_COUNT", offer->shard_count);
    put(variables, "BELFRY_RUN_SHARD_PARAM", offer->shard_param);
    put_number(variables, "BELFRY_RUN_ATTEMPT", offer->attempt);
    put(variables, "BELFRY_RUN_NEEDS", needs);
    put(variables, "BELFRY_RUN_INPUTS", inputs ? inputs : "{}");
    put(variables, "BELFRY_RUN_BODY", *offer->body ? body : "/dev/null");
    put(variables, "BELFRY_RUN_OUTPUTS", outputs);
}

static void put_image(GHashTable *variables, const Image *image) {
    size_t i;
    json_t *entry;
    json_array_foreach(json_object_get(image->config, "Env"), i, entry) {
        g_auto(GStrv) pair =
            g_strsplit(json_is_string(entry) ? json_string_value(entry) : "", "=", 2);
        if (pair[0] && *pair[0])
            put(variables, pair[0], pair[1]);
    }
}

static void put_surroundings(GHashTable *variables, const Host *host, const Surroundings *around) {
    const Account *account = around->account;
    put(variables, "PATH", around->image ? IMAGE_USUAL_PATH : "/usr/local/bin:/usr/bin:/bin");
    put(variables, "PYTHONUNBUFFERED", "1"); /* Buffered output is late, and lost at a kill. */
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (is_passed(host, *name, around->image))
            put(variables, *name, g_getenv(*name));
    if (account && !around->image) {
        put(variables, "HOME", account->home);
        put(variables, "USER", account->name);
        put(variables, "LOGNAME", account->name);
        put(variables, "SHELL", account->shell);
    }
    if (around->is_sandboxed) {
        put(variables, "HOME", "/tmp");
        put(variables, "TMPDIR", "/tmp");
    }
    if (around->image)
        put_image(variables, around->image);
}

char **environment_new(const BelfryRun *run, const Host *host, const Surroundings *around) {
    g_autoptr(GHashTable) variables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    put_surroundings(variables, host, around);
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(run->offer.task, "env"), name, value)
        put(variables, name, json_string_value(value));
    put_run(variables, &run->offer, around->folder);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    GHashTableIter iterator;
    void *entry;
    g_hash_table_iter_init(&iterator, variables);
    while (g_hash_table_iter_next(&iterator, NULL, &entry))
        g_strv_builder_add(builder, entry);
    return g_strv_builder_end(builder);
}
