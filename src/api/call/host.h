/* host.h: the parts of a node, and its settings, that the API works with. */
#pragma once
#include "alert/alerter.h"
#include "cluster/owner.h"
#include "metrics/metrics.h"
#include "model/settings/settings.h"
#include "roster/roster.h"
#include "store/store.h"

typedef struct Api Api;

/* The struct is copied. All that it points to is borrowed, and must outlive the Api. */
typedef struct {
    StorePool *stores;
    Owner *owner;
    Roster *roster;
    Metrics *metrics;
    Alerter *alerter;
    const Settings *settings;                                /* For those of providers/methods.h. */
    const char *ca_file;                                     /* May be NULL. */
    const Zone *zone;                                        /* For jobs that name none. */
    const char *const *routes, *const *strategies;           /* Their names, ending in NULL. */
    const char *shared_token, *admin_token, *admin_password; /* Each may be NULL. */
} ApiHost;
