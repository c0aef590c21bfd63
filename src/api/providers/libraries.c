#include "api/providers/libraries.h"

#include <dlfcn.h>

#if LDAP_VENDOR_VERSION < 20600
#define LIBLDAP "libldap-2.5.so.0"
#else
#define LIBLDAP "libldap.so.2"
#endif

Cjose cjose;
Libldap libldap;

typedef struct {
    const char *name;
    void **place;
} Symbol;

static bool load(const char *file, const Symbol *symbols, const char *need, GError **error) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    for (; symbols->name; symbols++) {
        *symbols->place = library ? dlsym(library, symbols->name) : NULL;
        if (!*symbols->place)
            return error_set(error, BELFRY_ERROR_FAILED, "%s: %s", need, dlerror());
    }
    return true;
}

bool cjose_load(GError **error) {
#define ROW(name) { "cjose_" #name, (void **)&cjose.name },
    static const Symbol symbols[] = { CJOSE_FUNCTIONS(ROW){ 0 } };
#undef ROW
    return load("libcjose.so.0", symbols,
                "--oidc-issuer needs cjose (on Debian, the package libcjose0)", error);
}

bool libldap_load(GError **error) {
#define ROW(name) { "ldap_" #name, (void **)&libldap.name },
    static const Symbol symbols[] = { LIBLDAP_FUNCTIONS(ROW){ 0 } };
#undef ROW
    if (!load(LIBLDAP, symbols, "--ldap-url needs OpenLDAP's libldap", error))
        return false;
    /* The first call sets the library up, which two threads must not do at once. */
    int version = 0;
    libldap.get_option(NULL, LDAP_OPT_PROTOCOL_VERSION, &version);
    return true;
}
