#include "import/libical.h"

#include <dlfcn.h>

#define LIBRARY "libical.so.3"
G_STATIC_ASSERT(ICAL_MAJOR_VERSION == 3);

Libical ical;

bool libical_load(GError **error) {
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define ROW(name) { "ical" #name, offsetof(Libical, name) },
        LIBICAL_FUNCTIONS(ROW)
#undef ROW
    };
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;
        if (!function)
            return error_set(
                error, BELFRY_ERROR_FAILED,
                "reading iCalendar needs libical (on Debian, the package libical3): %s", dlerror());
        G_STRUCT_MEMBER(void *, &ical, functions[i].offset) = function;
    }
    return true;
}
