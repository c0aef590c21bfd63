/* The executor that the end-to-end tests and the conformance suite drive, on nothing but belfry.h.
 * sdk/conformance/CONTRACT.md describes it. */
#include "client.h"

#include <belfry.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))

enum {
    FLEET_LIMIT = 200,
};

static long number(const char *text) {
    return strtol(text, NULL, 10);
}

static long long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static int announce_start(BelfryRun *run, UNUSED void *data) {
    printf("start %lld %d %lld\n", (long long)belfry_run_id(run), belfry_run_shard(run), now_ms());
    return 0;
}

static void announce_end(BelfryRun *run, const char *state, UNUSED void *data) {
    printf("end %lld %s %lld\n", (long long)belfry_run_id(run), state, now_ms());
}

static int veto(BelfryRun *run, UNUSED void *data) {
    return strcmp(belfry_run_params(run), "veto") == 0 ? belfry_run_fail(run, "vetoed") : 0;
}

static int succeed(BelfryRun *run, UNUSED void *data) {
    belfry_run_set_message(run, "%s", belfry_run_params(run));
    return 0;
}

static int fail(UNUSED BelfryRun *run, UNUSED void *data) {
    return 7;
}

static int sleep_for_params(BelfryRun *run, UNUSED void *data) {
    belfry_run_sleep(run, number(belfry_run_params(run)));
    return 0;
}

static int describe(BelfryRun *run, UNUSED void *data) {
    belfry_run_log(run, "id=%lld\nfiring=%lld\njob=%s\ndue_ms=%lld", (long long)belfry_run_id(run),
                   (long long)belfry_run_firing(run), belfry_run_job(run),
                   (long long)belfry_run_due_ms(run));
    belfry_run_log(run, "attempt=%d\nparams=%s", belfry_run_attempt(run), belfry_run_params(run));
    belfry_run_log(run, "shard=%d\nshard_count=%d\nshard_param=%s", belfry_run_shard(run),
                   belfry_run_shard_count(run), belfry_run_shard_param(run));
    if (belfry_run_need(run, "first"))
        belfry_run_log(run, "need=%s", belfry_run_need(run, "first"));
    if (belfry_run_input(run, "day"))
        belfry_run_log(run, "input=%s", belfry_run_input(run, "day"));
    if (*belfry_run_body(run))
        belfry_run_log(run, "body=%s", belfry_run_body(run));
    return 0;
}

static int emit(BelfryRun *run, UNUSED void *data) {
    char *lines = strdup(*belfry_run_body(run) ? belfry_run_body(run) : belfry_run_params(run));
    for (char *rest = lines; rest;) {
        char *value = strsep(&rest, "\n");
        const char *name = strsep(&value, "=");
        belfry_run_set_output(run, name, value); /* A refusal must fail the run by itself. */
    }
    free(lines);
    belfry_run_set_message(run, "emitted");
    return 0;
}

static int paint(BelfryRun *run, UNUSED void *data) {
    belfry_run_set_message(run, "%s", belfry_run_property(run, "colour"));
    return 0;
}

/* A file in the working folder lets runs go: `release` all of them, `release-N` shard N. */
static bool is_released(const BelfryRun *run) {
    char name[32];
    snprintf(name, sizeof name, "release-%d", belfry_run_shard(run));
    return access("release", F_OK) == 0 || access(name, F_OK) == 0;
}

static int hold(BelfryRun *run, UNUSED void *data) {
    belfry_run_log(run, "holding");
    belfry_run_set_progress(run, 40, "holding");
    while (!is_released(run) && belfry_run_sleep(run, 20))
        continue;
    return 0;
}

static int hold_deaf(BelfryRun *run, UNUSED void *data) {
    while (!is_released(run))
        usleep(20000);
    return 0;
}

static void *write_lines(void *run) {
    for (long line = 0; line < number(belfry_run_params(run)); line++) {
        belfry_run_log(run, "行 %ld", line);
        belfry_run_set_progress(run, (int)(line % 100), NULL);
    }
    return NULL;
}

static int chatter(BelfryRun *run, UNUSED void *data) {
    pthread_t other;
    if (pthread_create(&other, NULL, write_lines, run) != 0)
        return 1;
    write_lines(run);
    return pthread_join(other, NULL);
}

static int fetch_for_ever(BelfryRun *run, UNUSED void **batch, UNUSED void *data) {
    return strcmp(belfry_run_params(run), "broken") == 0 ? -2 : 3;
}

