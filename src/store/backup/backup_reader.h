/* backup_reader.h: the lines of a backup, checked against the tables. Errors name the line. */
#pragma once
#include <stdio.h>

#include "store/sql/sql.h"

typedef struct BackupReader BackupReader;

typedef struct {
    int64_t format, taken_ms, high_tick;
} BackupStart;

/* Reads the first line. Borrows `in`. */
BackupReader *backup_reader_new(FILE *in, BackupStart *out_start, GError **error);
void backup_reader_free(BackupReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BackupReader, backup_reader_free)

/* Some rows of one table, borrowed until the next call. `table` is NULL at the end of the file,
 * once that is known not to be cut short. */
typedef struct {
    const SqlTable *table;
    SqlArgs values;
} BackupRows;

bool backup_reader_next(BackupReader *reader, BackupRows *out, GError **error);

/* Puts the lines of the rows last given before an error's message. */
void backup_reader_locate(const BackupReader *reader, GError **error);
