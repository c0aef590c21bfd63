/* crontab_command.h: the command of a crontab's line. */
#pragma once
#include "import/draft.h"

typedef struct {
    const char *text;
    const char *shell;
    bool verbatim; /* As for supercronic: % and \ are nothing special. */
} CrontabCommand;

/* Gives the job a `command` that does what cron's did, warning where it may not. */
void crontab_set_command(Draft *draft, json_t *job, const char *place, const CrontabCommand *given);

/* A name after the program that a command is about: not its guard, wrapper or interpreter. The
 * caller owns it. */
char *crontab_command_name(const char *text);

/* Whether a command or a variable's value seems to have a password or a token written out. */
bool crontab_holds_secret(const char *text);
