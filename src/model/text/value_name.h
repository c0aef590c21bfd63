/* value_name.h: the name of an input or an output. It has no dot, which ends a step's name. */
#pragma once
#include "model/error.h"

bool value_check_name(const char *name, GError **error);
