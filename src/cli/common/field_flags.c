#include "cli/common/field_flags.h"

#include "cli/common/rest.h"
#include "schedule/instant.h"

/* The arguments give the app and the name; steps and discovery are for job files. */
static bool has_flag(const Shape *shape, const Field *field) {
    return !(field->flags & (FIELD_KEPT | FIELD_UNSTORED)) && field->type != FIELD_PARTS &&
           !g_strv_contains(NAMES("app", "name", "discovery"), field->name) &&
           field_in_variant(field, shape->variants ? shape->variants : VARIANTS_ALL);
}

static const char *flag_name(const char *prefix, const Field *field) {
    g_autofree char *name = g_strconcat(prefix, *prefix ? "-" : "", field->name, NULL);
    return g_intern_string(g_strdelimit(name, "_", '-'));
}

/* Whether giving it says all. A switch that is on by default takes a word, to be turned off. */
static bool is_bare(const Field *field) {
    if (field->type != FIELD_PART)
        return field->type == FIELD_SWITCH && !field->fallback;
    for (const Field *inner = field->shape->fields; inner->name; inner++)
        if (inner->flags & FIELD_REQUIRED)
            return false;
    return true;
}

static const char *argument_of(const Field *field) {
    static const char *const arguments[FIELD_PARTS] = {
        [FIELD_INT32] = "N",          [FIELD_REAL] = "N",
        [FIELD_CORES] = "N",          [FIELD_DURATION] = "DURATION",
        [FIELD_INSTANT] = "TIME",     [FIELD_SIZE] = "SIZE",
        [FIELD_ZONE] = "ZONE",        [FIELD_CHOICE] = "WORD",
        [FIELD_CHOICES] = "WORD,...", [FIELD_LIST] = "A,...",
        [FIELD_NUMBERS] = "N,...",    [FIELD_PAIRS] = "KEY=VALUE",
        [FIELD_TEXT] = "TEXT",        [FIELD_SWITCH] = "true|false",
    };
    if (field->shape || is_bare(field))
        return NULL;
    return field->flags & FIELD_SEQUENCE ? "TEXT" : arguments[field->type];
}

static const char *help_of(const Field *field) {
    if (!field->choices)
        return field->help;
    g_autofree char *choices = g_strjoinv("|", (GStrv)field->choices);
    g_autofree char *help = g_strdup_printf("%s (%s)", field->help, choices);
    return g_intern_string(help);
}

static const char *fallback_of(const Field *field) {
    if (!field->fallback || field->choices)
        return field->fallback_text;
    json_auto_t *value = field_number_write(field, field->fallback);
    g_autofree char *number = json_dumps(value, JSON_ENCODE_ANY);
    return g_intern_string(json_is_string(value) ? json_string_value(value) : number);
}

static void add_flags(GArray *flags, const Shape *shape, const char *prefix) {
    for (const Field *field = shape->fields; field->name; field++) {
        if (!has_flag(shape, field))
            continue;
        Setting flag = { .name = flag_name(prefix, field),
                         .type = is_bare(field) ? SETTING_SWITCH : SETTING_TEXT,
                         .fallback = fallback_of(field),
                         .argument = argument_of(field),
                         .help = help_of(field) };
        if (!field->shape || is_bare(field))
            g_array_append_val(flags, flag);
        if (field->shape)
            add_flags(flags, field->shape, flag.name);
    }
}

void field_flags_add(GArray *flags, const Shape *shape) {
    add_flags(flags, shape, "");
}

json_t *flag_values_to_list(const json_t *values) {
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(values); i++) {
        g_auto(GStrv) items = g_strsplit(json_string_value(json_array_get(values, i)), ",", -1);
        for (char **item = items; *item; item++)
            json_array_append_new(list, json_string(g_strstrip(*item)));
    }
    return list;
}

/* A definition holds fixed times, so one such as +30m is settled here, by the node's clock. */
static json_t *instant_of(Cli *cli, const char *text, GError **error) {
    int64_t now_ms = g_get_real_time() / 1000, instant_ms = 0;
    if (instant_parse(text, zone_utc(), &instant_ms, NULL) ||
        !instant_parse_relative(text, zone_utc(), now_ms, &instant_ms, NULL))
        return json_string(text);
    json_auto_t *info = rest_get(cli, "/info", error);
    char settled[INSTANT_TEXT_SIZE];
    if (!info || !instant_parse(string_at(info, "now"), NULL, &now_ms, error) ||
        !instant_parse_relative(text, zone_utc(), now_ms, &instant_ms, error))
        return NULL;
    return json_string(instant_format(instant_ms, settled));
}

static json_t *value_of(Cli *cli, const Field *field, const char *flag, GError **error) {
    const json_t *values = cli_flag_values(cli, flag);
    if (field->type == FIELD_PAIRS)
        return cli_flag_pairs(cli, flag, error);
    if (is_bare(field))
        return json_true();
    if (field->type == FIELD_INSTANT)
        return instant_of(cli, cli_flag(cli, flag), error);
    if (field->from_text && json_array_size(values) == 1 && strchr(cli_flag(cli, flag), '='))
        return json_string(cli_flag(cli, flag));
    if ((field->flags & FIELD_SEQUENCE) && !field->from_text)
        return json_deep_copy(values);
    return field->max_items ? flag_values_to_list(values) : json_string(cli_flag(cli, flag));
}

static bool apply_flags(Cli *cli, const Shape *shape, const char *prefix, json_t *object,
                        GError **error) {
    for (const Field *field = shape->fields; field->name; field++) {
        const char *flag = flag_name(prefix, field);
        if (!has_flag(shape, field) || (!field->shape && !cli_flag(cli, flag)))
            continue;
        json_auto_t *value = field->shape ? json_object() : value_of(cli, field, flag, error);
        if (!value || (field->shape && !apply_flags(cli, field->shape, flag, value, error)))
            return false;
        if (!json_is_object(value) || json_object_size(value) || cli_flag(cli, flag))
            json_object_set(object, field->name, value);
    }
    return true;
}

static void warn_of_references(const Cli *cli) {
    const char *flag;
    json_t *values;
    json_object_foreach(cli->flags, flag, values) {
        g_autofree char *text = value_text(values);
        if (strstr(text, "${env.") || strstr(text, "${var."))
            print_error("warning: %s%s: only `belfry apply` fills in ${env.NAME} and ${var.NAME}; "
                        "here the text is stored as it is",
                        *flag ? "--" : "the command", flag);
    }
}

bool field_flags_apply(Cli *cli, json_t *definition, GError **error) {
    warn_of_references(cli);
    return apply_flags(cli, cli->command->shape, "", definition, error);
}
