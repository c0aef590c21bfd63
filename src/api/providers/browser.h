/* browser.h: what a provider that takes a browser shares with the route that sends it there.
 * The caller owns the results. */
#pragma once
#include "model/settings/settings.h"

/* --url, which must be set, and then the path. */
char *browser_url(const Settings *settings, const char *path);

/* One value of a sign-in, such as its "state", which does not give the browser's secret away. Any
 * node can make it again from the cookie, so nothing is stored for a stranger. */
char *browser_value(const char *secret, const char *purpose);
