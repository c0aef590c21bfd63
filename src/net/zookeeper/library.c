#include "net/zookeeper/library.h"

#include <dlfcn.h>

#include "net/error.h"

#define LIBRARY "libzookeeper_mt.so.2"

Libzookeeper libzookeeper;

static bool find_symbols(void) {
    static const struct {
        const char *name;
        size_t offset;
    } symbols[] = {
#define ROW(name) { #name, offsetof(Libzookeeper, name) },
        LIBZOOKEEPER_SYMBOLS(ROW)
#undef ROW
    };
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        void *symbol = library ? dlsym(library, symbols[i].name) : NULL;
        if (!symbol)
            return false;
        G_STRUCT_MEMBER(void *, &libzookeeper, symbols[i].offset) = symbol;
    }
    libzookeeper.zoo_set_debug_level(ZOO_LOG_LEVEL_ERROR);
    return true;
}

bool libzookeeper_load(GError **error) {
    static GMutex lock;
    static bool is_loaded;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    is_loaded = is_loaded || find_symbols();
    if (!is_loaded)
        g_set_error(error, NET_ERROR, NET_ERROR_FAILED,
                    "libzookeeper is needed (on Debian, the package libzookeeper-mt2): %s",
                    dlerror());
    return is_loaded;
}
