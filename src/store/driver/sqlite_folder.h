/* sqlite_folder.h: a node's data folder: its lock, its two files, and the disk that they share. */
#pragma once
#include "store/driver/sqlite_file.h"
#include "store/sql/driver.h"

/* These are the driver's functions of the same names; the folder is its `site`. */
void *sqlite_folder_open(const StoreConfig *config, GError **error);
void sqlite_folder_close(void *site);
bool sqlite_folder_review(Store *store, GArray *flaws, GError **error);
bool sqlite_folder_scrub(Store *store, GError **error);
OutputRoom sqlite_folder_output_room(void *site);
bool sqlite_folder_shrink_output(Store *output, bool *out_shrank, GError **error);
bool sqlite_folder_discard_output(void *site, GError **error);

SqliteFile *sqlite_folder_file(void *site, StoreFile file); /* Borrowed from the folder. */
