#include "sdk/run.h"

#include "sdk/core/report_parts.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    DEFAULT_OUTPUT_LIMIT = 10 * 1024 * 1024,
};

BelfryRun *run_new(BelfryExecutor *executor, const LinkOffer *offer) {
    const json_t *resources = json_object_get(offer->task, "resources");
    const json_t *limit = json_object_get(offer->task, "output_limit");
    size_t size = strlen(offer->job) + strlen(offer->params) + strlen(offer->shard_param) +
                  strlen(offer->body) + 4;
    BelfryRun *run = g_malloc(sizeof *run + size);
    *run = (BelfryRun){
        .executor = executor,
        .offer = *offer,
        .cpu = json_number_value(json_object_get(resources, "cpu")),
        .memory = json_integer_value(json_object_get(resources, "memory")),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .woken = PTHREAD_COND_INITIALIZER,
        .cancel_fd = -1,
        .output_lock = PTHREAD_MUTEX_INITIALIZER,
        .output_limit = json_is_integer(limit) ? json_integer_value(limit) : DEFAULT_OUTPUT_LIMIT,
        .link.data = run,
    };
    char *end = run->texts;
    const char **texts[] = { &run->offer.job, &run->offer.params, &run->offer.shard_param,
                             &run->offer.body };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        char *copy = end;
        end = stpcpy(copy, *texts[i]) + 1;
        *texts[i] = copy;
    }
    run->offer.when_cut_off = NULL;
    json_incref(offer->task);
    json_incref(offer->needs);
    json_incref(offer->inputs);
    return run;
}

void run_free(BelfryRun *run) {
    json_decref(run->offer.task);
    json_decref(run->offer.needs);
    json_decref(run->offer.inputs);
    json_decref(run->outputs);
    if (run->cancel_fd >= 0)
        close(run->cancel_fd);
    pthread_mutex_destroy(&run->lock);
    pthread_mutex_destroy(&run->output_lock);
    pthread_cond_destroy(&run->woken);
    g_free(run->message);
    g_free(run->bad_output);
    g_free(run);
}

int64_t belfry_run_id(const BelfryRun *run) {
    return run->offer.id;
}

int64_t belfry_run_firing(const BelfryRun *run) {
    return run->offer.firing;
}

int64_t belfry_run_due_ms(const BelfryRun *run) {
    return run->offer.due_ms;
}

const char *belfry_run_job(const BelfryRun *run) {
    return run->offer.job;
}

const char *belfry_run_params(const BelfryRun *run) {
    return run->offer.params;
}

int belfry_run_attempt(const BelfryRun *run) {
    return (int)run->offer.attempt;
}

int belfry_run_shard(const BelfryRun *run) {
    return (int)run->offer.shard;
}

int belfry_run_shard_count(const BelfryRun *run) {
    return (int)run->offer.shard_count;
}

const char *belfry_run_shard_param(const BelfryRun *run) {
    return run->offer.shard_param;
}

const char *belfry_run_property(const BelfryRun *run, const char *name) {
    return json_string_value(json_object_get(json_object_get(run->offer.task, "properties"), name));
}

const char *belfry_run_need(const BelfryRun *run, const char *step) {
    return json_string_value(json_object_get(run->offer.needs, step));
}

const char *belfry_run_input(const BelfryRun *run, const char *name) {
    return json_string_value(json_object_get(run->offer.inputs, name));
}

const char *belfry_run_body(const BelfryRun *run) {
    return run->offer.body;
}

bool belfry_run_reshard_wanted(const BelfryRun *run) {
    return atomic_load(&run->reshard_wanted);
}

static char *message_new(const char *text) {
    char *message = g_utf8_make_valid(text, (gssize)strnlen(text, LINK_MAX_MESSAGE + 4));
    message[text_fitting_size(message, LINK_MAX_MESSAGE)] = '\0';
    return message;
}

G_GNUC_PRINTF(2, 0) static void set_message(BelfryRun *run, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    pthread_mutex_lock(&run->lock);
    g_free(run->message);
    run->message = message_new(text);
    pthread_mutex_unlock(&run->lock);
}

void belfry_run_set_message(BelfryRun *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(run, format, arguments);
    va_end(arguments);
}

int belfry_run_fail(BelfryRun *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(run, format, arguments);
    va_end(arguments);
    return 1;
}

