/* Finds a name for the machine's zone.
 *
 * Only the C library knows all that TZ and /etc/localtime can mean, but it gives offsets and no
 * name, and a job stores a name. So names are gathered from wherever they may be, and the first
 * whose offsets are the library's is taken. */
#include <string.h>
#include <time.h>

#include "schedule/date.h"
#include "schedule/zone.h"

#define LOCALTIME_PATH "/etc/localtime"

/* Offsets are compared from 2026 to 2037, where some zone files end. */
enum {
    FIRST_SAMPLE_DAY = 20454,
    LAST_SAMPLE_DAY = 24836
};

static long machine_offset_s(time_t unix_s) {
    struct tm local;
    return localtime_r(&unix_s, &local) ? local.tm_gmtoff : 0;
}

/* The zone of that name, if there is one and its clocks are the machine's. */
static const Zone *if_it_agrees(const char *name) {
    const Zone *zone = name ? zone_find(name, NULL) : NULL;
    for (int day = FIRST_SAMPLE_DAY; zone && day <= LAST_SAMPLE_DAY; day += 3) {
        /* Not on the hour, since the clocks of right/ zones change some leap seconds later. */
        int64_t unix_s = (int64_t)day * DAY_S + 600;
        if (zone_period(zone, unix_s)->offset_s != machine_offset_s(unix_s))
            return NULL;
    }
    return zone;
}

/* By the longest end of the path that is a name, such as Asia/Shanghai in posix/Asia/Shanghai. */
static const Zone *named_by_path(const char *path) {
    while (path) {
        const Zone *zone = if_it_agrees(path);
        if (zone)
            return zone;
        path = strchr(path, '/');
        path = path ? path + 1 : NULL;
    }
    return NULL;
}

static char *stripped_text_of(const char *path) {
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

static GBytes *bytes_of(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

/* A container's /etc/localtime is often a copy, or is mounted over the file that it links to. */
static const Zone *named_by_content(const char *path) {
    g_autoptr(GBytes) wanted = bytes_of(path);
    g_autofree char *table_path = g_build_filename(zone_folder(), "zone.tab", NULL);
    g_autofree char *table = wanted ? stripped_text_of(table_path) : NULL;
    g_auto(GStrv) rows = g_strsplit(table ? table : "", "\n", -1);
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) columns = g_strsplit(*row, "\t", 4);
        if (**row == '#' || g_strv_length(columns) < 3)
            continue;
        g_autofree char *other_path = g_build_filename(zone_folder(), columns[2], NULL);
        g_autoptr(GBytes) other = bytes_of(other_path);
        if (other && g_bytes_equal(wanted, other))
            return if_it_agrees(columns[2]);
    }
    return NULL;
}

static const Zone *named_by_file(const char *path) {
    g_autofree char *target = g_file_read_link(path, NULL);
    g_autofree char *noted =
        g_str_equal(path, LOCALTIME_PATH) ? stripped_text_of("/etc/timezone") : NULL;
    const Zone *zone = named_by_path(target);
    if (!zone)
        zone = if_it_agrees(noted);
    return zone ? zone : named_by_content(path);
}

static const Zone *named_by_offset(void) {
    long minutes = machine_offset_s((time_t)LAST_SAMPLE_DAY * DAY_S) / 60;
    g_autofree char *name = g_strdup_printf("%c%02ld:%02ld", minutes < 0 ? '-' : '+',
                                            ABS(minutes) / 60, ABS(minutes) % 60);
    return if_it_agrees(minutes ? name : "UTC");
}

/* The C library takes any other TZ as UTC, which whoever set it did not mean. */
static bool is_understood(const char *setting, const char *path) {
    return !*setting || g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           g_str_equal(path, LOCALTIME_PATH) ||
           g_regex_match_simple("^((<[-+\\w]{3,}>|[a-z]{3,})[-+]?\\d|(Etc/)?(UTC|GMT)$)", setting,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

const Zone *zone_of_machine(GError **error) {
    tzset();
    const char *setting = g_getenv("TZ") ? g_getenv("TZ") : LOCALTIME_PATH;
    setting += *setting == ':';
    g_autofree char *folder = g_canonicalize_filename(zone_folder(), NULL);
    g_autofree char *path = g_canonicalize_filename(setting, folder);
    const Zone *zone = named_by_path(setting);
    if (!zone)
        zone = named_by_file(path);
    bool understood = is_understood(setting, path);
    if (!zone && understood)
        zone = named_by_offset();
    if (!zone)
        schedule_refuse(error,
                        "this machine's zone, '%.64s', %s: give --zone, such as --zone "
                        "Asia/Shanghai",
                        setting,
                        understood ? "has clocks that no known name or fixed offset describes"
                                   : "is not one that the system knows, so `date` shows UTC");
    return zone;
}

const Zone *zone_find_posix(const char *setting, GError **error) {
    setting += *setting == ':';
    if (!g_regex_match_simple("^(<[-+\\w]{3,}>|[A-Za-z]{3,})[-+]?\\d\\d?(:\\d\\d)?$", setting,
                              G_REGEX_RAW, 0)) {
        const char *name =
            g_str_has_prefix(setting, zone_folder()) ? setting + strlen(zone_folder()) : setting;
        name += name != setting && *name == '/';
        return zone_find(g_str_has_prefix(name, "posix/") ? name + strlen("posix/") : name, error);
    }
    const char *west =
        *setting == '<' ? strchr(setting, '>') + 1 : strpbrk(setting, "+-0123456789");
    g_autofree char *east =
        g_strconcat(*west == '-' ? "+" : "-", west + !g_ascii_isdigit(*west), NULL);
    return zone_find(east, error);
}

const Zone *zone_system(void) {
    static const Zone *found;
    const Zone *zone = g_atomic_pointer_get(&found);
    if (zone)
        return zone;
    zone = zone_of_machine(NULL);
    g_atomic_pointer_set(&found, zone ? zone : zone_utc());
    return g_atomic_pointer_get(&found);
}
