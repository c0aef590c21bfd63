/* Whatever a script writes as its outputs gives texts, or an error that names a line. */
#include "agent/outputs.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    json_auto_t *outputs = outputs_file_parse((const char *)data, size, &error);
    g_assert_true(outputs ? !error : g_str_has_prefix(error->message, "line "));
    const char *name;
    json_t *value;
    json_object_foreach(outputs, name, value)
        g_assert_true(json_is_string(value) && !strchr(name, '\n'));
    return 0;
}
