/* http_origin.h: the host that an `http` job with a full URL calls. */
#pragma once
#include "model/job/job.h"

/* "scheme://host:port", the same however the URL spells it. "" if the URL is malformed.
 * The caller frees it. */
char *http_origin_of(const Job *job);
