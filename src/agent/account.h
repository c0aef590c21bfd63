/* account.h: the user that a run is to run as. */
#pragma once
#include "agent/host.h"

#include <sys/types.h>

typedef struct {
    char *name, *home, *shell;
    uid_t uid;
    gid_t gid;
    gid_t *groups;
    int group_count;
} Account;

/* Fails unless the user is the agent's own, or one that the host allows. */
Account *account_find(const Host *host, const char *name, GError **error);
void account_free(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)
