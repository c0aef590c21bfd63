#include "model/text/size.h"

#include <inttypes.h>

static const char prefixes[] = "KMGT";
#define SIZE_BYTES_MAX 1e15

bool size_parse(const char *text, int64_t *out_bytes, GError **error) {
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    bool decimal = g_ascii_isdigit(*text) && unit == text + strspn(text, "0123456789.");
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, g_ascii_toupper(*unit)) : NULL;
    if (prefix) {
        number *= (double)(INT64_C(1) << (10 * (prefix - prefixes + 1)));
        unit += g_ascii_tolower(unit[1]) == 'i' ? 2 : 1;
    }
    if (!decimal || (*unit && g_ascii_strcasecmp(unit, "B") != 0) || number > SIZE_BYTES_MAX)
        return error_set(error, BELFRY_ERROR_INVALID, "'%.40s' is not a size such as 512MB", text);
    *out_bytes = (int64_t)number;
    return true;
}

char *size_format(int64_t bytes) {
    size_t power = 0;
    for (; bytes && bytes % 1024 == 0 && prefixes[power]; power++)
        bytes /= 1024;
    return power ? g_strdup_printf("%" PRId64 "%cB", bytes, prefixes[power - 1])
                 : g_strdup_printf("%" PRId64 "B", bytes);
}
