/* values.h: a run's inputs and outputs. Both are JSON objects of texts, kept in its detail. */
#pragma once
#include <jansson.h>

#include "model/error.h"

enum {
    VALUE_NAME_BYTES_MAX = 64,
    INPUTS_BYTES_MAX = 64 << 10, /* Of the names and values that a trigger gives. */
    BODY_BYTES_MAX = 1 << 20,    /* Of a hook's body. */
    RESULT_BYTES_MAX = 1 << 20,  /* Of a JSON result that is read for outputs. */
    OUTPUTS_MAX = 64,
    OUTPUTS_BYTES_MAX = 256 << 10, /* Of the names and values of one run. */
    /* The same, where they come from a JSON result and the run is no step. Nothing reads those, and
     * a job that only fetches a large reply should not fill history with it. */
    UNREAD_OUTPUTS_BYTES_MAX = 4 << 10,
};

bool value_name_check(const char *name, GError **error); /* Of an input or an output. */
size_t values_size(const json_t *values);                /* The bytes of its names and values. */

/* A string as it is, and any other value as JSON. The caller owns the result, a JSON string. */
json_t *value_as_text(const json_t *value);

bool outputs_may_be_in(const char *text); /* Whether it begins as a JSON object does. */

/* The members of a JSON object as outputs, but for those that have no valid name or do not fit.
 * NULL if none is left, or the text is no JSON object. The caller owns the result. */
json_t *outputs_parse(const char *text, size_t bytes_max);

/* The same as JSON text, with the values masked (see model/app/mask.h). Give it the result before
 * that is masked, since stars in place of a number leave no JSON. */
char *outputs_of_result(const char *text, char *const *forms);
