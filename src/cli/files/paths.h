/* paths.h: the job files that a command's arguments stand for. */
#pragma once
#include "cli/common/command.h"

/* A folder stands for the job files in it and below it, by name, and must have one. A file that is
 * reached twice is listed once. The caller owns the list. */
GStrv job_file_paths(const Cli *cli, GError **error);
