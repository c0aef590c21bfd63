/* The store, and the nodes that it lists. */
#include "schedule/duration.h"
#include "server/doctor/doctor.h"
#include "server/store_settings.h"
#include "store/cluster/nodes.h"

#define SKEW_MAX_MS (2 * SECOND_MS)
#define SILENCE_MAX_MS (15 * SECOND_MS)

void doctor_object_to_store(Doctor *doctor, const GError *error) {
    doctor_object(doctor,
                  settings_text(doctor->settings, "store")
                      ? "Check --store and its password, and that the primary database is up."
                      : "Check --data, and run this as the node's account. If the file is damaged, "
                        "move it away and use `belfry restore`.",
                  "%s", error->message);
}

/* Returns whether the promises hold. */
static bool review_store(Doctor *doctor) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) flaws = store_settings_review(doctor->settings, &error);
    if (!flaws && error->code != BELFRY_ERROR_NOT_FOUND)
        doctor_object_to_store(doctor, error);
    bool holds = flaws;
    for (unsigned i = 0; flaws && i < flaws->len; i++) {
        const StoreFlaw *flaw = &g_array_index(flaws, StoreFlaw, i);
        bool is_grave = flaw->weight == STORE_FLAW_GRAVE;
        (is_grave ? doctor_object : doctor_warn)(doctor, flaw->advice, "%s", flaw->text);
        holds &= !is_grave;
    }
    return holds;
}

static void check_absent_store(Doctor *doctor, const GError *absence) {
    doctor_warn(doctor,
                "`belfry serve` will make one. If a node has run, give its --config, --data or "
                "--store.",
                "%s", absence->message);
    review_store(doctor);
}

StorePool *doctor_open_store(Doctor *doctor) {
    g_autoptr(GError) error = NULL;
    StorePool *stores = store_settings_visit(doctor->settings, &error);
    g_autoptr(Store) store = stores ? store_take(stores) : NULL;
    if (store && store_now_ms(store, &doctor->now_ms, &error))
        doctor->store = g_steal_pointer(&store);
    else if (g_error_matches(error, BELFRY_ERROR, BELFRY_ERROR_NOT_FOUND))
        check_absent_store(doctor, error);
    else
        doctor_object_to_store(doctor, error);
    return stores;
}

void doctor_check_store(Doctor *doctor) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    bool keeps_commits = review_store(doctor);
    if (!store_check(doctor->store, faults, &error))
        doctor_object_to_store(doctor, error);
    else if (faults->len == 0 && keeps_commits)
        doctor_approve(doctor, "it is sound, and keeps every commit");
    store_set_deadline(doctor->store, STORE_DEADLINE_MS);
    for (unsigned i = 0; i < faults->len; i++)
        doctor_object(doctor,
                      "Correct the job that is named. For a damaged file, use `belfry "
                      "restore` into a new store.",
                      "%s", (const char *)faults->pdata[i]);
}

void doctor_judge_skew(Doctor *doctor, const char *who, int64_t skew_ms) {
    if (ABS(skew_ms) < SKEW_MAX_MS)
        doctor_approve(doctor, "%s keeps the database's time", who);
    else
        doctor_warn(doctor, DOCTOR_KEEP_TIME " Schedules follow the database's clock.",
                    "%s is %.1f s %s the database", who, (double)ABS(skew_ms) / SECOND_MS,
                    skew_ms > 0 ? "ahead of" : "behind");
}

static bool check_node(Doctor *doctor, const NodeRecord *node) {
    g_autofree char *who = g_strconcat("node ", node->name, NULL);
    int64_t silence_ms = doctor->now_ms - node->seen_ms;
    if (silence_ms > SILENCE_MAX_MS) {
        doctor_warn(doctor, "Read its log, and start it again.",
                    "%s has been silent for %" G_GINT64_FORMAT " s", who, silence_ms / SECOND_MS);
        return false;
    }
    if (!g_str_equal(node->version, BELFRY_VERSION))
        doctor_warn(doctor, "Finish the upgrade: restart it on the same release as the others.",
                    "%s runs %s, and this program is " BELFRY_VERSION, who, node->version);
    doctor_judge_skew(doctor, who, node->skew_ms);
    return true;
}

void doctor_check_cluster(Doctor *doctor) {
    if (!settings_text(doctor->settings, "store"))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) nodes = store_read_nodes(doctor->store, &error);
    if (!nodes || !store_now_ms(doctor->store, &doctor->now_ms, &error)) {
        doctor_object_to_store(doctor, error);
        return;
    }
    unsigned live = 0;
    for (unsigned i = 0; i < nodes->len; i++)
        live += check_node(doctor, &g_array_index(nodes, NodeRecord, i));
    if (live == 0)
        doctor_warn(doctor, "Start one: systemctl start belfry",
                    "no node is running, so no job is");
}
