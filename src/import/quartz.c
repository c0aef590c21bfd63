#include "import/quartz.h"

#include <string.h>

#include "schedule/cron.h"

enum {
    FIELD_COUNT = 7
};

/* Each pattern matches a whole item, and its group is the part that Quartz acts on. */
static const char *const readings[] = {
    "(\\*)[^/].*",                   /* *19 */
    "(\\?).",                        /* ?* */
    "(\\*)/0+",                      /* A step of 0 is no step, */
    "(\\d+)(?:-\\d+)?/0+(?:\\D.*)?", /* and leaves only the start. */
    "([A-Z]{3}-[A-Z]{3}).+",         /* MON-FRI/2 */
    "([A-Z]{3}L).+",                 /* FRILAST */
    "([A-Z]{3})[^-#L].*",            /* MON/2, and MONDAY-FRIDAY too */
    "(\\d+-\\d+)[^/\\d].*",          /* 4-13W */
    "(\\d+-\\d+/\\d+)\\D.*",         /* 1-9/2H */
    "(\\d+/\\d\\d+)\\D.*",           /* 0/15M */
    "(\\d+[LW]).+",                  /* 15WD */
    "(\\d+)[^-/#LW\\d].*",           /* 4H, and a full-width comma */
};

/* Borrows item. If it matches, the caller owns the group; else NULL. */
static char *match_item(const char *pattern, const char *item) {
    g_autofree char *whole = g_strconcat("^", pattern, "$", NULL);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, item, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *read_item(const char *item, int field) {
    static const uint64_t highest[FIELD_COUNT] = { 59, 59, 23, 31, 12, 7, CRON_LAST_YEAR };
    if (!item[strspn(item, "0123456789")] || !item[1])
        return g_strdup(item);
    g_autofree char *read = NULL;
    for (size_t i = 0; !read && i < G_N_ELEMENTS(readings); i++)
        read = match_item(readings[i], item);
    if (!read)
        read = g_strdup(item);

    const char *dash = strchr(read, '-');
    const char *slash = strchr(read, '/');
    if (dash && slash && g_ascii_strtoull(slash + 1, NULL, 10) > highest[field])
        return g_strndup(read, dash - read); /* The first step leaves the range. */
    if (dash && field == FIELD_COUNT - 1 && g_ascii_strtoull(dash + 1, NULL, 10) > CRON_LAST_YEAR)
        return g_strdup_printf("%.*s-%d%s", (int)(dash - read), read, CRON_LAST_YEAR,
                               slash ? slash : "");
    return g_steal_pointer(&read);
}

static void append_field(GString *out, const char *text, int field) {
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    const char *separator = field > 0 ? " " : "";
    for (char **item = items; *item; item++) {
        if (!**item)
            continue;
        g_autofree char *read = read_item(*item, field);
        g_string_append_printf(out, "%s%s", separator, read);
        separator = ",";
    }
}

char *quartz_spell_out(const char *expression, bool *out_rewritten, GError **error) {
    if (strlen(expression) > CRON_TEXT_MAX) {
        schedule_refuse(error, "a cron expression may have at most %d bytes", CRON_TEXT_MAX);
        return NULL;
    }
    g_autofree char *upper = g_strstrip(g_ascii_strup(expression, -1));
    g_auto(GStrv) fields = g_regex_split_simple("[ \\t]+", upper, G_REGEX_RAW, 0);
    g_autoptr(GString) spelled = g_string_new(NULL);
    for (int field = 0; fields[field] && field < FIELD_COUNT; field++)
        append_field(spelled, fields[field], field);

    Cron cron;
    if (!cron_parse(spelled->str, &cron, error))
        return NULL;
    if (cron.dialect != CRON_QUARTZ) {
        schedule_refuse(error, "Quartz needs 6 or 7 fields, with '?' in one of the day fields");
        return NULL;
    }
    g_autofree char *typed = g_strjoinv(" ", fields);
    *out_rewritten = !g_str_equal(typed, spelled->str);
    return *out_rewritten ? g_strdup(spelled->str) : g_strstrip(g_strdup(expression));
}
