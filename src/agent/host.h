/* host.h: what the agent may do on this machine. Fixed at the start, so threads may share it. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define AGENT_ERROR (agent_error_quark())
GQuark agent_error_quark(void);

typedef struct {
    const char *const *allowed_users;
    const char *const *passed_variables;
    bool named_only;
    int64_t kill_after_ms;
    const char *cgroup; /* The parent of the runs' cgroups; NULL to use rlimit. */
} Host;
