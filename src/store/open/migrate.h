/* migrate.h: gives a database the tables and columns of this release. */
#pragma once
#include "store/store.h"

/* Refuses a newer format, and adds what is missing. Several nodes may do so at once. */
bool schema_prepare(Store *store, GError **error);

/* Changes nothing: refuses a newer format, and a database that has no store yet. */
bool schema_inspect(Store *store, GError **error);
