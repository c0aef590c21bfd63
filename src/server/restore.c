#include <errno.h>
#include <stdio.h>

#include "server/serve.h"
#include "server/store_settings.h"
#include "store/backup/backup.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static const Setting table[] = { STORE_SETTINGS, { 0 } };

static bool restore(const Settings *settings, BackupTotals *totals, GError **error) {
    const char *path = settings_operand(settings);
    g_autoptr(FILE) in = fopen(g_str_equal(path, "-") ? "/dev/stdin" : path, "rbe");
    if (!in)
        return error_set(error, BELFRY_ERROR_FAILED, "%s: %s", path, g_strerror(errno));
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(StorePool) stores = store_settings_open_as_it_is(settings, id, error);
    if (!stores)
        return false;
    g_autoptr(Store) store = store_take(stores);
    return store_restore(store, in, totals, error);
}

static int restore_main(const Settings *settings) {
    g_autoptr(GError) error = NULL;
    BackupTotals totals = { 0 };
    if (!restore(settings, &totals, &error)) {
        g_printerr("belfry restore: %s\n", error->message);
        return 1;
    }
    g_print("Restored %" G_GINT64_FORMAT " jobs and %" G_GINT64_FORMAT " runs.\n"
            "Every job is paused, since firings after the backup would otherwise run again.\n"
            "Start a node, then: belfry job resume --app APP\n",
            totals.jobs, totals.runs);
    return 0;
}

const Program restore_program = {
    .name = "restore",
    .summary = "Fill an empty store from a backup, with no node running",
    .operand = "FILE",
    .settings = table,
    .main = restore_main,
    .examples = "restore belfry.backup --data /var/lib/belfry\n"
                "restore belfry.backup --store postgres://belfry@db.internal/belfry",
};
