/* cut_off.h: what a linked executor is to do with a run when it is cut off. */
#pragma once
#include "model/job/job.h"

/* The job's when_cut_off; without one, CUT_OFF_STOP for an attempt that would be repeated if it
 * were lost, and otherwise CUT_OFF_DEFAULT. */
CutOff cut_off_rule(const Job *job, int64_t attempt);
