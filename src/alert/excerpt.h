/* excerpt.h: the part of what a run said that is worth an alert's few bytes, as plain text: valid
 * UTF-8 with no control character but LF and tab. The caller frees each result. */
#pragma once
#include <glib.h>

/* Cuts text to at most `size` bytes, between characters, marking the cut. */
void message_cut(GString *text, size_t size);

char *excerpt_line(const char *text); /* The text's start, on one line. Accepts NULL. */
char *excerpt_tail(const char *bytes, size_t size);

/* A run's message as a line, led by the root cause if it is a stack trace. `log` is the end of the
 * run's output, which has that cause when the message was too long to keep. Either may be NULL. */
char *excerpt_message(const char *message, const char *log);

/* Makes lines of the HTML breaks in a stock executor's log, and leaves one frame of each stack. */
char *excerpt_tidy_stock_log(const char *log);
