#include "agent/files/libarchive.h"

#include <dlfcn.h>

#define LIBRARY "libarchive.so.13"
G_STATIC_ASSERT(ARCHIVE_VERSION_NUMBER / 1000000 == 3);

Libarchive libarchive;

bool libarchive_load(GError **error) {
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define ROW(name) { "archive_" #name, offsetof(Libarchive, name) },
        LIBARCHIVE_FUNCTIONS(ROW)
#undef ROW
    };
    static GMutex lock;
    static bool is_loaded;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    void *library = is_loaded ? NULL : dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; !is_loaded && i < G_N_ELEMENTS(functions); i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;
        if (!function)
            return error_set(error, BELFRY_ERROR_FAILED,
                             "the agent needs libarchive (on Debian, the package libarchive13): %s",
                             dlerror());
        G_STRUCT_MEMBER(void *, &libarchive, functions[i].offset) = function;
    }
    is_loaded = true;
    return true;
}
