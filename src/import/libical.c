#include "import/libical.h"

#include "net/lazy_library.h"

G_STATIC_ASSERT(ICAL_MAJOR_VERSION == 3);

Libical ical;

bool libical_load(GError **error) {
#define ROW(name) { "ical" #name, (void **)&ical.name },
    static const LazySymbol symbols[] = { LIBICAL_FUNCTIONS(ROW){ 0 } };
#undef ROW
    static LazyLibrary library = {
        .file = "libical.so.3",
        .need = "reading iCalendar needs libical (on Debian, the package libical3)",
        .symbols = symbols,
    };
    return lazy_library_load(&library, error);
}
