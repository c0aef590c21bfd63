/* environment.h: the variables that a run's processes see. */
#pragma once
#include "agent/account.h"
#include "belfry.h"

/* `account` may be NULL, and `folder` is the RunFolder as the run sees it. Free the result with
 * g_strfreev. */
char **environment_new(const BelfryRun *run, const Host *host, const Account *account,
                       const char *folder);
