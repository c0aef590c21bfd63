/* A backup is read as whole rows of known tables, or refused. */
#include "fuzz.h"
#include "store/backup/backup_reader.h"

static void read_rows(FILE *in) {
    GError *error = NULL;
    BackupStart start;
    g_autoptr(BackupReader) reader = backup_reader_new(in, &start, &error);
    if (!fuzz_verdict(reader, &error))
        return;
    BackupRows rows;
    while (fuzz_verdict(backup_reader_next(reader, &rows, &error), &error) && rows.table)
        g_assert_cmpuint(rows.values.count % sql_table_width(rows.table), ==, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *in = fmemopen((void *)data, size, "r");
    read_rows(in);
    g_assert_cmpint(fclose(in), ==, 0);
    return 0;
}
