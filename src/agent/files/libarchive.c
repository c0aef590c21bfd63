#include "agent/files/libarchive.h"

#include "net/lazy_library.h"

G_STATIC_ASSERT(ARCHIVE_VERSION_NUMBER / 1000000 == 3);

Libarchive libarchive;

bool libarchive_load(GError **error) {
#define ROW(name) { "archive_" #name, (void **)&libarchive.name },
    static const LazySymbol symbols[] = { LIBARCHIVE_FUNCTIONS(ROW){ 0 } };
#undef ROW
    static LazyLibrary library = {
        .file = "libarchive.so.13",
        .need = "the agent needs libarchive (on Debian, the package libarchive13)",
        .symbols = symbols,
    };
    return lazy_library_load(&library, error);
}
