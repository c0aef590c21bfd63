/* crontab_time.h: the time fields of a crontab's line, as the cron that ran it read them. */
#pragma once
#include "import/draft.h"
#include "schedule/zone.h"

#define CRONTAB_BLANKS " \t"

const char *crontab_skip_words(const char *text, int count);

/* How many words at a line's start are its time: 1 for a macro, 5, or supercronic's 6 and 7. */
int crontab_time_words(const char *line, bool has_user);

/* Gives the job the schedule that those words had, warning where crons differ, and holds it if
 * there is no equal. */
void crontab_set_time(Draft *draft, json_t *job, const char *place, const char *words,
                      const Zone *zone);
