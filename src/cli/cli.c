#include "cli/cli.h"

#include <errno.h>

#include "cli/catalog.h"
#include "cli/common/print.h"
#include "model/text/pasted_values.h"

static int refuse_usage(const char *name, const char *message) {
    print_error("belfry: %s\nSee `belfry %s%s--help`.", message, name ? name : "", name ? " " : "");
    return EXIT_USAGE;
}

static int run_program(const Program *const *programs, char **words) {
    while (!g_str_equal((*programs)->name, words[0]))
        programs++;
    const Program *program = *programs;
    g_autoptr(GError) error = NULL;
    g_autoptr(Settings) settings =
        settings_parse(program, (int)g_strv_length(words), words, &error);
    return settings ? program->main(settings) : refuse_usage(program->name, error->message);
}

static void cli_clear(Cli *cli) {
    json_decref(cli->flags);
    http_session_free(cli->session);
    g_strfreev(cli->servers);
    g_free(cli->token);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cli, cli_clear)

static bool arguments_check(Cli *cli, GError **error) {
    const Command *command = cli->command;
    if (cli_argument_count(cli) < command->min)
        return cli_misuse(cli, error, "%s needs %s", command->name, command->arguments);
    const char *extra = cli_argument(cli, command->max);
    g_autofree char *doubt = extra ? pasted_doubt(extra) : NULL;
    if (doubt)
        return cli_misuse(cli, error, "unexpected argument '%s', which %s", extra, doubt);
    return !extra || cli_misuse(cli, error, "unexpected argument '%s'%s", extra,
                                command->max ? "; put text with spaces in quotes" : "");
}

/* words[0] is the last word of the command's name. */
static int run_command(const Command *command, char **words) {
    g_auto(Cli) cli = { .command = command };
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) flags = command_flags(command);
    cli.flags =
        flags_parse(&g_array_index(flags, Setting, 0), (int)g_strv_length(words), words, &error);
    if (!cli.flags)
        return refuse_usage(command->name, error->message);
    if (cli_flag(&cli, "help")) {
        help_print_command(command);
        return EXIT_SUCCESS;
    }
    cli.json = cli_flag(&cli, "json");
    if (arguments_check(&cli, &error) && command->run(&cli, &error))
        return EXIT_SUCCESS;
    if (cli.misused)
        return refuse_usage(command->name, error->message);
    print_error("belfry: %s", error->message);
    return EXIT_FAILURE;
}

static bool asks_for_help(const char *word) {
    return word && g_strv_contains(NAMES("help", "--help", "-h"), word);
}

static int explain(const GArray *catalog, char **words) {
    g_auto(GStrv) inner = words[0] ? catalog_words(catalog, words[0]) : NULL;
    const char *group = inner && *inner ? words[0] : NULL;
    const char *word = words[group ? 1 : 0];
    if (!word || asks_for_help(word)) {
        help_print_overview(catalog, group);
        return word ? EXIT_SUCCESS : EXIT_USAGE;
    }
    g_auto(GStrv) known = catalog_words(catalog, group);
    const char *near = name_nearest(word, (const char *const *)known);
    g_autofree char *message =
        near ? g_strdup_printf("unknown command '%s'; did you mean '%s'?", word, near)
             : g_strdup_printf("unknown command '%s'", word);
    return refuse_usage(group, message);
}

/* How many words at the start are flags that every command has. */
static int leading_flags(char *const *words) {
    int count = 0;
    for (const char *word; (word = words[count]);) {
        if (g_str_equal(word, "--json") || g_str_has_prefix(word, "--server="))
            count++;
        else if (g_str_equal(word, "--server") && words[count + 1])
            count += 2;
        else
            break;
    }
    return count;
}

static int dispatch(char **words, const Program *const *programs) {
    g_autoptr(GArray) catalog = catalog_new(programs);
    if (g_strcmp0(words[0], "--complete") == 0) {
        completion_print(catalog, words + 1);
        return EXIT_SUCCESS;
    }
    if (words[0] && g_strv_contains(NAMES("--version", "version"), words[0])) {
        puts("belfry " BELFRY_VERSION);
        return EXIT_SUCCESS;
    }
    int leading = leading_flags(words), used = 0;
    bool help = asks_for_help(words[leading]) && words[leading + 1];
    char **name = words + leading + help;
    const Command *command = catalog_find(catalog, name, &used);

    /* The name, then what stood before it, then the rest. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (int i = 0; name[i] && i < MAX(used, 1); i++)
        g_strv_builder_add(builder, name[i]);
    if (help)
        g_strv_builder_add(builder, "--help");
    for (int i = 0; command && i < leading; i++)
        g_strv_builder_add(builder, words[i]);
    if (name[0])
        g_strv_builder_addv(builder, (const char **)name + MAX(used, 1));
    g_auto(GStrv) ordered = g_strv_builder_end(builder);

    if (!command)
        return explain(catalog, ordered);
    return command->run ? run_command(command, ordered + used - 1) : run_program(programs, ordered);
}

int cli_main(int argc, char **argv, const Program *const *programs) {
    int status = dispatch(argv + MIN(argc, 1), programs);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    print_error("belfry: cannot write the output: %s", g_strerror(errno));
    return EXIT_FAILURE;
}
