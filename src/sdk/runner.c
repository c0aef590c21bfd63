#include "sdk/runner.h"

#include "sdk/handlers.h"

#include <signal.h>

struct Runner {
    BelfryExecutor *executor;
    GArray *threads;
    GQueue arrived; /* Runs are handed over together, or a thread would be woken for each. */
    LoopTimer *hand_over_timer;

    pthread_mutex_t lock; /* Of the fields below. */
    pthread_cond_t work;
    GQueue waiting, ended;
    unsigned performing;
    bool closing;
};

static void hand_over(void *data);

Runner *runner_new(BelfryExecutor *executor) {
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){
        .executor = executor,
        .threads = g_array_new(false, false, sizeof(pthread_t)),
        .hand_over_timer = loop_timer_new(executor->loop, hand_over, runner),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work = PTHREAD_COND_INITIALIZER,
    };
    return runner;
}

void runner_free(Runner *runner) {
    pthread_mutex_lock(&runner->lock);
    runner->closing = true;
    pthread_cond_broadcast(&runner->work);
    pthread_mutex_unlock(&runner->lock);
    for (unsigned i = 0; i < runner->threads->len; i++)
        pthread_join(g_array_index(runner->threads, pthread_t, i), NULL);
    g_array_unref(runner->threads);
    loop_timer_free(runner->hand_over_timer);
    pthread_mutex_destroy(&runner->lock);
    pthread_cond_destroy(&runner->work);
    g_free(runner);
}

static void hand_back_locked(Runner *runner, BelfryRun *run) {
    g_queue_push_tail_link(&runner->ended, &run->link);
    if (runner->ended.length == 1)
        executor_wake(runner->executor);
}

static void *perform_runs(void *data) {
    Runner *runner = data;
    /* Handlers, and the processes that they start, get signals as the host's own code does. */
    pthread_sigmask(SIG_SETMASK, &runner->executor->host_signal_mask, NULL);
    pthread_setname_np(pthread_self(), "belfry-handler");
    pthread_mutex_lock(&runner->lock);
    while (!runner->closing) {
        if (runner->waiting.length == 0) {
            pthread_cond_wait(&runner->work, &runner->lock);
            continue;
        }
        BelfryRun *run = g_queue_pop_head_link(&runner->waiting)->data;
        runner->performing++;
        pthread_mutex_unlock(&runner->lock);
        handlers_perform(runner->executor, run);
        pthread_mutex_lock(&runner->lock);
        runner->performing--;
        hand_back_locked(runner, run);
    }
    pthread_mutex_unlock(&runner->lock);
    return NULL;
}

/* Returns an errno value, or 0. */
static int add_thread_if_needed_locked(Runner *runner) {
    unsigned threads = runner->threads->len;
    if (runner->waiting.length + runner->performing < threads ||
        threads >= (unsigned)runner->executor->threads)
        return 0;
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, perform_runs, runner);
    if (!failure)
        g_array_append_val(runner->threads, thread);
    return failure;
}

static void hand_over(void *data) {
    Runner *runner = data;
    unsigned count = runner->arrived.length;
    pthread_mutex_lock(&runner->lock);
    while (runner->arrived.length > 0) {
        BelfryRun *run = g_queue_pop_head_link(&runner->arrived)->data;
        int failure = add_thread_if_needed_locked(runner);
        if (failure && runner->threads->len == 0) {
            run_conclude(run,
                         belfry_run_fail(run, "cannot start a thread: %s", g_strerror(failure)));
            hand_back_locked(runner, run);
        } else {
            g_queue_push_tail_link(&runner->waiting, &run->link);
        }
    }
    pthread_mutex_unlock(&runner->lock);
    for (unsigned i = 0; i < MIN(count, runner->threads->len); i++)
        pthread_cond_signal(&runner->work);
}

void runner_start(Runner *runner, BelfryRun *run) {
    g_queue_push_tail_link(&runner->arrived, &run->link);
    if (runner->arrived.length == 1)
        loop_timer_start(runner->hand_over_timer, 0);
}

GQueue runner_take_ended(Runner *runner) {
    pthread_mutex_lock(&runner->lock);
    GQueue ended = runner->ended;
    g_queue_init(&runner->ended);
    pthread_mutex_unlock(&runner->lock);
    return ended;
}
