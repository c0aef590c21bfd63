/* findings.c: prints and counts what the checks find. */
#include <stdio.h>

#include "server/doctor/doctor.h"

G_GNUC_PRINTF(4, 0)
static void report(Doctor *doctor, Verdict verdict, const char *advice, const char *format,
                   va_list args) {
    static const char *const names[VERDICT_COUNT] = { "ok", "warning", "problem" };
    g_autofree char *text = g_strdup_vprintf(format, args);
    for (char *c = text; *c; c++) /* Executors' words must not steer the terminal. */
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    printf("%-8s %-12s %s\n", names[verdict], doctor->topic, text);
    if (advice)
        printf("%-21s -> %s\n", "", advice);
    fflush(stdout);
    doctor->findings[verdict]++;
}

void doctor_approve(Doctor *doctor, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(doctor, VERDICT_OK, NULL, format, args);
    va_end(args);
}

void doctor_warn(Doctor *doctor, const char *advice, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(doctor, VERDICT_WARNING, advice, format, args);
    va_end(args);
}

void doctor_object(Doctor *doctor, const char *advice, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(doctor, VERDICT_PROBLEM, advice, format, args);
    va_end(args);
}
