/* executors.c: listing and draining executors. */
#include "api/call/audit.h"
#include "api/resources/operations.h"
#include "api/resources/shared.h"
#include "api/view/view.h"
#include "store/history/runs.h"

static char *executor_key(int32_t app_id, const char *name) {
    return g_strdup_printf("%d %s", app_id, name);
}

/* A table from executor_key to the number of open runs. */
static GHashTable *count_open_runs(Store *store, int32_t app_id, GError **error) {
    g_autoptr(GArray) open = store_open_runs(store, app_id, error);
    if (!open)
        return NULL;
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < open->len; i++) {
        const OpenRuns *runs = &g_array_index(open, OpenRuns, i);
        if (runs->executor)
            g_hash_table_insert(counts, executor_key(runs->app_id, runs->executor),
                                GINT_TO_POINTER(runs->pending + runs->running));
    }
    return counts;
}

static int open_runs_of(GHashTable *counts, int32_t app_id, const char *name) {
    g_autofree char *key = executor_key(app_id, name);
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
}

static const char *dialect_of(const Executor *executor) {
    if (executor->kind == EXECUTOR_LINKED)
        return executor->runs_scripts || executor->runs_commands ? "agent" : "sdk";
    return executor->names_app ? "xxl-job-3.5" : "xxl-job";
}

static json_t *view_executor(const App *app, const RosterEntry *entry, int open_runs) {
    static const char *const sources[] = {
        [SOURCE_REGISTERED] = "registered",
        [SOURCE_FIXED] = "fixed",
        [SOURCE_DISCOVERED] = "discovered",
    };
    const Executor *executor = entry->executor;
    json_t *labels = json_object();
    for (char **pair = executor->labels; pair && *pair; pair += 2)
        json_object_set_new(labels, pair[0], json_string(pair[1]));
    json_t *view = json_pack(
        "{ss ss ss* ss ss ss so so sb sb sb so* si}", "app", app->name, "name", executor->name,
        "incarnation", executor->incarnation, "kind",
        executor->kind == EXECUTOR_LINKED ? "linked" : "stock", "source", sources[executor->source],
        "dialect", dialect_of(executor), "labels", labels, "handlers",
        texts_to_json((const char *const *)executor->handlers), "draining", executor->draining,
        "unreachable", entry->unreachable, "old_token", app_has_replaced(app, executor->token_mark),
        "seen", json_time(entry->seen_ms), "open_runs", open_runs);
    if (executor->kind == EXECUTOR_LINKED) {
        g_autofree char *words = executor_write_abilities(executor);
        g_auto(GStrv) abilities = g_strsplit(words, " ", 0);
        json_object_set_new(view, "abilities", texts_to_json((const char *const *)abilities));
    }
    if (executor->capacity)
        json_object_set_new(view, "capacity", json_integer(executor->capacity));
    if (executor->cpu_millis)
        json_object_set_new(view, "cpu", json_real((double)executor->cpu_millis / 1000));
    if (executor->memory_bytes)
        json_object_set_new(view, "memory", json_integer(executor->memory_bytes));
    if (executor->source == SOURCE_DISCOVERED)
        json_object_set_new(view, "weight", json_real(executor->weight));
    return view;
}

static bool holds_part(const char *name, const char *part) {
    if (!part)
        return true;
    g_autofree char *folded_name = g_utf8_casefold(name, -1);
    g_autofree char *folded_part = g_utf8_casefold(part, -1);
    return strstr(folded_name, folded_part) != NULL;
}

/* Two incarnations may share a name, so the cursor is a position. */
json_t *executors_list(Call *call, GError **error) {
    int64_t first = 0;
    g_autoptr(GPtrArray) apps =
        call_cursor_number(call, &first, error) ? call_list_apps(call, error) : NULL;
    if (!apps)
        return NULL;
    int32_t only = apps->len == 1 ? ((App *)apps->pdata[0])->id : 0;
    g_autoptr(GHashTable) counts = count_open_runs(call->store, only, error);
    if (!counts)
        return NULL;
    json_t *items = json_array();
    int64_t position = 0;
    for (guint i = 0; i < apps->len; i++) {
        const App *app = apps->pdata[i];
        g_autoptr(GArray) roster = roster_list(call->host->roster, app->id);
        for (guint j = 0; j < roster->len; j++) {
            const RosterEntry *entry = &g_array_index(roster, RosterEntry, j);
            if (!holds_part(entry->executor->name, call_text(call, "q")))
                continue;
            if (position - first == call_limit(call))
                return json_pack("{so so}", "items", items, "next",
                                 json_sprintf("%" PRId64, position));
            int open_runs = open_runs_of(counts, app->id, entry->executor->name);
            if (position++ >= first)
                json_array_append_new(items, view_executor(app, entry, open_runs));
        }
    }
    return json_pack("{so}", "items", items);
}

static bool same_name(const char *a, const char *b) {
    size_t length_a = strlen(a) - g_str_has_suffix(a, "/");
    size_t length_b = strlen(b) - g_str_has_suffix(b, "/");
    return length_a == length_b && strncmp(a, b, length_a) == 0;
}

static const Executor *find_executor(const GArray *roster, const char *name) {
    for (guint i = 0; i < roster->len; i++) {
        const Executor *executor = g_array_index(roster, RosterEntry, i).executor;
        if (same_name(executor->name, name))
            return executor;
    }
    return NULL;
}

bool require_executor(const Call *call, int32_t app_id, const char *app, const char *name,
                      GError **error) {
    g_autoptr(GArray) roster = roster_list(call->host->roster, app_id);
    if (find_executor(roster, name))
        return true;
    g_autofree const char **names = g_new0(const char *, roster->len + 1);
    for (guint i = 0; i < roster->len; i++)
        names[i] = g_array_index(roster, RosterEntry, i).executor->name;
    const char *near = name_nearest(name, names);
    if (near)
        return error_set(error, BELFRY_ERROR_NOT_FOUND,
                         "app '%s' has no executor '%s'; did you mean '%s'?", app, name, near);
    return error_set(error, BELFRY_ERROR_NOT_FOUND, "app '%s' has no executor '%s'", app, name);
}

/* An executor that is away may be resumed, since its drain is stored and outlasts it. */
static json_t *set_draining(Call *call, bool draining, GError **error) {
    g_autoptr(App) app = store_find_app(call->store, call->app, error);
    if (!app)
        return NULL;
    g_autoptr(GArray) roster = roster_list(call->host->roster, app->id);
    const Executor *executor = find_executor(roster, call_text(call, "name"));
    const char *name = executor ? executor->name : call_text(call, "name");
    if (draining && !require_executor(call, app->id, app->name, name, error))
        return NULL;
    if (!roster_drain(call->host->roster, call->store, app->id, name, draining, error))
        return NULL;
    if (!executor || executor->draining != draining)
        audit_note(call, (Act){ draining ? "drain" : "resume", "executor", name, app->name, NULL });
    g_autoptr(GHashTable) counts = count_open_runs(call->store, app->id, error);
    if (!counts)
        return NULL;
    return json_pack("{ss sb si}", "name", name, "draining", draining, "open_runs",
                     open_runs_of(counts, app->id, name));
}

json_t *executor_drain(Call *call, GError **error) {
    return set_draining(call, true, error);
}

json_t *executor_resume(Call *call, GError **error) {
    return set_draining(call, false, error);
}
