#include "model/fields/definition.h"
#include "model/settings/settings.h"

enum {
    HELP_COLUMN = 26
};

static const Setting help_flag = { .name = "help", .type = SETTING_SWITCH };

static bool has_flag(const Setting *setting) {
    return setting->type != SETTING_SECRET && setting->type != SETTING_TREE;
}

static char letter_of(const Setting *setting) {
    return g_strv_contains((const char *[]){ "help", "follow", NULL }, setting->name)
               ? setting->name[0]
               : '\0';
}

static gboolean collect(const char *option, const char *value, void *flags, GError **error) {
    if (value && !g_utf8_validate(value, -1, NULL))
        return error_set(error, BELFRY_ERROR_INVALID, "an argument is not UTF-8 text");
    const char *name = option + strspn(option, "-");
    if (strlen(option) == 2)
        name = *name == 'h' ? "help" : "follow";
    if (!json_object_get(flags, name))
        json_object_set_new(flags, name, json_array());
    json_array_append_new(json_object_get(flags, name), json_string(value ? value : "true"));
    return true;
}

static void add_entry(GOptionGroup *group, const Setting *setting) {
    /* As file names, values are not converted from the locale's encoding. */
    GOptionEntry entries[2] = { {
        .long_name = setting->name,
        .short_name = letter_of(setting),
        .flags = setting->type == SETTING_SWITCH ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = collect,
    } };
    g_option_group_add_entries(group, entries);
}

/* GOption's message ends with the argument that it does not know, which may hold a secret. */
static void refuse_flag(const Setting *table, const char *message, GError **error) {
    const char *flag = strchr(message, '-');
    g_autofree char *name = flag ? g_strndup(flag, strcspn(flag, "=")) : g_strdup("");
    const char *word = name + strspn(name, "-");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const Setting *setting = table; setting->name; setting++) {
        if (has_flag(setting))
            g_strv_builder_add(builder, setting->name);
        else if (g_str_equal(setting->name, word)) {
            error_set(error, BELFRY_ERROR_INVALID, "%s is not a flag; see --help for its place",
                      name);
            return;
        }
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    const char *near = name_nearest(word, (const char *const *)names);
    if (near)
        error_set(error, BELFRY_ERROR_INVALID, "unknown flag %s; did you mean --%s?", name, near);
    else
        error_set(error, BELFRY_ERROR_INVALID, "unknown flag %s", name);
}

json_t *flags_parse(const Setting *table, int argc, char **argv, GError **error) {
    json_auto_t *flags = json_object();
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, flags, NULL);
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, false);
    add_entry(group, &help_flag);
    add_entry(group, &(Setting){ .name = G_OPTION_REMAINING });
    for (const Setting *setting = table; setting->name; setting++)
        if (has_flag(setting))
            add_entry(group, setting);

    g_autofree char **words = g_memdup2(argv, (size_t)argc * sizeof *argv);
    char **rest = words;
    g_autoptr(GError) fault = NULL;
    if (g_option_context_parse(context, &argc, &rest, &fault))
        return json_incref(flags);
    if (g_error_matches(fault, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        refuse_flag(table, fault->message, error);
    else
        error_set(error, BELFRY_ERROR_INVALID, "%s", fault->message);
    return NULL;
}

char *flags_help(const Setting *table) {
    GString *help = g_string_new(NULL);
    for (const Setting *setting = table; setting->name; setting++) {
        if (!has_flag(setting))
            continue;
        g_autoptr(GString) flag = g_string_new(NULL);
        if (letter_of(setting))
            g_string_printf(flag, "-%c, ", letter_of(setting));
        g_string_append_printf(flag, "--%s %s", setting->name,
                               setting->argument ? setting->argument : "");
        g_string_append_printf(help, "  %-*s %s", HELP_COLUMN, flag->str, setting->help);
        if (setting->fallback)
            g_string_append_printf(help, " (default: %s)", setting->fallback);
        g_string_append_c(help, '\n');
    }
    return g_string_free(help, false);
}
