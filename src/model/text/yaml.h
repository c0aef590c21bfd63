/* yaml.h: YAML and JSON files, to and from JSON values. */
#pragma once
#include <jansson.h>

#include "model/error.h"

/* Reads one document; an empty one gives an empty object. A scalar stays text unless it is null,
 * true, false or an integer that prints back the same, so 010, 1.10 and no mean what was typed.
 * An error starts with "line N: ". The caller owns the result. */
json_t *yaml_read(const char *text, size_t size, GError **error);

/* The same document with what yaml_read forgets: a key with a colon and no value has "" and not
 * null, and a fraction in JSON is its text. NULL if libyaml refuses it. The caller owns it. */
json_t *yaml_read_as_typed(const char *text, size_t size);

/* The line, from 1, of an error_path, or else of the nearest part that holds it. 0 if unknown. */
int yaml_line_of(const char *text, size_t size, const char *path);

/* Block style, with keys in their order. The caller owns the result. */
char *yaml_write(const json_t *value);
