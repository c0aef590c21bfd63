/* output_mask.h: stores output with its app's secrets masked.
 *
 * A value may be split over chunks that come at different times, and to different nodes. So each
 * chunk is matched together with what is stored around it, and that is masked too. */
#pragma once
#include "store/history/output.h"

/* As store_write_output. `forms` are those of model/app/mask.h. */
bool store_write_masked_output(Store *store, const OutputReport *report, char *const *forms,
                               int64_t now_ms, GError **error);
