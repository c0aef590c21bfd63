#include "engine/plugins.h"

#include "engine/place/routes.h"
#include "engine/place/strategies.h"

GStrv plugins_route_names(void) {
    return routes_names();
}

GStrv plugins_strategy_names(void) {
    return strategies_names();
}

static GHashTable *set_of(GStrv names) {
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *names; names++)
        g_hash_table_add(set, *names);
    return set;
}

static bool claim(GHashTable *taken, const char *kind, const char *name, bool has_function,
                  GError **error) {
    if (!name || !*name || !has_function)
        return error_set(error, BELFRY_ERROR_INVALID, "a %s lacks its name or its function", kind);
    if (!g_hash_table_add(taken, (char *)name))
        return error_set(error, BELFRY_ERROR_CONFLICT, "there is already a %s named '%s'", kind,
                         name);
    return true;
}

static bool check(const BelfryPlugin *plugin, GError **error) {
    if (plugin->version != BELFRY_PLUGIN_VERSION)
        return error_set(error, BELFRY_ERROR_INVALID,
                         "it was built for version %u of the plugin interface, and this is %d",
                         plugin->version, BELFRY_PLUGIN_VERSION);
    g_auto(GStrv) route_names = plugins_route_names();
    g_autoptr(GHashTable) taken_routes = set_of(route_names);
    for (size_t i = 0; i < plugin->route_count; i++)
        if (!claim(taken_routes, "route", plugin->routes[i].name, plugin->routes[i].pick, error))
            return false;
    g_auto(GStrv) strategy_names = plugins_strategy_names();
    g_autoptr(GHashTable) taken_strategies = set_of(strategy_names);
    for (size_t i = 0; i < plugin->strategy_count; i++)
        if (!claim(taken_strategies, "strategy", plugin->strategies[i].name,
                   plugin->strategies[i].assign, error))
            return false;
    return true;
}

bool plugins_add(const BelfryPlugin *plugin, GError **error) {
    if (!check(plugin, error))
        return false;
    for (size_t i = 0; i < plugin->route_count; i++)
        routes_add(&plugin->routes[i]);
    for (size_t i = 0; i < plugin->strategy_count; i++)
        strategies_add(&plugin->strategies[i]);
    return true;
}
