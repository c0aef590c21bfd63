#include "net/lazy_library.h"

#include <dlfcn.h>

bool lazy_library_load(LazyLibrary *library, GError **error) {
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (library->is_loaded)
        return true;
    void *handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL);
    for (const LazySymbol *symbol = library->symbols; symbol->name; symbol++) {
        *symbol->place = handle ? dlsym(handle, symbol->name) : NULL;
        if (!*symbol->place) {
            g_set_error(error, NET_ERROR, NET_ERROR_FAILED, "%s: %s", library->need, dlerror());
            return false;
        }
    }
    if (library->set_up)
        library->set_up();
    library->is_loaded = true;
    return true;
}
