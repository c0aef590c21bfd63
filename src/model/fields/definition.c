#include <sodium.h>

#include "model/fields/field.h"

enum {
    WORD_BYTES_MAX = 64
};

const char *pairs_find(Pairs pairs, const char *key) {
    for (; pairs && *pairs; pairs += 2)
        if (g_str_equal(pairs[0], key))
            return pairs[1];
    return NULL;
}

bool name_check(const char *name, GError **error) {
    bool good = *name && *name != '.' && *name != '-' && strlen(name) <= NAME_BYTES_MAX &&
                g_utf8_validate(name, -1, NULL);
    for (const char *c = name; good && *c; c = g_utf8_next_char(c))
        good = g_unichar_isalnum(g_utf8_get_char(c)) || strchr("._-", *c);
    return good || error_set(error, BELFRY_ERROR_INVALID,
                             "'%s' is not a name: use up to %d bytes of letters, digits, '_', '.' "
                             "and '-', starting with neither of the last two",
                             name, NAME_BYTES_MAX);
}

/* Edits from one word to the other, where a swap of neighbours is one and letter case none. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > WORD_BYTES_MAX || columns > WORD_BYTES_MAX)
        return SIZE_MAX;
    uint8_t cost[WORD_BYTES_MAX + 1][WORD_BYTES_MAX + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = cost[i - 1][j - 1] + (g_ascii_strncasecmp(a + i - 1, b + j - 1, 1) != 0);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[rows][columns];
}

const char *name_nearest(const char *word, const char *const *candidates) {
    const char *nearest = NULL;
    size_t length = strlen(word), least = SIZE_MAX;
    for (; *candidates; candidates++) {
        size_t distance = edit_distance(word, *candidates);
        bool same_start = length >= 4 && strncmp(word, *candidates, 4) == 0;
        if (distance < least && (distance <= MAX(length / 3, 1) || same_start)) {
            least = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

bool choice_parse(const char *word, const char *const *choices, int *out, GError **error) {
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(word, choices[i]) == 0) {
            *out = i;
            return true;
        }
    const char *near = name_nearest(word, choices);
    if (near)
        return error_set(error, BELFRY_ERROR_INVALID, "'%.64s' is unknown; did you mean '%s'?",
                         word, near);
    g_autofree char *all = g_strjoinv(", ", (GStrv)choices);
    return error_set(error, BELFRY_ERROR_INVALID, "'%.64s' is unknown; use one of %s", word, all);
}

bool switch_parse(const char *word, bool *out, GError **error) {
    static const char *const words[] = {
        "false", "true", "no", "yes", "off", "on", "0", "1", NULL
    };
    int index = 0;
    if (!choice_parse(word, words, &index, NULL))
        return error_set(error, BELFRY_ERROR_INVALID, "'%.40s' is neither true nor false", word);
    *out = index % 2;
    return true;
}

/* A URL may be a secret, so the error does not repeat it. */
bool url_check(const char *url, GError **error) {
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    bool good = !strchr(url, ' ') &&
                g_uri_split_network(url, G_URI_FLAGS_PARSE_RELAXED, &scheme, &host, NULL, NULL);
    if (good && *host && (g_str_equal(scheme, "http") || g_str_equal(scheme, "https")))
        return true;
    return error_set(error, BELFRY_ERROR_INVALID,
                     "must be a URL that starts with http:// or https://, with no spaces");
}

bool shown_url_check(const char *url, GError **error) {
    if (!url_check(url, error))
        return false;
    const char *authority = strchr(url, ':') + strlen("://");
    return !memchr(authority, '@', strcspn(authority, "/?#")) ||
           error_set(error, BELFRY_ERROR_INVALID,
                     "must not hold a user or password, which every viewer could read; use a "
                     "secret field, such as a job's Authorization header");
}

bool header_name_check(const char *name, GError **error) {
    for (const char *c = name; *c; c++)
        if (!g_ascii_isalnum(*c) && !strchr("!#$%&'*+-.^_`|~", *c))
            return error_set(error, BELFRY_ERROR_INVALID, "'%s' is not a header's name", name);
    return true;
}

char *secret_generate(void) {
    unsigned char bytes[32];
    if (sodium_init() < 0)
        g_error("no source of random numbers");
    randombytes_buf(bytes, sizeof bytes);
    size_t size = 2 * sizeof bytes + 1;
    return sodium_bin2hex(g_malloc(size), size, bytes, sizeof bytes);
}
