/* pasted.h: the characters that text picks up in a web page, a chat or a word processor. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* A copy in which each kind of space is a plain one, and what has no width is gone. Only for text
 * in which those can mean nothing else. The caller owns it. */
char *pasted_tidy(const char *text);

/* Names the first character that is not printable ASCII or a blank, and what to type for it: "a
 * full-width character (U+FF0C); type a plain ','". NULL if there is none. The caller owns it. */
char *pasted_find_stray(const char *text);

/* The same for the first that passes for ASCII, in UTF-8 text where others are welcome. */
char *pasted_find_lookalike(const char *text);
