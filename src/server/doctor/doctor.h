/* doctor.h: the parts of `belfry doctor`, which looks at an installation and changes nothing. */
#pragma once
#include "model/app/app.h"
#include "model/error.h"
#include "model/settings/settings.h"
#include "net/loop.h"
#include "store/store.h"

#define DOCTOR_KEEP_TIME "Run an NTP client, such as chrony or systemd-timesyncd."

typedef enum {
    VERDICT_OK,
    VERDICT_WARNING,
    VERDICT_PROBLEM, /* The node will not start, work will not run, or a promise does not hold. */
    VERDICT_COUNT
} Verdict;

typedef struct {
    const Settings *settings; /* Those of `serve`. */
    Loop *loop;
    const char *topic;
    unsigned findings[VERDICT_COUNT];
    Store *store;   /* NULL if it cannot be read. */
    int64_t now_ms; /* By the store's clock, if there is one. */
} Doctor;

/* Each prints a finding under the present topic. `advice` says what to do about it. */
void doctor_approve(Doctor *doctor, const char *format, ...) G_GNUC_PRINTF(2, 3);
void doctor_warn(Doctor *doctor, const char *advice, const char *format, ...) G_GNUC_PRINTF(3, 4);
void doctor_object(Doctor *doctor, const char *advice, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* settings.c */
void doctor_check_settings(Doctor *doctor);
void doctor_check_tls(Doctor *doctor);
void doctor_check_port(Doctor *doctor);

/* machine.c */
void doctor_check_folder(Doctor *doctor);
void doctor_check_descriptors(Doctor *doctor);
void doctor_check_clock(Doctor *doctor);

/* store.c. The caller owns the pool, and releases doctor->store first. */
StorePool *doctor_open_store(Doctor *doctor);
void doctor_check_store(Doctor *doctor);
void doctor_check_cluster(Doctor *doctor);
void doctor_object_to_store(Doctor *doctor, const GError *error); /* For a read that failed. */
void doctor_judge_skew(Doctor *doctor, const char *who, int64_t skew_ms);

/* cluster.c */
bool doctor_store_is_migrated(Doctor *doctor); /* It reports one that is not. */
void doctor_check_partitions(Doctor *doctor);
void doctor_check_releases(Doctor *doctor);

/* agents.c */
void doctor_check_agents(Doctor *doctor, const App *app,
                         const GPtrArray *agents); /* Of Executor. */

/* executors.c */
void doctor_check_executors(Doctor *doctor);
