/* One member: its key, and what its sources add up to. Pure. */
#include "roster/member.h"

#include <string.h>

static int without_slash(const char *name) {
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == '/')
        length--;
    return (int)length;
}

char *member_key(const Executor *executor) {
    if (executor->kind == EXECUTOR_LINKED)
        return g_strconcat("link:", executor->incarnation, NULL);
    return g_strndup(executor->name, without_slash(executor->name));
}

char *drain_key(int32_t app_id, const char *name) {
    return g_strdup_printf("%d %.*s", app_id, without_slash(name), name);
}

Member *member_new(const char *key) {
    Member *member = g_new0(Member, 1);
    member->key = g_strdup(key);
    return member;
}

void member_free(Member *member) {
    g_clear_pointer(&member->fixed, executor_unref);
    g_clear_pointer(&member->discovered, executor_unref);
    g_clear_pointer(&member->shown, executor_unref);
    g_clear_pointer(&member->announced, executor_unref);
    g_clear_pointer(&member->lease.stoppable, g_hash_table_unref);
    g_clear_pointer(&member->lease.ended, g_array_unref);
    heartbeat_clear(&member->beat);
    g_free(member->key);
    g_free(member);
}

static bool lists_are_same(GStrv a, GStrv b) {
    return a && b ? g_strv_equal((const char *const *)a, (const char *const *)b) : a == b;
}

bool executor_is_same(const Executor *a, const Executor *b) {
    if (a == b || !a || !b)
        return a == b;
    return a->source == b->source && a->position == b->position && a->capacity == b->capacity &&
           a->weight == b->weight && a->cpu_millis == b->cpu_millis &&
           a->memory_bytes == b->memory_bytes && executor_has_same_abilities(a, b) &&
           a->draining == b->draining && a->quiet == b->quiet && a->names_app == b->names_app &&
           a->token_mark == b->token_mark && g_str_equal(a->name, b->name) &&
           lists_are_same(a->labels, b->labels) && lists_are_same(a->handlers, b->handlers);
}

/* The spelling of an address that an admin gave wins, since it feeds sorting and hashing. */
static Executor *merge_sources(const Member *member, bool drained) {
    const Executor *heard = member->beat.presence == PRESENCE_LIVE ? member->beat.executor : NULL;
    const Executor *listed = member->fixed ? member->fixed : member->discovered;
    if (!listed && !heard)
        return NULL;
    Executor *merged = executor_copy(listed ? listed : heard);
    if (heard) {
        merged->names_app = heard->names_app;
        merged->token_mark = heard->token_mark;
    }
    merged->draining |= drained;
    return merged;
}

bool member_is_quiet(const Member *member, int64_t now_ms) {
    return member->beat.fresh_until_ms != 0 && now_ms > member->beat.fresh_until_ms;
}

Executor *member_settle(Member *member, bool drained, int64_t now_ms) {
    g_clear_pointer(&member->shown, executor_unref);
    member->shown = merge_sources(member, drained);
    member->quiet = member_is_quiet(member, now_ms);
    if (!member->shown)
        return NULL;
    Executor *placeable = executor_copy(member->shown);
    placeable->quiet = member->quiet;
    return placeable;
}
