#include "model/steps.h"

#include "model/run.h"

static const char *text_of(const json_t *step, const char *key) {
    return json_string_value(json_object_get(step, key));
}

static bool needs_any(const json_t *step, const json_t *names) {
    const json_t *needs = json_object_get(step, "needs");
    for (size_t i = 0; i < json_array_size(needs); i++)
        if (json_object_get(names, json_string_value(json_array_get(needs, i))))
            return true;
    return false;
}

json_t *steps_for_retry(const json_t *steps, const char *from_step) {
    json_t *copy = json_deep_copy(steps);
    json_auto_t *again = json_object(); /* A set of names. */
    for (size_t known = SIZE_MAX; known != json_object_size(again);) {
        known = json_object_size(again);
        for (size_t i = 0; i < json_array_size(copy); i++) {
            json_t *step = json_array_get(copy, i);
            const char *name = text_of(step, "name");
            bool stands = g_strcmp0(text_of(step, "state"), run_state_name(RUN_SUCCEEDED)) == 0 &&
                          g_strcmp0(name, from_step) != 0 && !needs_any(step, again);
            if (stands || json_object_get(again, name))
                continue;
            json_object_set_new(again, name, json_true());
            json_object_set_new(step, "state", json_string(run_state_name(RUN_PENDING)));
            json_object_del(step, "firing");
            json_object_del(step, "reason");
            json_object_del(step, "message");
        }
    }
    return copy;
}
