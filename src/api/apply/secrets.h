/* secrets.h: what the routes of named secrets do. No reply holds a value. */
#pragma once
#include "api/call/call.h"

Operation secrets_list, secret_get, secret_put, secret_delete;
