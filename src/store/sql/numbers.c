#include "store/sql/numbers.h"

int compare_int64(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

GArray *numbers_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

void sort_distinct(GArray *numbers) {
    g_array_sort(numbers, compare_int64);
    int64_t *items = (int64_t *)numbers->data;
    guint kept = 0;
    for (guint i = 0; i < numbers->len; i++)
        if (kept == 0 || items[i] != items[kept - 1])
            items[kept++] = items[i];
    g_array_set_size(numbers, kept);
}
