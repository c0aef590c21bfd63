/* What all parts of an executor share: its errors, its log, and the ways to wake its loop. */
#include "sdk/executor.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>

void executor_refuse(BelfryExecutor *executor, const char *format, ...) {
    if (executor->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    executor->error = g_error_new_valist(SDK_ERROR, 0, format, arguments);
    va_end(arguments);
}

bool executor_check_name(BelfryExecutor *executor, const char *what, const char *name) {
    if (name && *name && strlen(name) <= LINK_MAX_NAME && g_utf8_validate(name, -1, NULL))
        return true;
    executor_refuse(executor, "%s must be 1 to %d bytes of UTF-8", what, LINK_MAX_NAME);
    return false;
}

void executor_log(const BelfryExecutor *executor, GLogLevelFlags level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (executor->logger)
        executor->logger(level == G_LOG_LEVEL_WARNING, message, executor->logger_data);
    else
        fprintf(stderr, "belfry: %s\n", message);
}

void executor_wake(BelfryExecutor *executor) {
    int saved = errno;
    eventfd_write(executor->wake_fd, 1);
    errno = saved;
}

void executor_finish(BelfryExecutor *executor) {
    executor->is_finishing = true;
    executor_wake(executor);
}

void executor_follow_core(BelfryExecutor *executor) {
    executor->lease_ms = sdk_core_lease_ms(executor->core);
    int64_t due_ms = sdk_core_due_ms(executor->core);
    if (due_ms == SDK_NEVER)
        loop_timer_stop(executor->tick_timer);
    else
        loop_timer_start(executor->tick_timer, due_ms - loop_monotonic_ms());
    if (executor->phase == executor->parts->phase)
        return;
    executor->phase = executor->parts->phase;
    if (executor->phase == SDK_STOPPED)
        loop_stop(executor->loop);
    else if (executor->wire->note_phase)
        executor->wire->note_phase(executor);
}
