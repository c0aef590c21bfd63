#include "model/run/values.h"

#include <float.h>

#include "model/app/mask.h"
#include "json/json_text.h"

bool value_name_check(const char *name, GError **error) {
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-");
    return (length > 0 && length <= VALUE_NAME_BYTES_MAX && !name[length]) ||
           error_set(error, BELFRY_ERROR_INVALID,
                     "'%s' is not a name: use up to %d of A-Z, a-z, 0-9, '_' and '-'", name,
                     VALUE_NAME_BYTES_MAX);
}

size_t values_size(const json_t *values) {
    size_t size = 0;
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)values, name, value)
        size += strlen(name) + json_string_length(value);
    return size;
}

json_t *value_as_text(const json_t *value) {
    if (json_is_string(value))
        return json_incref((json_t *)value);
    /* The fewest digits that keep the value, so that 0.1 stays 0.1. */
    for (size_t digits = DBL_DIG;; digits++) {
        g_autofree char *text =
            json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
        json_auto_t *read = json_loads(text, JSON_DECODE_ANY, NULL);
        if (digits == DBL_DECIMAL_DIG || json_equal(read, value))
            return json_string(text);
    }
}

bool outputs_may_be_in(const char *text) {
    if (!text)
        return false;
    text += byte_order_mark_size(text);
    return text[strspn(text, " \t\r\n")] == '{';
}

json_t *outputs_parse(const char *text, size_t bytes_max) {
    if (!outputs_may_be_in(text))
        return NULL;
    json_auto_t *object = json_text_parse(text, strlen(text), NULL);
    json_auto_t *outputs = json_object();
    const char *name;
    json_t *member;
    json_object_foreach(object, name, member) {
        if (!value_name_check(name, NULL) || json_object_size(outputs) == OUTPUTS_MAX)
            continue;
        json_auto_t *value = value_as_text(member);
        size_t size = strlen(name) + json_string_length(value);
        if (size > bytes_max)
            continue;
        bytes_max -= size;
        json_object_set(outputs, name, value);
    }
    return json_object_size(outputs) ? json_incref(outputs) : NULL;
}

char *outputs_of_result(const char *text, char *const *forms) {
    json_auto_t *outputs = outputs_parse(text, OUTPUTS_BYTES_MAX);
    mask_values(forms, outputs);
    return outputs ? json_dumps(outputs, JSON_COMPACT) : NULL;
}
