/* firing_key.h: the key that a trigger gave its firing, by which a repeat or a cancel finds it. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define FIRING_KEY_BYTES_MAX 255
#define FIRING_KEY_KEPT_MS (INT64_C(24) * 60 * 60 * 1000) /* After its firing has ended. */

typedef struct FiringKey {
    char *name;     /* See firing_key_name. */
    int64_t firing; /* 0 if no firing has the key. */
    int64_t digest; /* Of what the trigger gave, which a repeat must match. */
    int64_t due_ms;
    int64_t ended_ms; /* 0 while the firing is open. */
} FiringKey;

/* A key with its job's id, which makes it unique in the store. The caller owns it. */
char *firing_key_name(int32_t job_id, const char *key);

GArray *firing_key_array_new(void); /* Of FiringKey; it frees their names. */

/* Whether the key still stands for its firing. Accepts NULL. */
static inline bool firing_key_is_held(const FiringKey *key, int64_t now_ms) {
    return key && key->firing && (!key->ended_ms || now_ms < key->ended_ms + FIRING_KEY_KEPT_MS);
}
