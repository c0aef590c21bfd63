/* GLib reads the zone files, but searches their periods one by one on every call. So each zone's
 * periods are copied once into an array that can be bisected. */
#include "schedule/zone.h"

#include <string.h>

#include "schedule/date.h"
#include "schedule/pasted.h"

enum {
    ZONE_NAME_MAX = 64,
    OFFSET_MAX_MINUTES = 18 * 60
};

/* Changes of offset are known from before 1970 until 2201. */
#define HISTORY_START_S (-7 * (int64_t)DAY_S)
#define HISTORY_END_S INT64_C(7289654400)

struct Zone {
    char *name;
    ZonePeriod *periods;
    size_t period_count;
};

static ZonePeriod utc_period = { .start_s = INT64_MIN, .end_s = INT64_MAX, .abbreviation = "UTC" };
static const Zone utc = { .name = "UTC", .periods = &utc_period, .period_count = 1 };

static GMutex zones_lock;
static GHashTable *zones; /* By lower-case name. */

static int interval_at(GTimeZone *rules, int64_t unix_s) {
    return g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, unix_s);
}

/* The first second that is in a later interval than from_s. */
static int64_t find_change(GTimeZone *rules, int64_t from_s) {
    int interval = interval_at(rules, from_s);
    if (interval_at(rules, HISTORY_END_S) == interval)
        return INT64_MAX;
    int64_t low = from_s;
    int64_t high = HISTORY_END_S;
    while (high - low > 1) {
        int64_t middle = low + MIN((high - low) / 2, 365 * (int64_t)DAY_S);
        if (interval_at(rules, middle) == interval)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static Zone *zone_new(const char *name, GTimeZone *rules) {
    GArray *periods = g_array_new(false, false, sizeof(ZonePeriod));
    ZonePeriod period = { .end_s = INT64_MIN };
    while (period.end_s != INT64_MAX) {
        int64_t inside_s = MAX(period.end_s, HISTORY_START_S);
        int interval = interval_at(rules, inside_s);
        int32_t offset_s = g_time_zone_get_offset(rules, interval);
        period = (ZonePeriod){ .start_s = period.end_s,
                               .end_s = find_change(rules, inside_s),
                               .offset_s = offset_s,
                               .offset_before_s = periods->len > 0 ? period.offset_s : offset_s };
        g_strlcpy(period.abbreviation, g_time_zone_get_abbreviation(rules, interval),
                  sizeof period.abbreviation);
        g_array_append_val(periods, period);
    }
    Zone *zone = g_new(Zone, 1);
    zone->name = g_strdup(name);
    zone->period_count = periods->len;
    zone->periods = (ZonePeriod *)g_array_free(periods, false);
    return zone;
}

/* Spells +8, GMT+0800 and the like as +08:00. NULL if name is not an offset. */
static char *spell_offset(const char *name) {
    if (g_ascii_strncasecmp(name, "GMT", 3) == 0 || g_ascii_strncasecmp(name, "UTC", 3) == 0)
        name += 3;
    char sign = *name++;
    int hours;
    int minutes = 0;
    if ((sign != '+' && sign != '-') || !digits_scan(&name, 1, 2, &hours))
        return NULL;
    if (*name) {
        name += *name == ':';
        if (!digits_scan(&name, 2, 2, &minutes) || *name)
            return NULL;
    }
    if (minutes > 59 || hours * 60 + minutes > OFFSET_MAX_MINUTES)
        return NULL;
    return g_strdup_printf("%c%02d:%02d", sign, hours, minutes);
}

const char *zone_folder(void) {
    const char *folder = g_getenv("TZDIR");
    return folder ? folder : "/usr/share/zoneinfo";
}

/* IANA's names begin with a capital, unlike the other files there (localtime, posix, right). */
static char *find_entry(const char *folder, const char *name) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));)
        if (g_ascii_isupper(entry[0]) && g_ascii_strcasecmp(entry, name) == 0)
            return g_build_filename(folder, entry, NULL);
    return NULL;
}

/* The path is made of listed entries alone, so no name can lead out of the folder. */
static Zone *load_named(const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    g_autofree char *root = g_canonicalize_filename(zone_folder(), NULL);
    g_autofree char *path = g_strdup(root);
    for (char **part = parts; path && *part; part++) {
        g_autofree char *folder = g_steal_pointer(&path);
        path = find_entry(folder, *part);
    }
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autoptr(GTimeZone) rules = g_time_zone_new_identifier(path);
    return rules ? zone_new(path + strlen(root) + 1, rules) : NULL;
}

static Zone *load_offset(const char *offset) {
    g_autoptr(GTimeZone) rules = g_time_zone_new_identifier(offset);
    return zone_new(offset, rules);
}

static const Zone *intern(const char *name) {
    g_autofree char *offset = spell_offset(name);
    g_autofree char *key = g_ascii_strdown(offset ? offset : name, -1);
    if (g_str_equal(key, "utc") || g_str_equal(key, "z"))
        return &utc;

    g_mutex_lock(&zones_lock);
    if (!zones)
        zones = g_hash_table_new(g_str_hash, g_str_equal);
    Zone *zone = g_hash_table_lookup(zones, key);
    g_mutex_unlock(&zones_lock);
    if (zone)
        return zone;

    /* Loading takes milliseconds, and must not hold up the threads that ask for known zones. */
    static GMutex loading_lock;
    g_autoptr(GMutexLocker) loading = g_mutex_locker_new(&loading_lock);
    (void)loading;
    zone = g_hash_table_lookup(zones, key);
    if (zone)
        return zone;
    zone = offset ? load_offset(offset) : load_named(name);
    if (zone) {
        g_mutex_lock(&zones_lock);
        g_hash_table_insert(zones, g_steal_pointer(&key), zone);
        g_mutex_unlock(&zones_lock);
    }
    return zone;
}

const Zone *zone_find(const char *name, GError **error) {
    const Zone *zone = *name && strlen(name) <= ZONE_NAME_MAX ? intern(name) : NULL;
    if (zone || !error)
        return zone;
    g_autofree char *stray = pasted_find_stray(name);
    g_autofree char *shown = g_utf8_make_valid(name, (gssize)strnlen(name, ZONE_NAME_MAX));
    schedule_refuse(error,
                    "unknown zone '%s': use an IANA name such as Asia/Shanghai, or an offset such "
                    "as +08:00%s%s",
                    shown, stray ? "; it has " : "", stray ? stray : "");
    return NULL;
}

const Zone *zone_utc(void) {
    return &utc;
}

const char *zone_name(const Zone *zone) {
    return zone->name;
}

const ZonePeriod *zone_period(const Zone *zone, int64_t unix_s) {
    const ZonePeriod *first = zone->periods;
    for (size_t count = zone->period_count; count > 1; count -= count / 2)
        first += first[count / 2].start_s <= unix_s ? count / 2 : 0;
    return first;
}

int64_t zone_instant_s(const Zone *zone, int64_t wall_s) {
    const ZonePeriod *period = zone_period(zone, wall_s - DAY_S);
    while (wall_s - period->offset_s >= period->end_s)
        period++;
    return MAX(wall_s - period->offset_s, period->start_s);
}

int zone_day(const Zone *zone, int64_t instant_ms) {
    int64_t unix_s = floor_divide(instant_ms, 1000);
    return (int)floor_divide(unix_s + zone_period(zone, unix_s)->offset_s, DAY_S);
}

int64_t zone_day_start_ms(const Zone *zone, int day) {
    return zone_instant_s(zone, (int64_t)day * DAY_S) * 1000;
}
