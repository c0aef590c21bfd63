/* pasted_values.h: what a web page or a chat does to a value, and is hard to see. A value is free
 * text, in which that may be meant, so it is never changed. Nothing here quotes it, since it may be
 * a secret. */
#pragma once
#include <jansson.h>

#include "model/error.h"

/* Such as "has a curly quote; type a plain one", or NULL. The caller owns it. */
char *pasted_doubt(const char *text);

/* The same for each key and text in a document but its descriptions and titles, after the text's
 * path. The caller owns the list, which may be empty. */
GStrv pasted_doubts(const json_t *document);

/* Adds the doubt about the key or value that a refusal of the document is at, if there is one. */
void pasted_explain(const json_t *document, GError **error);
