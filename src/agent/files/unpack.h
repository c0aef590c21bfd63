/* unpack.h: puts a tar or zip archive's files in a folder, and nothing outside it. */
#pragma once
#include "model/error.h"

enum {
    UNPACK_ENTRIES_MAX = 100000,
    UNPACK_DEPTH_MAX = 64,
};

typedef struct {
    int archive, folder; /* Open descriptors. The folder is empty. */
    int64_t size_limit;  /* Of all files. */
    int entry_limit;
    bool (*may_go_on)(void *data, GError **error); /* Asked often; may be NULL. */
    void *data;
} Unpacking;

/* Files get their modes and times, but no owner and no set-user-id bit. BELFRY_ERROR_NOT_FOUND
 * means that it is no archive, and that the folder is still empty. */
bool unpack(const Unpacking *unpacking, GError **error);
