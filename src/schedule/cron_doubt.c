/* Says in words which weekdays an expression has, where the dialects disagree. */
#include "schedule/cron.h"
#include "schedule/date.h"

static bool has_weekday(const Cron *cron, int weekday) {
    return cron->weekdays >> weekday % 7 & 1;
}

/* Such as "Monday to Friday", "Monday and Thursday" or "the last Friday". */
static char *spell_weekdays(const Cron *cron) {
    static const char *const weeks[] = { "the last ",   "",           "the first ",
                                         "the second ", "the third ", "the fourth ",
                                         "the fifth " };
    int count = __builtin_popcount(cron->weekdays);
    if (count == 7)
        return g_strdup("every day");
    int first = 0; /* A day whose eve is left out, so that no range is split. */
    while (!has_weekday(cron, first) || has_weekday(cron, first + 6))
        first++;
    int length = 0;
    while (has_weekday(cron, first + length))
        length++;
    if (length == count && count > 2)
        return g_strdup_printf("%s to %s", date_weekday_names[first],
                               date_weekday_names[(first + count - 1) % 7]);

    GString *text = g_string_new(weeks[cron->week + 1]);
    for (int weekday = first; count > 0; weekday++) {
        if (!has_weekday(cron, weekday))
            continue;
        g_string_append(text, date_weekday_names[weekday % 7]);
        if (--count > 0)
            g_string_append(text, count > 1 ? ", " : " and ");
    }
    return g_string_free(text, false);
}

char *cron_weekday_doubt(const char *text, const char *setting) {
    Cron taken, spring;
    if (!cron_parse(text, &taken, NULL) || !cron_parse_as(text, CRON_SPRING, &spring, NULL) ||
        taken.weekdays == spring.weekdays)
        return NULL;
    g_autofree char *taken_days = spell_weekdays(&taken);
    g_autofree char *spring_days = spell_weekdays(&spring);
    bool quartz = taken.dialect == CRON_QUARTZ;
    return g_strdup_printf("the weekday field is taken as %s%s, but Spring reads it as %s; write "
                           "the days by name, or set %s to %sspring",
                           taken_days, quartz ? ", as in Quartz" : "", spring_days, setting,
                           quartz ? "quartz or " : "");
}
