#include "server/doctor/doctor.h"

#include <stdio.h>

#include "server/serve.h"

typedef enum {
    NEEDS_NOTHING,
    NEEDS_STORE,
    NEEDS_MIGRATED_STORE,
} Needs;

static const struct {
    const char *topic;
    void (*check)(Doctor *doctor);
    Needs needs;
} checks[] = {
    { "settings", doctor_check_settings, NEEDS_NOTHING },
    { "tls", doctor_check_tls, NEEDS_NOTHING },
    { "port", doctor_check_port, NEEDS_NOTHING },
    { "descriptors", doctor_check_descriptors, NEEDS_NOTHING },
    { "data", doctor_check_folder, NEEDS_NOTHING },
    { "clock", doctor_check_clock, NEEDS_NOTHING },
    { "store", doctor_check_store, NEEDS_STORE },
    { "partitions", doctor_check_partitions, NEEDS_STORE },
    { "releases", doctor_check_releases, NEEDS_MIGRATED_STORE },
    { "cluster", doctor_check_cluster, NEEDS_MIGRATED_STORE },
    { "executors", doctor_check_executors, NEEDS_MIGRATED_STORE },
};

static int doctor_main(const Settings *settings) {
    g_autoptr(Loop) loop = loop_new();
    Doctor doctor = { .settings = settings, .loop = loop, .topic = "store" };
    g_autoptr(StorePool) stores G_GNUC_UNUSED = doctor_open_store(&doctor);
    Needs met = doctor.store ? NEEDS_STORE : NEEDS_NOTHING;
    if (doctor.store && doctor_store_is_migrated(&doctor))
        met = NEEDS_MIGRATED_STORE;
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        doctor.topic = checks[i].topic;
        if (checks[i].needs <= met)
            checks[i].check(&doctor);
    }
    store_release(doctor.store);
    unsigned problems = doctor.findings[VERDICT_PROBLEM];
    unsigned warnings = doctor.findings[VERDICT_WARNING];
    printf("\n%u problem%s, %u warning%s\n", problems, problems == 1 ? "" : "s", warnings,
           warnings == 1 ? "" : "s");
    return problems > 0;
}

const Program doctor_program = {
    .name = "doctor",
    .summary = "Check a node's settings, store, clock and executors, and say what to do",
    .settings = serve_settings,
    .main = doctor_main,
    .examples = "doctor\n"
                "doctor --config /etc/belfry/belfry.yaml  # as the node's account\n"
                "doctor --store postgres://belfry@db.internal/belfry",
};
