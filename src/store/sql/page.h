/* page.h: reads a whole table in the order of its key. */
#pragma once
#include "store/sql/sql.h"

/* Up to `limit` rows with all their columns: those after the row `last`, or for NULL the first. */
SqlRows *sql_read_page(Store *store, const SqlTable *table, const SqlValue *last, int limit,
                       GError **error);
