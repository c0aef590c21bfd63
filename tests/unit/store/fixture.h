/* fixture.h: an empty store for each test. It is SQLite, unless BELFRY_TEST_STORE has the URL of a
 * database whose tables may be dropped. */
#pragma once
#include "check.h"
#include "store/cluster/ownership.h"
#include "store/definitions/definitions.h"
#include "store/history/runs.h"
#include "store/sql/sql.h"

#define NOW_MS INT64_C(1800000000000) /* On the hour. */

typedef struct {
    StoreConfig config;
    StorePool *pool;
    Store *store;
    Fence fence;
    int64_t tick;
} Fixture;

Fixture *fixture_new(const char *url); /* NULL for SQLite. */
void fixture_free(Fixture *fixture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)
void fixture_disconnect(Fixture *fixture);
void fixture_connect(Fixture *fixture);

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define store_test(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

void skip_unless_kind(const Fixture *fixture, bool shared);

/* Gives the value of a call that has `&must_error` for its last argument, and must not fail. */
extern _Thread_local GError *must_error;
#define must(call)                                                                                 \
    __extension__({                                                                                \
        __auto_type result_ = (call);                                                              \
        assert_no_error(must_error);                                                               \
        assert_true(result_);                                                                      \
        result_;                                                                                   \
    })

/* Likewise for one that must fail so. */
#define refused(call, code, part) check_refused((call), (code), (part), __FILE__, __LINE__)
void check_refused(bool result, BelfryError code, const char *part, const char *file, int line);

int64_t number_of(Store *store, const char *query);
void exec(Store *store, const char *statement);

/* JSON here has ' for ". The caller owns what these return. */
json_t *json_of(const char *text);
Job *revised_job(const Job *stored, const char *written);
Job *put_job(Fixture *fixture, const char *written); /* Creates or replaces it. */
int32_t add_app(Fixture *fixture, const char *name);
void remove_definition(Fixture *fixture, DefinitionKind kind, const char *name);

/* A scheduled firing's only run, with the next id, in partition job_id % PARTITION_COUNT. */
Run new_run(Fixture *fixture, int32_t job_id, RunState state, int64_t due_ms);
void add_change(Batch *batch, const Run *run, RunPlace place, const Run *was, RunPlace was_place);
void commit(Fixture *fixture, Batch *batch);
void commit_run(Fixture *fixture, const Run *run, RunPlace place, const Run *was,
                RunPlace was_place);
void commit_state(Fixture *fixture, JobState state);
