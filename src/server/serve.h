/* serve.h: the programs that open a store themselves. */
#pragma once
#include "model/settings/settings.h"

extern const Setting serve_settings[];

extern const Program serve_program;
extern const Program doctor_program;
extern const Program restore_program;
