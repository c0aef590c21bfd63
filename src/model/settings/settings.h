/* settings.h: a program's settings, each described once. A setting is a flag, a BELFRY_* variable
 * or a key in the YAML file that --config names, in that order of precedence. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SETTING_TEXT,
    SETTING_SWITCH,
    SETTING_NUMBER,
    SETTING_DURATION,
    SETTING_SIZE,
    SETTING_LIST,   /* A repeated flag, a variable with commas, a YAML list. */
    SETTING_SECRET, /* No flag: the variable, the file that BELFRY_NAME_FILE names, or the key. */
    SETTING_TREE,   /* In the config file only. See yaml_read for its scalars. */
} SettingType;

/* "keep-runs" is --keep-runs, BELFRY_KEEP_RUNS and keep_runs. A table ends with a NULL name. */
typedef struct {
    const char *name;
    SettingType type;
    const char *fallback; /* As a user would type it; may be NULL. */
    const char *argument; /* For help, such as "DIR". */
    const char *help;
} Setting;

/* Gives an object with the list of values of each flag that is there ("true" for a switch), and
 * the other arguments under "". --help is always known. argv[0] is the command. */
json_t *flags_parse(const Setting *table, int argc, char **argv, GError **error);
/* A line for each flag. The caller owns it. */
char *flags_help(const Setting *table);

typedef struct Settings Settings;

/* A command that has settings, such as `serve`. src/main.c hands these to the CLI. */
typedef struct {
    const char *name;
    const char *summary; /* NULL hides it from help and completion. */
    const Setting *settings;
    int (*main)(const Settings *settings);
    const char *operand;  /* Such as "FILE": it takes exactly one argument. NULL: none. */
    const char *examples; /* Lines, each without "belfry ". May be NULL. */
} Program;

/* Checks every value. argv[0] is the command. Prints help and exits on --help. */
Settings *settings_parse(const Program *program, int argc, char **argv, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Results are borrowed. An unset one is NULL, false, 0 or an empty list. */
const char *settings_text(const Settings *settings, const char *name); /* Secrets too. */
bool settings_switch(const Settings *settings, const char *name);
int64_t settings_number(const Settings *settings, const char *name); /* Also ms and bytes. */
const char *const *settings_list(const Settings *settings, const char *name);
const json_t *settings_tree(const Settings *settings, const char *name);
const char *settings_operand(const Settings *settings);
/* The files that they were read from: the config file, and those of secrets. The caller owns it. */
GStrv settings_files(const Settings *settings);
