#include "model/job/cut_off.h"

CutOff cut_off_rule(const Job *job, int64_t attempt) {
    if (job->spec->when_cut_off != CUT_OFF_DEFAULT)
        return job->spec->when_cut_off;
    bool would_repeat = job->spec->resident || attempt <= job->spec->retries ||
                        (job->spec->shards && job->spec->shards->reassign);
    return would_repeat ? CUT_OFF_STOP : CUT_OFF_DEFAULT;
}
