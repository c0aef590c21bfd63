/* executors.c: what an app's executors can do for its jobs. */
#include "api/view/view.h"

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GStrv announced_handlers(const GArray *roster, bool *out_complete) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    *out_complete = roster->len > 0;
    for (guint i = 0; i < roster->len; i++) {
        const Executor *executor = g_array_index(roster, RosterEntry, i).executor;
        *out_complete &= executor->kind == EXECUTOR_LINKED;
        for (char **handler = executor->handlers; handler && *handler; handler++)
            g_hash_table_add(names, *handler);
    }
    guint count = 0;
    g_autofree char **sorted = (char **)g_hash_table_get_keys_as_array(names, &count);
    qsort(sorted, count, sizeof *sorted, by_text);
    return g_strdupv(sorted);
}

bool needs_executor(const Job *job) {
    return job->work != WORK_STEPS && (job->work != WORK_HTTP || job->spec->http->url[0] == '/');
}

bool has_ready_executor(const Call *call, int32_t app_id) {
    g_autoptr(GArray) roster = roster_list(call->host->roster, app_id);
    for (guint i = 0; i < roster->len; i++) {
        const RosterEntry *entry = &g_array_index(roster, RosterEntry, i);
        if (!entry->unreachable && !entry->executor->draining)
            return true;
    }
    return false;
}