static int process(BelfryRun *run, UNUSED void *batch, UNUSED int count, UNUSED void *data) {
    belfry_run_sleep(run, 10);
    return 0;
}

static void configure(BelfryExecutor *executor, char *key) {
    const char *value = key;
    strsep((char **)&value, "=");
    if (strcmp(key, "capacity") == 0) {
        belfry_executor_set_capacity(executor, (int)number(value));
    } else if (strcmp(key, "threads") == 0) {
        belfry_executor_set_threads(executor, (int)number(value));
    } else if (strcmp(key, "cpu") == 0) {
        belfry_executor_set_resources(executor, (double)number(value), 0);
    } else if (strcmp(key, "grace") == 0) {
        belfry_executor_set_grace_ms(executor, number(value));
    } else if (strcmp(key, "data") == 0) {
        belfry_executor_set_data(executor, value);
    } else if (strcmp(key, "listen") == 0) {
        belfry_executor_serve_xxl_job(executor, value, NULL);
    } else if (strcmp(key, "label") == 0) {
        belfry_executor_set_label(executor, "role", value);
    } else if (strcmp(key, "ca") == 0) {
        belfry_executor_set_ca_file(executor, value);
    } else if (strcmp(key, "unknown") == 0) {
        belfry_executor_declare(executor, key, value, false);
    } else if (strcmp(key, "keep") == 0 || strcmp(key, "overwrite") == 0) {
        bool overwrite = strcmp(key, "overwrite") == 0;
        belfry_job_set(belfry_executor_declare(executor, key, "succeed", overwrite), "cron", value);
    }
}

static BelfryExecutor *executor_new(bool is_quiet) {
    BelfryExecutor *executor = belfry_executor_new(NULL);
    belfry_executor_set_grace_ms(executor, 0);
    if (!is_quiet) {
        belfry_executor_add_hooks(executor, announce_start, announce_end, NULL);
        belfry_executor_add_hooks(executor, veto, NULL, NULL);
    }
    belfry_executor_add_handler(executor, "succeed", succeed, NULL);
    belfry_executor_add_handler(executor, "fail", fail, NULL);
    belfry_executor_add_handler(executor, "sleep", sleep_for_params, NULL);
    belfry_executor_add_handler(executor, "describe", describe, NULL);
    belfry_executor_add_handler(executor, "emit", emit, NULL);
    belfry_executor_add_type(executor, "paint", (const char *[]){ "colour", NULL }, paint, NULL);
    belfry_executor_add_handler(executor, "hold", hold, NULL);
    belfry_executor_add_handler(executor, "deaf", hold_deaf, NULL);
    belfry_executor_add_handler(executor, "chatter", chatter, NULL);
    belfry_executor_add_dataflow(executor, "once", BELFRY_ONCE, fetch_for_ever, process, NULL);
    belfry_executor_add_dataflow(executor, "stream", BELFRY_STREAMING, fetch_for_ever, process,
                                 NULL);
    return executor;
}

int main(int argc, char **argv) {
    setlinebuf(stdout);
    if (act_as_client(argv))
        return 0;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    bool is_quiet = false;
    for (int i = 1; i < argc; i++)
        is_quiet |= strncmp(argv[i], "quiet=", strlen("quiet=")) == 0;

    /* With FLEET=N, N - 1 plain executors share the process. */
    BelfryExecutor *fleet[FLEET_LIMIT] = { executor_new(is_quiet) };
    long count = getenv("FLEET") ? number(getenv("FLEET")) : 1;
    for (int i = 1; i < argc; i++)
        configure(fleet[0], argv[i]);
    for (int i = 1; i < count && i < FLEET_LIMIT; i++) {
        char name[32];
        snprintf(name, sizeof name, "fleet-%d", i);
        fleet[i] = executor_new(is_quiet);
        belfry_executor_set_name(fleet[i], name);
    }

    bool started = true;
    for (int i = 0; i < FLEET_LIMIT && fleet[i] && started; i++) {
        started = belfry_executor_start(fleet[i]);
        fputs(belfry_executor_error(fleet[i]), stdout);
    }
    int signal_number;
    if (started)
        sigwait(&signals, &signal_number);
    for (int i = 0; i < FLEET_LIMIT && fleet[i]; i++)
        belfry_executor_stop(fleet[i]);
    for (int i = 0; i < FLEET_LIMIT; i++)
        belfry_executor_free(fleet[i]);
    return !started;
}
