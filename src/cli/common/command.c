#include "cli/common/command.h"

#include <inttypes.h>

const json_t *cli_flag_values(const Cli *cli, const char *name) {
    return json_object_get(cli->flags, name);
}

const char *cli_flag(const Cli *cli, const char *name) {
    const json_t *values = cli_flag_values(cli, name);
    return json_string_value(json_array_get(values, json_array_size(values) - 1));
}

const char *cli_argument(const Cli *cli, size_t index) {
    return json_string_value(json_array_get(cli_flag_values(cli, ""), index));
}

size_t cli_argument_count(const Cli *cli) {
    return json_array_size(cli_flag_values(cli, ""));
}

bool cli_flag_number(Cli *cli, const char *name, int64_t max, int64_t *out, GError **error) {
    const char *text = cli_flag(cli, name);
    return !text || g_ascii_string_to_signed(text, 10, 0, max, out, NULL) ||
           cli_misuse(cli, error, "--%s: '%s' is not a number from 0 to %" PRId64, name, text, max);
}

json_t *cli_flags_object(const Cli *cli, const char *const *names) {
    json_t *object = json_object();
    for (; *names; names++)
        if (cli_flag(cli, *names))
            json_object_set_new(object, *names, json_string(cli_flag(cli, *names)));
    return object;
}

json_t *cli_flag_pairs(Cli *cli, const char *name, GError **error) {
    json_auto_t *pairs = json_object();
    const json_t *values = cli_flag_values(cli, name);
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *pair = json_string_value(json_array_get(values, i));
        const char *equals = strchr(pair, '=');
        if (!equals || equals == pair) {
            cli_misuse(cli, error, "--%s takes KEY=VALUE", name);
            return NULL;
        }
        json_object_setn_new(pairs, pair, (size_t)(equals - pair), json_string(equals + 1));
    }
    return json_incref(pairs);
}

bool cli_misuse(Cli *cli, GError **error, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    cli->misused = true;
    return error_set(error, BELFRY_ERROR_INVALID, "%s", message);
}

bool cli_misuse_of(Cli *cli, const char *flag, GError **error) {
    if (flag)
        g_prefix_error(error, "--%s: ", flag);
    cli->misused = true;
    return false;
}
