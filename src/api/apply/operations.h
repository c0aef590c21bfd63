/* operations.h: what the routes of job files do. */
#pragma once
#include "api/call/call.h"

Operation file_apply, file_parse, file_export, file_get_schema;
