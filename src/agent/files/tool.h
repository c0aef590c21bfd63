/* tool.h: runs one of the programs that the agent relies on, such as skopeo. */
#pragma once
#include "model/error.h"

typedef struct {
    const char *const *arguments;
    const char *dir, *ca_file; /* Either may be NULL. */
    /* Asked every few milliseconds, and may be NULL. If it says no, the program is killed. */
    bool (*may_go_on)(void *data, GError **error);
    void *data;
} Tool;

/* Blocks. Gives up to 4 MiB of its standard output, or an error with its last complaint. */
GBytes *tool_run(const Tool *tool, GError **error);
