/* secret_schemas.h: the query, the body and the reply of the routes of named secrets. */
#pragma once
#include "api/routes/schema.h"

extern const Schema secrets_query, secret_body, secret_reply;
