/* catalog.h: every command and program, to find, explain and complete. */
#pragma once
#include "cli/common/command.h"

/* Of Command, in the order of the help; a program's has no `run`. The caller owns it. */
GArray *catalog_new(const Program *const *programs);

/* The command that the words start with, or NULL. *out_used: how many words name it. */
const Command *catalog_find(const GArray *catalog, char *const *words, int *out_used);

/* The words that may follow `group`, or with NULL the first words. The caller owns them. */
GStrv catalog_words(const GArray *catalog, const char *group);

/* All the flags of a command: an array of Setting that ends in a zeroed one. The caller owns it. */
GArray *command_flags(const Command *command);

void help_print_overview(const GArray *catalog, const char *group); /* NULL: all groups. */
void help_print_command(const Command *command);

/* Prints what may come after the words, one a line. The shell picks by what is typed. */
void completion_print(const GArray *catalog, char *const *words);
