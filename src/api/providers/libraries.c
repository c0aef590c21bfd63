#include "api/providers/libraries.h"

#include "net/lazy_library.h"

#if LDAP_VENDOR_VERSION < 20600
#define LIBLDAP "libldap-2.5.so.0"
#else
#define LIBLDAP "libldap.so.2"
#endif

Cjose cjose;
Libldap libldap;

bool cjose_load(GError **error) {
#define ROW(name) { "cjose_" #name, (void **)&cjose.name },
    static const LazySymbol symbols[] = { CJOSE_FUNCTIONS(ROW){ 0 } };
#undef ROW
    static LazyLibrary library = {
        .file = "libcjose.so.0",
        .need = "--oidc-issuer needs cjose (on Debian, the package libcjose0)",
        .symbols = symbols,
    };
    return lazy_library_load(&library, error);
}

/* The first call of libldap sets it up, which two threads must not do at once. */
static void set_up_libldap(void) {
    int version = 0;
    libldap.get_option(NULL, LDAP_OPT_PROTOCOL_VERSION, &version);
}

bool libldap_load(GError **error) {
#define ROW(name) { "ldap_" #name, (void **)&libldap.name },
    static const LazySymbol symbols[] = { LIBLDAP_FUNCTIONS(ROW){ 0 } };
#undef ROW
    static LazyLibrary library = {
        .file = LIBLDAP,
        .need = "--ldap-url needs OpenLDAP's libldap",
        .symbols = symbols,
        .set_up = set_up_libldap,
    };
    return lazy_library_load(&library, error);
}
