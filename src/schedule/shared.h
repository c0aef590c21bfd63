/* shared.h: keeps one copy of immutable values that are equal, since a million jobs have far fewer
 * different schedules and policies. Any thread may use it. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* The first member of such a value, zeroed at first. The value's key is the bytes that follow. */
typedef struct {
    uint32_t key_size; /* 0 while the value has one owner. */
    uint32_t users;
} Shared;

/* Gives the value that is in use under the same key, which may be `made` itself. If it is another,
 * the caller frees `made`. Values of different types must have keys of different sizes. */
void *shared_take(Shared *made, uint32_t key_size);

/* Ends one use of a value, shared or not. True if that was the last: the caller then frees it. */
bool shared_release(Shared *value);
