/* Durations, instants, sizes, zone names, calendar dates and shard parameters. */
#include "fuzz.h"
#include "model/job/shard_params.h"
#include "model/text/size.h"
#include "schedule/calendar.h"
#include "schedule/duration.h"
#include "schedule/instant.h"

enum {
    SHARDS = 12
};

static void check_duration(const char *text) {
    GError *error = NULL;
    int64_t duration_ms, again_ms = -1;
    if (!fuzz_verdict(duration_parse(text, &duration_ms, &error), &error))
        return;
    char written[DURATION_TEXT_SIZE];
    g_assert_true(duration_parse(duration_format(duration_ms, written), &again_ms, NULL));
    g_assert_cmpint(again_ms, ==, duration_ms);
}

static void check_instant(const char *text) {
    const Zone *zone = zone_find("America/New_York", NULL);
    GError *error = NULL;
    int64_t instant_ms, again_ms = -1;
    char written[INSTANT_TEXT_SIZE];
    if (fuzz_verdict(instant_parse_relative(text, zone, FUZZ_NOW_MS, &instant_ms, &error), &error))
        instant_format_in(instant_ms, zone, written);
    if (!fuzz_verdict(instant_parse(text, zone, &instant_ms, &error), &error))
        return;
    g_assert_true(instant_parse(instant_format(instant_ms, written), NULL, &again_ms, NULL));
    g_assert_cmpint(again_ms, ==, instant_ms);
}

static void check_size(const char *text) {
    GError *error = NULL;
    int64_t bytes, again = -1;
    if (!fuzz_verdict(size_parse(text, &bytes, &error), &error))
        return;
    g_autofree char *written = size_format(bytes);
    g_assert_true(size_parse(written, &again, NULL));
    g_assert_cmpint(again, ==, bytes);
}

static void check_zone(const char *text) {
    GError *error = NULL;
    const Zone *zone = zone_find(text, &error);
    if (fuzz_verdict(zone, &error))
        g_assert_true(zone_find(zone_name(zone), NULL) == zone);
}

static void check_calendar(const char *text) {
    GError *error = NULL;
    const char *const dates[] = { text, NULL };
    g_autoptr(Calendar) calendar = calendar_new(&(CalendarSpec){ .exclude = dates }, &error);
    int64_t open_ms;
    if (fuzz_verdict(calendar, &error) &&
        calendar_next_open(calendar, zone_utc(), FUZZ_NOW_MS, &open_ms))
        g_assert_true(calendar_is_open(calendar, zone_utc(), open_ms));
}

static void check_shard_params(const char *text) {
    GError *error = NULL;
    json_auto_t *params = shard_params_parse(text, SHARDS, &error);
    if (fuzz_verdict(params, &error))
        g_assert_cmpuint(json_array_size(params), ==, SHARDS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    check_duration(text);
    check_instant(text);
    check_size(text);
    check_zone(text);
    check_calendar(text);
    if (g_utf8_validate(text, -1, NULL)) /* It only ever comes from a JSON string. */
        check_shard_params(text);
    return 0;
}
