#include "net/zookeeper/library.h"

#include "net/lazy_library.h"

Libzookeeper libzookeeper;

static void log_only_errors(void) {
    libzookeeper.zoo_set_debug_level(ZOO_LOG_LEVEL_ERROR);
}

bool libzookeeper_load(GError **error) {
#define ROW(name) { #name, (void **)&libzookeeper.name },
    static const LazySymbol symbols[] = { LIBZOOKEEPER_SYMBOLS(ROW){ 0 } };
#undef ROW
    static LazyLibrary library = {
        .file = "libzookeeper_mt.so.2",
        .need = "libzookeeper is needed (on Debian, the package libzookeeper-mt2)",
        .symbols = symbols,
        .set_up = log_only_errors,
    };
    return lazy_library_load(&library, error);
}
