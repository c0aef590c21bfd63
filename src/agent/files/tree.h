/* tree.h: whole folders. A run may change one meanwhile, so no link is ever followed. */
#pragma once
#include "model/error.h"

#include <sys/types.h>

enum {
    TREE_DEPTH_MAX = 128, /* What lies deeper is neither removed nor counted. */
};

/* Removes what it can, and nothing on another file system. It neither allocates nor locks, so a
 * keeper may call it. */
void tree_remove(const char *path);

int64_t tree_size(const char *path); /* Bytes on the disk. */

typedef struct {
    uid_t uid; /* Either may be -1, as for chown. */
    gid_t gid;
} Owner;

/* Copies a file, link or folder to a new name in an open folder, with its modes and times. */
bool tree_copy(const char *path, int folder, const char *name, Owner owner, GError **error);

/* Whether `path` is `folder` or lies in it. Both are canonical. */
bool tree_contains(const char *folder, const char *path);

/* Sets the error to "WHAT: errno's text", and returns false. */
bool fail_with_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef int Descriptor;               /* For g_auto, which closes it unless it is -1. */
void descriptor_close(Descriptor fd); /* Keeps errno. */
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, descriptor_close, -1)
