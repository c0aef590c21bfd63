/* libarchive.h: libarchive, loaded on first use. It brings libxml2 and ICU with it. */
#pragma once
#include <archive.h>
#include <archive_entry.h>

#include "model/error.h"

#define LIBARCHIVE_FUNCTIONS(X)                                                                    \
    X(read_new)                                                                                    \
    X(read_free)                                                                                   \
    X(read_support_filter_gzip)                                                                    \
    X(read_support_filter_bzip2)                                                                   \
    X(read_support_filter_xz)                                                                      \
    X(read_support_filter_zstd)                                                                    \
    X(read_support_format_tar)                                                                     \
    X(read_support_format_zip)                                                                     \
    X(read_open_fd)                                                                                \
    X(read_next_header)                                                                            \
    X(read_data)                                                                                   \
    X(error_string)                                                                                \
    X(entry_pathname)                                                                              \
    X(entry_hardlink)                                                                              \
    X(entry_symlink)                                                                               \
    X(entry_mode)                                                                                  \
    X(entry_mtime)

/* libarchive.NAME is archive_NAME, once libarchive_load has succeeded. */
typedef struct {
#define MEMBER(name) __typeof__(archive_##name) *(name);
    LIBARCHIVE_FUNCTIONS(MEMBER)
#undef MEMBER
} Libarchive;

extern Libarchive libarchive;

bool libarchive_load(GError **error); /* Thread-safe. */
