/* postgres_values.h: values in PostgreSQL's binary format. */
#pragma once
#include <libpq-fe.h>

#include "store/sql/driver.h"

/* The parallel arrays that libpq takes. */
typedef struct {
    int count;
    Oid *types;
    const char **bytes;
    int *lengths, *formats;
    GPtrArray *buffers;
} PostgresValues;

PostgresValues postgres_values(SqlArgs args);
PostgresValues postgres_columns(const SqlInsert *insert, SqlArgs rows); /* An array a column. */
void postgres_values_clear(PostgresValues *values);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PostgresValues, postgres_values_clear)

/* All that COPY reads for these rows. The caller owns it. */
GString *postgres_copy_rows(const SqlInsert *insert, SqlArgs rows);

void postgres_read_rows(const PGresult *result, SqlRows *rows);
