/* host.h: what the agent may do on this machine. Fixed at the start, so threads may share it. */
#pragma once
#include "agent/files/fetcher.h"
#include "agent/sandbox/sandbox.h"
#include "model/settings/settings.h"
#include "sdk/executor.h"

#define AGENT_ERROR (agent_error_quark())
GQuark agent_error_quark(void);

typedef struct {
    const char *const *allowed_users;
    const char *const *passed_variables;
    bool named_only;
    int64_t kill_after_ms;
    const char *cgroup; /* The parent of the runs' cgroups; NULL to use rlimit. */
    Fetcher fetcher;
    SandboxRules sandbox;
    char *registry_auth, *ca_file; /* The fetcher's, as absolute paths. */
} Host;

/* Sets up `fetcher` and `sandbox`, and adds what this machine can do to the executor's abilities.
 * `data_folders` are all those that agents of this name may use. */
bool host_equip(Host *host, const Settings *settings, const char *const *data_folders,
                BelfryExecutor *executor, GError **error);
void host_clear(Host *host);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Host, host_clear)
