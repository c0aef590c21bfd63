/* trigger_schemas.h: the bodies and replies of triggers, and of the firings that they delay. */
#pragma once
#include "api/routes/schema.h"

extern const Schema trigger_body, trigger_reply, cancel_body, cancel_reply, delayed_reply;
