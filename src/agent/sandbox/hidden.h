/* hidden.h: the parts of the machine that a sandbox does not show. Paths are looked up anew for
 * each run, since they may come and go. */
#pragma once
#include "model/error.h"

#include <sys/types.h>

/* Whom a run is, if not the agent. */
typedef struct {
    uid_t uid;
    const gid_t *groups;
    int group_count;
} Visitor;

/* Real paths to cover, none of which lies in another: the secrets, temporary folders, sockets and
 * the agent's home. `visitor` may be NULL. The caller owns the array and its strings. */
GPtrArray *hidden_list(const char *const *secrets, const Visitor *visitor);

/* Refuses a folder, by its real path, through which a run would reach a secret or other runs. */
bool hidden_check_writable(const char *const *secrets, const char *folder, GError **error);
