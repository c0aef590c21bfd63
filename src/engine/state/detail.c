#include "engine/state/detail.h"

#include <stdlib.h>

void detail_load(Detail *detail, const char *text) {
    *detail = (Detail){ .json = text ? json_loads(text, 0, NULL) : NULL };
}

void detail_clear(Detail *detail) {
    json_decref(detail->json);
    *detail = (Detail){ 0 };
}

void detail_write(Detail *detail, GRefString **text) {
    if (!detail->changed)
        return;
    detail->changed = false;
    char *dump = json_object_size(detail->json) ? json_dumps(detail->json, JSON_COMPACT) : NULL;
    text_replace(text, text_new(dump));
    free(dump);
}

void detail_set(Detail *detail, const char *key, json_t *value) {
    if (!value) {
        if (detail->json && json_object_del(detail->json, key) == 0)
            detail->changed = true;
        return;
    }
    if (!detail->json)
        detail->json = json_object();
    json_object_set_new(detail->json, key, value);
    detail->changed = true;
}
