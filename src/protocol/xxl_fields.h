/* xxl_fields.h: reading and writing the fields of XXL-JOB's messages. Private to xxl*.c. */
#pragma once
#include "protocol/xxl.h"
#include "json/json_text.h"

/* Sets an XXL_ERROR, and returns false. */
bool xxl_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

json_t *xxl_object_parse(const char *body, size_t size, GError **error);

/* An absent or null field counts as 0, so a minimum above 0 makes it required. */
bool xxl_integer_read(const json_t *object, const char *key, int64_t minimum, int64_t maximum,
                      int64_t *out, GError **error);
bool xxl_int32_read(const json_t *object, const char *key, int32_t minimum, int32_t *out,
                    GError **error);
/* An absent or null field counts as "". */
bool xxl_string_read(const json_t *object, const char *key, const char **out, GError **error);
/* A field as text. A value of another type is first turned into its JSON text, in place. */
const char *xxl_text_of(json_t *object, const char *key);

/* The code and message of a callback item, in either of its forms. */
bool xxl_outcome_read(json_t *item, int *out_code, const char **out_message, GError **error);

/* `lead` is all that comes before the value, such as `,"logId":`. */
void xxl_integer_write(GString *out, const char *lead, int64_t value);
void xxl_string_write(GString *out, const char *lead, const char *value);
