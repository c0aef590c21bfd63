/* form.h: the fields of a management request, as a row of xxl_row.h. The caller owns the results.
 */
#pragma once
#include <jansson.h>

#include "net/server/server.h"

/* From the query, and from a body that is URL-encoded or multipart. `ids[]` is given as `id`. */
json_t *xxl_form_read(HttpExchange *exchange, GError **error);
json_t *xxl_form_read_json(HttpExchange *exchange, GError **error);
