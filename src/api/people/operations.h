/* operations.h: what the routes of sessions, users, API tokens and the audit trail do. */
#pragma once
#include "api/call/call.h"

Operation session_create, session_get, session_delete, session_set_password;
Operation users_list, user_get, user_put, user_delete, tokens_list, token_create, token_delete;
Operation sign_in_methods_list, personal_token_create, personal_tokens_list, personal_token_delete;
Operation audit_list;
