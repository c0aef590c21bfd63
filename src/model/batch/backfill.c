#include "model/batch/backfill.h"

typedef struct {
    json_int_t first_ms, step_ms, count;
    const char *by;
} Series;

static Series series_at(const json_t *stored, size_t index) {
    const json_t *parts = json_array_get(stored, index);
    return (Series){ json_integer_value(json_array_get(parts, 0)),
                     json_integer_value(json_array_get(parts, 1)),
                     json_integer_value(json_array_get(parts, 2)),
                     json_string_value(json_array_get(parts, 3)) };
}

static json_t *series_to_json(Series series) {
    return json_pack("[IIIs?]", series.first_ms, series.step_ms, series.count, series.by);
}

GArray *backfills_from_json(const json_t *stored) {
    GArray *backfills = g_array_new(false, false, sizeof(Backfill));
    for (size_t i = 0; i < json_array_size(stored); i++) {
        Series series = series_at(stored, i);
        for (json_int_t k = 0; k < series.count; k++) {
            Backfill backfill = { series.first_ms + k * series.step_ms, series.by };
            g_array_append_val(backfills, backfill);
        }
    }
    return backfills;
}

static bool extend(Series *series, const Backfill *next) {
    if (series->count == 1)
        series->step_ms = next->due_ms - series->first_ms;
    bool fits = next->due_ms == series->first_ms + series->count * series->step_ms &&
                g_strcmp0(next->by, series->by) == 0;
    series->count += fits;
    return fits;
}

json_t *backfills_to_json(const GArray *backfills) {
    json_t *stored = backfills->len ? json_array() : NULL;
    const Backfill *all = (const Backfill *)backfills->data;
    for (guint i = 0; i < backfills->len;) {
        Series series = { .first_ms = all[i].due_ms, .count = 1, .by = all[i].by };
        for (i++; i < backfills->len && extend(&series, &all[i]);)
            i++;
        json_array_append_new(stored, series_to_json(series));
    }
    return stored;
}

bool backfills_include(const json_t *stored, int64_t due_ms) {
    for (size_t i = 0; i < json_array_size(stored); i++) {
        Series series = series_at(stored, i);
        int64_t steps = series.step_ms ? (due_ms - series.first_ms) / series.step_ms : 0;
        if (steps >= 0 && steps < series.count &&
            series.first_ms + steps * series.step_ms == due_ms)
            return true;
    }
    return false;
}

Backfill backfills_first(const json_t *stored) {
    Series series = series_at(stored, 0);
    return (Backfill){ series.first_ms, series.by };
}

void backfills_drop_first(json_t *stored) {
    Series series = series_at(stored, 0);
    series.first_ms += series.step_ms;
    if (--series.count > 0)
        json_array_set_new(stored, 0, series_to_json(series));
    else
        json_array_remove(stored, 0);
}
