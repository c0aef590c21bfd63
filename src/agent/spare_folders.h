/* spare_folders.h: spare data folders, DIR.2, DIR.3 and so on, in which an agent can start while
 * earlier ones still finish their runs. */
#pragma once
#include "sdk/executor.h"

GStrv spare_list(const char *data_folder); /* DIR and all its spares. The caller owns it. */
/* The first folder that is not in use, or else DIR itself. The caller frees it. */
char *spare_choose(const char *data_folder);

typedef struct SpareWatch SpareWatch;
/* Gives a courier: an executor that is set up as the agent is, but runs nothing. */
typedef BelfryExecutor *(*MakeCourier)(const void *data);

/* On a thread of its own, delivers what other agents leave in the folders once they have gone. */
SpareWatch *spare_watch_start(const char *data_folder, const BelfryExecutor *agent,
                              MakeCourier make_courier, const void *data);
void spare_watch_stop(SpareWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpareWatch, spare_watch_stop)
