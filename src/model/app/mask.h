/* mask.h: hides secret values in text. `forms` are the texts to hide: a list that ends with NULL,
 * or NULL for none. Forms that overlap in the text are all hidden, and so is one that is
 * spelled with any of JSON's or a URL's escapes. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

enum {
    MASK_BYTES_MIN = 4, /* Hiding a shorter value would riddle all text, and give the value away. */
};

/* Adds the forms in which a value may turn up: as it is, escaped for a URL or for JSON, and each of
 * its longer lines. */
void mask_add_forms(GStrvBuilder *forms, const char *value);

size_t mask_longest(char *const *forms);

/* A copy with SECRET_MASK for each stretch that is hidden, which the caller owns. NULL gives NULL.
 */
char *mask_text(char *const *forms, const char *text);

/* Masks each value of an object of texts, which may be NULL. */
void mask_values(char *const *forms, json_t *values);

/* Puts a star in place of each hidden byte, so that offsets still hold. The first `earlier` bytes
 * may have been through here before, and their stars then stand for any byte. */
void mask_bytes(char *const *forms, char *bytes, size_t size, size_t earlier);

/* How many of the last bytes could be the beginning of a form. */
size_t mask_open_end(char *const *forms, const char *bytes, size_t size);
