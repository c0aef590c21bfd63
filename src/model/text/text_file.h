/* text_file.h: the files that users name. Errors start with the path; the caller owns results. */
#pragma once
#include "model/error.h"

/* Also reads pipes, and for "-" standard input. Drops a UTF-8 byte order mark. */
GString *text_file_read(const char *path, size_t max_bytes, GError **error);

/* One line, without the space around it. */
char *secret_file_read(const char *path, GError **error);
