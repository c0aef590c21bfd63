#include "model/executor/discovered.h"

static bool has_label(const Executor *executor, const char *name) {
    for (char **pair = executor->labels; pair && *pair; pair += 2)
        if (g_str_equal(pair[0], name))
            return true;
    return false;
}

const char *discovered_https_doubt(const App *app, const Executor *executor) {
    if (executor->source != SOURCE_DISCOVERED || !g_str_has_prefix(executor->name, "https:") ||
        has_label(executor, METADATA_SECURE) ||
        (!app->discovery.port && !has_label(executor, METADATA_PORT)))
        return NULL;
    return "its metadata `secure: \"true\"` describes the registered port, but turns this port "
           "into "
           "HTTPS too; if this one is plain, add the metadata `belfry-secure: \"false\"`";
}
