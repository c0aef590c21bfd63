#include "model/settings/settings.h"

#include <stdlib.h>

#include "model/fields/field.h"
#include "model/text/pasted_values.h"
#include "model/text/size.h"
#include "model/text/text_file.h"
#include "model/text/yaml.h"
#include "schedule/duration.h"

enum {
    CONFIG_BYTES_MAX = 1 << 20
};

typedef struct {
    GStrv texts; /* One, unless it is a list. */
    int64_t number;
    json_t *tree;
    char *file; /* That a secret was read from. */
} Value;

struct Settings {
    GArray *table; /* Of Setting, with `config`, and ending in a zeroed one. */
    Value *values; /* In the same order. */
    char *operand, *config_path;
};

typedef struct {
    const json_t *flags;
    const json_t *config; /* May be NULL. */
    const char *config_path;
} Sources;

static char *key_of(const Setting *setting) {
    return g_strdelimit(g_strdup(setting->name), "-", '_');
}

static char *variable_of(const Setting *setting) {
    g_autofree char *key = key_of(setting);
    g_autofree char *upper = g_ascii_strup(key, -1);
    return g_strconcat("BELFRY_", upper, NULL);
}

static const char *variable_value(const char *name) {
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static GStrv one_text(const char *text) {
    return g_strdupv((char *[]){ (char *)text, NULL });
}

static GStrv split_list(const char *text) {
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    g_auto(GStrv) pieces = g_strsplit(text, ",", -1);
    for (char **piece = pieces; *piece; piece++)
        if (*g_strstrip(*piece))
            g_strv_builder_add(items, *piece);
    return g_strv_builder_end(items);
}

static bool take_text(const Setting *setting, const char *text, Value *value) {
    value->texts = setting->type == SETTING_LIST ? split_list(text) : one_text(text);
    return true;
}

static char *scalar_text(const json_t *scalar) {
    if (json_is_string(scalar))
        return g_strdup(json_string_value(scalar));
    return json_dumps(scalar, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

static bool take_json(const Setting *setting, json_t *json, Value *value, GError **error) {
    if (setting->type == SETTING_TREE) {
        value->tree = json_incref(json);
        return true;
    }
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    bool is_list = setting->type == SETTING_LIST;
    json_auto_t *items =
        is_list && json_is_array(json) ? json_incref(json) : json_pack("[O]", json);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (json_is_array(item) || json_is_object(item) || json_is_null(item))
            return error_set(error, BELFRY_ERROR_INVALID, "must be %s",
                             is_list ? "a list of plain values" : "one value");
        g_autofree char *text = scalar_text(item);
        g_strv_builder_add(texts, text);
    }
    value->texts = g_strv_builder_end(texts);
    return true;
}

static bool take_secret_file(const char *path, Value *value, GError **error) {
    g_autofree char *secret = secret_file_read(path, error);
    value->texts = secret ? one_text(secret) : NULL;
    return secret;
}

/* *source names where the value came from, for an error. */
static bool value_find(const Setting *setting, const Sources *sources, Value *value, char **source,
                       GError **error) {
    json_t *flag = json_object_get(sources->flags, setting->name);
    if (flag) {
        *source = g_strconcat("--", setting->name, NULL);
        json_t *last = json_array_get(flag, json_array_size(flag) - 1);
        return take_json(setting, setting->type == SETTING_LIST ? flag : last, value, error);
    }
    g_autofree char *variable = variable_of(setting);
    g_autofree char *file_variable = g_strconcat(variable, "_FILE", NULL);
    if (setting->type == SETTING_SECRET && variable_value(file_variable)) {
        *source = g_strdup(file_variable);
        if (variable_value(variable))
            return error_set(error, BELFRY_ERROR_INVALID, "%s is set too; keep one", variable);
        value->file = g_strdup(variable_value(file_variable));
        return take_secret_file(value->file, value, error);
    }
    if (setting->type != SETTING_TREE && variable_value(variable)) {
        *source = g_strdup(variable);
        return take_text(setting, variable_value(variable), value);
    }
    g_autofree char *key = key_of(setting);
    g_autofree char *file_key = g_strconcat(key, "_file", NULL);
    *source = g_strdup_printf("%s: %s", sources->config ? sources->config_path : "default", key);
    if (written_value(sources->config, key))
        return take_json(setting, written_value(sources->config, key), value, error);
    const char *path = json_string_value(written_value(sources->config, file_key));
    if (setting->type == SETTING_SECRET && path) {
        value->file = g_strdup(path);
        return take_secret_file(path, value, error);
    }
    return !setting->fallback || take_text(setting, setting->fallback, value);
}

static bool value_parse(const Setting *setting, Value *value, GError **error) {
    const char *text = value->texts ? value->texts[0] : NULL;
    if (!text)
        return true;
    bool truth = false;
    switch (setting->type) {
    case SETTING_SWITCH:
        if (!switch_parse(text, &truth, error))
            return false;
        value->number = truth;
        return true;
    case SETTING_NUMBER:
        return g_ascii_string_to_signed(text, 10, 0, INT64_MAX, &value->number, NULL) ||
               error_set(error, BELFRY_ERROR_INVALID, "'%s' is not a whole number from 0 up", text);
    case SETTING_DURATION:
        return duration_parse(text, &value->number, error);
    case SETTING_SIZE:
        return size_parse(text, &value->number, error);
    default:
        return true;
    }
}

static bool config_check(const Setting *table, json_t *config, const GString *text,
                         GError **error) {
    if (!json_is_object(config))
        return error_set(error, BELFRY_ERROR_INVALID, "must be a map of settings");
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, g_free, true);
    for (const Setting *setting = table; setting->name; setting++) {
        g_autofree char *key = key_of(setting);
        g_ptr_array_add(keys, g_strdup(key));
        if (setting->type == SETTING_SECRET)
            g_ptr_array_add(keys, g_strconcat(key, "_file", NULL));
    }
    const char *const *known = (const char *const *)keys->pdata;
    const char *key;
    json_t *value;
    json_object_foreach(config, key, value) {
        if (g_strv_contains(known, key))
            continue;
        const char *near = name_nearest(key, known);
        g_autofree char *hint = near ? g_strdup_printf("; did you mean '%s'?", near) : g_strdup("");
        return error_set(error, BELFRY_ERROR_INVALID, "line %d: unknown setting '%s'%s",
                         yaml_line_of(text->str, text->len, key), key, hint);
    }
    return true;
}

static json_t *config_read(const Setting *table, const char *path, GError **error) {
    g_autoptr(GString) text = text_file_read(path, CONFIG_BYTES_MAX, error);
    if (!text)
        return NULL;
    json_auto_t *config = yaml_read(text->str, text->len, error);
    if (!config || !config_check(table, config, text, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    g_auto(GStrv) doubts = pasted_doubts(config);
    for (char **doubt = doubts; *doubt; doubt++)
        g_printerr("warning: %s: %s\n", path, *doubt);
    return json_incref(config);
}

static void print_help(const Setting *table, const Program *program) {
    g_autofree char *flags = flags_help(table);
    printf("Usage: belfry %s [FLAGS] %s\n\n%s\n\nFlags:\n%s\n", program->name,
           program->operand ? program->operand : "", program->summary ? program->summary : "",
           flags);
    puts("Each is also a variable (--some-name is BELFRY_SOME_NAME) and a key of the config file\n"
         "(some_name). These have no flag; for a secret, add _FILE to name a file that holds it:");
    for (const Setting *setting = table; setting->name; setting++) {
        bool secret = setting->type == SETTING_SECRET;
        g_autofree char *name = secret ? variable_of(setting) : key_of(setting);
        if (secret || setting->type == SETTING_TREE)
            printf("  %-26s %s\n", name, setting->help);
    }
    puts("\nExamples:");
    g_auto(GStrv) examples =
        g_strsplit(program->examples ? program->examples : program->name, "\n", -1);
    for (char **example = examples; *example; example++)
        printf("  belfry %s\n", *example);
}

static Settings *settings_new(const Setting *table) {
    static const Setting config = { "config", SETTING_TEXT, NULL, "FILE",
                                    "A YAML file of settings" };
    Settings *settings = g_new0(Settings, 1);
    settings->table = g_array_new(true, true, sizeof(Setting));
    bool has_config = false;
    for (; table && table->name; table++) {
        g_array_append_vals(settings->table, table, 1);
        has_config |= g_str_equal(table->name, config.name);
    }
    if (!has_config)
        g_array_append_vals(settings->table, &config, 1);
    settings->values = g_new0(Value, settings->table->len);
    return settings;
}

static bool take_operand(Settings *settings, const Program *program, const json_t *arguments,
                         GError **error) {
    const char *stray = json_string_value(json_array_get(arguments, program->operand ? 1 : 0));
    if (stray)
        return error_set(error, BELFRY_ERROR_INVALID, "unexpected argument '%s'", stray);
    settings->operand = g_strdup(json_string_value(json_array_get(arguments, 0)));
    return settings->operand || !program->operand ||
           error_set(error, BELFRY_ERROR_INVALID, "%s needs %s", program->name, program->operand);
}

Settings *settings_parse(const Program *program, int argc, char **argv, GError **error) {
    g_autoptr(Settings) settings = settings_new(program->settings);
    const Setting *all = &g_array_index(settings->table, Setting, 0);
    json_auto_t *flags = flags_parse(all, argc, argv, error);
    if (!flags)
        return NULL;
    if (json_object_get(flags, "help")) {
        print_help(all, program);
        exit(EXIT_SUCCESS);
    }
    if (!take_operand(settings, program, json_object_get(flags, ""), error))
        return NULL;
    const json_t *paths = json_object_get(flags, "config");
    const char *path = paths ? json_string_value(json_array_get(paths, json_array_size(paths) - 1))
                             : variable_value("BELFRY_CONFIG");
    json_auto_t *config = path ? config_read(all, path, error) : NULL;
    if (path && !config)
        return NULL;

    settings->config_path = g_strdup(path);
    Sources sources = { flags, config, path };
    for (size_t i = 0; all[i].name; i++) {
        g_autofree char *source = NULL;
        if (!value_find(&all[i], &sources, &settings->values[i], &source, error) ||
            !value_parse(&all[i], &settings->values[i], error)) {
            g_prefix_error(error, "%s: ", source);
            return NULL;
        }
    }
    return g_steal_pointer(&settings);
}

void settings_free(Settings *settings) {
    if (!settings)
        return;
    for (unsigned i = 0; i < settings->table->len; i++) {
        g_strfreev(settings->values[i].texts);
        json_decref(settings->values[i].tree);
        g_free(settings->values[i].file);
    }
    g_free(settings->values);
    g_free(settings->operand);
    g_free(settings->config_path);
    g_array_unref(settings->table);
    g_free(settings);
}

static const Value *value_named(const Settings *settings, const char *name) {
    for (unsigned i = 0; i < settings->table->len; i++)
        if (g_str_equal(g_array_index(settings->table, Setting, i).name, name))
            return &settings->values[i];
    g_error("no setting is named '%s'", name);
}

const char *const *settings_list(const Settings *settings, const char *name) {
    static const char *const none[] = { NULL };
    GStrv texts = value_named(settings, name)->texts;
    return texts ? (const char *const *)texts : none;
}

const char *settings_text(const Settings *settings, const char *name) {
    return settings_list(settings, name)[0];
}

bool settings_switch(const Settings *settings, const char *name) {
    return value_named(settings, name)->number != 0;
}

int64_t settings_number(const Settings *settings, const char *name) {
    return value_named(settings, name)->number;
}

const json_t *settings_tree(const Settings *settings, const char *name) {
    return value_named(settings, name)->tree;
}

GStrv settings_files(const Settings *settings) {
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    if (settings->config_path)
        g_strv_builder_add(files, settings->config_path);
    for (unsigned i = 0; i < settings->table->len; i++)
        if (settings->values[i].file)
            g_strv_builder_add(files, settings->values[i].file);
    return g_strv_builder_end(files);
}

const char *settings_operand(const Settings *settings) {
    return settings->operand;
}
