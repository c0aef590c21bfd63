#include "store/format.h"

#include "model/fields/field.h"
#include "store/cluster/nodes.h"
#include "store/definitions/job_rows.h"
#include "store/definitions/stored_row.h"
#include "store/schema.h"
#include "store/sql/connection.h"

bool format_check(int64_t format, GError **error) {
    return (format >= 0 && format <= STORE_FORMAT) ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "the store has format %" G_GINT64_FORMAT ", written by a newer Belfry; "
                     "version " BELFRY_VERSION " reads up to format %d",
                     format, STORE_FORMAT);
}

bool store_format(Store *store, int64_t *out, GError **error) {
    if (!counter_read(store, COUNTER_FORMAT, out, error))
        return false;
    return *out > 0 ||
           error_set(error, BELFRY_ERROR_UNAVAILABLE,
                     "the table belfry has lost its row 'format', which a node will put back");
}

/* A node counts until the others have found it dead. */
static bool check_nodes(Store *store, int64_t format, const char *what, GError **error) {
    g_autoptr(GArray) nodes = store_read_nodes(store, error);
    if (!nodes)
        return false;
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned behind = 0;
    for (unsigned i = 0; i < nodes->len; i++) {
        const NodeRecord *node = &g_array_index(nodes, NodeRecord, i);
        if (node->format < format)
            g_string_append_printf(names, "%s'%s'", behind++ ? ", " : "", node->name);
    }
    return behind == 0 ||
           error_set(error, BELFRY_ERROR_CONFLICT,
                     "%s needs a later release than the %s %s %s; upgrade or stop %s first", what,
                     behind == 1 ? "node" : "nodes", names->str, behind == 1 ? "runs" : "run",
                     behind == 1 ? "it" : "them");
}

bool store_require_format(Store *store, int64_t format, const char *what, GError **error) {
    g_assert(format <= STORE_FORMAT);
    if (format <= STORE_FIRST_FORMAT)
        return true;
    /* A store that is not shared is locked, so any other node that it lists is dead. */
    return (!store->driver->shared || check_nodes(store, format, what, error)) &&
           counter_raise(store, COUNTER_FORMAT, format, error);
}

bool store_admit(Store *store, DefinitionKind kind, const char *name, const json_t *spec,
                 int *required, GError **error) {
    const char *unreadable = json_string_value(json_object_get(spec, "unreadable"));
    if (unreadable)
        return error_set(error, BELFRY_ERROR_CONFLICT,
                         "the %s '%s' cannot be read (%s), so it can only be replaced whole, or "
                         "removed",
                         definition_kind_name(kind), name, unreadable);
    g_autofree char *path = NULL;
    int format = shape_format(definition_kind_shape(kind), spec, &path);
    if (format <= MAX(*required, STORE_FIRST_FORMAT))
        return true;
    g_autofree char *what = g_strdup_printf("%s '%s': %s", definition_kind_name(kind), name, path);
    if (!store_require_format(store, format, what, error))
        return false;
    *required = format;
    return true;
}
