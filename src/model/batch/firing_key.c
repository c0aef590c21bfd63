#include "model/batch/firing_key.h"

char *firing_key_name(int32_t job_id, const char *key) {
    return g_strdup_printf("%d/%s", job_id, key);
}

static void firing_key_clear(void *key) {
    g_free(((FiringKey *)key)->name);
}

GArray *firing_key_array_new(void) {
    GArray *keys = g_array_new(false, true, sizeof(FiringKey));
    g_array_set_clear_func(keys, firing_key_clear);
    return keys;
}
