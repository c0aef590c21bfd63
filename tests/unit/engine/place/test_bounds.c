/* Bounds that no field sets. */
#include "engine/scene.h"

static void firings_under_way_are_bounded(void **state) {
    World *world = *state;
    int32_t job = put_job(world, "j",
                          "{'cron': '* * * * * ?', 'overlap': 'allow', 'queue_limit': 100000,"
                          " 'start_within': '1d'}");
    world_run(world, 10004 * SECOND_MS + 500);
    assert_int_equal(instants_in(world, job, RUN_PENDING), 10000);
    assert_int_equal(instants_in(world, job, RUN_SKIPPED), 5);
}

static void unanswered_sends_are_bounded_however_well_it_answered(void **state) {
    World *world = *state;
    Fake *executor = fake_add(world, FAKE_JAVA, "a");
    for (int i = 0; i < 1500; i++) {
        g_autofree char *name = g_strdup_printf("j%d", i);
        put_job(world, name, "{'cron': '5/10 * * * * ?'}");
    }
    world_run(world, 14 * SECOND_MS);
    assert_int_equal(instants_in(world, 0, RUN_SUCCEEDED), 1500);
    fake_hang(executor);
    world_run(world, 2 * SECOND_MS);
    assert_int_equal(instants_in(world, 0, RUN_RUNNING), 32);
}

static void unanswered_offers_have_a_wider_bound(void **state) {
    World *world = *state;
    Fake *executor = fake_new(world, FAKE_LINKED, "a");
    executor->executor->capacity = 10000;
    fake_announce(executor);
    for (int i = 0; i < 100; i++) {
        g_autofree char *name = g_strdup_printf("j%d", i);
        put_job(world, name, "{'cron': '5/10 * * * * ?', 'shards': {'count': 85}}");
    }
    world_run(world, 14 * SECOND_MS);
    assert_int_equal(instants_in(world, 0, RUN_SUCCEEDED), 8500);
    fake_hang(executor);
    world_run(world, 2 * SECOND_MS);
    assert_int_equal(instants_in(world, 0, RUN_RUNNING), 8192);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene(firings_under_way_are_bounded),
        scene(unanswered_sends_are_bounded_however_well_it_answered),
        scene(unanswered_offers_have_a_wider_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
