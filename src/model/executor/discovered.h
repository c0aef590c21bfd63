/* discovered.h: the metadata with which a registry's instance says how it is to be called. */
#pragma once
#include "model/app/app.h"
#include "model/executor/executor.h"

#define METADATA_PORT "belfry-port"
#define METADATA_SECURE "belfry-secure"
#define METADATA_WEB_SECURE "secure" /* Spring Cloud's mark of an HTTPS web port. */

/* A sentence, in static storage, for an executor that is called with HTTPS only because its web
 * port is, though on another port. It is the likely cause of a failed call. Else NULL. */
const char *discovered_https_doubt(const App *app, const Executor *executor);
