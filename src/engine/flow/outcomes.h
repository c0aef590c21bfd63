/* outcomes.h: what follows the end of a firing: the job's record of outcomes, notices and mail. */
#pragma once
#include "engine/state/state.h"

/* For a firing whose runs are all over. One that was reopened ends again. */
void outcomes_end_firing(Engine *engine, Firing *firing);
