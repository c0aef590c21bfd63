/* xxl_scan.h: reads the common callback without Jansson, whose allocations would be a large part of
 * a run's cost. Private to this layer. */
#pragma once
#include "protocol/xxl_centre.h"

/* False for anything unusual or wrong, such as an escape or an unknown key: Jansson reads that. */
bool xxl_scan_callback(const char *body, size_t size, XxlCallback *out);
