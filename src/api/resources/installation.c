/* installation.c: the node, the cluster and the backup. */
#include <errno.h>
#include <unistd.h>

#include "api/call/audit.h"
#include "api/resources/operations.h"
#include "schedule/instant.h"
#include "store/backup/backup.h"

json_t *info_get(Call *call, GError **error G_GNUC_UNUSED) {
    const ApiHost *host = call->host;
    return json_pack("{ss so ss sb so so}", "version", BELFRY_VERSION, "now",
                     json_time(call->now_ms), "zone", zone_name(host->zone), "shared_token",
                     host->shared_token != NULL, "routes", texts_to_json(host->routes),
                     "strategies", texts_to_json(host->strategies));
}

json_t *cluster_get(Call *call, GError **error) {
    return owner_describe_cluster(call->host->owner, error);
}

/* The backup goes through a nameless file, so that a slow client holds no transaction and no
 * memory. */
json_t *backup_get(Call *call, GError **error) {
    if (!audit_write(call, (Act){ "backup", "store", "all", NULL, NULL }, error))
        return NULL;
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("belfry-backup-XXXXXX", &path, error);
    if (descriptor < 0)
        return NULL;
    unlink(path);
    FILE *file = fdopen(descriptor, "w+");
    BackupTotals totals;
    bool written = store_backup(call->store, file, &totals, error) &&
                   (fflush(file) == 0 ||
                    error_set(error, BELFRY_ERROR_UNAVAILABLE, "cannot write the backup in %s: %s",
                              g_get_tmp_dir(), g_strerror(errno)));
    g_autoptr(GMappedFile) mapped =
        written ? g_mapped_file_new_from_fd(descriptor, FALSE, error) : NULL;
    (void)fclose(file);
    if (!mapped)
        return NULL;
    g_autofree char *stamp = instant_strftime(call->now_ms, call->host->zone, "%Y%m%d-%H%M", NULL);
    call_add_header(call, "Content-Disposition", "attachment; filename=\"belfry-%s.backup\"",
                    stamp);
    call->file = g_mapped_file_get_bytes(mapped);
    return json_object();
}
