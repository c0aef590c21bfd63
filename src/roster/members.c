/* The table of members, the lists that name them, and the news of their changes. */
#include "roster/member.h"

#include <string.h>

static void app_members_free(void *data) {
    AppMembers *app = data;
    g_hash_table_unref(app->by_key);
    g_free(app->staleness);
    g_free(app);
}

static AppMembers *find_app(const Members *members, int32_t app_id) {
    return g_hash_table_lookup(members->by_app, &app_id);
}

Member *members_find(const Members *members, const Executor *executor) {
    const AppMembers *app = find_app(members, executor->app_id);
    g_autofree char *key = member_key(executor);
    return app ? g_hash_table_lookup(app->by_key, key) : NULL;
}

Member *members_find_linked(const Members *members, int32_t app_id, const char *incarnation) {
    return members_find(members, &(Executor){ .app_id = app_id,
                                              .kind = EXECUTOR_LINKED,
                                              .incarnation = (char *)incarnation });
}

Member *members_enrol(Members *members, const Executor *executor) {
    AppMembers *app = find_app(members, executor->app_id);
    if (!app)
        return NULL;
    g_autofree char *key = member_key(executor);
    Member *member = g_hash_table_lookup(app->by_key, key);
    if (!member && g_hash_table_size(app->by_key) < ROSTER_APP_LIMIT) {
        member = member_new(key);
        g_hash_table_insert(app->by_key, member->key, member);
    }
    return member;
}

static void add_member(void *key G_GNUC_UNUSED, void *member, void *list) {
    g_ptr_array_add(list, member);
}

static void add_app(void *key G_GNUC_UNUSED, void *app, void *list) {
    g_hash_table_foreach(((AppMembers *)app)->by_key, add_member, list);
}

GPtrArray *members_of(const Members *members, int32_t app_id) {
    GPtrArray *list = g_ptr_array_new();
    AppMembers *app = find_app(members, app_id);
    if (app)
        add_app(NULL, app, list);
    else if (app_id == 0)
        g_hash_table_foreach(members->by_app, add_app, list);
    return list;
}

void members_tell(Members *members, MemberNews news) {
    if (news.executor)
        executor_ref(news.executor);
    g_queue_push_tail(&members->news, g_memdup2(&news, sizeof news));
}

bool members_next_news(Members *members, MemberNews *out) {
    g_autofree MemberNews *news = g_queue_pop_head(&members->news);
    if (news)
        *out = *news;
    return news != NULL;
}

static Departure departure_of(Presence presence) {
    if (presence == PRESENCE_EXPIRED)
        return DEPARTURE_EXPIRED;
    return presence == PRESENCE_DEAD ? DEPARTURE_DEAD : DEPARTURE_LEFT;
}

static bool is_drained(const Members *members, const Member *member) {
    const Executor *any = member->fixed ? member->fixed : member->discovered;
    if (!any)
        any = member->beat.executor;
    g_autofree char *key = any ? drain_key(any->app_id, any->name) : NULL;
    return key && g_hash_table_contains(members->drains, key);
}

void members_settle(Members *members, Member *member, RosterTime now) {
    g_autoptr(Executor) executor = member_settle(member, is_drained(members, member), now.clock_ms);
    if (executor_is_same(executor, member->announced))
        return;
    g_autoptr(Executor) before = member->announced;
    member->announced = g_steal_pointer(&executor);
    if (member->announced)
        members_tell(members, (MemberNews){ .kind = MEMBER_UP, .executor = member->announced });
    else
        members_tell(members,
                     (MemberNews){ MEMBER_DOWN, before, departure_of(member->beat.presence) });
}

static void settle_all(Members *members, int32_t app_id, RosterTime now) {
    g_autoptr(GPtrArray) list = members_of(members, app_id);
    for (unsigned i = 0; i < list->len; i++)
        members_settle(members, list->pdata[i], now);
}

static void unfix(void *key G_GNUC_UNUSED, void *member, void *data G_GNUC_UNUSED) {
    g_clear_pointer(&((Member *)member)->fixed, executor_unref);
}

void members_define_app(Members *members, App *app, RosterTime now) {
    apps_put(members->apps, app);
    AppMembers *known = find_app(members, app->id);
    if (!known) {
        known = g_new0(AppMembers, 1);
        known->app_id = app->id;
        known->by_key =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)member_free);
        g_hash_table_insert(members->by_app, &known->app_id, known);
    }
    g_hash_table_foreach(known->by_key, unfix, NULL);
    for (int i = 0; app->addresses && app->addresses[i]; i++) {
        g_autoptr(Executor) executor = executor_new();
        executor->app_id = app->id;
        executor->source = SOURCE_FIXED;
        executor->name = g_ref_string_new(app->addresses[i]);
        executor->position = i + 1;
        Member *member = members_enrol(members, executor);
        if (member && !member->fixed)
            member->fixed = g_steal_pointer(&executor);
    }
    settle_all(members, app->id, now);
}

