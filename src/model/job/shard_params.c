#include "model/job/shard_params.h"

static bool piece_parse(char *piece, json_t *params, GError **error) {
    char *equals = strchr(g_strstrip(piece), '=');
    if (!equals || !equals[1])
        return error_set(error, BELFRY_ERROR_INVALID, "'%s' is not like 0=north", piece);
    if (strchr(equals + 1, '='))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "'%s' has a second '='; part pairs with ',', or write a list", piece);
    *equals = '\0';
    int64_t shard, last = (int64_t)json_array_size(params) - 1;
    if (!g_ascii_string_to_signed(g_strchomp(piece), 10, 0, last, &shard, NULL))
        return error_set(error, BELFRY_ERROR_INVALID, "'%s' is not a shard from 0 to %d", piece,
                         (int)last);
    if (json_string_length(json_array_get(params, (size_t)shard)))
        return error_set(error, BELFRY_ERROR_INVALID, "shard %d is given twice", (int)shard);
    json_array_set_new(params, (size_t)shard, json_string(g_strchug(equals + 1)));
    return true;
}

json_t *shard_params_parse(const char *text, int count, GError **error) {
    json_auto_t *params = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(params, json_string(""));
    g_auto(GStrv) pieces = g_strsplit(text, ",", -1);
    unsigned used = g_strv_length(pieces);
    while (used && !*pieces[used - 1])
        used--;
    for (unsigned i = 0; i < used; i++)
        if (!piece_parse(pieces[i], params, error))
            return NULL;
    return json_incref(params);
}
