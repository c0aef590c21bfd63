/* trail.h: finds a run's processes once its keeper is gone, and ends them.
 *
 * They all bear a mark: a random number as their limit on file locks. Linux no longer enforces that
 * limit, and hands it down through fork, exec, setsid and an emptied environment. While the run
 * lasts, a file in the data folder is named after the mark. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t mark;
    char *file;
} Trail;

/* `script` is a file in a folder of its own, to remove with the run's remains; or NULL. */
Trail trail_begin(const char *data_folder, const char *script);
void trail_clear(Trail *trail); /* Removes the file: what is left of the run may stay. */

/* For the run's first process, between fork and exec. */
void trail_take_mark(const Trail *trail);
/* Kills the marked processes and their descendants, and waits until they are gone. */
void trail_end_processes(uint64_t mark);
/* Does so for each run of an earlier agent. The caller must hold the folder's lock. */
void trail_end_all(const char *data_folder);