/* Why the output cannot be set, or NULL. */
static char *judge_output(json_t *outputs, const char *name, const char *value) {
    size_t size = strlen(name);
    if (size == 0 || size > LINK_MAX_OUTPUT_NAME || name[strspn(name, LINK_OUTPUT_NAME_CHARACTERS)])
        return g_strdup_printf("output '%.64s': a name has 1 to %d letters, digits, '_' and '-'",
                               name, LINK_MAX_OUTPUT_NAME);
    if (!value || !g_utf8_validate(value, -1, NULL))
        return g_strdup_printf("output '%s': its value must be UTF-8 text", name);
    if (!json_object_get(outputs, name) && json_object_size(outputs) == LINK_MAX_OUTPUTS)
        return g_strdup_printf("output '%s': a run has at most %d outputs", name, LINK_MAX_OUTPUTS);
    size += strlen(value);
    const char *other;
    json_t *text;
    json_object_foreach(outputs, other, text)
        size += g_str_equal(other, name) ? 0 : strlen(other) + json_string_length(text);
    if (size > LINK_MAX_OUTPUTS_SIZE)
        return g_strdup_printf("output '%s': a run's outputs have at most %d KiB in all", name,
                               LINK_MAX_OUTPUTS_SIZE / 1024);
    return NULL;
}

bool belfry_run_set_output(BelfryRun *run, const char *name, const char *value) {
    pthread_mutex_lock(&run->lock);
    bool is_open = run->ended_ms == 0;
    g_autofree char *refusal = is_open ? judge_output(run->outputs, name ? name : "", value) : NULL;
    bool is_set = is_open && !refusal;
    if (is_set && !run->outputs)
        run->outputs = json_object();
    if (is_set)
        json_object_set_new(run->outputs, name, json_string(value));
    else if (!run->bad_output)
        run->bad_output = g_steal_pointer(&refusal);
    pthread_mutex_unlock(&run->lock);
    return is_set;
}

void belfry_run_set_progress(BelfryRun *run, int percent, const char *message) {
    if (run->executor->listen)
        return; /* XXL-JOB has no place for progress. */
    g_autofree char *text = message_new(message ? message : "");
    outbox_set_progress(run->executor->parts->outbox,
                        &(LinkProgress){ run->offer.id, CLAMP(percent, 0, 100), text });
}

void run_cancel(BelfryRun *run, LinkState state, const char *cause) {
    pthread_mutex_lock(&run->lock);
    run->cancel_cause = cause;
    run->cancel_state = state;
    pthread_cond_broadcast(&run->woken);
    if (run->cancel_fd >= 0)
        eventfd_write(run->cancel_fd, 1);
    pthread_mutex_unlock(&run->lock);
}

bool belfry_run_cancelled(BelfryRun *run) {
    pthread_mutex_lock(&run->lock);
    bool cancelled = run->cancel_seen = run->cancel_cause != NULL;
    pthread_mutex_unlock(&run->lock);
    return cancelled;
}

bool belfry_run_sleep(BelfryRun *run, int64_t duration_ms) {
    int64_t until_ms = loop_monotonic_ms() + 1 + CLAMP(duration_ms, -1, INT64_MAX / 2);
    struct timespec until = { until_ms / 1000, until_ms % 1000 * 1000000 };
    pthread_mutex_lock(&run->lock);
    while (!run->cancel_cause &&
           pthread_cond_clockwait(&run->woken, &run->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    pthread_mutex_unlock(&run->lock);
    return !belfry_run_cancelled(run);
}

int belfry_run_cancel_fd(BelfryRun *run) {
    pthread_mutex_lock(&run->lock);
    if (run->cancel_fd < 0)
        run->cancel_fd = eventfd(run->cancel_cause != NULL, EFD_CLOEXEC | EFD_NONBLOCK);
    int fd = run->cancel_fd;
    pthread_mutex_unlock(&run->lock);
    return fd;
}

void run_conclude(BelfryRun *run, int status) {
    pthread_mutex_lock(&run->lock);
    /* A handler that succeeded without learning of the cancel has done all its work. */
    bool told = run->cancel_seen || run->cancel_fd >= 0;
    bool cut_short =
        run->cancel_cause && (told || status != 0 || run->cancel_state == LINK_TIMED_OUT);
    g_autofree char *text = NULL;
    if (cut_short)
        text = g_strjoin(": ", run->cancel_cause, run->message, NULL);
    else if (run->bad_output && (status == 0 || !run->message))
        text = g_strdup(run->bad_output);
    else if (status != 0 && !run->message)
        text = g_strdup_printf("the handler returned %d", status);
    if (text) {
        g_free(run->message);
        run->message = message_new(text);
    }
    run->state = status == 0 && !run->bad_output ? LINK_SUCCEEDED : LINK_FAILED;
    if (cut_short)
        run->state = run->cancel_state;
    run->ended_ms = MAX(wall_ms(), run->started_ms);
    pthread_mutex_unlock(&run->lock);
}

LinkResult run_result(const BelfryRun *run) {
    return (LinkResult){ .id = run->offer.id,
                         .state = run->state,
                         .message = run->message,
                         .started_ms = run->started_ms,
                         .ended_ms = run->ended_ms,
                         .outputs = run->outputs };
}
