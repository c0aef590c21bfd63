#include "schedule/day_rule.h"

#include "schedule/cron.h"
#include "schedule/date.h"

const char *const calendar_roll_names[] = { "skip", "previous", "next", NULL };

void day_rule_choose(DayRule *rule, int nth) {
    if (nth > 0 && nth <= OPEN_DAY_MAX)
        rule->from_start |= 1U << nth;
    else if (nth < 0 && nth >= -OPEN_DAY_MAX)
        rule->from_end |= 1U << -nth;
}

/* Moves *day to the first chosen day from it on in its month, or else (false) to the next month. */
static bool find_in_month(const DayRule *rule, const Calendar *calendar, int *day) {
    Date date = date_from_day(*day);
    int first = *day - date.day + 1;
    int end = first + date_month_length(date.year, date.month);
    int open[OPEN_DAY_MAX];
    int count = 0;
    for (int at = first; at < end; at++)
        if (calendar_day_is_open(calendar, at))
            open[count++] = at;
    for (int i = 0; i < count; i++) {
        bool chosen = (rule->from_start >> (i + 1) | rule->from_end >> (count - i)) & 1;
        if (chosen && open[i] >= *day) {
            *day = open[i];
            return true;
        }
    }
    *day = end;
    return false;
}

bool day_rule_find_day(const DayRule *rule, const Calendar *calendar, int *day) {
    const int end = date_to_day((Date){ CRON_LAST_YEAR + 1, 1, 1 });
    bool chooses = rule->from_start || rule->from_end;
    while (calendar_find_open_day(calendar, 1, day) && *day < end)
        if (!chooses || find_in_month(rule, calendar, day))
            return true;
    return false;
}

DaySpan day_rule_sources(const DayRule *rule, const Calendar *calendar, int open_day) {
    if (rule->roll == ROLL_SKIP)
        return (DaySpan){ open_day, open_day };
    int step = rule->roll == ROLL_PREVIOUS ? 1 : -1;
    int far = open_day;
    for (int i = 0; i < ROLL_DAYS_MAX && !calendar_day_is_open(calendar, far + step); i++)
        far += step;
    return (DaySpan){ MAX(MIN(open_day, far), 0), MAX(open_day, far) };
}
