/* Preloaded into Debian's cron, so that it lives through days in seconds. Its clock runs from
 * FROM_S to UNTIL_S, and moves only when it sleeps. If FIRINGS names a file, each command is
 * written there with its time, and is not run. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CATCH_UP_PAUSE_S = 10 /* Between the minutes that a change of the clocks has jumped over. */
};

static time_t slept_s;

static time_t setting(const char *name) {
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : 0;
}

time_t time(time_t *out) {
    time_t now_s = setting("FROM_S") + slept_s;
    if (out)
        *out = now_s;
    return now_s;
}

unsigned sleep(unsigned seconds) {
    while (wait(NULL) > 0)
        continue;
    slept_s += seconds == CATCH_UP_PAUSE_S ? 0 : seconds;
    if (time(NULL) >= setting("UNTIL_S"))
        _exit(0);
    return 0;
}

/* What a fortified build calls for syslog. */
void log_line(int priority, int flag, const char *format, ...) __asm__("__syslog_chk");
void log_line(int priority, int flag, const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const char *command = strstr(line, " CMD (");
    const char *path = getenv("FIRINGS");
    FILE *firings = command && path ? fopen(path, "ae") : NULL;
    if (firings) {
        (void)fprintf(firings, "%ld%s\n", time(NULL), command);
        _exit(fclose(firings));
    }
    (void)fprintf(stderr, "%d %d %s\n", priority, flag, command ? "" : line);
}

/* Sessions would reach outside the test's namespace, and groups cannot be set inside it. */
#define SUCCEEDS(name)                                                                             \
    long stub_##name(void) __asm__(#name);                                                         \
    long stub_##name(void) {                                                                       \
        return 0;                                                                                  \
    }
SUCCEEDS(pam_start)
SUCCEEDS(pam_set_item)
SUCCEEDS(pam_acct_mgmt)
SUCCEEDS(pam_setcred)
SUCCEEDS(pam_open_session)
SUCCEEDS(pam_close_session)
SUCCEEDS(pam_end)
SUCCEEDS(initgroups)

char **pam_getenvlist(void);
char **pam_getenvlist(void) {
    static char *none[1];
    return none;
}
