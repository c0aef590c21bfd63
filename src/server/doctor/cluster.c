/* What the nodes share: the store's format, and the partitions. */
#include "server/doctor/doctor.h"
#include "store/cluster/nodes.h"
#include "store/format.h"

bool doctor_store_is_migrated(Doctor *doctor) {
    g_autoptr(GError) error = NULL;
    bool is_migrated = false;
    if (!store_is_migrated(doctor->store, &is_migrated, &error))
        doctor_object_to_store(doctor, error);
    else if (!is_migrated)
        doctor_warn(doctor, "Start a node of this release, which adds them, and run this again.",
                    "it lacks tables or columns of this release, so nodes and executors are not "
                    "checked");
    return is_migrated && !error;
}

static void check_node(Doctor *doctor, const NodeRecord *node, int64_t format) {
    if (node->format < format)
        doctor_object(doctor, "Stop it, and upgrade it.",
                      "node %s reads up to format %" G_GINT64_FORMAT
                      ", and the store has format %" G_GINT64_FORMAT,
                      node->name, node->format, format);
    else if (node->format < STORE_FORMAT)
        doctor_warn(doctor, "Finish the upgrade: restart it on the same release as the others.",
                    "node %s is behind, so the fields that this release adds are refused",
                    node->name);
}

void doctor_check_releases(Doctor *doctor) {
    g_autoptr(GError) error = NULL;
    int64_t format = 0;
    g_autoptr(GArray) nodes = store_read_nodes(doctor->store, &error);
    if (!nodes || !store_format(doctor->store, &format, &error)) {
        doctor_object_to_store(doctor, error);
        return;
    }
    doctor_approve(doctor, "the store has format %" G_GINT64_FORMAT ", %s", format,
                   format < STORE_FORMAT ? "so an earlier release can still serve it"
                                         : "which earlier releases cannot serve");
    for (unsigned i = 0; settings_text(doctor->settings, "store") && i < nodes->len; i++)
        check_node(doctor, &g_array_index(nodes, NodeRecord, i), format);
}

void doctor_check_partitions(Doctor *doctor) {
    g_autoptr(GError) error = NULL;
    g_auto(PartitionTable) table = { 0 };
    if (!store_read_partitions(doctor->store, &table, &error))
        doctor_object(doctor, "Start a node. If one is running, its log says what stops it.", "%s",
                      error->message);
}
