/* app_secrets.h: changes to an app's secrets. Each gives the app to store, which the caller owns.
 * Its version stays, since nothing that users can read of it has changed. */
#pragma once
#include "model/app/app.h"

/* BELFRY_ERROR_NOT_FOUND, which suggests the near name. The result is borrowed. */
const Secret *app_find_secret(const App *app, const char *name, GError **error);

/* Takes the time and the author from the context. */
App *app_set_secret(const App *stored, const char *name, const char *value,
                    const ReviseContext *context, GError **error);
App *app_remove_secret(const App *stored, const char *name, GError **error);
