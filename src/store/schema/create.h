/* create.h: makes tables and columns from their declarations, in the store's dialect. */
#pragma once
#include "store/sql/sql.h"

/* These two leave alone a table that exists. */
bool schema_create_table(Store *store, const SqlTable *table, GError **error);
bool schema_create_output_tables(Store *store, GError **error);

bool schema_add_column(Store *store, const SqlTable *table, const SqlColumn *column,
                       GError **error);
