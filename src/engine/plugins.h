/* plugins.h: the routes and shard strategies that this process knows, built in or added. */
#pragma once
#include "belfry_plugin.h"
#include "model/error.h"

/* Call before any thread starts. The plugin must stay loaded. A wrong version, or a name that is
 * taken, adds nothing. */
bool plugins_add(const BelfryPlugin *plugin, GError **error);

/* The built-in names first. The caller owns the lists. */
GStrv plugins_route_names(void);
GStrv plugins_strategy_names(void);
