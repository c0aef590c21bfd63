#include "roster/member.h"

#include <string.h>

static void entry_clear(void *entry) {
    executor_unref(((RosterEntry *)entry)->executor);
}

static int compare_entries(const void *first, const void *second) {
    const Executor *a = ((const RosterEntry *)first)->executor;
    const Executor *b = ((const RosterEntry *)second)->executor;
    return a->app_id != b->app_id ? a->app_id - b->app_id : strcmp(a->name, b->name);
}

static void list_member(void *key G_GNUC_UNUSED, void *value, void *entries) {
    const Member *member = value;
    if (!member->shown)
        return;
    RosterEntry entry = {
        .executor = executor_ref(member->shown),
        .seen_ms = MAX(member->beat.seen_ms, member->answered_ms),
        .unreachable = member->quiet || member->call_failed,
    };
    g_array_append_val((GArray *)entries, entry);
}

GArray *roster_list(Roster *roster, int32_t app_id) {
    GArray *entries = g_array_new(false, false, sizeof(RosterEntry));
    g_array_set_clear_func(entries, entry_clear);
    GHashTableIter iter;
    void *value;
    g_mutex_lock(&roster->lock);
    g_hash_table_iter_init(&iter, roster->teams);
    while (g_hash_table_iter_next(&iter, NULL, &value)) {
        const Team *team = value;
        if (app_id == 0 || team->app_id == app_id)
            g_hash_table_foreach(team->members, list_member, entries);
    }
    g_mutex_unlock(&roster->lock);
    g_array_sort(entries, compare_entries);
    return entries;
}

char *roster_staleness(Roster *roster, int32_t app_id) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    const Team *team = g_hash_table_lookup(roster->teams, &app_id);
    return team ? g_strdup(team->staleness) : NULL;
}
