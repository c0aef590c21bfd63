/* The roster's members, the lists that name them, and what the listener is told. */
#include "roster/member.h"

#define SWEEP_MS 500

static void team_free(Team *team) {
    g_hash_table_unref(team->members);
    g_free(team->staleness);
    g_free(team);
}

static Team *find_team(const Roster *roster, int32_t app_id) {
    return g_hash_table_lookup(roster->teams, &app_id);
}

Member *roster_member(const Roster *roster, const Executor *executor) {
    const Team *team = find_team(roster, executor->app_id);
    g_autofree char *key = member_key(executor);
    return team ? g_hash_table_lookup(team->members, key) : NULL;
}

Member *roster_enrol(Roster *roster, const Executor *executor) {
    Team *team = find_team(roster, executor->app_id);
    if (!team)
        return NULL;
    g_autofree char *key = member_key(executor);
    Member *member = g_hash_table_lookup(team->members, key);
    if (!member && g_hash_table_size(team->members) < ROSTER_APP_LIMIT) {
        member = member_new(key);
        g_hash_table_insert(team->members, member->key, member);
    }
    return member;
}

static Departure departure_of(Presence presence) {
    if (presence == PRESENCE_EXPIRED)
        return DEPARTURE_EXPIRED;
    return presence == PRESENCE_DEAD ? DEPARTURE_DEAD : DEPARTURE_LEFT;
}

static bool is_drained(const Roster *roster, const Member *member) {
    const Executor *any = member->fixed ? member->fixed : member->discovered;
    if (!any)
        any = member->beat.executor;
    g_autofree char *key = any ? drain_key(any->app_id, any->name) : NULL;
    return key && g_hash_table_contains(roster->drains, key);
}

void roster_settle(Roster *roster, Member *member) {
    g_autoptr(Executor) executor =
        member_settle(member, is_drained(roster, member), clock_now_ms(roster->clock));
    if (executor_is_same(executor, member->announced))
        return;
    g_autoptr(Executor) before = member->announced;
    member->announced = g_steal_pointer(&executor);
    const RosterListener *listener = &roster->listener;
    if (member->announced)
        listener->up(listener->data, member->announced);
    else
        listener->down(listener->data, before, departure_of(member->beat.presence));
}

static void visit_team(Roster *roster, const Team *team, Visit visit) {
    GHashTableIter iter;
    void *member;
    g_hash_table_iter_init(&iter, team->members);
    while (g_hash_table_iter_next(&iter, NULL, &member))
        visit(roster, member);
}

void roster_visit(Roster *roster, Visit visit) {
    GHashTableIter iter;
    void *team;
    g_hash_table_iter_init(&iter, roster->teams);
    while (g_hash_table_iter_next(&iter, NULL, &team))
        visit_team(roster, team, visit);
}

static void add_member(void *key G_GNUC_UNUSED, void *member, void *members) {
    g_ptr_array_add(members, member);
}

GPtrArray *roster_members(const Roster *roster) {
    GPtrArray *members = g_ptr_array_new();
    GHashTableIter iter;
    void *team;
    g_hash_table_iter_init(&iter, roster->teams);
    while (g_hash_table_iter_next(&iter, NULL, &team))
        g_hash_table_foreach(((Team *)team)->members, add_member, members);
    return members;
}

static void unfix(Roster *roster G_GNUC_UNUSED, Member *member) {
    g_clear_pointer(&member->fixed, executor_unref);
}

void roster_define_app(Roster *roster, App *app) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    apps_put(roster->apps, app);
    Team *team = find_team(roster, app->id);
    if (!team) {
        team = g_new0(Team, 1);
        team->app_id = app->id;
        team->members =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)member_free);
        g_hash_table_insert(roster->teams, &team->app_id, team);
    }
    visit_team(roster, team, unfix);
    for (int i = 0; app->addresses && app->addresses[i]; i++) {
        g_autoptr(Executor) executor = executor_new();
        executor->app_id = app->id;
        executor->source = SOURCE_FIXED;
        executor->name = g_ref_string_new(app->addresses[i]);
        executor->position = i + 1;
        Member *member = roster_enrol(roster, executor);
        if (member && !member->fixed)
            member->fixed = g_steal_pointer(&executor);
    }
    visit_team(roster, team, roster_settle);
}

static void undiscover(Roster *roster G_GNUC_UNUSED, Member *member) {
    g_clear_pointer(&member->discovered, executor_unref);
}

void roster_discovered(Roster *roster, int32_t app_id, const GPtrArray *executors,
                       const char *staleness) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Team *team = find_team(roster, app_id);
    if (!team)
        return;
    g_free(team->staleness);
    team->staleness = g_strdup(staleness);
    if (!executors)
        return;
    visit_team(roster, team, undiscover);
    for (unsigned i = 0; i < executors->len; i++) {
        Member *member = roster_enrol(roster, executors->pdata[i]);
        if (member && !member->discovered)
            member->discovered = executor_ref(executors->pdata[i]);
    }
    visit_team(roster, team, roster_settle);
}

static void dismiss(Roster *roster, Member *member) {
    if (member->announced)
        roster->listener.down(roster->listener.data, member->announced, DEPARTURE_LEFT);
}

void roster_remove_app(Roster *roster, int32_t app_id) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    const Team *team = find_team(roster, app_id);
    if (team)
        visit_team(roster, team, dismiss);
    g_hash_table_remove(roster->teams, &app_id);
    apps_remove(roster->apps, app_id);
}

void roster_set_drains(Roster *roster, GHashTable *drains) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    g_hash_table_unref(roster->drains);
    roster->drains = drains;
    roster_visit(roster, roster_settle);
}

void roster_note_call(Roster *roster, const Executor *executor, bool answered) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    Member *member = roster_member(roster, executor);
    if (!member)
        return;
    member->call_failed = !answered;
    if (answered)
        member->answered_ms = clock_now_ms(roster->clock);
}

static void announce(Roster *roster, Member *member) {
    if (member->announced)
        roster->listener.up(roster->listener.data, member->announced);
}

void roster_listen(Roster *roster, const RosterListener *listener) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&roster->lock);
    roster->listener = *listener;
    roster_visit(roster, announce);
    loop_timer_repeat(roster->sweep, SWEEP_MS);
}

const Apps *roster_apps(const Roster *roster) {
    return roster->apps;
}

Roster *roster_new(Loop *loop, const Clock *clock, const char *node, bool is_shared,
                   int64_t expiry_ms) {
    Roster *roster = g_new0(Roster, 1);
    roster->loop = loop;
    roster->clock = clock;
    roster->node = g_strdup(node);
    roster->is_shared = is_shared;
    roster->expiry_ms = expiry_ms;
    roster->shared_ms = loop_monotonic_ms();
    roster->sweep = loop_timer_new(loop, roster_sweep, roster);
    roster->apps = apps_new();
    roster->teams = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, (GDestroyNotify)team_free);
    roster->drains = g_hash_table_new(g_str_hash, g_str_equal);
    roster->unwritten = heartbeat_array_new();
    g_mutex_init(&roster->lock);
    g_mutex_init(&roster->sharing);
    return roster;
}

void roster_free(Roster *roster) {
    if (!roster)
        return;
    loop_timer_free(roster->sweep);
    g_hash_table_unref(roster->teams);
    g_hash_table_unref(roster->drains);
    g_clear_pointer(&roster->read_drains, g_hash_table_unref);
    g_array_unref(roster->unwritten);
    apps_free(roster->apps);
    g_mutex_clear(&roster->lock);
    g_mutex_clear(&roster->sharing);
    g_free(roster->node);
    g_free(roster);
}
