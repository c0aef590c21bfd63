/* report_parts.h: makes a report smaller, for a proxy that will not pass it whole.
 * `parts` holds encoded reports, to be sent in order. Each function changes only the first. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Replaces the part by two that say the same, output before results. False if it is too small. */
bool report_parts_split(GQueue *parts);
/* For a part that cannot be split: drops its output or progress, or shortens its result's message.
 * False if it is a bare result. */
bool report_parts_give_up_text(GQueue *parts);

/* An encoded report less its output and progress, or NULL if it has no result. The caller frees it.
 */
char *report_only_results(const char *text);

/* Of valid UTF-8: how many bytes fit in `limit` without splitting a character. */
size_t text_fitting_size(const char *text, size_t limit);
