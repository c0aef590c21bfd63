/* libraries.h: cjose and libldap, which only a node that has such a provider loads. */
#pragma once
#include <cjose/cjose.h>
#include <ldap.h>

#include "model/error.h"

#define CJOSE_FUNCTIONS(X)                                                                         \
    X(jwk_import)                                                                                  \
    X(jwk_release)                                                                                 \
    X(jws_import)                                                                                  \
    X(jws_get_protected)                                                                           \
    X(jws_get_plaintext)                                                                           \
    X(jws_verify)                                                                                  \
    X(jws_release)

#define LIBLDAP_FUNCTIONS(X)                                                                       \
    X(initialize)                                                                                  \
    X(get_option)                                                                                  \
    X(set_option)                                                                                  \
    X(start_tls_s)                                                                                 \
    X(sasl_bind_s)                                                                                 \
    X(search_ext_s)                                                                                \
    X(count_entries)                                                                               \
    X(first_entry)                                                                                 \
    X(next_entry)                                                                                  \
    X(get_dn)                                                                                      \
    X(get_values_len)                                                                              \
    X(bv2escaped_filter_value)                                                                     \
    X(err2string)                                                                                  \
    X(value_free_len)                                                                              \
    X(memfree)                                                                                     \
    X(msgfree)                                                                                     \
    X(unbind_ext_s)

/* cjose.NAME is cjose_NAME, and libldap.NAME is ldap_NAME, once the library is loaded. */
typedef struct {
#define MEMBER(name) __typeof__(cjose_##name) *(name);
    CJOSE_FUNCTIONS(MEMBER)
#undef MEMBER
} Cjose;

typedef struct {
#define MEMBER(name) __typeof__(ldap_##name) *(name);
    LIBLDAP_FUNCTIONS(MEMBER)
#undef MEMBER
} Libldap;

extern Cjose cjose;
extern Libldap libldap;

bool cjose_load(GError **error);
bool libldap_load(GError **error);
