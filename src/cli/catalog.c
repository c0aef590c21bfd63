#include "cli/catalog.h"
#include "cli/commands/commands.h"
#include "cli/common/field_flags.h"
#include "cli/on_call/on_call.h"

GArray *catalog_new(const Program *const *programs) {
    static const Command *const tables[] = { file_commands,   job_commands,    workflow_commands,
                                             run_commands,    status_commands, alert_commands,
                                             app_commands,    secret_commands, admin_commands,
                                             offline_commands };
    GArray *catalog = g_array_new(true, true, sizeof(Command));
    for (; *programs; programs++) {
        Command command = { .name = (*programs)->name,
                            .summary = (*programs)->summary,
                            .flags = (*programs)->settings };
        g_array_append_val(catalog, command);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Command *command = tables[i]; command->name; command++)
            g_array_append_vals(catalog, command, 1);
    return catalog;
}

GArray *command_flags(const Command *command) {
    static const Setting json = FLAG_SWITCH("json", "Print JSON");
    static const Setting connection[] = {
        FLAG_VALUE("server", "URL", "The node, or BELFRY_SERVER (default: http://127.0.0.1:8080)"),
        FLAG_VALUE("ca-file", "FILE", "Certificates to trust, or BELFRY_CA_FILE"),
    };
    GArray *flags = g_array_new(true, true, sizeof(Setting));
    for (const Setting *flag = command->flags; flag && flag->name; flag++)
        g_array_append_vals(flags, flag, 1);
    if (command->shape)
        field_flags_add(flags, command->shape);
    g_array_append_vals(flags, &json, 1);
    if (!command->offline)
        g_array_append_vals(flags, connection, G_N_ELEMENTS(connection));
    return flags;
}

static const Command *first_of(const GArray *catalog) {
    return &g_array_index(catalog, Command, 0);
}

/* The rest of a command's name, or NULL if it is not of the group. */
static const char *name_within(const Command *command, const char *group) {
    if (!group)
        return command->name;
    size_t length = strlen(group);
    bool within = strncmp(command->name, group, length) == 0 && command->name[length] == ' ';
    return within ? command->name + length + 1 : NULL;
}

const Command *catalog_find(const GArray *catalog, char *const *words, int *out_used) {
    for (const Command *command = first_of(catalog); words[0] && command->name; command++) {
        const char *second = name_within(command, words[0]);
        if (second ? g_strcmp0(second, words[1]) == 0 : g_str_equal(command->name, words[0])) {
            *out_used = second ? 2 : 1;
            return command;
        }
    }
    return NULL;
}

GStrv catalog_words(const GArray *catalog, const char *group) {
    GPtrArray *words = g_ptr_array_new();
    for (const Command *command = first_of(catalog); command->name; command++) {
        const char *name = name_within(command, group);
        g_autofree char *word =
            name && command->summary ? g_strndup(name, strcspn(name, " ")) : NULL;
        if (word && !g_ptr_array_find_with_equal_func(words, word, g_str_equal, NULL))
            g_ptr_array_add(words, g_steal_pointer(&word));
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, false);
}

void help_print_overview(const GArray *catalog, const char *group) {
    if (!group)
        puts("Belfry is a distributed job scheduler.\n");
    printf("Usage: belfry %s%sCOMMAND [FLAGS]\n\nCommands:\n", group ? group : "",
           group ? " " : "");
    g_auto(GStrv) words = catalog_words(catalog, group);
    for (char **word = words; *word; word++) {
        int used;
        char *name[] = { group ? (char *)group : *word, group ? *word : NULL, NULL };
        const Command *command = catalog_find(catalog, name, &used);
        g_auto(GStrv) inner = catalog_words(catalog, *word);
        g_autofree char *list = g_strjoinv(", ", inner);
        printf("  %-13s %s\n", *word, command ? command->summary : list);
    }
    puts("\nEach has --help. Exit status: 0 done, 1 failed, 2 wrong usage.");
}

void help_print_command(const Command *command) {
    g_autoptr(GArray) flags = command_flags(command);
    g_autofree char *help = flags_help(&g_array_index(flags, Setting, 0));
    printf("Usage: belfry %s%s%s [FLAGS]\n\n%s\n\nFlags:\n%s\nExamples:\n", command->name,
           command->arguments ? " " : "", command->arguments ? command->arguments : "",
           command->summary, help);
    g_auto(GStrv) examples =
        g_strsplit(command->examples ? command->examples : command->name, "\n", -1);
    for (char **example = examples; *example; example++)
        printf("  belfry %s\n", *example);
}

void completion_print(const GArray *catalog, char *const *words) {
    int used;
    const Command *command = catalog_find(catalog, words, &used);
    if (!command) {
        g_auto(GStrv) next = catalog_words(catalog, words[0]);
        for (char **word = next; *word; word++)
            puts(*word);
        return;
    }
    g_autoptr(GArray) flags = command->run ? command_flags(command) : NULL;
    const Setting *flag = flags ? &g_array_index(flags, Setting, 0) : command->flags;
    for (; flag && flag->name; flag++)
        if (flag->type != SETTING_SECRET && flag->type != SETTING_TREE)
            printf("--%s\n", flag->name);
    puts("--help");
}