static void undiscover(void *key G_GNUC_UNUSED, void *member, void *data G_GNUC_UNUSED) {
    g_clear_pointer(&((Member *)member)->discovered, executor_unref);
}

void members_discovered(Members *members, int32_t app_id, const GPtrArray *executors,
                        const char *staleness, RosterTime now) {
    AppMembers *app = find_app(members, app_id);
    if (!app)
        return;
    g_free(app->staleness);
    app->staleness = g_strdup(staleness);
    if (!executors)
        return;
    g_hash_table_foreach(app->by_key, undiscover, NULL);
    for (unsigned i = 0; i < executors->len; i++) {
        Member *member = members_enrol(members, executors->pdata[i]);
        if (member && !member->discovered)
            member->discovered = executor_ref(executors->pdata[i]);
    }
    settle_all(members, app_id, now);
}

/* Makes that news of each of the app's executors that the engine knows. */
static void tell_of_all(Members *members, int32_t app_id, MemberNews news) {
    g_autoptr(GPtrArray) list = members_of(members, app_id);
    for (unsigned i = 0; i < list->len; i++) {
        news.executor = ((Member *)list->pdata[i])->announced;
        if (news.executor)
            members_tell(members, news);
    }
}

void members_announce(Members *members) {
    tell_of_all(members, 0, (MemberNews){ .kind = MEMBER_UP });
}

void members_remove_app(Members *members, int32_t app_id) {
    tell_of_all(members, app_id, (MemberNews){ .kind = MEMBER_DOWN, .why = DEPARTURE_LEFT });
    g_hash_table_remove(members->by_app, &app_id);
    apps_remove(members->apps, app_id);
}

static gboolean is_missing_from(void *key, void *value G_GNUC_UNUSED, void *set) {
    return !g_hash_table_contains(set, key);
}

void members_set_drains(Members *members, GHashTable *drain_keys, RosterTime now) {
    if (g_hash_table_size(drain_keys) == g_hash_table_size(members->drains) &&
        !g_hash_table_find(drain_keys, is_missing_from, members->drains))
        return;
    g_hash_table_unref(members->drains);
    members->drains = g_hash_table_ref(drain_keys);
    settle_all(members, 0, now);
}

void members_note_call(Members *members, const Executor *executor, bool answered, RosterTime now) {
    Member *member = members_find(members, executor);
    if (!member)
        return;
    member->call_failed = !answered;
    if (answered)
        member->answered_ms = now.clock_ms;
}

static void entry_clear(void *entry) {
    executor_unref(((RosterEntry *)entry)->executor);
}

static int compare_entries(const void *first, const void *second) {
    const Executor *a = ((const RosterEntry *)first)->executor;
    const Executor *b = ((const RosterEntry *)second)->executor;
    return a->app_id != b->app_id ? a->app_id - b->app_id : strcmp(a->name, b->name);
}

GArray *members_list(const Members *members, int32_t app_id) {
    GArray *entries = g_array_new(false, false, sizeof(RosterEntry));
    g_array_set_clear_func(entries, entry_clear);
    g_autoptr(GPtrArray) list = members_of(members, app_id);
    for (unsigned i = 0; i < list->len; i++) {
        const Member *member = list->pdata[i];
        if (!member->shown)
            continue;
        RosterEntry entry = {
            .executor = executor_ref(member->shown),
            .seen_ms = MAX(member->beat.seen_ms, member->answered_ms),
            .unreachable = member->quiet || member->call_failed,
        };
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return entries;
}

char *members_staleness(const Members *members, int32_t app_id) {
    const AppMembers *app = find_app(members, app_id);
    return app ? g_strdup(app->staleness) : NULL;
}

const Apps *members_apps(const Members *members) {
    return members->apps;
}

Members *members_new(bool is_shared, int64_t expiry_ms, RosterTime now) {
    Members *members = g_new(Members, 1);
    *members = (Members){
        .is_shared = is_shared,
        .expiry_ms = expiry_ms,
        .apps = apps_new(),
        .by_app = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, app_members_free),
        .drains = g_hash_table_new(g_str_hash, g_str_equal),
        .shared_ms = now.monotonic_ms,
        .unwritten = heartbeat_array_new(),
    };
    return members;
}

void members_free(Members *members) {
    for (MemberNews news; members_next_news(members, &news);)
        g_clear_pointer(&news.executor, executor_unref);
    g_hash_table_unref(members->by_app);
    g_hash_table_unref(members->drains);
    g_array_unref(members->unwritten);
    apps_free(members->apps);
    g_free(members);
}
