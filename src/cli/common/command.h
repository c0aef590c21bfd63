/* command.h: what a command is, and what it is given. */
#pragma once
#include "model/error.h"
#include "model/fields/field.h"
#include "model/settings/settings.h"
#include "net/client/client.h"

enum {
    EXIT_USAGE = 2,
    ARGUMENTS_MANY = INT32_MAX,
};

typedef struct Cli Cli;

/* A table ends with a NULL name. */
typedef struct {
    const char *name;      /* "next", or "job list". */
    const char *arguments; /* For help. */
    size_t min, max;       /* How many arguments it takes. */
    bool (*run)(Cli *cli, GError **error);
    const char *summary;
    const Setting *flags; /* May be NULL. */
    const Shape *shape;   /* Its fields are flags too. May be NULL. */
    bool offline;         /* It needs no node. */
    const char *examples; /* Lines, each without "belfry ". */
} Command;

#define FLAGS(...) ((const Setting[]){ __VA_ARGS__, { 0 } })
#define FLAG_SWITCH(flag, text)                                                                    \
    { .name = (flag), .type = SETTING_SWITCH, .help = (text) }
#define FLAG_VALUE(flag, value, text)                                                              \
    { .name = (flag), .argument = (value), .help = (text) }

struct Cli {
    const Command *command;
    json_t *flags; /* As from flags_parse. */
    bool json;
    bool misused; /* The failure is one of usage. */
    HttpSession *session;
    GStrv servers;
    char *token;
};

const char *cli_flag(const Cli *cli, const char *name); /* Its last value, or NULL. */
const json_t *cli_flag_values(const Cli *cli, const char *name);
const char *cli_argument(const Cli *cli, size_t index); /* NULL past the last. */
size_t cli_argument_count(const Cli *cli);
/* Leaves *out alone if the flag is absent. */
bool cli_flag_number(Cli *cli, const char *name, int64_t max, int64_t *out, GError **error);
/* An object with each of the flags that is given, as text, under its name. The list ends with NULL.
 */
json_t *cli_flags_object(const Cli *cli, const char *const *names);
/* The repeated flag's K=V values. The caller owns the object. */
json_t *cli_flag_pairs(Cli *cli, const char *name, GError **error);

/* These fail the command with EXIT_USAGE, and return false. The second keeps an error that is set.
 */
bool cli_misuse(Cli *cli, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool cli_misuse_of(Cli *cli, const char *flag, GError **error);

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
