/* console.h: serves the web console, whose files the build puts into the binary. */
#pragma once
#include "net/server/server.h"

typedef struct {
    const char *bytes;
    size_t size;
} ConsoleBody;

typedef struct {
    const char *path; /* "/" is the page. The name of every other file holds its hash. */
    ConsoleBody plain, gzip;
} ConsoleFile;

extern const ConsoleFile console_files[]; /* Ends with a NULL path. */

/* For a GET. False, with no reply, if its path is not one of the console's. */
bool console_handle(HttpExchange *exchange);
