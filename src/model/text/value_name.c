#include "model/text/value_name.h"

#include <string.h>

#define VALUE_NAME_BYTES_MAX 64

bool value_check_name(const char *name, GError **error) {
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-");
    return (length > 0 && length <= VALUE_NAME_BYTES_MAX && !name[length]) ||
           error_set(error, BELFRY_ERROR_INVALID,
                     "'%s' is not a name: use up to %d of A-Z, a-z, 0-9, '_' and '-'", name,
                     VALUE_NAME_BYTES_MAX);
}
