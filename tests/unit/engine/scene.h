/* scene.h: short ways to set up a calm world and to say what happened in it. */
#pragma once
#include "check.h"
#include "world.h"

/* A test gets a world of one node in `*state`, and fails if it has broken a promise. */
#define scene(test) cmocka_unit_test_setup_teardown(test, scene_open, scene_close)
int scene_open(void **state);
int scene_close(void **state);

/* Kills the node, and starts it again after `down_ms`. */
void restart_node(World *world, int64_t down_ms);

int64_t trigger(World *world, int32_t job_id); /* The id of its run. */

/* The text of the refusal, or NULL. */
const char *command_run(World *world, CommandKind kind, int64_t run_id);

const Run *run_at(const World *world, int32_t job_id, int index); /* Negative: from the last. */
int64_t instants_in(const World *world, int32_t job_id, RunState state); /* Job 0: of all. */
GPtrArray *starts_of(const World *world, int32_t job_id);                /* Of Start. */
guint start_count(const World *world, int32_t job_id);

/* Each gives words with spaces between them, which the caller owns. */
char *describe_runs(const World *world, int32_t job_id);      /* "skipped:overlap*2" */
char *describe_times(const World *world, int32_t job_id);     /* Whole seconds of each start. */
char *describe_dues(const World *world, int32_t job_id);      /* Likewise, of their `due`. */
char *describe_executors(const World *world, int32_t job_id); /* Of each start. */
char *describe_holders(const World *world, int32_t job_id);   /* By shard, of the last starts. */
char *describe_notices(const World *world, int32_t job_id);   /* "failed:no-executor" */
char *describe_steps(const World *world, int32_t job_id);     /* Of a workflow's last run. */

#define assert_described(what, world, job_id, expected)                                            \
    do {                                                                                           \
        g_autofree char *described = describe_##what(world, job_id);                               \
        assert_string_equal(described, expected);                                                  \
    } while (0)
