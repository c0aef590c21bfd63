/* run_mark.h: finds a run's processes once its keeper is gone, and ends them.
 *
 * They all bear a mark: a random number as their limit on file locks. Linux no longer enforces that
 * limit, and hands it down through fork, exec, setsid and an emptied environment. While the run
 * lasts, a file in the data folder is named after the mark. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t number;
    char *file;
} RunMark;

/* `run_folder` is to be removed with the run's remains. */
RunMark run_mark_begin(const char *data_folder, const char *run_folder);
void run_mark_clear(RunMark *mark); /* Removes the file. It ends no process. */

/* For the run's first process, between fork and exec. */
void run_mark_apply(const RunMark *mark);
/* Kills the marked processes and their descendants, and waits until they are gone. */
void run_mark_end_processes(uint64_t mark);
/* Ends what is left of an earlier agent's runs. The caller must hold the folder's lock. */
void run_mark_end_all(const char *data_folder);
