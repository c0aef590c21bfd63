/* server_settings.h: checks the settings of a database server against what the promises need. */
#pragma once
#include "store/store.h"

/* Each adds StoreFlaw entries. */
bool postgres_review(Store *store, GArray *flaws, GError **error);
bool mysql_review(Store *store, GArray *flaws, GError **error);
