/* sign_in_schemas.h: the bodies and replies of the routes for providers' users and the CLI's. */
#pragma once
#include "api/routes/schema.h"

extern const Schema sign_in_methods_reply, login_body, personal_token_reply, personal_tokens_reply;
extern const Schema group_body, group_reply;
